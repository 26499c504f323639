// Shows the page that the address names, once someone is signed in.

import { h, problem } from "./lib/dom.js";
import { forget, resume, session, signIn, signOut } from "./lib/session.js";
import { analysePage } from "./pages/analyse.js";
import { datasetPage } from "./pages/dataset.js";
import { jobPage } from "./pages/job.js";
import { datasetsPage, jobsPage } from "./pages/lists.js";
import { signInPage } from "./pages/sign-in.js";
import { startPage } from "./pages/start.js";

// Each takes {id, query, signal} and gives its content. `signal` aborts when the page is left.
const PAGES = new Map([
  ["/", startPage],
  ["/datasets", datasetsPage],
  ["/datasets/*", datasetPage],
  ["/jobs", jobsPage],
  ["/jobs/*", jobPage],
  ["/new", analysePage],
]);

const main = document.querySelector("main");
let visit = new AbortController();

async function show() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  let content;
  try {
    content = await contentOf(signal);
  } catch (error) {
    content = [h("h1", "This cannot be shown"), problem(error)];
  }
  if (signal.aborted) return;
  main.replaceChildren(h("div", content));
  document.title = `${main.querySelector("h1").textContent} · attractory`;
  showBar();
  scrollTo(0, 0);
  (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
}

async function contentOf(signal) {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token !== null) history.replaceState(null, "", "#/");
  const refusal = await (token ? signIn(token) : resume()).then(
    () => null,
    (error) => error,
  );
  if (!session.user) return signInPage(show, refusal);

  const { section, id, query } = place();
  const page = PAGES.get(id ? `/${section}/*` : `/${section}`);
  if (!page || !/^[\w.]*$/.test(id)) throw new Error("There is no such page; check the link.");
  return [refusal && problem(refusal), await page({ id, query, signal })];
}

function place() {
  const [, section = "", id = "", query] =
    location.hash.match(/^#?\/?([^/?]*)\/?([^?]*)\??(.*)$/s) ?? [];
  return { section, id, query: new URLSearchParams(query) };
}

function showBar() {
  for (const link of document.querySelectorAll(".bar nav a")) {
    link.ariaCurrent = link.hash === `#/${place().section}` ? "page" : null;
  }
  const leave = () => signOut().finally(() => location.reload());
  const account = session.user && [
    h("span.muted", session.user.name),
    h("button.quiet", { onclick: leave }, "Sign out"),
  ];
  document.querySelector("#account").replaceChildren(...(account ?? []));
}

addEventListener("hashchange", show);
addEventListener("unauthorized", () => {
  if (!session.user) return;
  forget();
  show();
});
// A file that is dropped beside the drop zone must not replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
show();
