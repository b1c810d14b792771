// Send a form's fields. If the cookie has changed since the page was made, get the token that goes with the new one.

import { all } from "./events.js";
import { keep, kept } from "./storage.js";

async function renewToken() {
  // For someone who is signed out this is the sign-in page, whose token outlasts signing in.
  const html = await (await fetch(location.href)).text();
  const token = new DOMParser().parseFromString(html, "text/html").querySelector("[name=csrf_token]")?.value;
  if (token) for (const input of all("[name=csrf_token]")) input.value = token;
  return token;
}

// A server whose database is away gives a receipt, with which the same answer later counts as sent now.
async function post(url, body) {
  const key = `receipt ${url}`;
  if (kept(key)) body.set("receipt", kept(key));
  const response = await fetch(url, { method: "POST", body });
  if (response.ok || response.headers.has("Receipt")) keep(key, response.headers.get("Receipt"));
  return response;
}

export async function send(url, body) {
  const response = await post(url, body);
  const token = response.status === 400 && (await renewToken());
  if (!token) return response;
  body.set("csrf_token", token);
  return post(url, body);
}
