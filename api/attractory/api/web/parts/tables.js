// Lists of datasets and of jobs.

import { get, isUnfinished, linkTo, pause } from "../lib/api.js";
import { fill, h, problem, table } from "../lib/dom.js";
import { count, moment, shortened, titleOf } from "../lib/format.js";
import { attributes } from "./reading.js";

const REFRESH_MS = 2000;

export const badge = (job) => h(`span.badge.${job.status}`, job.status);

/** With `tick`, each row starts with the checkbox that it gives. */
export function datasetTable(datasets, tick) {
  const rows = datasets.map((dataset) => [
    h("div.named", tick?.(dataset), h("a", { href: linkTo(dataset.id) }, dataset.name)),
    `${count(dataset.rows)} × ${count(dataset.width)}`,
    attributes(dataset),
    dataset.user,
    moment(dataset.created),
  ]);
  return table(
    { headings: ["Dataset", "Rows × columns", "Attributes", "User", "Added"], rows },
    "list",
  );
}

export function jobTable(jobs) {
  const rows = jobs.map((job) => [
    h("a", { href: linkTo(job.id) }, titleOf(job.analysis)),
    shortened(job.name, 90),
    [badge(job), isUnfinished(job) && h("progress", { value: job.progress, ariaLabel: job.stage })],
    job.user,
    moment(job.created),
  ]);
  return table({ headings: ["Analysis", "Of", "Status", "User", "Submitted"], rows }, "list");
}

/** One page of a list. It refreshes itself while a job on it has not ended. */
export function liveList(path, query, signal, render, empty) {
  const place = h("div", h("p.muted", "Loading…"));
  async function follow() {
    for (let before = ""; ; await pause(REFRESH_MS, signal)) {
      const page = await get(path, { query, signal });
      const now = JSON.stringify(page);
      if (now !== before) {
        const focused = place.querySelector("a:focus")?.href;
        fill(place, page.items.length ? render(page.items, page.next) : h("p.empty", empty));
        [...place.querySelectorAll("a")].find((link) => link.href === focused)?.focus();
      }
      before = now;
      if (!page.items.some(isUnfinished)) return;
    }
  }
  follow().catch((error) => signal.aborted || fill(place, problem(error)));
  return place;
}
