// Choose another image or weight without a reload.

import { on } from "../events.js";
import { announce } from "../status.js";
import { fragment } from "./fragments.js";

const inside = document.getElementById("inside");

async function show(query) {
  const shown = await fragment("inside", `${inside.dataset.source}?${query}`);
  if (!shown) return;
  const focused = inside.contains(document.activeElement) && document.activeElement.id;
  inside.replaceChildren(...shown.childNodes);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  history.replaceState(null, "", `?${query}`);
  announce((inside.querySelector(".error") ?? inside.querySelector(".agreement")).textContent);
}

on("submit", "#inside form", (form, event) => {
  event.preventDefault();
  show(new URLSearchParams(new FormData(form)));
});

on("change", "#layer", (layer) => {
  layer.form.elements.entry.value = "";
  layer.form.requestSubmit();
});

on("click", ".mistakes a", async (link, event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  await show(new URL(link.href).searchParams);
  inside.scrollIntoView();
  document.getElementById("show").focus({ preventScroll: true });
});
