// Keep what is typed in a form across a reload or Back. Browsers do not, on a page that is sent as no-store.
// The template's `keeps_draft` macro sets the attributes.

import { all } from "./events.js";

const inputsOf = (form) => all("textarea, select, input:not([type=hidden], [type=password], [type=file])", form);
const property = (input) => (input.type === "checkbox" || input.type === "radio" ? "checked" : "value");

function keepDraft(form, position) {
  const inputs = inputsOf(form);
  // The first is for this visit of the page. A named draft is also offered on later visits.
  const keys = [`${history.state.visit} ${position}`, form.dataset.keepsDraft].filter(Boolean);
  const draft = JSON.parse(keys.map((key) => sessionStorage.getItem(key)).find(Boolean) ?? "[]");
  if (draft.length === inputs.length) inputs.forEach((input, n) => (input[property(input)] = draft[n]));

  function save() {
    for (const key of keys) sessionStorage.setItem(key, JSON.stringify(inputs.map((input) => input[property(input)])));
  }
  // On the document, so that it sees what the form's own listeners have changed.
  document.addEventListener("input", (event) => form.contains(event.target) && save());
  // Setting the history's state turns a reload into a GET, which would not bring the refused text back.
  if (form.dataset.postedFrom) {
    history.replaceState(history.state, "", form.dataset.postedFrom);
    save();
  }
}

const forms = all("form[data-keeps-draft]");
try {
  if (forms.length && !history.state?.visit) history.replaceState({ visit: Math.random() }, "");
  forms.forEach(keepDraft);
} catch {
  // Storage is switched off.
}
