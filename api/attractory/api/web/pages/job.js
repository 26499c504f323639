// A job: its progress while it runs, and then its result or the reason why it has none.

import { get, isDataset, isUnfinished, linkTo, lookUp, pause, post } from "../lib/api.js";
import { attempting, card, fill, h, problem } from "../lib/dom.js";
import { moment, titleOf } from "../lib/format.js";
import { analysisNamed, mayChange } from "../lib/session.js";
import { deleteButton, shareButton } from "../parts/actions.js";
import { analysesOfJob, formLink } from "../parts/next.js";
import { resultSections } from "../parts/result.js";
import { badge, jobTable, liveList } from "../parts/tables.js";

const POLL_SECONDS = 1;
const REPRODUCED = {
  identical: "Its numbers are identical to those of",
  close: "Its numbers are within a millionth of those of",
  different: "Its numbers differ from those of",
};

/** `id` is a job's, or `<job>.<part>`. */
export async function jobPage({ id, signal }) {
  const whole = id.split(".")[0];
  let job = await lookUp(whole, signal);
  const request = await get(`v1/page/jobs/${whole}/request`, { signal });
  const shown = { id, analysis: id.split(".")[1]?.replaceAll("_", "-") ?? job.analysis };
  const [top, body] = [h("div"), h("div")];

  async function follow() {
    if (isUnfinished(job)) {
      job = await watched(job, body, signal);
      fill(top, heading(job, shown, request));
    }
    if (job.status !== "succeeded") return fill(body, stopped(job, request));
    const result = await get(`v1/jobs/${id}/result`, { signal });
    const { values } = id === whole ? result : await get(`v1/jobs/${whole}/result`, { signal });
    fill(body, partTabs(whole, id, values), await resultSections(result, signal));
  }

  fill(top, heading(job, shown, request));
  follow().catch((error) => signal.aborted || fill(body, problem(error)));
  return [top, body];
}

function heading(job, shown, request) {
  const outcome = h("div");
  const rerun = attempting(outcome, async () => {
    location.hash = linkTo((await post(`v1/jobs/${job.id}/rerun`)).id);
  });
  const { input } = request.parameters;
  const { name } = job;
  const report = { href: `v1/jobs/${shown.id}/report.html`, download: "" };
  const next = job.error ? [] : analysesOfJob(shown);
  return [
    h(
      "header.heading",
      h(
        "div",
        h("h1", titleOf(shown.analysis)),
        h(
          "p.lead.subject",
          input
            ? [!isDataset(input) && "from a result of ", h("a", { href: linkTo(input) }, name)]
            : name,
        ),
        h("p.muted", badge(job), ` ${job.user} · ${moment(job.created)}`),
      ),
      h(
        "div.actions",
        job.status === "succeeded" && h("a.button.primary", report, "Download report"),
        shareButton(shown.id),
        !isUnfinished(job) &&
          h("button", { onclick: rerun, title: "Compute it again from its record" }, "Rerun"),
        h("a.button", { href: formLink(request.analysis, request.parameters) }, "Change…"),
        deleteButton(job, outcome),
      ),
    ),
    outcome,
    origin(job),
    next.length > 0 && h("div.actions", h("span.muted", "Go on with"), next),
  ];
}

function origin({ rerun_of, reproduced, reused_from, sweep }) {
  const note = (text, id, name, kind = "notice") =>
    id && h(`p.${kind}`, `${text} `, h("a", { href: linkTo(id) }, name), ".");
  const verdict = reproduced === "different" ? "problem" : "notice";
  return [
    note(REPRODUCED[reproduced] ?? "It repeats", rerun_of, "the original job", verdict),
    note("It shares the stored numbers of", reused_from, "an identical earlier job"),
    note("It is one point of", sweep, "a sweep"),
  ];
}

/** Shows progress in `place`, also across a restart of the server, and gives the ended job. */
async function watched(job, place, signal) {
  const path = `v1/jobs/${job.id}`;
  const bar = h("progress", { ariaLabel: "Progress" });
  const [stage, outcome] = [h("p", { role: "status" }), h("div")];
  const cancel = h(
    "button",
    { onclick: attempting(outcome, () => post(`${path}/cancel`)) },
    "Cancel",
  );
  const listing = new AbortController();
  const listed = AbortSignal.any([signal, listing.signal]);
  fill(
    place,
    card(
      "Working",
      bar,
      stage,
      h("p.note", "It goes on if you leave this page."),
      mayChange(job) && cancel,
      outcome,
    ),
    job.analysis === "sweep" &&
      card("Points", liveList("v1/jobs", { sweep: job.id }, listed, jobTable, "None.")),
  );
  while (isUnfinished(job)) {
    bar.value = job.progress;
    fill(stage, `${Math.floor(100 * job.progress)}% · ${job.stage}`);
    place.parentElement?.querySelector(".heading .badge").replaceWith(badge(job));
    try {
      job = await get(path, { query: { wait: POLL_SECONDS }, signal });
    } catch (error) {
      if (error.status !== 0 && !(error.status >= 500)) throw error;
      fill(stage, "The server does not answer; trying again…");
      await pause(2000 * POLL_SECONDS, signal);
    }
  }
  listing.abort();
  return job;
}

function stopped(job, request) {
  const href = formLink(request.analysis, request.parameters);
  return card(
    job.status === "failed" ? "It failed" : "It was cancelled",
    job.status === "failed" ? problem(new Error(job.error)) : h("p", job.error),
    h("div.actions", h("a.button.primary", { href }, "Change the request and try again")),
  );
}

function partTabs(whole, id, values) {
  const parts = Object.keys(values).filter(
    (key) => values[key] && analysisNamed(key.replaceAll("_", "-")),
  );
  const tab = (target, text) =>
    h("a", { href: linkTo(target), ariaCurrent: target === id ? "page" : null }, text);
  const tabs = parts.map((key) => tab(`${whole}.${key}`, titleOf(key)));
  return parts.length > 0 && h("nav.tabs", { ariaLabel: "Parts" }, tab(whole, "Overview"), tabs);
}
