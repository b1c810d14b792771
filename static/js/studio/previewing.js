// Keep the preview and the errors up with the text. The slower check of many variants waits for a pause.

import { all, changed, on } from "../events.js";
import { announce } from "../status.js";
import { box, form, paced, send } from "./draft.js";
import { markLines } from "./lines.js";

const [preview, messages, stale] = ["preview", "messages", "stale"].map((id) => document.getElementById(id));

// Null if the server cannot be reached, which saving reports, or if the text has moved on since.
async function ask(url) {
  const text = box.value;
  const reply = await send(url).then((response) => (response.ok ? response.json() : null), () => null);
  return box.value === text ? reply : null;
}

function showMessages(html) {
  const verdict = () => all("#verdict strong").map((count) => count.textContent).join(", ");
  const before = verdict();
  const focusedLine = messages.contains(document.activeElement) && document.activeElement.dataset.line;
  messages.innerHTML = html;
  markLines();
  if (focusedLine) messages.querySelector(`[data-line="${focusedLine}"]`)?.focus();
  if (verdict() !== before) announce(verdict());
}

function showPreview(html) {
  const wasOpen = new Map(all("[data-key]", preview).map((step) => [step.dataset.key, step.open]));
  preview.innerHTML = html;
  for (const step of all("[data-key]", preview)) step.open = wasOpen.get(step.dataset.key) ?? step.open;
  document.dispatchEvent(new CustomEvent("shown"));
}

let checkedText = null;

const checking = paced(async () => {
  const reply = await ask(form.dataset.check);
  if (!reply) return;
  checkedText = box.value;
  showMessages(reply.messages);
}, 1000);

const previewing = paced(async () => {
  const reply = await ask(form.dataset.preview);
  if (!reply) return;
  // Half-typed text seldom builds, and a preview that blinked out would be no help in finishing it.
  stale.hidden = reply.builds || !("builds" in preview.dataset);
  if (stale.hidden) showPreview(reply.preview);
  if (reply.builds) preview.dataset.builds = "";
  if (checkedText === box.value) return;
  checkedText = null;
  showMessages(reply.messages);
  if (reply.builds) checking.soon();
}, 250);

on("input", "[form=draft], #text", () => {
  checking.cancel();
  previewing.soon();
});

on("click", "[data-turn]", (button, event) => {
  event.preventDefault();
  const seed = form.elements.seed;
  seed.value = Math.max(Number(seed.value) + Number(button.dataset.turn), 0);
  changed(seed);
});

if ("builds" in preview.dataset) checking.soon(0);
