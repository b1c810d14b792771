// Draw the graph by hand. The lists in the form hold the answer, and the picture follows them.

import { bringIntoView } from "./canvas.js";
import { all, changed, on, whenShown } from "./events.js";
import { announce } from "./status.js";

const SVG = "http://www.w3.org/2000/svg";
const RADIUS = 17;
let held = null;

const nodeOf = (name) => document.querySelector(`.node[data-place="${CSS.escape(name)}"]`);
const inputsOf = (name) => all(`[data-gate="${CSS.escape(name)}"] select`);
const isWiring = () => document.querySelector(".wiring") !== null;

function wire(source, gate, slot, slots) {
  const [x, y] = [+source.dataset.right, +source.dataset.y];
  const angle = (slot - (slots - 1) / 2) * Math.min(0.9, 2.4 / slots);
  const at = (distance) =>
    `${+gate.dataset.left + RADIUS - Math.cos(angle) * distance},${+gate.dataset.y + Math.sin(angle) * distance}`;
  // A wire that skips a column arches over whatever stands between.
  const span = gate.dataset.left - x;
  const lift = span > 120 || span < 0 ? 46 : 0;
  const group = document.createElementNS(SVG, "g");
  group.setAttribute("class", "edge");
  for (const name of ["hit", "wire"]) {
    const path = group.appendChild(document.createElementNS(SVG, "path"));
    path.setAttribute("class", name);
    path.setAttribute("d", `M${x},${y} C${x + Math.abs(span) * 0.5},${y - lift} ${at(RADIUS + 26)} ${at(RADIUS + 2)}`);
  }
  return group;
}

function draw() {
  if (!isWiring()) return;
  const layer = document.querySelector(".drawn");
  layer.replaceChildren();
  for (const row of all("[data-gate]")) {
    const chosen = all("select", row).filter((select) => select.value);
    chosen.sort((a, b) => nodeOf(a.value).dataset.y - nodeOf(b.value).dataset.y);
    chosen.forEach((select, slot) => {
      const edge = layer.appendChild(wire(nodeOf(select.value), nodeOf(row.dataset.gate), slot, chosen.length));
      edge.addEventListener("click", () => set(select, ""));
    });
  }
}

function set(select, name) {
  select.value = name;
  changed(select);
}

function hold(node) {
  held?.classList.remove("held");
  held = node;
  held?.classList.add("held");
}

function connect(gate) {
  const [source, target] = [held.dataset.place, gate.dataset.place];
  const inputs = inputsOf(target);
  if (inputs.length && source !== target) {
    // A full gate lets go of its last wire.
    set(inputs.find((select) => !select.value) ?? inputs.at(-1), source);
    announce(`${source} goes into the gate that makes ${target}.`);
  }
  hold(null);
}

on("click", ".node", (node, event) => {
  if (!isWiring()) return;
  if (held && held !== node && inputsOf(node.dataset.place).length) connect(node);
  else hold(held === node ? null : node);
});

// Dragging from a value to a gate does the same as choosing one and then the other.
let pressed = null;
on("pointerdown", ".node", (node) => (pressed = node));
on("pointerup", ".node", (node) => {
  if (isWiring() && pressed?.isConnected && pressed !== node) {
    hold(pressed);
    connect(node);
  }
  pressed = null;
});

on("focusin", "[data-gate]", (row) => bringIntoView(document.querySelector(".canvas"), [nodeOf(row.dataset.gate)]));
on("input", ".wiring", draw);
whenShown(() => {
  hold(null);
  draw();
});
