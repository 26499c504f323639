// The embedding in a plane, in space and against time, with one selection among them.

import { labelled, menu } from "../forms/controls.js";
import { get } from "../lib/api.js";
import { card, fill, h, problem } from "../lib/dom.js";
import { count, shortened } from "../lib/format.js";
import { jobColumns, jobVector } from "../lib/npy.js";
import { plotted } from "../lib/plot.js";
import { planePlot, spacePlot } from "./clouds.js";
import { colourings, scaleOf } from "./colourings.js";
import { boundsForm, describeSelection } from "./region.js";
import { shuffledRows, taken } from "./rows.js";
import { timelinePlot } from "./timeline.js";

const FIRST_COORDINATE = 2;
// The space is built anew for each selection, which takes seconds with many more points.
const TURNED_AT_FIRST = 50_000;

/** Nothing, for a result that neither holds an embedding nor was computed from one. */
export function embeddingView(result, signal) {
  const source = embeddingBehind(result);
  return (
    source &&
    card(
      "The state space",
      plotted(signal, (place) => build(place, result, source, signal)),
    )
  );
}

function embeddingBehind({ job, analysis, values, provenance }) {
  const [whole, part] = job.split(".");
  if (analysis === "diffusion-map") return job;
  if (values.diffusion_map) return `${job}.diffusion_map`;
  if (!["transition-matrix", "langevin", "koopman"].includes(analysis)) return null;
  if (part) return `${whole}.diffusion_map`;
  const [{ id, analysis: parent }] = provenance.inputs;
  const [parentJob, parentPart = "diffusion_map"] = id.split(".");
  if (parent === "explore" && parentPart === "diffusion_map") return `${parentJob}.diffusion_map`;
  return parent === "diffusion-map" ? id : null;
}

async function load(source, signal) {
  const [embedding, coordinate, time, segment] = await Promise.all([
    get(`v1/jobs/${source}/result`, { signal }),
    jobColumns(source, "embedding", signal),
    jobVector(source, "time", signal),
    jobVector(source, "segment", signal),
  ]);
  const [, width] = embedding.arrays.find(({ name }) => name === "embedding").shape;
  const rows = shuffledRows(time.length, (row) => segment[row] >= 0);
  return { embedding, coordinate, width, time, segment, rows, unit: embedding.time_unit };
}

function axisMenus({ width }, plane, onchange) {
  const names = Array.from({ length: width }, (_, column) => [
    column,
    `ξ${column + FIRST_COORDINATE}`,
  ]);
  const given = (plane ?? []).map((k) => k - FIRST_COORDINATE);
  const order = [...new Set([...given, ...names.keys()])];
  return ["x", "y", "z"]
    .slice(0, width > 2 ? 3 : 2)
    .map((_, axis) => menu(names, order[axis] ?? 0, onchange));
}

async function build(place, result, source, signal) {
  const record = await load(source, signal);
  const { time, rows } = record;
  const choices = await colourings(result, record.embedding, time, signal);
  const [outcome, summary] = [h("div"), h("p.selection", { role: "status" })];
  let [cloud, selection, drawing] = [null, null, Promise.resolve()];

  // Each step waits for the one before, so that the plots always show one state.
  const inTurn =
    (step) =>
    (...given) => {
      drawing = drawing
        .then(async () => {
          signal.throwIfAborted();
          place.ariaBusy = "true";
          await step(...given);
          fill(outcome);
        })
        .catch((error) => signal.aborted || fill(outcome, problem(error)))
        .finally(() => (place.ariaBusy = "false"));
      return drawing;
    };

  const redraw = inTurn(async () => {
    const colouring = choices.all[colourMenu.value];
    const colours = await colouring.load();
    const axes = menus.map((one) => ({
      name: one.selectedOptions[0].text,
      values: record.coordinate(Number(one.value)),
    }));
    const scale = scaleOf(colouring, taken(colours, rows));
    const overTime =
      colouring.kind === "column" ? { name: colouring.name, values: colours } : axes[0];
    cloud = { axes, rows, colours, scale, overTime };
    await plane.show(cloud);
    if (selection) await plane.mark(selection);
    await showSelection();
  });

  async function showSelection() {
    fill(
      summary,
      describeSelection(selection, record, timeline.zoom, () => select(null)),
    );
    await timeline.show({ ...cloud.overTime, selection });
    await space?.show({
      ...cloud,
      selection,
      rows: all.checked ? rows : rows.subarray(0, TURNED_AT_FIRST),
    });
  }

  const select = inTurn(async (chosen, { inPlane = false } = {}) => {
    selection = chosen && new Uint8Array(time.length);
    for (const row of chosen ?? []) selection[row] = 1;
    if (!inPlane) await plane.mark(selection);
    await showSelection();
  });

  function selectWithin(...bounds) {
    const along = [cloud.axes[0].values, cloud.axes[1].values, time];
    const inside = (row) =>
      bounds.every((ends, n) => !ends || (along[n][row] >= ends[0] && along[n][row] <= ends[1]));
    return select(rows.filter(inside));
  }

  const menus = axisMenus(record, result.provenance.parameters.coordinates, redraw);
  const colourMenu = menu(
    choices.all.map(({ name }, n) => [n, shortened(name, 50)]),
    choices.first,
    redraw,
  );
  const all = h("input", { type: "checkbox", onchange: inTurn(showSelection) });
  const plane = planePlot((chosen) => select(chosen, { inPlane: true }));
  const space = menus.length > 2 ? spacePlot() : null;
  const timeline = timelinePlot(record, (span) => selectWithin(null, null, span));
  const isSampled = space && rows.length > TURNED_AT_FIRST;
  fill(
    place,
    h(
      "div.controls",
      labelled("Colour by", colourMenu),
      menus.map((one, axis) => labelled("xyz"[axis], one)),
      isSampled &&
        h(
          "label.inline",
          all,
          `Turn all ${count(rows.length)} rows, not a random ${count(TURNED_AT_FIRST)}`,
        ),
    ),
    outcome,
    h("div.pair", plane.element, space?.element),
    summary,
    timeline.element,
    boundsForm((bounds) => selectWithin(...bounds)),
  );
  await redraw();
}
