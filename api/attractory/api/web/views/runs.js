// The plots of a comparison. Each shows the `pair` of runs that is picked.

import { shortened } from "../lib/format.js";
import { COLOURS, GREY, INK, draw, plain } from "../lib/plot.js";
import { taken } from "./rows.js";

export const PAIR_COLOURS = [COLOURS[0], COLOURS[3]];
const MOST_NAMED = 25;
const MOST_SNAPSHOTS = 60_000;

const numbered = (labels, most) =>
  labels.map((name, run) => plain(`${run + 1}: ${shortened(name, most)}`));
const mapAxes = () => ({
  xaxis: { title: { text: "Axis 1" } },
  yaxis: { title: { text: "Axis 2" }, scaleanchor: "x" },
});

export function drawMatrix(element, { labels, distance }, [a, b]) {
  const numbers = labels.map((_, run) => run + 1);
  const names = numbered(labels, 50);
  const cells = {
    type: "heatmap",
    x: numbers,
    y: numbers,
    z: distance,
    zmin: 0,
    colorscale: "Viridis",
    colorbar: { title: { text: "MAO", side: "right" }, thickness: 12, outlinewidth: 0 },
    text: names.map((row) => names.map((column) => `${row}<br>${column}`)),
    hovertemplate: "%{text}<br>MAO %{z:.4g}<extra></extra>",
  };
  const frame = (color, width) => ({
    type: "rect",
    x0: b + 0.5,
    x1: b + 1.5,
    y0: a + 0.5,
    y1: a + 1.5,
    line: { color, width },
  });
  const isNamed = labels.length <= MOST_NAMED;
  const axis = {
    fixedrange: true,
    constrain: "domain",
    showline: false,
    showgrid: false,
    ticks: "",
  };
  const ticktext = element.clientWidth > 420 ? numbered(labels, 24) : numbers;
  return draw(element, [cells], {
    xaxis: { ...axis, title: { text: "Run" }, ...(isNamed && { tickvals: numbers }) },
    yaxis: {
      ...axis,
      autorange: "reversed",
      scaleanchor: "x",
      ...(isNamed && { tickvals: numbers, ticktext }),
    },
    shapes: [frame("#fff", 5), frame(PAIR_COLOURS[1], 2.5)],
  });
}

export function drawMap(element, { labels, map }, pair) {
  const points = {
    mode: "markers+text",
    x: map.map(([x]) => x),
    y: map.map(([, y]) => y),
    text: labels.map((_, run) => `${run + 1}`),
    textposition: labels.map(
      (_, run) => ["middle left", "middle right"][pair.indexOf(run)] ?? "top center",
    ),
    hovertext: numbered(labels, 50),
    hoverinfo: "text",
    cliponaxis: false,
    marker: {
      color: labels.map((_, run) => PAIR_COLOURS[pair.indexOf(run)] ?? "#9aa6b2"),
      size: labels.map((_, run) => [20, 14][pair.indexOf(run)] ?? 11),
      opacity: 0.8,
    },
  };
  return draw(element, [points], { ...mapAxes(), uirevision: "kept" }, [
    "zoom2d",
    "pan2d",
    "resetScale2d",
  ]);
}

export function drawShares(element, { labels, probabilities }, pair, shared) {
  const names = numbered(labels, 50);
  const bars = [...new Set(pair)].map((run, side) => ({
    type: "bar",
    name: names[run],
    y: probabilities[run].map((share) => 100 * share),
    marker: { color: PAIR_COLOURS[side] },
    hovertemplate: "Cluster %{x}: %{y:.1f}%<extra></extra>",
  }));
  const band = (cluster) => ({
    type: "rect",
    x0: cluster - 0.5,
    x1: cluster + 0.5,
    yref: "paper",
    y0: 0,
    y1: 1,
    layer: "below",
    fillcolor: "#fdf0c4",
    line: { width: 0 },
  });
  return draw(element, bars, {
    xaxis: {
      title: { text: "Cluster (shaded where shared)" },
      tickformat: "d",
      ...(bars[0].y.length < 15 && { dtick: 1 }),
    },
    yaxis: { title: { text: "Share of the run (%)" }, fixedrange: true },
    shapes: shared.map(band),
    showlegend: true,
    legend: {
      orientation: "h",
      x: 0,
      y: 1,
      yanchor: "bottom",
      itemclick: false,
      itemdoubleclick: false,
    },
  });
}

/** `rows` are the snapshots that shaped the clusters, in a random order. */
export function drawSnapshots(element, { x, y, run, rows, centroids }, pair, shared) {
  const cloud = (passes, marker) => {
    const some = rows.filter(passes).subarray(0, MOST_SNAPSHOTS);
    return {
      type: "scattergl",
      mode: "markers",
      hoverinfo: "skip",
      x: taken(x, some),
      y: taken(y, some),
      marker,
    };
  };
  const size = rows.length > 20_000 ? 3 : 5;
  const sharedCentroids = {
    type: "scattergl",
    mode: "markers",
    x: shared.map((cluster) => centroids.x[cluster]),
    y: shared.map((cluster) => centroids.y[cluster]),
    hovertext: shared.map((cluster) => `Shared cluster ${cluster}`),
    hoverinfo: "text",
    marker: { size: 10, symbol: "diamond", color: "#fdf0c4", line: { color: INK, width: 1 } },
  };
  const traces = [
    cloud((row) => !pair.includes(run[row]), { color: GREY, size: size - 1 }),
    ...[...new Set(pair)].map((own, side) =>
      cloud((row) => run[row] === own, { color: PAIR_COLOURS[side], size, opacity: 0.6 }),
    ),
    sharedCentroids,
  ];
  return draw(element, traces, { ...mapAxes(), uirevision: "kept" }, [
    "zoom2d",
    "pan2d",
    "resetScale2d",
  ]);
}
