// Send a form's fields. If the cookie has changed since the page was made, get the token that goes with the new one.

import { all } from "./events.js";

async function renewToken() {
  // For someone who is signed out this is the sign-in page, whose token outlasts signing in.
  const html = await (await fetch(location.href)).text();
  const token = new DOMParser().parseFromString(html, "text/html").querySelector("[name=csrf_token]")?.value;
  if (token) for (const input of all("[name=csrf_token]")) input.value = token;
  return token;
}

export async function send(url, body) {
  const response = await fetch(url, { method: "POST", body });
  const token = response.status === 400 && (await renewToken());
  if (!token) return response;
  body.set("csrf_token", token);
  return fetch(url, { method: "POST", body });
}
