// The browser's own copy of each answer, which outlasts a dropped connection or a reload.

import { all, changed, whenShown } from "./events.js";
import { send } from "./sending.js";
import { keep, kept, keptKeys } from "./storage.js";
import { reasonIn } from "./status.js";

const CLOCK_SLACK = 10_000;
// Once the server has an answer, its copy only guards against a reload that overtook the save.
export const COPY_LIFETIME = 2 * CLOCK_SLACK;
const MAX_KNOWN = 20;
// For each field, the states that this page got from the server or sent to it.
const known = new WeakMap();

const inputsOf = (field) => all("[name^=answer-]", field);
const isTick = (input) => input.type === "checkbox" || input.type === "radio";
export const stateOf = (field) => JSON.stringify(inputsOf(field).map((input) => input[isTick(input) ? "checked" : "value"]));
// It holds the digest of the saved answer that this page's text started from.
export const baseOf = (field) => field.closest(".step").querySelector("[name^=served-]");
const filledIn = (field) => inputsOf(field).filter((input) => !isTick(input) || input.checked);
export const entriesOf = (field) => [baseOf(field), ...filledIn(field)].map((input) => [input.name, input.value]);
const textOf = (field) => filledIn(field).map((input) => input.value).join(" ").trim();

function asServed(input) {
  if (isTick(input)) return input.defaultChecked;
  return input.options ? ([...input.options].find((option) => option.defaultSelected) ?? input.options[0]).value : input.defaultValue;
}

export function keepCopy(field, savedAt = null) {
  const state = JSON.parse(stateOf(field));
  keep(field.dataset.draft, { state, text: textOf(field), entries: entriesOf(field), known: known.get(field), savedAt });
}

export const dropCopy = (field) => keep(field.dataset.draft, null);

export function dropSavedCopies() {
  for (const key of keptKeys()) {
    const savedAt = kept(key)?.savedAt;
    if (savedAt && savedAt < Date.now() - COPY_LIFETIME) keep(key, null);
  }
}

export function noteSent(field) {
  known.set(field, [...(known.get(field) ?? []), stateOf(field)].slice(-MAX_KNOWN));
  keepCopy(field);
}

function restore(field, copy) {
  const inputs = inputsOf(field);
  inputs.forEach((input, n) => (input[isTick(input) ? "checked" : "value"] = copy.state[n]));
  changed(inputs[0]);
}

function notice(place, words, copy) {
  const line = Object.assign(document.createElement("p"), { className: "feedback invalid unsaved" });
  line.append(`${words} `, Object.assign(document.createElement("code"), { textContent: copy.text ?? copy.state.join(" ") }));
  place.append(line);
  return line;
}

export const dropOffer = (field) => field.closest(".step").querySelector(".unsaved")?.remove();

// `choices` has a function for each button's label.
function offer(field, words, copy, choices) {
  dropOffer(field);
  const line = notice(field, words, copy);
  for (const [label, choose] of Object.entries(choices)) {
    const button = Object.assign(document.createElement("button"), { type: "button", textContent: label });
    button.addEventListener("click", () => (line.remove(), choose()));
    line.append(" ", button);
  }
}

// The server has another answer than the one that this page started from. `html` is a field that holds it.
// Returns whether the student has to choose.
export function reconcile(field, html, digest) {
  const other = new DOMParser().parseFromString(html, "text/html").querySelector(".field");
  const saved = { state: JSON.parse(stateOf(other)), text: textOf(other) || "no answer" };
  const keepOwn = () => ((baseOf(field).value = digest), changed(inputsOf(field)[0]));
  if (known.get(field).includes(stateOf(other))) {
    keepOwn(); // This page sent it, and the reply was lost.
    return false;
  }
  offer(field, "Not saved. Another page has saved", saved, {
    "Keep this page's answer": keepOwn,
    "Use the other page's": () => ((baseOf(field).value = digest), restore(field, saved)),
  });
  return true;
}

// It counts if it has a receipt from before the due time. If not, it is kept for the staff.
async function sendAfterClosing(place, copy) {
  const url = place.dataset.closedDraft;
  const line = notice(place, "This browser still holds what you typed, which was not confirmed as saved:", copy);
  const token = document.querySelector("[name=csrf_token]")?.value;
  if (!token || !copy.entries) return false;
  const response = await send(url, new URLSearchParams([["csrf_token", token], ...copy.entries])).catch(() => null);
  if (response?.ok) keep(url, null);
  else if (response?.status === 409) line.append(document.createElement("br"), reasonIn(await response.text()) ?? "");
  return response?.ok;
}

whenShown(() => {
  for (const field of all(".field")) {
    const [copy, served] = [kept(field.dataset.draft), JSON.stringify(inputsOf(field).map(asServed))];
    known.set(field, [served]);
    if (stateOf(field) !== served) {
      changed(inputsOf(field)[0]); // It was typed before this script had loaded.
      continue;
    }
    const differs = copy && copy.state.length === inputsOf(field).length && JSON.stringify(copy.state) !== served;
    // A reload may have been answered just before a save arrived.
    const isRecent = differs && (copy.savedAt === null || copy.savedAt > performance.timeOrigin - CLOCK_SLACK);
    if (isRecent && copy.known?.includes(served)) restore(field, copy);
    else if (differs && copy.savedAt === null) {
      const choices = { "Use that instead": () => restore(field, copy) };
      offer(field, "A newer answer was saved elsewhere. In this browser, you had typed", copy, choices);
    } else dropCopy(field);
  }
  dropSavedCopies();
});

whenShown(async () => {
  let counted = false;
  for (const place of all("[data-closed-draft]")) {
    const copy = kept(place.dataset.closedDraft);
    if (copy?.text && copy.savedAt === null && (await sendAfterClosing(place, copy))) counted = true;
  }
  if (counted) location.reload();
});
