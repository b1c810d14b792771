// Open an entry of a tensor into the row and column, or the window, that it is made from.

import { all, on } from "./events.js";
import { send } from "./sending.js";
import { announce } from "./status.js";
import { fit } from "./wide.js";

let latest = null;

async function open(cell, withWorking) {
  const board = document.querySelector("[data-entries]");
  if (!board) return;
  const url = new URL(board.dataset.entries, location.href);
  url.searchParams.set("entry", (latest = cell.dataset.entry));
  const body = new URLSearchParams({ csrf_token: board.querySelector("[name=csrf_token]").value });
  const response = await (withWorking ? send(url, body) : fetch(url)).catch(() => null);
  const opened = response?.ok && (await response.json());
  if (!opened || latest !== cell.dataset.entry || !board.isConnected) return;
  for (const other of all("[data-entry]")) {
    other.classList.toggle("source", opened.sources.includes(other.dataset.entry));
    other.classList.toggle("chosen", other.dataset.entry === latest);
  }
  if (!withWorking) return;
  const working = board.querySelector(".opened");
  working.innerHTML = opened.working;
  fit(working);
  announce(working.textContent);
}

// While the student types an entry, its sources are lit, but the sum is left to them.
on("focusin", ".field td[data-entry]", (cell) => open(cell, false));
on("click", ".board td:has(button)", (cell) => open(cell, true));
