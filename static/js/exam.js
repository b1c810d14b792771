import "./buttons.js";
import "./classes/deadline.js";
import "./drafts.js";
import "./grid.js";
import "./linking.js";
import "./pictures/index.js";
import { bringIntoView } from "./canvas.js";
import { all, on } from "./events.js";

// Enter moves on to the next answer. Handing in takes the button.
on("keydown", ".field input", (input, event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  const stops = all(".field input, .hand-in .primary");
  stops[stops.indexOf(input) + 1].focus();
});

on("focusin", "[data-focus-on]", (question) => {
  const canvas = question.closest(".workspace").querySelector(".canvas");
  if (canvas) bringIntoView(canvas, all(`.node[data-place="${CSS.escape(question.dataset.focusOn)}"]`, canvas));
});

document.dispatchEvent(new CustomEvent("shown"));
