// How a file was read.

import { fill, folded, h, table, warnings } from "../lib/dom.js";
import { count, instant, label, rounded, shortened } from "../lib/format.js";
import { COLOURS, draw, plain, plotted } from "../lib/plot.js";

const PANEL_HEIGHT = 58;

/** `actions` go above the preview, where they are seen without scrolling. */
export function reading(dataset, signal, actions) {
  const { trace, rows } = dataset;
  const sampled = trace.time.length < rows && `${count(trace.time.length)} of ${count(rows)} rows`;
  const some = trace.columns.length < dataset.width && `${trace.columns.length} of the columns`;
  const shown = [sampled, some].filter(Boolean).join(", and ");
  return [
    facts(dataset),
    warnings(dataset.warnings.map(({ message }) => message)),
    actions,
    plotted(signal, (place) => drawTrace(place, dataset)),
    shown &&
      h("p.note", `The preview shows ${shown}.`, sampled && " Fast oscillations may look slower."),
    folded("Columns and first rows", firstRows(dataset)),
  ];
}

export function attributes(dataset) {
  return dataset.attributes.map(({ name, value }) => h("span.chip", `${name} = ${value}`));
}

function facts(dataset) {
  const { grid, time_unit: unit } = dataset;
  const layout = grid && (grid.shape.join(" × ") || `${count(grid.points)} points`);
  const all = {
    Format: dataset.format,
    Rows: count(dataset.rows),
    Columns: count(dataset.width),
    Step: `${rounded(dataset.dt, 6)} ${unit}`,
    Time: `${instant(dataset.start)} to ${instant(dataset.stop)} ${unit}`,
    "Clock at time 0": dataset.clock_start,
    Segments: count(dataset.segments),
    Grid: grid && `${layout} of ${grid.fields.join(", ")}`,
    Weights: dataset.has_weights && "from the file",
    Attributes: dataset.attributes.length > 0 && attributes(dataset),
  };
  const known = Object.entries(all).filter(([, value]) => value);
  return h(
    "dl.facts",
    known.map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );
}

function firstRows({ columns, units, preview, width }) {
  const cell = (value) => (value === null ? "missing" : String(value));
  return table({
    headings: ["Column", ...preview.map((_, row) => `Row ${row + 1}`)],
    rows: columns.map((name, n) => [label(name, units[n]), ...preview.map((row) => cell(row[n]))]),
    note: columns.length < width && `The first ${columns.length} of ${count(width)} columns.`,
  });
}

async function drawTrace(place, { trace, columns, units, time_unit }) {
  const plot = h("div", { role: "img", ariaLabel: "A preview of the columns against time" });
  fill(place, plot);
  const panels = trace.columns.length;
  const axisOf = (panel) => (panel ? `${panel + 1}` : "");
  const lines = trace.values.map((y, panel) => ({
    x: trace.time,
    y,
    yaxis: `y${axisOf(panel)}`,
    mode: y.length < 30 ? "lines+markers" : "lines",
    line: { width: 1.1, color: COLOURS[0] },
    hoverinfo: "x+y",
  }));
  const names = trace.columns.map((name, panel) => ({
    text: plain(shortened(label(name, units[columns.indexOf(name)]), 40)),
    xref: "paper",
    yref: `y${axisOf(panel)} domain`,
    x: 0,
    y: 1,
    yanchor: "bottom",
    borderpad: 0,
    showarrow: false,
  }));
  const axes = trace.columns.map((_, panel) => [`yaxis${axisOf(panel)}`, { nticks: 3 }]);
  await draw(plot, lines, {
    height: 70 + PANEL_HEIGHT * Math.max(panels, 2),
    grid: { rows: panels, columns: 1, ygap: 0.35 },
    xaxis: { exponentformat: "none", title: { text: plain(label("Time", time_unit)) } },
    annotations: names,
    ...Object.fromEntries(axes),
  });
}
