// The ways on from datasets or from a job.

import { mainInput } from "../forms/schema.js";
import { address, submit } from "../lib/api.js";
import { attempting, h } from "../lib/dom.js";
import { titleOf } from "../lib/format.js";
import { session } from "../lib/session.js";

const USUAL_CLUSTERS = 50;
const ROWS_IN_A_CLUSTER = 10;

/** The link to the form of an analysis, with these parameters filled in. */
export function formLink(analysis, parameters = {}) {
  return address("#/new", { analysis, with: JSON.stringify(parameters) });
}

export function analysesOfDataset(dataset) {
  const outcome = h("div");
  const explore = attempting(outcome, () => submit("explore", { input: dataset.id }));
  return [
    h(
      "div.actions",
      h("button.primary", { onclick: explore }, "Explore"),
      h(
        "a.button",
        { href: formLink("explore", { input: dataset.id }) },
        "Choose an analysis or options…",
      ),
      h("span.muted", "Explore finds its states, lifetimes and rotation, with nothing to tune."),
    ),
    outcome,
  ];
}

export function analysesOfDatasets(datasets) {
  if (datasets.length < 2) return null;
  const inputs = datasets.map(({ id }) => id);
  const rows = datasets.reduce((sum, dataset) => sum + dataset.rows, 0);
  const clusters = Math.min(USUAL_CLUSTERS, Math.floor(rows / ROWS_IN_A_CLUSTER));
  return h(
    "div.actions",
    h(
      "a.button.primary",
      { href: formLink("mao", { inputs, clusters }) },
      `Compare these ${inputs.length} runs`,
    ),
    h(
      "a.button",
      { href: formLink("sweep", { each: inputs }) },
      "Analyse each, against an attribute",
    ),
  );
}

/** Links to the analyses that accept this job, which need not have ended. */
export function analysesOfJob({ id, analysis }) {
  return session.analyses.flatMap((next) => {
    const input = mainInput(next);
    if (!input?.["x-accepts"].includes(analysis)) return [];
    const href = formLink(next.name, { [input.name]: input.item ? [id] : id });
    const text = next.name === analysis ? "Add runs" : titleOf(next.name);
    return h("a.button", { href, title: next.summary }, text);
  });
}
