// The plots of "What happened".

import { all, on } from "./events.js";

on("input", ".slider", (slider, event) => {
  const stop = JSON.parse(slider.dataset.stops)[event.target.value];
  const marker = slider.querySelector(".marker");
  marker.setAttribute("cx", stop.x);
  marker.setAttribute("cy", stop.y);
  slider.querySelector(".says").textContent = stop.says;
  event.target.setAttribute("aria-valuetext", stop.says);
});

on("input", "[name=nudged]", (choice) => {
  for (const plot of all("[data-nudge]")) plot.hidden = plot.dataset.nudge !== choice.value;
});
