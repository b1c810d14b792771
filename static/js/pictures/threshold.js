// One slider moves the threshold along the scores, the counts in the matrix, and the point on the curve.

import { all, on } from "../events.js";

on("input", "[data-thresholds]", (figure, event) => {
  const stop = JSON.parse(figure.dataset.thresholds)[event.target.value];
  figure.querySelector(".called").setAttribute("x", stop.cut);
  figure.querySelector(".marker").setAttribute("cx", stop.x);
  figure.querySelector(".marker").setAttribute("cy", stop.y);
  all("[data-count]", figure).forEach((cell, n) => (cell.textContent = stop.counts[n]));
  figure.querySelector(".says").textContent = stop.says;
  event.target.setAttribute("aria-valuetext", stop.says);
});
