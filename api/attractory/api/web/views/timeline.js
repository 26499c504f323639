// One quantity against time, and when the record was in the selection.

import { h } from "../lib/dom.js";
import { label, shortened } from "../lib/format.js";
import { COLOURS, draw, plain } from "../lib/plot.js";
import { binned, extent } from "./rows.js";

const BINS = 900;

/** Rows are binned afresh at each zoom. `onSelect` gets the two ends of a selected time. */
export function timelinePlot({ time, segment, unit }, onSelect) {
  const element = h("div.plot.timeline", { role: "img", ariaLabel: "The record against time" });
  const whole = extent(time);
  let [span, shown] = [whole, null];

  async function show(next) {
    const isFirst = !shown;
    shown = next;
    const { name, values, selection } = shown;
    const rows = time.reduce((sum, at) => sum + (at >= span[0] && at <= span[1]), 0);
    const line = rows > 2 * BINS ? envelope(values) : everyRow(values);
    const bins = binned({ time, segment, values, selection }, span, Math.min(BINS, rows || 1));
    const filled = bins.filter((bin) => bin.selected);
    const share = {
      type: "bar",
      x: filled.map((bin) => bin.middle),
      y: filled.map((bin) => (100 * bin.selected) / bin.rows),
      width: (span[1] - span[0]) / bins.length,
      yaxis: "y2",
      marker: { color: COLOURS[3], line: { width: 0.3, color: COLOURS[3] } },
      hovertemplate: "%{y:.0f}% at %{x}<extra></extra>",
    };
    const title = (text) => ({ text: plain(shortened(text, 22)) });
    const layout = {
      xaxis: {
        title: title(label("Time", unit)),
        range: [...span],
        anchor: "y2",
        exponentformat: "none",
      },
      yaxis: { title: title(name), domain: [0.48, 1], fixedrange: true, nticks: 4 },
      yaxis2: {
        title: title("Selected"),
        domain: [0, 0.38],
        fixedrange: true,
        range: [0, 100],
        dtick: 50,
        ticksuffix: "%",
      },
      dragmode: element.layout?.dragmode ?? "zoom",
      selectdirection: "h",
      selections: [],
    };
    const signal = {
      ...line,
      mode: "lines",
      line: { width: 1, color: "#55626f" },
      hoverinfo: "none",
    };
    await draw(element, [signal, share], layout, ["zoom2d", "select2d", "pan2d", "autoScale2d"]);
    if (isFirst) listen();
  }

  /** Down and up through each bin, which looks as the full line would. */
  function envelope(values) {
    const bins = binned({ time, segment, values }, span, BINS);
    return {
      x: bins.flatMap((bin) => [bin.middle, bin.middle]),
      y: bins.flatMap((bin) => (bin.low > bin.high ? [null, null] : [bin.low, bin.high])),
    };
  }

  function everyRow(values) {
    const [x, y] = [[], []];
    for (const [row, at] of time.entries()) {
      if (at < span[0] || at > span[1] || segment[row] < 0) continue;
      const breaks = segment[row] !== segment[row - 1];
      x.push(...(breaks ? [null, at] : [at]));
      y.push(...(breaks ? [null, values[row]] : [values[row]]));
    }
    return { x, y };
  }

  function zoom(to) {
    span = to;
    return show(shown);
  }

  function listen() {
    element.on("plotly_relayout", (change) => {
      if (change["xaxis.autorange"] || change["xaxis.range"]) zoom(whole);
      else if (Object.keys(change).some((key) => key.startsWith("xaxis.range[")))
        zoom(element.layout.xaxis.range);
    });
    element.on("plotly_selected", (event) => event?.range && onSelect(event.range.x));
  }

  return { element, show, zoom };
}
