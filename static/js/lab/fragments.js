// Fetch a piece of a page from the server.

import { trouble } from "../status.js";

const latest = new Map();

// Gives null if it failed, which is then said on the page, or if a later request for the same `purpose` was made.
export async function fragment(purpose, url, fields) {
  const request = Symbol();
  latest.set(purpose, request);
  try {
    const response = await fetch(url, fields && { method: "POST", body: new URLSearchParams(fields) });
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (latest.get(purpose) !== request) return null;
    trouble(response.ok ? "" : (page.querySelector("main p")?.textContent ?? "That did not go through."));
    return response.ok ? page.body : null;
  } catch {
    trouble("The server cannot be reached. Try again in a moment.");
    return null;
  }
}
