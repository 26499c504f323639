// Buttons that datasets and jobs share.

import { isDataset, linkTo, remove } from "../lib/api.js";
import { attempting, dialog, fill, h } from "../lib/dom.js";
import { mayChange } from "../lib/session.js";

const THANKS_MS = 2000;

/** Browsers open the clipboard only to HTTPS and local pages; elsewhere the text is shown. */
export function copyButton(name, text) {
  const button = h("button", { onclick: copy, ariaLive: "polite" }, name);
  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      fill(button, "Copied");
      setTimeout(() => fill(button, name), THANKS_MS);
    } catch {
      const onfocus = ({ target }) => target.select();
      dialog("Copy this", h("textarea", { value: text, readOnly: true, ariaLabel: name, onfocus }));
    }
  }
  return button;
}

export const shareButton = (id) => copyButton("Copy link", new URL(linkTo(id), location).href);

export function deleteButton(item, outcome) {
  const [noun, list] = isDataset(item.id) ? ["dataset", "datasets"] : ["job", "jobs"];
  const path = `v1/${list}/${item.id}`;
  const ask = (title, text, verb) => dialog(title, h("p", text), verb, "danger");

  async function onclick() {
    if (!(await ask(`Delete this ${noun}?`, "It goes for the whole group, for good.", "Delete")))
      return;
    try {
      await remove(path);
    } catch (error) {
      if (error.code !== "has_dependants") throw error;
      if (!(await ask("Other results rest on it", error.message, "Delete anyway"))) return;
      await remove(path, { query: { force: true } });
    }
    location.hash = `#/${list}`;
  }
  return mayChange(item) && h("button.danger", { onclick: attempting(outcome, onclick) }, "Delete");
}
