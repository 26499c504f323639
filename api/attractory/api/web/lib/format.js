// Numbers, times and names as people read them.

const TITLES = { mao: "Compare runs (MAO)", dmd: "DMD", pod: "POD" };

export function titleOf(analysis) {
  const words = analysis.replaceAll(/[-_]/g, " ");
  return TITLES[analysis] ?? words[0].toUpperCase() + words.slice(1);
}

export const count = (number) => number.toLocaleString("en");

export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export function rounded(number, digits = 4) {
  if (!Number.isFinite(number)) return "missing";
  return String(Number(number.toPrecision(digits))).replace("-", "−");
}

/** A time, with enough digits to tell it from its neighbours. */
export const instant = (time) => rounded(time, Math.abs(time) < 1e6 ? 8 : 13);

export function percent(share) {
  return `${rounded(100 * share, share > 0.99 && share < 1 ? 6 : 3)}%`;
}

export const label = (name, unit) => (unit ? `${name} (${unit})` : name);

export function bytes(size) {
  const power = Math.min(Math.floor(Math.log10(size || 1) / 3), 4);
  return `${rounded(size / 1000 ** power, 3)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

export function moment(timestamp) {
  return new Date(timestamp).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export function shortened(text, most) {
  const letters = [...text];
  const half = Math.floor(most / 2);
  return letters.length <= most
    ? text
    : letters.toSpliced(half, letters.length - 2 * half, "…").join("");
}
