// A finished result: findings, warnings, values, views, figures, downloads and provenance.

import { get, linkTo } from "../lib/api.js";
import { card, folded, h, table, warnings } from "../lib/dom.js";
import { count, label } from "../lib/format.js";
import { comparisonView } from "../views/comparison.js";
import { embeddingView } from "../views/embedding.js";
import { copyButton } from "./actions.js";
import { figure, gallery } from "./figures.js";

// The first figures stand beside the findings, as many as there is room for.
const FINDINGS_TO_A_FIGURE = 8;
const EXPORTS = { nc: "NetCDF", mat: "MATLAB", npz: "NumPy" };

export async function resultSections(result, signal) {
  const outline = await get(`v1/page/jobs/${result.job}/outline`, { signal });
  const captioned = Object.entries(outline.captions);
  const findings = outline.findings.map((text) => h("li", text));
  const beside = captioned.splice(
    0,
    Math.min(Math.ceil(findings.length / FINDINGS_TO_A_FIGURE), 2),
  );
  const lead =
    beside.length > 0 &&
    h(
      "div",
      beside.map((one) => figure(result.job, one, signal)),
    );
  return [
    findings.length > 0 && card("Findings", h("div.findings", h("ul", findings), lead)),
    outline.warnings.length > 0 && card("Warnings", warnings(outline.warnings)),
    card(
      "Key values",
      outline.key_tables.map(valueTable),
      outline.all_tables.length > 0 && folded("All values", outline.all_tables.map(valueTable)),
    ),
    result.analysis === "mao" ? comparisonView(result, signal) : embeddingView(result, signal),
    result.analysis === "sweep" && points(result.values),
    gallery(result.job, captioned, signal),
    downloads(result),
    provenance(result, outline),
  ];
}

const valueTable = (values) =>
  table(values, values.headings.at(-1) === "Meaning" ? "values" : "numbers");

function points({ x, jobs, errors, headings }) {
  const links = jobs.map((id, point) =>
    h("a.chip", { href: linkTo(id) }, `${headings[0]} = ${x[point]}`, errors[point] && " (failed)"),
  );
  return card("Each point's own result", h("div.chips", links));
}

function downloads({ job, arrays }) {
  const saved = (path, text, kind = "a") =>
    h(kind, { href: `v1/jobs/${job}/${path}`, download: "" }, text);
  const rows = arrays.map(({ name, shape, unit, description }) => [
    label(name, unit),
    shape.map(count).join(" × "),
    description,
    h(
      "span.formats",
      ["csv", "npy"].map((format) => saved(`arrays/${name}.${format}`, format.toUpperCase())),
    ),
  ]);
  return card(
    "Downloads",
    h(
      "div.actions",
      Object.entries(EXPORTS).map(([format, name]) =>
        saved(`result.${format}`, `${name} (.${format})`, "a.button"),
      ),
      h("span.muted", "Each holds all values, arrays and provenance."),
    ),
    rows.length > 0 &&
      folded("Single arrays", table({ headings: ["Array", "Shape", "Meaning", "As"], rows })),
  );
}

function provenance(result, outline) {
  const isId = (cell) => /^(ds|job)_[\w.]+$/.test(cell) && cell !== result.job;
  const linked = ([name, ...cells]) => [
    name,
    ...cells.map((cell) => (isId(cell) ? h("a", { href: linkTo(cell) }, cell) : cell)),
  ];
  return card(
    "Provenance",
    h("p", outline.method),
    outline.provenance.map((part) => table({ ...part, rows: part.rows.map(linked) }, "record")),
    h("h3", "The request that repeats it"),
    h("pre", outline.request),
    h(
      "div.actions",
      copyButton("Copy request", outline.request),
      copyButton("Copy method", outline.method),
    ),
  );
}
