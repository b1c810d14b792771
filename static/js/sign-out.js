// Signing out removes this browser's copies of what was typed, so that its next user cannot read them.

import { on } from "./events.js";
import { keep, kept, keptKeys } from "./storage.js";

on("submit", ".sign-out", (form, event) => {
  // A copy has no time until the server has it.
  const hasUnsaved = keptKeys().map(kept).some((copy) => copy?.text && !copy.savedAt);
  if (hasUnsaved && !confirm("Something that you typed may not have been saved. Signing out removes it from this browser.")) {
    event.preventDefault();
  } else {
    for (const key of keptKeys()) keep(key, null);
    sessionStorage.clear();
  }
});
