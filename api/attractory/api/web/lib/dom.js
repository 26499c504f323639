// Builds elements. Strings only ever become text nodes, so users' text cannot become markup.

/** h("a.button", {href}, "text", child, [more]). Empty children are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  const properties = children[0]?.constructor === Object ? children.shift() : {};
  element.append(...shown(children));
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined) continue;
    if (name.includes("-") || name === "list") element.setAttribute(name, value);
    else element[name] = value;
  }
  return element;
}

export function fill(element, ...children) {
  element.replaceChildren(...shown(children));
  return element;
}

function shown(children) {
  return children.flat(Infinity).filter((child) => child instanceof Node || isText(child));
}

const isText = (child) => typeof child === "string" && child !== "";

let ids = 0;
export const newId = () => `element-${++ids}`;

export const problem = (error) => h("p.problem", { role: "alert" }, error.message);

export const card = (title, ...children) => h("section.card", h("h2", title), children);

export const folded = (title, ...children) => h("details", h("summary", title), children);

export function warnings(messages) {
  const items = messages.map((message) => h("li", message));
  return items.length > 0 && h("ul.warnings", { ariaLabel: "Warnings" }, items);
}

/** A table whose rows are named by their first cell. */
export function table({ title, headings = [], rows, note }, kind = "plain") {
  const head = headings.map((heading) => h("th", { scope: "col" }, heading));
  const body = rows.map(([name, ...cells]) =>
    h(
      "tr",
      h("th", { scope: "row" }, name),
      cells.map((cell) => h("td", cell)),
    ),
  );
  const whole = h(`table.${kind}`, head.length > 0 && h("thead", h("tr", head)), h("tbody", body));
  return [title && h("h3", title), h("div.scroll", whole), note && h("p.note", note)];
}

/** A handler that runs once at a time, and puts what goes wrong into `place`. */
export function attempting(place, work) {
  let busy = false;
  return async (event) => {
    event?.preventDefault();
    if (busy) return;
    busy = true;
    fill(place);
    try {
      await work(event);
    } catch (error) {
      if (error.name !== "AbortError") fill(place, problem(error));
    } finally {
      busy = false;
    }
  };
}

/** Resolves to whether the button named `verb` was pressed. Without a verb it only closes. */
export function dialog(title, content, verb, kind = "primary") {
  const answer = (value) => ({ type: "button", onclick: () => box.close(value) });
  const buttons = h(
    "div.actions",
    h("button", answer(""), verb ? "Cancel" : "Close"),
    verb && h(`button.${kind}`, answer("yes"), verb),
  );
  const box = h("dialog", { ariaLabel: title }, h("h2", title), content, buttons);
  document.querySelector("main").append(box);
  box.showModal();
  return new Promise((resolve) => {
    box.onclose = () => {
      box.remove();
      resolve(box.returnValue === "yes");
    };
  });
}

/** Resolves when the element first comes near the screen. */
export function whenVisible(element) {
  return new Promise((resolve) => {
    const observer = new IntersectionObserver((entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      observer.disconnect();
      resolve();
    });
    observer.observe(element);
  });
}
