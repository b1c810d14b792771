// The pad to draw a digit on. The server turns its strokes into pixels.

import { on } from "../events.js";
import { announce } from "../status.js";
import { fragment } from "./fragments.js";

// Nearer points add nothing that 28 pixels could show.
const LEAST_MOVE = 4;
const reading = document.getElementById("reading");
const invitation = reading?.firstElementChild;
let strokes = [];

function extend(pad, event) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(pad.getScreenCTM().inverse());
  const point = [x, y].map((at) => Math.round(Math.min(Math.max(at, 0), pad.viewBox.baseVal.width)));
  const last = strokes.at(-1).at(-1);
  if (!last || Math.hypot(point[0] - last[0], point[1] - last[1]) >= LEAST_MOVE) strokes.at(-1).push(point);
  pad.firstElementChild.setAttribute("d", strokes.map((stroke) => `M${stroke.join("L")}h0`).join(""));
}

on("pointerdown", ".pad svg", (pad, event) => {
  if (!event.isPrimary || event.button) return;
  event.preventDefault();
  pad.setPointerCapture(event.pointerId);
  strokes.push([]);
  extend(pad, event);
});

on("pointermove", ".pad svg", (pad, event) => event.isPrimary && pad.hasPointerCapture(event.pointerId) && extend(pad, event));

on("lostpointercapture", ".pad", async (form) => {
  if (!strokes.length) return;
  const fields = { csrf_token: form.elements.csrf_token.value, strokes: JSON.stringify(strokes) };
  const shown = await fragment("drawing", form.action, fields);
  if (!shown || !strokes.length) return;
  reading.replaceChildren(...shown.childNodes);
  announce(reading.querySelector(".read-as").textContent);
});

on("reset", ".pad", (form) => {
  strokes = [];
  form.querySelector("path").removeAttribute("d");
  reading.replaceChildren(invitation);
});
