// Pick a cell of the matrix or a point of the map, and see those runs and their shared clusters.

import { labelled, menu } from "../forms/controls.js";
import { linkTo } from "../lib/api.js";
import { card, fill, h, problem } from "../lib/dom.js";
import { counted, percent, rounded, shortened } from "../lib/format.js";
import { jobColumns, jobVector } from "../lib/npy.js";
import { plotted } from "../lib/plot.js";
import { setup } from "../lib/session.js";
import { shuffledRows } from "./rows.js";
import { drawMap, drawMatrix, drawShares, drawSnapshots } from "./runs.js";

const MOST_LISTED = 30;

export function comparisonView(result, signal) {
  return card(
    "Two runs side by side",
    plotted(signal, (place) => build(place, result, signal)),
  );
}

async function build(place, { job, values, provenance }, signal) {
  const datasets = datasetsBehind(provenance);
  const snapshots = values.probabilities && (await loadSnapshots(job, signal));
  const options = values.labels.map((name, run) => [run, `${run + 1}: ${shortened(name, 60)}`]);
  const menus = [0, nearest(values, 0)].map((run) => menu(options, run, () => show()));
  const plot = (kind, ariaLabel) => h(`div.plot.${kind}`, { role: "img", ariaLabel });
  const matrix = plot("matrix", "MAO between every two runs");
  const map = plot("map", "The map of runs");
  const shares = plot("shares", "The two runs' shares in each cluster");
  const cloud = plot("snapshots", "The two runs on the map of snapshots");
  const summary = h("div.selection", { role: "status" });

  async function show(pair = menus.map((one) => Number(one.value))) {
    for (const [side, run] of pair.entries()) menus[side].value = run;
    const shared = sharedClusters(values, pair);
    fill(summary, describePair(values, pair, shared, datasets));
    await Promise.all([
      drawMatrix(matrix, values, pair),
      drawMap(map, values, pair),
      snapshots && drawShares(shares, values, pair, shared),
      snapshots && drawSnapshots(cloud, snapshots, pair, shared),
    ]).catch((error) => signal.aborted || summary.append(problem(error)));
  }

  const titled = (title, element) => h("div", h("h3", title), element);
  fill(
    place,
    h(
      "p.note",
      "Pick a cell, or a point for that run and its nearest. Shift and click picks the second run.",
    ),
    h("div.pair", titled("Distances", matrix), titled("Map of runs", map)),
    h("div.controls", labelled("First run", menus[0]), labelled("Second run", menus[1])),
    summary,
    snapshots &&
      h(
        "div.pair",
        titled("Time in each cluster", shares),
        titled("Snapshots, and shared centroids", cloud),
      ),
  );
  await show();
  matrix.on("plotly_click", ({ points: [cell] }) => show([cell.y - 1, cell.x - 1]));
  map.on("plotly_click", ({ points: [{ pointIndex: run }], event }) =>
    show(event.shiftKey ? [Number(menus[0].value), run] : [run, nearest(values, run)]),
  );
}

async function loadSnapshots(job, signal) {
  const [snapshot, centroid, run, selected] = await Promise.all([
    jobColumns(job, "snapshot_map", signal),
    jobColumns(job, "centroid_map", signal),
    jobVector(job, "run", signal),
    jobVector(job, "selected", signal),
  ]);
  const rows = shuffledRows(run.length, (row) => selected[row]);
  return {
    x: snapshot(0),
    y: snapshot(1),
    run,
    rows,
    centroids: { x: centroid(0), y: centroid(1) },
  };
}

/** Each run's dataset. An earlier comparison among the inputs stands for its own runs. */
function datasetsBehind({ inputs, parameters }) {
  return parameters.inputs.flatMap((id) => {
    const earlier = inputs.find((input) => input.id === id).provenance;
    return earlier ? datasetsBehind(earlier) : id;
  });
}

function nearest({ distance }, run) {
  const others = distance[run].with(run, Infinity);
  return others.indexOf(Math.min(...others));
}

/** As in the findings, a run visits a cluster if it spends a set share of its time there. */
function sharedClusters({ probabilities }, [a, b]) {
  if (!probabilities || a === b) return [];
  const both = (cluster) => Math.min(probabilities[a][cluster], probabilities[b][cluster]);
  return [...probabilities[a].keys().filter((cluster) => both(cluster) >= setup.visited_share)];
}

function describePair(
  { labels, distance, noise_floor, reference_scale, probabilities },
  [a, b],
  shared,
  datasets,
) {
  const named = (kind, run) => h(`a.${kind}`, { href: linkTo(datasets[run]) }, labels[run]);
  if (a === b) return h("p", named("first", a), " alone; pick a second run to compare it with.");
  const floor = noise_floor[a][b];
  const isSame = distance[a][b] < setup.floors_apart * floor;
  const scaled =
    reference_scale > 0 &&
    `, or ${percent(distance[a][b] / reference_scale)} of the reference scale`;
  const apart = [
    [named("first", a), " and ", named("second", b)],
    [` are ${rounded(distance[a][b])} apart`, scaled],
    floor === null
      ? "."
      : `. Their noise floor is ${rounded(floor)}${isSame ? ", so they cannot be told apart" : ""}.`,
  ];
  if (!probabilities)
    return [h("p", apart), h("p.note", "To see which states they share, run it with clusters.")];
  const within = (run) =>
    percent(shared.reduce((sum, cluster) => sum + probabilities[run][cluster], 0));
  const listed =
    shared.slice(0, MOST_LISTED).join(", ") + (shared.length > MOST_LISTED ? ", …" : "");
  const rule = `at least ${percent(setup.visited_share)} of each run`;
  const sharing = shared.length
    ? `They share ${counted(shared.length, "cluster")} (${listed}), each with ${rule}. ` +
      `These hold ${within(a)} of the first and ${within(b)} of the second.`
    : `They share no cluster that holds ${rule}.`;
  return [h("p", apart), h("p", sharing)];
}
