// Plotly, loaded on first use, in the house style.

import { fill, h, problem, whenVisible } from "./dom.js";
import { setup } from "./session.js";

export const COLOURS = setup.colours;
export const GREY = "#cfd6dd";
export const INK = "#1b2530";

const AXIS = {
  automargin: true,
  gridcolor: "#eef1f4",
  linecolor: "#8794a1",
  showline: true,
  ticks: "outside",
  tickcolor: "#8794a1",
  zeroline: false,
  exponentformat: "power",
  title: { standoff: 6, font: { size: 13 } },
};
const TEMPLATE = {
  layout: {
    font: { family: getComputedStyle(document.body).fontFamily, size: 12, color: INK },
    colorway: COLOURS,
    margin: { l: 10, r: 10, t: 28, b: 10 },
    modebar: { bgcolor: "#fff", color: "#8794a1", activecolor: COLOURS[0] },
    showlegend: false,
    xaxis: AXIS,
    yaxis: AXIS,
  },
};
// Plotly's sharing button would send the data to its makers' cloud.
const CONFIG = { showSendToCloud: false, displaylogo: false, typesetMath: false, showTips: false };

let loading;

/** Plotly reads tags and %{…} in every label, so users' text must pass through this. */
export const plain = (text) => text.replace(/[&<>%$"']/g, (mark) => `&#${mark.charCodeAt(0)};`);

/** Draws, or redraws. `buttons` names those of the toolbar. */
export async function draw(element, traces, layout, buttons = []) {
  const toolbar = { displayModeBar: buttons.length > 0, modeBarButtons: [buttons] };
  await Plotly.react(element, traces, { template: TEMPLATE, ...layout }, { ...CONFIG, ...toolbar });
}

/**
 * A place that `build(place)` fills with plots once it is on the screen and Plotly is there.
 * Plots follow its width, and give back their WebGL contexts when `signal` aborts.
 */
export function plotted(signal, build) {
  const place = h("div.plots", { ariaBusy: "true" }, h("p.muted", "Drawing…"));
  const plots = () => place.querySelectorAll(".js-plotly-plot");
  const resizing = new ResizeObserver(() => {
    for (const plot of plots()) if (plot.offsetParent) Plotly.Plots.resize(plot);
  });
  whenVisible(place)
    .then(loadPlotly)
    .then(() => build(place))
    .then(() => resizing.observe(place))
    .catch((error) => signal.aborted || fill(place, problem(error)))
    .finally(() => (place.ariaBusy = "false"));
  signal.addEventListener("abort", () => {
    resizing.disconnect();
    for (const plot of plots()) Plotly.purge(plot);
  });
  return place;
}

function loadPlotly() {
  loading ??= new Promise((resolve, reject) => {
    const onerror = () => reject(new Error("The plots could not be loaded; reload the page."));
    document.head.append(h("script", { src: setup.plotly, onload: resolve, onerror }));
  });
  return loading;
}
