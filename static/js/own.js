// Keep a half-written function across a reload.

import { all } from "./events.js";
import { keep, kept } from "./shelf.js";

const KEY = "own-function";
const form = document.querySelector("form.own");
const inputs = all("textarea, input[type=text]", form);

const earlier = "example" in form.dataset && kept(KEY);
if (earlier) for (const input of inputs) input.value = earlier[input.name] ?? "";

form.addEventListener("input", () => keep(KEY, Object.fromEntries(inputs.map((input) => [input.name, input.value]))));
