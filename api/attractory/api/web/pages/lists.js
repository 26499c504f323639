// Browsing and searching the group's work. The search is in the address, so it can be shared.

import { labelled, menu } from "../forms/controls.js";
import { address } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { titleOf } from "../lib/format.js";
import { session } from "../lib/session.js";
import { analysesOfDatasets } from "../parts/next.js";
import { datasetTable, jobTable, liveList } from "../parts/tables.js";

const PAGE_SIZE = 25;
const STATUSES = ["queued", "running", "succeeded", "failed", "cancelled"];

// Ticks last across pages and searches.
const ticked = new Map();

export function datasetsPage(visit) {
  const next = h("div.ticked");
  const offer = () => {
    const clear = h("button.quiet", { onclick: untick }, `Clear ${ticked.size} ticked`);
    const ways = analysesOfDatasets([...ticked.values()]);
    fill(
      next,
      ways ?? h("p.note", "Tick two or more datasets to compare them."),
      ticked.size > 0 && clear,
    );
  };
  const untick = () => {
    ticked.clear();
    for (const box of document.querySelectorAll(".list input")) box.checked = false;
    offer();
  };
  const tick = (dataset) => {
    const onchange = () => {
      if (!ticked.delete(dataset.id)) ticked.set(dataset.id, dataset);
      offer();
    };
    const ariaLabel = `Select ${dataset.name}`;
    return h("input", { type: "checkbox", checked: ticked.has(dataset.id), ariaLabel, onchange });
  };
  offer();
  const render = (datasets) => [datasetTable(datasets, tick), next];
  return [h("h1", "Datasets"), searched("datasets", visit, {}, render)];
}

export function jobsPage(visit) {
  const among = (names, text) => menu([["", "any"], ...names.map((name) => [name, text(name)])]);
  const filters = {
    analysis: among(
      session.analyses.map(({ name }) => name),
      titleOf,
    ),
    status: among(STATUSES, String),
  };
  // A sweep stands for its points, unless the search is for something in particular.
  const scope = [...visit.query.keys()].some((name) => name !== "cursor") ? {} : { sweep: "" };
  return [h("h1", "Results"), searched("jobs", visit, filters, jobTable, scope)];
}

function searched(list, { query, signal }, filters, render, scope = {}) {
  const { cursor, ...search } = Object.fromEntries(query);
  const controls = {
    name: h("input", { type: "search" }),
    attribute: h("input", { placeholder: "drag=3.17" }),
    user: h("input"),
    ...filters,
    since: h("input", { type: "date" }),
    until: h("input", { type: "date" }),
  };
  const fields = Object.entries(controls).map(([name, control]) =>
    labelled(titleOf(name), Object.assign(control, { value: search[name] ?? "" })),
  );
  const link = (given) => address(`#/${list}`, given);
  const onsubmit = (event) => {
    event.preventDefault();
    const typed = Object.entries(controls).map(([name, control]) => [
      name,
      control.value.trim() || null,
    ]);
    location.hash = link({ ...search, ...Object.fromEntries(typed) });
  };
  const pages = (next) =>
    h(
      "nav.actions",
      { ariaLabel: "Pages" },
      cursor && h("a.button", { href: link(search) }, "Newest"),
      next && h("a.button", { href: link({ ...search, cursor: next }) }, "Older"),
    );
  const isSearch = Object.keys(search).length > 0;
  const days = {
    since: localDay(search.since, "00:00"),
    until: localDay(search.until, "23:59:59.999"),
  };
  const found = liveList(
    `v1/${list}`,
    { ...scope, ...search, ...days, cursor, limit: PAGE_SIZE },
    signal,
    (items, next) => [render(items), pages(next)],
    isSearch
      ? "Nothing matches this search."
      : ["Nothing yet. ", h("a", { href: "#/" }, "Start with a file.")],
  );
  const buttons = h(
    "div.actions",
    h("button.primary", "Search"),
    isSearch && h("a", { href: link() }, "Clear"),
  );
  return [
    h("form.card.search", { role: "search", onsubmit }, fields, buttons),
    h("section.card", found),
  ];
}

/** Lists show local times, so a day means the reader's own. */
const localDay = (day, time) => day && new Date(`${day}T${time}`).toISOString();
