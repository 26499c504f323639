import { labelled } from "../forms/controls.js";
import { attempting, h, problem } from "../lib/dom.js";
import { signIn } from "../lib/session.js";

/** It stands in for whichever page the address names, so a shared link survives it. */
export function signInPage(onSignedIn, refusal) {
  const token = h("input", { type: "password", required: true, autofocus: true });
  token.autocomplete = "current-password";
  const outcome = h("div", refusal && problem(refusal));
  const onsubmit = attempting(outcome, () => signIn(token.value.trim()).then(onSignedIn));
  return h(
    "form.card.sign-in",
    { onsubmit },
    h("h1", "Sign in"),
    h("p.muted", "What states a system has, how it moves between them, and how runs differ."),
    labelled("Token", token, [
      "An admin makes you one with ",
      h("code", "attractory user add NAME"),
      ". If you started the server, it told you where yours is.",
    ]),
    outcome,
    h("button.primary", "Sign in"),
  );
}
