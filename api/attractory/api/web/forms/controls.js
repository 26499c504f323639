// One control for each kind of value. Each gives {element, read}; `read` is undefined when unset.

import { h, newId } from "../lib/dom.js";

const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
const isNumeric = (property) => ["number", "integer"].includes(property.type);

/** A control with its name above and its description below. */
export function labelled(name, control, description) {
  control.id ||= newId();
  const hint = description && h("small", { id: newId() }, description);
  if (hint) control.setAttribute("aria-describedby", hint.id);
  return h("div.field", h("label", { htmlFor: control.id }, name), control, hint);
}

/** `options` holds [value, text] pairs. */
export function menu(options, value, onchange) {
  const items = options.map(([option, text]) => h("option", { value: option }, text));
  return h("select", { value: value ?? options[0][0], onchange }, items);
}

export function plainField(property, given) {
  if (property.type === "boolean" && typeof property.default === "boolean") {
    return checkbox(property, given);
  }
  const isChoice = property.enum || property.type === "boolean";
  const { control, read } = (isChoice ? choice : typed)(property, given);
  return { element: labelled(property.name, control, property.description), read };
}

function checkbox(property, given) {
  const box = h("input", { type: "checkbox", checked: given ?? property.default });
  const element = labelled(property.name, box, property.description);
  element.classList.add("check");
  return { element, read: () => (box.checked === property.default ? undefined : box.checked) };
}

function choice(property, given) {
  const values = [...(property.default ? [] : [undefined]), ...(property.enum ?? [true, false])];
  const words = { undefined: "automatic", true: "yes", false: "no" };
  const control = menu(values.map((value, place) => [place, words[value] ?? value]));
  control.selectedIndex = Math.max(values.indexOf(given ?? property.default ?? undefined), 0);
  return { control, read: () => values[control.selectedIndex] };
}

// Numbers are typed as text, since a browser's number field drops what it cannot read.
function typed(property, given) {
  const lines = property.item && !isNumeric(property.item);
  const control = h(lines ? "textarea" : "input", {
    value: [given ?? []].flat().join(lines ? "\n" : ", "),
    placeholder: placeholderOf(property, lines),
    required: property.required,
    rows: lines ? 1 : undefined,
    autocomplete: "off",
    spellcheck: false,
  });
  const read = () => {
    const text = control.value.trim();
    if (!text) return undefined;
    if (!property.item) return parsed(text, property, property.name);
    const items = lines ? text.split(/\s*\n\s*/) : splitNumbers(text, property.item);
    return items.map((item) => parsed(item, property.item, property.name));
  };
  return { control, read };
}

function placeholderOf(property, lines) {
  if (lines) return "one on each line";
  if (property.item) return "a list, such as 2, 3";
  return property.required ? "" : String(property.default ?? "automatic");
}

/** "0,5" may be a half, so among real numbers it stays whole and is refused. */
function splitNumbers(text, item) {
  const words = text.split(/,?[\s;]+/).filter(Boolean);
  const mayBeOne = (word) => item.type === "number" && /^[-+]?\d+,\d+$/.test(word);
  return words.flatMap((word) => (mayBeOne(word) ? word : word.split(",").filter(Boolean)));
}

function parsed(text, kind, name) {
  if (kind.type === "boolean") return { true: true, false: false }[text] ?? text;
  if (!isNumeric(kind)) return text;
  const written = text.replaceAll("−", "-");
  if (NUMBER.test(written) && Number.isFinite(Number(written))) return Number(written);
  throw new Error(`${name}: "${text}" is not a number; write it as 0.5 or 5e-4.`);
}
