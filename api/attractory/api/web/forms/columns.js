// Picks columns, or a snapshot's fields, by name.

import { fill, h } from "../lib/dom.js";

/** `offer(names)` sets what can be picked. None picked means all. */
export function columnsField(property, given) {
  let picked = [given ?? []].flat();
  const boxes = h("div.chips");
  const hint = h("small");
  const explain = () => {
    const order = picked.length > 0 && `Uses ${picked.join(", ")}, in this order.`;
    fill(hint, order || "Tick some to use only those; else all are used.");
  };

  function offer(offered) {
    const names = [...new Set([...offered, ...picked])];
    const onchange = () => {
      const inputs = boxes.querySelectorAll("input");
      picked = names.filter((_, place) => inputs[place].checked);
      explain();
    };
    const box = (name) =>
      h("input", { type: "checkbox", checked: picked.includes(name), onchange });
    fill(
      boxes,
      names.map((name) => h("label.chip", box(name), name)),
    );
    element.hidden = names.length === 0;
    explain();
  }

  const element = h("fieldset.field.wide", h("legend", property.name), boxes, hint);
  offer([]);
  return { element, offer, read: () => (picked.length ? picked : undefined) };
}

/** The names that all these datasets have. */
export function sharedColumns(datasets) {
  const namesOf = ({ grid, columns, width }) =>
    grid?.fields ?? (columns.length < width ? [] : columns);
  const [first = [], ...others] = datasets.map(namesOf);
  return first.filter((name) => others.every((names) => names.includes(name)));
}
