// Save each answer as it is typed, and show how it reads.

import { all, changed, on, whenShown } from "./events.js";
import { keep, kept } from "./shelf.js";
import { refusal, trouble } from "./status.js";

const PAUSE = 220;
const RETRY = 3000;
const CLOCK_SLACK = 10_000;
const timers = new Map();
// One save at a time, so that an older text never lands after a newer one.
let saving = Promise.resolve();

const inputsOf = (field) => all("[name^=answer-]", field);
const isTick = (input) => input.type === "checkbox" || input.type === "radio";
const stateOf = (field) => inputsOf(field).map((input) => (isTick(input) ? input.checked : input.value));

function schedule(field, delay) {
  clearTimeout(timers.get(field));
  timers.set(field, setTimeout(() => enqueue(field), delay));
}

function enqueue(field) {
  timers.delete(field);
  saving = saving.then(() => save(field));
}

// Save now whatever is waiting for a pause in the typing.
export function flush() {
  for (const [field, timer] of timers) {
    clearTimeout(timer);
    enqueue(field);
  }
  return saving;
}

async function save(field) {
  if (!field.isConnected) return;
  const state = JSON.stringify(stateOf(field));
  const body = new URLSearchParams({ csrf_token: field.closest("form").elements.csrf_token.value });
  for (const input of inputsOf(field)) if (!isTick(input) || input.checked) body.append(input.name, input.value);
  try {
    const response = await fetch(field.dataset.draft, { method: "POST", body });
    if (response.status >= 500) throw new Error(response.statusText);
    const reading = await response.text();
    if (!response.ok) {
      refusal(response, reading);
      // Signing in again, in another tab, lets it through.
      if (response.status === 401) schedule(field, RETRY);
      return;
    }
    trouble("");
    if (state !== JSON.stringify(stateOf(field))) return;
    // Not dropped yet: a reload that is already under way may have been answered before this save.
    keep(field.dataset.draft, { state: stateOf(field), savedAt: Date.now() });
    const preview = field.querySelector(".preview");
    if (preview) preview.innerHTML = reading;
  } catch {
    trouble("The server cannot be reached. What you typed is kept in this browser, and will be saved when it is back.");
    schedule(field, RETRY);
  }
}

// Call before sending a form, which carries the text itself. Returns what to call once it has arrived.
export async function handOver(form) {
  const fields = all(".field", form);
  for (const field of fields) {
    clearTimeout(timers.get(field));
    timers.delete(field);
  }
  const sent = fields.map((field) => JSON.stringify(stateOf(field)));
  await saving;
  return () => {
    fields.forEach((field, n) => sent[n] === JSON.stringify(stateOf(field)) && keep(field.dataset.draft, null));
  };
}

on("input", ".field", (field, event) => {
  event.target.removeAttribute("aria-invalid");
  event.target.closest("td")?.classList.remove("right", "wrong");
  keep(field.dataset.draft, { state: stateOf(field), savedAt: null });
  schedule(field, PAUSE);
});

whenShown(() => {
  for (const field of all(".field")) {
    const copy = kept(field.dataset.draft);
    const inputs = inputsOf(field);
    const isNewer = copy && (copy.savedAt === null || copy.savedAt > performance.timeOrigin - CLOCK_SLACK);
    if (!isNewer || copy.state.length !== inputs.length || JSON.stringify(copy.state) === JSON.stringify(stateOf(field))) {
      keep(field.dataset.draft, null);
      continue;
    }
    inputs.forEach((input, n) => (input[isTick(input) ? "checked" : "value"] = copy.state[n]));
    changed(inputs[0]);
  }
});
