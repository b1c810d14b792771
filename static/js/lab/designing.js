// Show the shapes, counts and errors of a network as it is typed.

import "../form-drafts.js";
import { all } from "../events.js";
import { announce } from "../status.js";
import { fragment } from "./fragments.js";

const PAUSE = 200;
const USUAL_RATES = { sgd: "0.05", rmsprop: "0.001", adam: "0.001" };
const form = document.querySelector(".design");
const part = (id) => document.getElementById(id);
let rule = part("rule").value;
let timer;

async function preview() {
  const before = part("errors").textContent;
  const shown = await fragment("preview", form.dataset.preview, new FormData(form));
  if (!shown) return;
  for (const id of ["shapes", "summary"]) part(id).replaceWith(shown.querySelector(`#${id}`));
  part("download").hidden = !("download" in part("summary").dataset);
  const faulty = all("#errors [data-field]").map((error) => error.dataset.field);
  for (const field of all("[aria-describedby]", form)) field.ariaInvalid = faulty.includes(field.name) ? "true" : null;
  if (part("errors").textContent !== before) announce(part("errors").textContent || "The network fits.");
}

form.addEventListener("input", (event) => {
  // A rate that suits one rule wrecks a run under another. Any but the usual one is left alone.
  if (event.target.name === "rule") {
    if (part("rate").value === USUAL_RATES[rule]) part("rate").value = USUAL_RATES[event.target.value];
    rule = event.target.value;
  }
  clearTimeout(timer);
  timer = setTimeout(preview, PAUSE);
});

// A restored draft needs its own table.
addEventListener("pageshow", preview);
