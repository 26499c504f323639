// Picks an analysis and fills in its form.

import { parametersForm, withoutDefaults } from "../forms/parameters.js";
import { mainInput, propertiesOf } from "../forms/schema.js";
import { sweepForm } from "../forms/sweep.js";
import { isDataset, submit } from "../lib/api.js";
import { attempting, fill, h } from "../lib/dom.js";
import { titleOf } from "../lib/format.js";
import { analysisNamed, session } from "../lib/session.js";
import { formLink } from "../parts/next.js";

export function analysePage({ query }) {
  const place = h("form.card");
  const linked = JSON.parse(query.get("with") ?? "{}");
  let sources = sourcesIn(linked);
  let form;

  function open(analysis, given) {
    const properties = propertiesOf(analysis.parameters);
    const build = analysis.name === "sweep" ? sweepForm : parametersForm;
    form = build(properties, withoutDefaults(properties, given));
    const outcome = h("div");
    place.onsubmit = attempting(outcome, () => {
      const parameters = form.read();
      // The way back from the job leads to the form as it was filled in.
      history.replaceState(null, "", formLink(analysis.name, parameters));
      return submit(analysis.name, parameters);
    });
    fill(
      place,
      h("h2", titleOf(analysis.name)),
      h("p.muted", analysis.summary, " What you leave empty is chosen from the data."),
      form.element,
      outcome,
      h("div.actions", h("button.primary", "Run")),
    );
  }

  function switchTo(analysis) {
    try {
      sources = sourcesIn(form.read());
    } catch {
      // An incomplete form hands on the inputs that were picked before it.
    }
    const given = startingWith(sources, analysis);
    history.replaceState(null, "", formLink(analysis.name, given));
    open(analysis, given);
  }

  const first = analysisNamed(query.get("analysis")) ?? session.analyses[0];
  const choices = session.analyses.map((analysis) =>
    h(
      "label",
      h("input", {
        type: "radio",
        name: "analysis",
        checked: analysis === first,
        onchange: () => switchTo(analysis),
      }),
      h("span", titleOf(analysis.name), h("small", analysis.summary)),
    ),
  );
  open(first, linked);
  return [
    h("h1", "Analyse"),
    h(
      "div.analyse",
      h("div.card.choices", { role: "radiogroup", ariaLabel: "Analysis" }, choices),
      place,
    ),
  ];
}

function sourcesIn({ input, inputs, each, parameters }) {
  return [input ?? inputs ?? each ?? parameters?.input ?? []].flat();
}

/** The parameters that give an analysis those of these inputs which it can take. */
function startingWith(ids, analysis) {
  const input = mainInput(analysis);
  if (!input) return ids.length > 1 ? { each: ids } : { parameters: { input: ids[0] } };
  const accepts = input["x-accepts"];
  const takesJobs = accepts.some((kind) => kind !== "dataset");
  const usable = ids.filter((id) => (isDataset(id) ? accepts.includes("dataset") : takesJobs));
  return { [input.name]: input.item ? usable : usable[0] };
}
