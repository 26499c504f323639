// One file on its way in: its progress, then how it was read or why it was refused.

import { labelled } from "../forms/controls.js";
import { parametersForm } from "../forms/parameters.js";
import { propertiesOf } from "../forms/schema.js";
import { linkTo, remove, upload } from "../lib/api.js";
import { attempting, fill, folded, h, problem } from "../lib/dom.js";
import { bytes } from "../lib/format.js";
import { setup } from "../lib/session.js";
import { analysesOfDataset } from "./next.js";
import { reading } from "./reading.js";

// Files go one at a time, so that the first is soon ready and the browser keeps free connections.
let queue = Promise.resolve();

export function attributesField(value = "") {
  const control = h("textarea", { value, rows: 1, placeholder: "drag=3.17", spellcheck: false });
  const hint = "Optional: name=value, one on each line. Search, comparisons and sweeps use them.";
  return {
    element: labelled("Attributes", control, hint),
    read: () =>
      control.value
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean),
  };
}

/** Fires "change" when its `dataset` or its being `dismissed` changes. */
export class Upload extends EventTarget {
  element = h("section.card.upload");
  dataset = null;
  busy = false;
  dismissed = false;
  #file;
  #view = new AbortController();

  constructor(file, attribute) {
    super();
    this.#file = file;
    this.#send({ attribute });
  }

  async #send(query) {
    const bar = h("progress", { value: 0, ariaLabel: `Upload of ${this.#file.name}` });
    const stage = h("p.muted", { role: "status" }, "Waiting…");
    const onProgress = (share) => {
      if (share < 1) bar.value = share;
      else bar.removeAttribute("value");
      fill(stage, share < 1 ? "Uploading…" : "Reading…");
    };
    this.busy = true;
    const signal = this.#show(() => [bar, stage]);
    const sending = queue.then(() => upload(this.#file, query, onProgress, signal));
    queue = sending.catch(() => {});
    const error = await sending.then(
      (dataset) => this.#replaceWith(dataset),
      (refusal) => refusal,
    );
    this.busy = false;
    if (this.dismissed) return;
    this.#show((shown) =>
      error
        ? [problem(error), this.#options(query, "Try again", true)]
        : [
            reading(this.dataset, shown, analysesOfDataset(this.dataset)),
            this.#options(query, "Read again and replace", false),
          ],
    );
    this.dispatchEvent(new Event("change"));
  }

  async #replaceWith(dataset) {
    // The server keeps the earlier reading if a result rests on it.
    if (this.dataset) await remove(`v1/datasets/${this.dataset.id}`).catch(() => {});
    this.dataset = dataset;
  }

  #show(content) {
    this.#view.abort();
    const { signal } = (this.#view = new AbortController());
    const { name, size } = this.#file;
    const title = this.dataset ? h("a", { href: linkTo(this.dataset.id) }, name) : name;
    const dismiss = h(
      "button.quiet",
      { onclick: () => this.#dismiss() },
      this.busy ? "Cancel" : "Hide",
    );
    fill(
      this.element,
      h("header", h("h2", title), h("span.muted", bytes(size)), dismiss),
      content(signal),
    );
    return signal;
  }

  #dismiss() {
    this.dismissed = true;
    this.#view.abort();
    this.element.remove();
    this.dispatchEvent(new Event("change"));
  }

  #options(query, verb, open) {
    const options = parametersForm(propertiesOf(setup.read_options), query);
    const attributes = attributesField(query.attribute.join("\n"));
    const outcome = h("div");
    const onsubmit = attempting(outcome, () =>
      this.#send({ ...options.read(), attribute: attributes.read() }),
    );
    const form = h(
      "form",
      { onsubmit },
      options.element,
      attributes.element,
      outcome,
      h("button", verb),
    );
    return Object.assign(folded("Read options and attributes", form), { open });
  }
}
