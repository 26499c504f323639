// Who is signed in, and what the server offers. The token lives only in an HttpOnly cookie.

import { get, post, remove } from "./api.js";

const FIRST = ["explore", "mao"];

export const setup = await get("setup.json");
export const session = { user: null, analyses: [] };

export async function signIn(token) {
  if (!/^[ -~]+$/.test(token)) throw new Error("That is not a token; copy it again.");
  await enter(await post("v1/session", { headers: { Authorization: `Bearer ${token}` } }));
}

export async function resume() {
  if (!session.user && setup.has_cookie) await enter(await get("v1/session"));
}

export const signOut = () => remove("v1/session");

export function forget() {
  session.user = null;
}

export const analysisNamed = (name) => session.analyses.find((entry) => entry.name === name);

export const mayChange = (item) => session.user.admin || session.user.name === item.user;

async function enter(user) {
  const { items } = await get("v1/analyses");
  session.analyses = [
    ...FIRST.flatMap((name) => items.filter((entry) => entry.name === name)),
    ...items.filter((entry) => !FIRST.includes(entry.name)),
  ];
  session.user = user;
}
