// The key row, copy buttons and the menu.

import { all, changed, on } from "./events.js";
import { announce } from "./status.js";

let lastInput = null;
on("focusin", ".field input[type=text]", (input) => (lastInput = input));

// Keeping the focus in the box keeps a touch keyboard up.
on("mousedown", "[data-type]", (key, event) => event.preventDefault());
on("click", "[data-type]", (key) => {
  const field = key.closest(".field");
  const input = field.contains(lastInput) ? lastInput : field.querySelector("input");
  input.focus();
  input.setRangeText(key.dataset.type, input.selectionStart, input.selectionEnd, "end");
  changed(input);
});

on("click", "[data-copy]", async (button) => {
  const label = (button.dataset.label ??= button.textContent);
  // There is no clipboard on a plain-HTTP address other than this machine's.
  const copied = await navigator.clipboard?.writeText(button.dataset.copy).then(() => true, () => false);
  button.textContent = copied ? "Copied" : "Select it, and copy";
  announce(button.textContent);
  setTimeout(() => (button.textContent = label), 2500);
});

for (const type of ["click", "keydown"]) {
  document.addEventListener(type, (event) => {
    for (const menu of all(".menu[open]")) {
      if (type === "click" && !menu.contains(event.target)) menu.open = false;
      if (event.key === "Escape") {
        menu.open = false;
        menu.querySelector("summary").focus();
      }
    }
  });
}
