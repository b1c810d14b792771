// Save as one types. Until the server has the text, this browser keeps a copy, and sends it on the next visit.

import { changed, on } from "../events.js";
import { keep, kept, keptKeys } from "../storage.js";
import { trouble } from "../status.js";
import { box, form, paced, send } from "./draft.js";

const [label, conflict] = ["saved", "conflict"].map((id) => document.getElementById(id));
const version = form.elements.version;
const prefix = `studio/${form.dataset.id}/`;
// Each tab has a place of its own, so that two which are offline keep both texts.
const ownPlace = prefix + Math.random().toString(36).slice(2);
const CAUSES = {
  400: "This page is out of date. Reload it.",
  401: "You are signed out. Sign in from another tab.",
  413: "The text is past the limit of 1 MB.",
};
// The text that the server is known to have, as the draft or set aside.
let safeText = box.value;

// A text that was sent with no reply yet. The server may have it, and then has a version that this page does not know.
let unconfirmed = null;

// A saved copy stays for a while, since a reload may have been answered just before the save arrived.
function keepCopy() {
  const savedAt = box.value === safeText && unconfirmed === null ? Date.now() : null;
  keep(ownPlace, savedAt && !conflict.hidden ? null : { text: box.value, version: version.value, unconfirmed, savedAt });
}

async function post(text) {
  unconfirmed = text;
  keepCopy();
  const response = await send(form.dataset.save, text).catch(() => null);
  const saved = response?.ok && (await response.json().catch(() => null));
  if (!saved && response?.status !== 409) {
    if (response?.status === 413) unconfirmed = null;
    else saving.soon(3000);
    label.textContent = "Not saved";
    trouble(`${CAUSES[response?.status] ?? "The server cannot be reached."} What you typed is kept in this browser.`);
    return false;
  }
  [safeText, unconfirmed] = [text, null];
  conflict.hidden = Boolean(saved);
  if (saved) {
    version.value = saved.version;
    document.getElementById("problem-title").textContent = saved.title;
  }
  keepCopy();
  return true;
}

async function save() {
  // Sent again, it brings the version up to date. Otherwise this page's own save would pass for another tab's.
  if (unconfirmed !== null && !(await post(unconfirmed))) return false;
  if (box.value !== safeText && !(await post(box.value))) return false;
  trouble("");
  if (box.value === safeText) label.textContent = conflict.hidden ? "Saved" : "Set aside";
  return true;
}

const saving = paced(save, 400);

box.addEventListener("input", () => {
  keepCopy();
  label.textContent = conflict.hidden ? "Saving…" : "Not saved";
  // During a conflict each save would be set aside, so it waits for the choice.
  if (conflict.hidden) saving.soon();
});

// A button or a link waits for the save, so that it gets this text, and its version.
let flushed = false;
form.addEventListener("submit", async (event) => {
  if (flushed) return;
  event.preventDefault();
  if (!(await saving.now()) || event.submitter?.value === "save") return;
  // A form ignores a request made while its own event is still under way.
  setTimeout(() => {
    flushed = true;
    form.requestSubmit(event.submitter);
    flushed = false;
  });
});

on("click", "a[href^='/']", async (link, event) => {
  if (box.value === safeText || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  if (await saving.now()) location.assign(link.href);
});

addEventListener("keydown", (event) => {
  if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  saving.now();
});

addEventListener("beforeunload", (event) => {
  if (box.value !== safeText && kept(ownPlace)?.text !== box.value) event.preventDefault();
});

async function recover() {
  for (const place of keptKeys().filter((key) => key.startsWith(prefix) && key !== ownPlace)) {
    const earlier = kept(place);
    const isNewer = earlier && (!earlier.savedAt || Number(earlier.version) > Number(version.value));
    if (isNewer && (earlier.text !== box.value || earlier.unconfirmed)) {
      [box.value, version.value, unconfirmed] = [earlier.text, earlier.version, earlier.unconfirmed ?? null];
      changed(box);
      keep(place, null);
      if (!(await saving.now())) return;
    }
    keep(place, null);
  }
}

document.getElementById("save").hidden = true;
saving.now().then(recover);
