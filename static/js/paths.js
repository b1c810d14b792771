// Pick edges on the graph. The checkboxes hold the answer, and the picture follows them.

import { all, changed, on, whenShown } from "./events.js";

const boxOf = (edge) => document.querySelector(`[data-kind="paths"] input[value="${CSS.escape(edge.dataset.place)}"]`);

function show() {
  for (const edge of all(".edge[data-place]")) edge.classList.toggle("picked", boxOf(edge)?.checked === true);
}

on("click", ".edge[data-place]", (edge) => {
  const box = boxOf(edge);
  if (!box) return;
  box.checked = !box.checked;
  edge.classList.remove("error");
  changed(box);
});
on("input", '[data-kind="paths"]', show);
whenShown(show);
