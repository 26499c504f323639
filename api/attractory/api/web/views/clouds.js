// The embedding's two plots: a plane to select in, and a space to turn.

import { h } from "../lib/dom.js";
import { GREY, draw } from "../lib/plot.js";
import { taken } from "./rows.js";

const TURN_STEP = Math.PI / 18;
const ZOOM_STEP = 1.15;
const FIRST_EYE = { x: 1.25, y: -1.25, z: 1.1 };

const markerSize = (points) => Math.max(2, Math.min(7, 400 / Math.sqrt(points)));

/**
 * A `cloud` has `axes` ({name, values}), the `rows` to draw, `colours` for all rows, their
 * `scale`, and maybe a `selection`. `onSelect` gets the selected rows, or null.
 */
export function planePlot(onSelect) {
  const element = h("div.plot.plane", { role: "img", ariaLabel: "The embedding's plane" });
  let drawn;

  async function show({ axes: [x, y], rows, colours, scale }) {
    const trace = {
      type: "scattergl",
      mode: "markers",
      x: taken(x.values, rows),
      y: taken(y.values, rows),
      hoverinfo: "none",
      marker: {
        ...scale,
        color: taken(colours, rows),
        size: markerSize(rows.length),
        showscale: true,
      },
      unselected: { marker: { color: GREY, opacity: 0.35 } },
    };
    const layout = {
      xaxis: { title: { text: x.name } },
      yaxis: { title: { text: y.name }, scaleanchor: "x" },
      dragmode: element.layout?.dragmode ?? "lasso",
      hovermode: false,
      uirevision: x.name + y.name,
    };
    const buttons = ["lasso2d", "select2d", "zoom2d", "pan2d", "resetScale2d", "toImage"];
    await draw(element, [trace], layout, buttons);
    if (!drawn) {
      element.on("plotly_selected", (event) => {
        if (event?.selections?.length)
          onSelect(event.points.map((point) => drawn[point.pointIndex]));
      });
      element.on("plotly_deselect", () => onSelect(null));
    }
    drawn = rows;
  }

  /** Marks a selection that was made elsewhere. */
  function mark(selection) {
    const places = selection && [...drawn.keys().filter((place) => selection[drawn[place]])];
    return Plotly.update(element, { selectedpoints: [places] }, { selections: [] });
  }

  return { element, show, mark };
}

export function spacePlot() {
  const ariaLabel = "The embedding in three dimensions. Arrow keys turn it; plus and minus zoom.";
  const element = h("div.plot.space", { role: "application", ariaLabel, tabIndex: 0, onkeydown });

  function show({ axes, rows, colours, scale, selection }) {
    // Plotly builds each marker from triangles: a square takes 18 vertices, and a disc 303.
    const marker = { symbol: "square", size: 0.4 * markerSize(rows.length), line: { width: 0 } };
    const trace = (some, look) => {
      const [x, y, z] = axes.map(({ values }) => taken(values, some));
      return {
        type: "scatter3d",
        mode: "markers",
        hoverinfo: "skip",
        x,
        y,
        z,
        marker: { ...marker, ...look },
      };
    };
    const inside = selection ? rows.filter((row) => selection[row]) : rows;
    const traces = [trace(inside, { ...scale, color: taken(colours, inside), showscale: false })];
    if (selection)
      traces.push(
        trace(
          rows.filter((row) => !selection[row]),
          { color: GREY, size: 1 },
        ),
      );
    const [xaxis, yaxis, zaxis] = axes.map(({ name }) => ({
      title: { text: name },
      showspikes: false,
      nticks: 5,
      tickfont: { size: 10 },
      gridcolor: "#e1e6eb",
      zeroline: false,
    }));
    const camera = element.layout?.scene.camera ?? {
      eye: FIRST_EYE,
      center: { x: 0, y: 0, z: -0.15 },
    };
    const scene = { xaxis, yaxis, zaxis, camera, aspectmode: "cube", hovermode: false };
    const buttons = ["tableRotation", "pan3d", "resetCameraLastSave3d", "toImage"];
    return draw(element, traces, { scene, margin: { l: 0, r: 0, t: 0, b: 0 } }, buttons);
  }

  function onkeydown(event) {
    const { x, y, z } = element.layout.scene.camera.eye;
    let [radius, around, up] = [
      Math.hypot(x, y, z),
      Math.atan2(y, x),
      Math.atan2(z, Math.hypot(x, y)),
    ];
    const moves = {
      ArrowLeft: () => (around += TURN_STEP),
      ArrowRight: () => (around -= TURN_STEP),
      ArrowUp: () => (up = Math.max(up - TURN_STEP, -1.5)),
      ArrowDown: () => (up = Math.min(up + TURN_STEP, 1.5)),
      "+": () => (radius /= ZOOM_STEP),
      "-": () => (radius *= ZOOM_STEP),
    };
    if (!moves[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    moves[event.key]();
    const flat = radius * Math.cos(up);
    const eye = {
      x: flat * Math.cos(around),
      y: flat * Math.sin(around),
      z: radius * Math.sin(up),
    };
    Plotly.relayout(element, { "scene.camera.eye": eye });
  }

  return { element, show };
}
