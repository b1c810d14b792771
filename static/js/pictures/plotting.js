// ROC points. The table holds the answer; the plot shows it, and a click on the plot fills in a row.

import { all, changed, on, whenShown } from "../events.js";

const rowsOf = (plotting) => all("tbody tr", plotting);

function numberIn(input) {
  const [top, bottom = 1] = input.value.replace(",", ".").split("/");
  return top.trim() ? top / bottom : NaN;
}

function draw(plotting) {
  const [left, right, bottom, top] = JSON.parse(plotting.dataset.frame);
  const markers = all(".marker", plotting);
  const points = [];
  rowsOf(plotting).forEach((row, n) => {
    const [across, up] = all("input", row).map(numberIn);
    const placed = [across, up].every((rate) => rate >= 0 && rate <= 1);
    markers[n].setAttribute("visibility", placed ? "visible" : "hidden");
    if (!placed) return;
    points.push([left + (right - left) * across, bottom + (top - bottom) * up]);
    markers[n].setAttribute("cx", points.at(-1)[0]);
    markers[n].setAttribute("cy", points.at(-1)[1]);
  });
  plotting.querySelector(".curve").setAttribute("d", points.length ? `M${points.join("L")}` : "");
}

function choose(plotting, chosen) {
  for (const row of rowsOf(plotting)) row.classList.toggle("placing", row === chosen);
}

// The nearest rate that this many points can have.
function snapped(share, count) {
  const reached = Math.min(Math.max(Math.round(share * count), 0), count);
  return reached % count ? `${reached}/${count}` : String(reached / count);
}

on("click", ".plotting .plot", (plot, event) => {
  const plotting = plot.closest(".plotting");
  const row = plotting.querySelector(".placing");
  if (!row) return;
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(plot.getScreenCTM().inverse());
  const [left, right, bottom, top] = JSON.parse(plotting.dataset.frame);
  const [negatives, positives] = JSON.parse(plotting.dataset.grid);
  const [across, up] = all("input", row);
  across.value = snapped((x - left) / (right - left), negatives);
  up.value = snapped((y - bottom) / (top - bottom), positives);
  [across, up].forEach(changed);
  choose(plotting, row.nextElementSibling);
});

on("focusin click", ".plotting tbody tr", (row) => choose(row.closest(".plotting"), row));
on("input", ".plotting", draw);

whenShown(() => {
  for (const plotting of all(".plotting")) {
    choose(plotting, rowsOf(plotting)[0]);
    draw(plotting);
  }
});
