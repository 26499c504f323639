// The form of a sweep, which holds the form of the analysis that it repeats.

import { fill, h, newId } from "../lib/dom.js";
import { titleOf } from "../lib/format.js";
import { analysisNamed, session } from "../lib/session.js";
import { labelled, menu, plainField } from "./controls.js";
import { parametersForm, withoutDefaults } from "./parameters.js";
import { mainInput, propertiesOf } from "./schema.js";
import { sourceField } from "./sources.js";

const KINDS = [
  ["each", "Datasets"],
  ["vary", "Values of a parameter"],
];

/** A sweep over values starts from the first of the datasets that were picked before. */
const firstOf = (datasets, input) => ({ [input]: datasets[0]?.id });

export function sweepForm(properties, given) {
  const own = Object.fromEntries(properties.map((property) => [property.name, property]));
  const names = session.analyses.map(({ name }) => name).filter((name) => name !== "sweep");
  const analysis = menu(
    names.map((name) => [name, titleOf(name)]),
    given.analysis,
    rebuild,
  );
  const startsVarying = given.vary || given.parameters?.input;
  const kind = menu(KINDS, startsVarying ? "vary" : "each", rebuild);
  const [axisPlace, sharedPlace] = [h("div.fields"), h("div")];
  let datasets = (given.each ?? []).map((id) => ({ id }));
  let [axis, shared] = [null, null];

  function rebuild() {
    const target = analysisNamed(analysis.value);
    const inner = propertiesOf(target.parameters);
    const input = mainInput(target).name;
    const share = (varied) => {
      const rest = inner.filter(({ name }) => name !== varied);
      shared = parametersForm(
        rest,
        withoutDefaults(rest, { ...firstOf(datasets, input), ...sharedSoFar() }),
      );
      fill(sharedPlace, shared.element);
    };
    axis = kind.value === "each" ? overDatasets(input, share) : overValues(inner, share);
    fill(axisPlace, axis.elements);
  }

  function sharedSoFar() {
    const first = { seed: given.seed, ...given.parameters };
    try {
      return shared?.read() ?? first;
    } catch {
      return first; // the form was not complete yet
    }
  }

  function overDatasets(input, share) {
    share(input);
    const attributes = h("datalist", { id: newId() });
    const against = h("input", { list: attributes.id, required: true, value: given.against ?? "" });
    const ids = datasets.map(({ id }) => id);
    const each = sourceField({ ...own.each, required: true }, ids, (picked) => {
      datasets = picked;
      shared.useSources(picked);
      const known = new Set(
        picked.flatMap((item) => item.attributes ?? []).map(({ name }) => name),
      );
      fill(
        attributes,
        [...known].map((value) => h("option", { value })),
      );
      against.value ||= [...known][0] ?? "";
    });
    return {
      elements: [each.element, labelled("against", against, own.against.description), attributes],
      read: () => ({ each: each.read(), against: against.value }),
    };
  }

  function overValues(inner, share) {
    const variable = inner.filter((property) => !property["x-accepts"] && !property.item);
    const name = variable.find(({ name }) => name === given.vary)?.name ?? variable.at(-1).name;
    const vary = menu(
      variable.map(({ name }) => [name, name]),
      name,
      choose,
    );
    const overPlace = h("div");
    let over;
    function choose() {
      const item = variable[vary.selectedIndex];
      const description = [item.description, item.enum?.join(", ")].join(" ");
      const list = { ...own.over, item, description, required: true };
      over = plainField(list, vary.value === given.vary ? given.over : undefined);
      fill(overPlace, over.element);
      share(vary.value);
    }
    choose();
    return {
      elements: [labelled("vary", vary, own.vary.description), overPlace],
      read: () => ({ vary: vary.value, over: over.read() }),
    };
  }

  rebuild();
  return {
    element: h(
      "div",
      h(
        "div.fields",
        labelled("analysis", analysis, own.analysis.description),
        labelled("Sweep over", kind),
      ),
      axisPlace,
      h("h3", "What all points share"),
      sharedPlace,
    ),
    read: () => ({ analysis: analysis.value, ...axis.read(), parameters: shared.read() }),
  };
}
