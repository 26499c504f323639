import { lookUp } from "../lib/api.js";
import { card, h, table } from "../lib/dom.js";
import { bytes, moment } from "../lib/format.js";
import { deleteButton, shareButton } from "../parts/actions.js";
import { analysesOfDataset } from "../parts/next.js";
import { reading } from "../parts/reading.js";
import { jobTable, liveList } from "../parts/tables.js";

export async function datasetPage({ id, signal }) {
  const dataset = await lookUp(id, signal);
  const outcome = h("div");
  const results = liveList(
    "v1/jobs",
    { input: id, sweep: "" },
    signal,
    (jobs, next) => [
      jobTable(jobs),
      next && h("p", h("a", { href: `#/jobs?input=${id}` }, "All results")),
    ],
    "It has not been analysed yet.",
  );
  const csv = (name) =>
    h("a", { href: `v1/datasets/${id}/arrays/${name}.csv`, download: "" }, name);
  const record = [
    ["ID", id],
    ["SHA-256", dataset.sha256],
    ["Read options", JSON.stringify(dataset.options)],
    ["Reader", dataset.reader_version],
    ["As read, in CSV", [csv("values"), ", ", csv("time")]],
  ];
  return [
    h(
      "header.heading",
      h(
        "div",
        h("h1", dataset.name),
        h(
          "p.muted",
          `${dataset.user} · ${moment(dataset.created)} · ${bytes(dataset.bytes)} stored`,
        ),
      ),
      h("div.actions", shareButton(id), deleteButton(dataset, outcome)),
    ),
    outcome,
    analysesOfDataset(dataset),
    card("How it was read", reading(dataset, signal)),
    card("Results", results),
    card("Provenance", table({ rows: record }, "record")),
  ];
}
