// A selection in numbers and words, and a way to make one with the keyboard.

import { plainField } from "../forms/controls.js";
import { attempting, folded, h } from "../lib/dom.js";
import { counted, instant, percent } from "../lib/format.js";
import { visits } from "./rows.js";

const LONGEST_NAMED = 5;

/** `onVisit` gets the time around a visit whose button was pressed. */
export function describeSelection(selection, { time, segment, unit, rows }, onVisit, onClear) {
  if (!selection) return "Draw around a region of the plane to see when the record was there.";
  const stays = visits(selection, segment);
  const selected = stays.reduce((sum, [first, last]) => sum + last - first + 1, 0);
  const longest = stays.toSorted(([a, b], [c, d]) => d - c - (b - a)).slice(0, LONGEST_NAMED);
  const button = ([first, last]) => {
    const margin = last - first + 10;
    const around = [
      time[Math.max(first - margin, 0)],
      time[Math.min(last + margin, time.length - 1)],
    ];
    const span = [Math.min(around[0], time[first]), Math.max(around[1], time[last])];
    return h(
      "button.chip",
      { onclick: () => onVisit(span) },
      `${instant(time[first])} to ${instant(time[last])} ${unit}`,
    );
  };
  return [
    h(
      "strong",
      `${counted(selected, "row")} (${percent(selected / rows.length)}) in ${counted(stays.length, "visit")}.`,
    ),
    longest.length > 0 && [" The longest: ", longest.map(button)],
    h("button.quiet", { onclick: onClear }, "Clear selection"),
  ];
}

/** `onSelect` gets [low, high] for the plane's x, its y, and time. */
export function boundsForm(onSelect) {
  const bound = (name) => plainField({ name, type: "number", default: "no limit" });
  const pairs = ["x", "y", "Time"].map((name) => [bound(`${name} from`), bound(`${name} to`)]);
  const outcome = h("div");
  const onsubmit = attempting(outcome, () =>
    onSelect(pairs.map(([low, high]) => [low.read() ?? -Infinity, high.read() ?? Infinity])),
  );
  const fields = pairs.flat().map((field) => field.element);
  return folded(
    "Select by numbers",
    h("form.controls", { onsubmit }, fields, h("button", "Select")),
    outcome,
  );
}
