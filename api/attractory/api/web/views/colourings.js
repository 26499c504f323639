// What an embedding can be coloured by. Each has a `name`, and `load` for a value in each row.

import { get } from "../lib/api.js";
import { label, shortened } from "../lib/format.js";
import { fetchColumns, jobVector } from "../lib/npy.js";
import { COLOURS, GREY, plain } from "../lib/plot.js";
import { extent } from "./rows.js";

const TURN = 2 * Math.PI;
const CYCLE = ["#e2d9e2", "#6a8fc0", "#2f1436", "#b25652", "#e2d9e2"];
const STATE_ARRAYS = { state: "State", ring_state: "State of the ring fit" };

/** `embedding` is the result that holds the coordinates, and `result` the one on the page. */
export async function colourings(result, embedding, time, signal) {
  const has = (array) =>
    result.arrays.some(({ name, shape }) => name === array && shape[0] === time.length);
  const own = (array) => jobVector(result.job, array, signal);
  const states = Object.entries(STATE_ARRAYS)
    .filter(([array]) => has(array))
    .map(([array, name]) => ({ name, kind: "states", load: () => own(array) }));
  const wrapped = async () =>
    (await own("angle")).map((angle) => angle - TURN * Math.floor(angle / TURN));
  const ordered = [
    { name: label("Time", embedding.time_unit), kind: "time", load: async () => time },
    ...states,
    ...(has("angle") ? [{ name: "Angle (rad)", kind: "angle", load: wrapped }] : []),
    ...(await columns(embedding, signal)),
  ];
  const { lifetimes } = result.values.transition_matrix ?? result.values;
  return { all: ordered, first: states.length && lifetimes?.length ? 1 : 0 };
}

async function columns({ job, provenance }, signal) {
  const path = `v1/datasets/${provenance.parameters.input}`;
  const dataset = await get(path, { signal }).catch((error) => {
    if (error.status !== 404) throw error;
    return { columns: [] }; // it was deleted, and the result was kept
  });
  return dataset.columns.map((name, column) => ({
    name: label(name, dataset.units[column]),
    kind: "column",
    load: async () =>
      (await fetchColumns(`v1/page/jobs/${job}/column.npy`, { query: { name }, signal }))(0),
  }));
}

/** The colour scale and its bar, for the values that are drawn. */
export function scaleOf({ name, kind }, values) {
  const colorbar = {
    title: { text: plain(shortened(name, 40)), side: "right" },
    thickness: 12,
    outlinewidth: 0,
  };
  const [low, high] = extent(values);
  if (kind === "angle") {
    return {
      colorbar,
      cmin: 0,
      cmax: TURN,
      colorscale: CYCLE.map((colour, n) => [n / (CYCLE.length - 1), colour]),
    };
  }
  if (kind !== "states") return { colorbar, cmin: low, cmax: high, colorscale: "Viridis" };
  const states = Array.from({ length: high - low + 1 }, (_, place) => low + place);
  const colourOf = (state) => (state < 0 ? GREY : COLOURS[state % COLOURS.length]);
  return {
    colorbar: {
      ...colorbar,
      tickvals: states,
      ticktext: states.map((s) => (s < 0 ? "none" : `${s}`)),
      len: 0.4,
    },
    cmin: low - 0.5,
    cmax: high + 0.5,
    colorscale: states.flatMap((state, n) =>
      [n, n + 1].map((edge) => [edge / states.length, colourOf(state)]),
    ),
  };
}
