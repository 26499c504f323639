// Where files are dropped.

import { card, fill, h, problem } from "../lib/dom.js";
import { analysesOfDatasets } from "../parts/next.js";
import { jobTable, liveList } from "../parts/tables.js";
import { Upload, attributesField } from "../parts/upload.js";

const RECENT = 8;
const FORMATS =
  "Text tables, MATLAB, HDF5, NetCDF, TDMS, Excel, Parquet, NumPy, or a zip of snapshots";

// These outlive the page, so that uploads go on and can be compared after a look at one result.
const uploads = [];
const [together, cards] = [h("div"), h("div")];

addEventListener("beforeunload", (event) => {
  if (uploads.some((upload) => upload.busy)) event.preventDefault();
});

export function startPage({ signal }) {
  const attributes = attributesField();
  const outcome = h("div");

  function add(files) {
    const added = [...files].map((file) => new Upload(file, attributes.read()));
    for (const upload of added) upload.addEventListener("change", offerComparison);
    uploads.push(...added);
    cards.prepend(...added.map((upload) => upload.element));
  }

  const chooser = h("input.unseen", { type: "file", multiple: true });
  chooser.onchange = () => {
    add(chooser.files);
    chooser.value = "";
  };
  const zone = h(
    "label.drop",
    chooser,
    h("strong", "Drop files here, or choose them"),
    h("span.muted", FORMATS),
  );
  zone.ondragover = () => zone.classList.add("over");
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = ({ dataTransfer }) => {
    zone.ondragleave();
    const hasFolder = [...dataTransfer.items].some((item) => item.webkitGetAsEntry()?.isDirectory);
    fill(
      outcome,
      hasFolder && problem(new Error("Pack a folder of snapshots as a zip or tar first.")),
    );
    if (!hasFolder) add(dataTransfer.files);
  };

  const recent = liveList(
    "v1/jobs",
    { limit: RECENT, sweep: "" },
    signal,
    (jobs, next) => [jobTable(jobs), next && h("p", h("a", { href: "#/jobs" }, "All results"))],
    "Nothing has been analysed yet.",
  );
  return [
    h("h1", "Start with a file"),
    h("p.lead", "One record shows its states and rotation. Several runs show which behave alike."),
    h("section.card", zone, outcome, attributes.element),
    together,
    cards,
    card("The group's latest results", recent),
  ];
}

function offerComparison() {
  const read = uploads.filter((upload) => upload.dataset && !upload.dismissed);
  fill(together, analysesOfDatasets(read.map((upload) => upload.dataset)));
}
