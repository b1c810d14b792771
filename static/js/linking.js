// Pointing at, focusing or tapping a symbol lights its node, its edges and its numbers.

import { all } from "./events.js";

function placesOf(element, focused) {
  const own = element.closest?.("[data-place]");
  if (own) return [own.dataset.place];
  // Symbols cannot take the focus themselves, so a line of working or an answer box stands in for those in it.
  const holder = focused && element.closest?.(".derivation a, .answer-line");
  return holder ? all("[data-place]", holder).map((symbol) => symbol.dataset.place) : [];
}

function light(event) {
  const places = new Set(placesOf(event.target, event.type === "focusin"));
  const scope = event.target.closest?.(".workspace") ?? document;
  for (const element of all(".linked")) element.classList.remove("linked");
  for (const element of places.size ? all("[data-place]", scope) : []) {
    const place = element.dataset.place;
    const leavesLitNode = element.matches("g.edge") && places.has(place.split(">")[0]) && event.type !== "focusin";
    element.classList.toggle("linked", places.has(place) || leavesLitNode);
  }
}

for (const type of ["pointerover", "pointerdown", "focusin"]) document.addEventListener(type, light);
