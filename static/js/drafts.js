// Save each answer as it is typed, and show how it reads.

import { dropCopy, inputsOf, isTick, keepCopy, noteSent, stateOf } from "./copies.js";
import { all, on } from "./events.js";
import { send } from "./sending.js";
import { refusal, trouble } from "./status.js";

const PAUSE = 220;
const RETRY = 3000;
const timers = new Map();
// One save at a time, so that an older text never lands after a newer one.
let saving = Promise.resolve();

function cancel(field) {
  clearTimeout(timers.get(field));
  timers.delete(field);
}

function schedule(field, delay) {
  cancel(field);
  timers.set(field, setTimeout(() => enqueue(field), delay));
}

function enqueue(field) {
  cancel(field);
  saving = saving.then(() => save(field));
}

// Save now whatever is waiting for a pause in the typing.
export function flush() {
  [...timers.keys()].forEach(enqueue);
  return saving;
}

async function save(field) {
  if (!field.isConnected) return;
  const state = stateOf(field);
  const body = new URLSearchParams({ csrf_token: field.closest("form").elements.csrf_token.value });
  for (const input of inputsOf(field)) if (!isTick(input) || input.checked) body.append(input.name, input.value);
  noteSent(field);
  try {
    const response = await send(field.dataset.draft, body);
    if (response.status >= 500) throw new Error(response.statusText);
    const reading = await response.text();
    if (!response.ok) {
      refusal(response, reading);
      // Signing in again, in another tab, lets it through.
      if (response.status === 401) schedule(field, RETRY);
      return;
    }
    trouble("");
    if (state !== stateOf(field)) return;
    keepCopy(field, Date.now());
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
  fields.forEach(cancel);
  const sent = fields.map(stateOf);
  await saving;
  fields.forEach(noteSent);
  return () => fields.forEach((field, n) => sent[n] === stateOf(field) && dropCopy(field));
}

on("input", ".field", (field, event) => {
  event.target.removeAttribute("aria-invalid");
  event.target.closest("td")?.classList.remove("right", "wrong");
  keepCopy(field);
  schedule(field, PAUSE);
});
