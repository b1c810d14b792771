// The browser's own copy of each answer, which outlasts a dropped connection or a reload.

import { all, changed, whenShown } from "./events.js";
import { keep, kept } from "./shelf.js";

const CLOCK_SLACK = 10_000;
const MOST_KNOWN = 20;
// For each field, the states that this page got from the server or sent to it.
const known = new WeakMap();

export const inputsOf = (field) => all("[name^=answer-]", field);
export const isTick = (input) => input.type === "checkbox" || input.type === "radio";
export const stateOf = (field) => JSON.stringify(inputsOf(field).map((input) => input[isTick(input) ? "checked" : "value"]));

function asServed(input) {
  if (isTick(input)) return input.defaultChecked;
  return input.options ? ([...input.options].find((option) => option.defaultSelected) ?? input.options[0]).value : input.defaultValue;
}

export function keepCopy(field, savedAt = null) {
  const text = inputsOf(field).filter((input) => !isTick(input) || input.checked).map((input) => input.value).join(" ");
  keep(field.dataset.draft, { state: JSON.parse(stateOf(field)), text: text.trim(), known: known.get(field), savedAt });
}

export const dropCopy = (field) => keep(field.dataset.draft, null);

export function noteSent(field) {
  known.set(field, [...(known.get(field) ?? []), stateOf(field)].slice(-MOST_KNOWN));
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

function offer(field, copy) {
  const line = notice(field, "A newer answer was saved elsewhere. In this browser, you had typed", copy);
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Use that instead" });
  button.addEventListener("click", () => (restore(field, copy), line.remove()));
  line.append(" ", button);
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
    else if (differs && copy.savedAt === null) offer(field, copy);
    else dropCopy(field);
  }
  for (const place of all("[data-closed-draft]")) {
    const copy = kept(place.dataset.closedDraft);
    if (copy?.text && copy.savedAt === null) notice(place, "This browser still holds what you typed, which was not confirmed as saved:", copy);
  }
});
