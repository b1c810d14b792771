// Keep the curves of a run up to date, and load its results when it ends.

import { announce } from "../status.js";
import { fragment } from "./fragments.js";

const PAUSE = 600;
const progress = document.getElementById("progress");

async function refresh() {
  const shown = !document.hidden && (await fragment("progress", progress.dataset.source));
  if (shown && !shown.querySelector("[data-status]")) return location.reload();
  if (shown) progress.replaceChildren(...shown.childNodes);
  setTimeout(refresh, PAUSE);
}

if (progress.dataset.source) setTimeout(refresh, PAUSE);
else announce(document.querySelector("#outcome").innerText);
