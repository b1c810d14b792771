// What every page of a class has.

import "../buttons.js";
import "../form-drafts.js";
import { addOwnTimes } from "./times.js";

addOwnTimes();

const zones = document.querySelector("[data-own-zone]");
if (zones) {
  // A browser may know its zone by an older name than the list's, so names are compared as the browser resolves them.
  const resolved = (timeZone) => {
    try {
      return new Intl.DateTimeFormat([], { timeZone }).resolvedOptions().timeZone;
    } catch {
      return null;
    }
  };
  const own = resolved(undefined);
  const names = [...zones.options].map((option) => option.value);
  zones.value = names.find((name) => name === own) ?? names.find((name) => resolved(name) === own) ?? "UTC";
}

document.querySelector("form[data-goes-on]")?.requestSubmit();
