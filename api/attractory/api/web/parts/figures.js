// A result's figures. The server draws each on demand, so only those on the screen are asked for.

import { fetchStored } from "../lib/api.js";
import { card, fill, folded, h, problem, whenVisible } from "../lib/dom.js";

const SHOWN_AT_FIRST = 6;

export function figure(job, [name, caption], signal) {
  const path = `v1/jobs/${job}/figures/${name}`;
  const place = h("div.picture", { ariaBusy: "true" });

  async function load() {
    const src = URL.createObjectURL(await (await fetchStored(`${path}.png`, { signal })).blob());
    signal.addEventListener("abort", () => URL.revokeObjectURL(src));
    const image = h("img", { src, alt: caption });
    await image.decode();
    return h("a", { href: `${path}.png`, target: "_blank" }, image);
  }

  whenVisible(place)
    .then(load)
    .catch(problem)
    .then((content) => (fill(place, content).ariaBusy = "false"));
  const saved = (format) =>
    h("a", { href: `${path}.${format}`, download: "" }, format.toUpperCase());
  return h(
    "figure",
    place,
    h("figcaption", caption, h("span.formats", ["png", "svg", "pdf"].map(saved))),
  );
}

/** `captioned` holds [name, caption] pairs. */
export function gallery(job, captioned, signal) {
  const all = captioned.map((one) => figure(job, one, signal));
  const rest = all.length > SHOWN_AT_FIRST + 2 ? all.splice(SHOWN_AT_FIRST) : [];
  const more = rest.length > 0 && folded(`${rest.length} more figures`, h("div.figures", rest));
  return all.length > 0 && card("Figures", h("div.figures", all), more);
}
