// Picks the datasets or jobs that a parameter accepts.

import { get, isDataset, linkTo, lookUp } from "../lib/api.js";
import { dialog, fill, h, problem } from "../lib/dom.js";
import { count, moment, titleOf } from "../lib/format.js";

const OFFERED = 50;

const nameOf = (item) => (item.analysis ? `${titleOf(item.analysis)}: ${item.name}` : item.name);

/** `onChange` gets the picked datasets and jobs, first once the `given` IDs are looked up. */
export function sourceField(property, given, onChange = () => {}) {
  let picked = [given ?? []].flat().map((id) => ({ id, name: id }));
  const chips = h("div.chips");
  const browse = h("button", { type: "button", onclick: choose }, "Choose…");
  browse.ariaLabel = `Choose ${property.name}`;

  function set(items) {
    picked = items;
    fill(chips, picked.map(chip));
    onChange(picked);
  }

  function chip(item) {
    const onclick = () => {
      set(picked.filter((other) => other !== item));
      browse.focus();
    };
    return h(
      "span.chip.picked",
      h("a", { href: linkTo(item.id) }, nameOf(item)),
      h("button.quiet", { type: "button", ariaLabel: `Remove ${item.name}`, onclick }, "×"),
    );
  }

  async function choose() {
    const ticked = new Map(picked.map((item) => [item.id, item]));
    const content = finder(property, ticked);
    if (await dialog(`Choose ${property.name}`, content, "Use")) set([...ticked.values()]);
  }

  const found = (item) =>
    lookUp(item.id).catch(() => ({ ...item, name: `${item.id} (not found)` }));
  Promise.all(picked.map(found)).then(set);
  return {
    element: h(
      "fieldset.field.wide",
      h("legend", property.name),
      h("div.picker", chips, browse),
      h("small", property.description),
    ),
    read() {
      const ids = picked.map((item) => item.id);
      if (property.required && !ids.length) throw new Error(`Choose the ${property.name} first.`);
      return property.item && ids.length ? ids : ids[0];
    },
  };
}

/** A searchable list that keeps its ticks in `ticked`. */
function finder(property, ticked) {
  const list = h("div.choices");
  const search = h("input", { type: "search", placeholder: "Search by name", oninput: refresh });
  search.ariaLabel = search.placeholder;

  function option(item) {
    const onchange = ({ target }) => {
      if (!property.item) ticked.clear();
      if (target.checked) ticked.set(item.id, item);
      else ticked.delete(item.id);
    };
    const type = property.item ? "checkbox" : "radio";
    const size = isDataset(item.id) ? `${count(item.rows)} × ${count(item.width)}` : item.status;
    return h(
      "label",
      h("input", { type, name: "source", checked: ticked.has(item.id), onchange }),
      h("span", nameOf(item), h("small", `${size} · ${item.user} · ${moment(item.created)}`)),
    );
  }

  async function refresh() {
    const name = search.value;
    const pages = property["x-accepts"].map((kind) =>
      kind === "dataset"
        ? get("v1/datasets", { query: { name, limit: OFFERED } })
        : get("v1/jobs", { query: { name, limit: OFFERED, analysis: kind, sweep: "" } }),
    );
    const content = await Promise.all(pages).then(listed, problem);
    if (name === search.value) fill(list, content);
  }

  function listed(pages) {
    const usable = pages.flatMap((page) => page.items).filter((item) => !item.error);
    if (!usable.length) {
      return h("p.muted", `Nothing found. This takes: ${property["x-accepts"].join(", ")}.`);
    }
    const more = pages.some((page) => page.next);
    return [usable.map(option), more && h("p.muted", "These are the newest; search for others.")];
  }

  refresh();
  return [search, list];
}
