// A form for any schema: inputs first, and the rarely needed fields folded away.

import { isDataset } from "../lib/api.js";
import { folded, h } from "../lib/dom.js";
import { instant } from "../lib/format.js";
import { setup } from "../lib/session.js";
import { columnsField, sharedColumns } from "./columns.js";
import { plainField } from "./controls.js";
import { sourceField } from "./sources.js";

/** Gives {element, read, useSources}; the last tells it of inputs that are picked elsewhere. */
export function parametersForm(properties, given = {}) {
  const fields = new Map(properties.map((property) => [property.name, fieldOf(property)]));
  let unused = [];

  function fieldOf(property) {
    const value = given[property.name];
    if (property["x-accepts"]) {
      return sourceField(property, value, property.required ? useSources : undefined);
    }
    return (property.name === "columns" ? columnsField : plainField)(property, value);
  }

  function useSources(sources) {
    // A job's rows were selected when it ran.
    const takesOneJob = fields.has("input") && sources.some(({ id }) => !isDataset(id));
    unused = takesOneJob ? setup.selection : [];
    for (const name of setup.selection)
      fields.get(name)?.element.toggleAttribute("hidden", takesOneJob);
    const datasets = sources.filter((source) => source.columns);
    if (!takesOneJob) fields.get("columns")?.offer(sharedColumns(datasets));
    for (const [name, outermost] of [
      ["start", Math.min],
      ["stop", Math.max],
    ]) {
      const time = outermost(...datasets.map((dataset) => dataset[name]));
      const hint = datasets.length ? `${instant(time)} ${datasets[0].time_unit}` : "automatic";
      fields.get(name)?.element.querySelector("input").setAttribute("placeholder", hint);
    }
  }

  function read() {
    const used = [...fields].filter(([name]) => !unused.includes(name));
    const values = used.map(([name, field]) => [name, field.read()]);
    return Object.fromEntries(values.filter(([, value]) => value !== undefined));
  }

  const ordered = properties.toSorted((a, b) => b.required - a.required);
  const { usual = [], rare } = Object.groupBy(ordered, (p) => (p["x-advanced"] ? "rare" : "usual"));
  const grid = (some) =>
    h(
      "div.fields",
      some.map(({ name }) => fields.get(name).element),
    );
  const more = rare && folded("More options", grid(rare));
  if (rare) more.open = rare.some(({ name }) => name in given);
  return { element: h("div", grid(usual), more), read, useSources };
}

/** The parameters that differ from their defaults. */
export function withoutDefaults(properties, parameters) {
  const differs = ({ name, default: usual }) =>
    JSON.stringify(parameters[name] ?? null) !== JSON.stringify(usual ?? null) &&
    name in parameters;
  return Object.fromEntries(properties.filter(differs).map(({ name }) => [name, parameters[name]]));
}
