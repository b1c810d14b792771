// Line numbers, marks on the lines that have errors, and indentation that carries on.

import { all, on } from "../events.js";
import { box } from "./draft.js";

const mirror = document.querySelector(".mirror");

function reflect() {
  const lines = box.value.split("\n");
  const rows = [...mirror.children];
  rows.slice(lines.length).forEach((row) => row.remove());
  lines.forEach((line, n) => {
    const row = rows[n] ?? mirror.appendChild(document.createElement("div"));
    if (row.textContent !== line) row.textContent = line;
  });
  // The box may have scrolled to its caret before the mirror made room for a new line.
  box.scrollTop = 0;
}

export function markLines() {
  for (const row of all("[class]", mirror)) row.removeAttribute("class");
  for (const kind of ["warning", "error"]) {
    for (const error of all(`#messages .${kind} [data-line]`)) {
      mirror.children[Math.min(error.dataset.line, mirror.children.length) - 1].className = kind;
    }
  }
}

on("click", "[data-line]", (error) => {
  const lines = box.value.split("\n").slice(0, error.dataset.line);
  const end = lines.join("\n").length;
  box.focus({ preventScroll: true });
  box.setSelectionRange(end - lines.at(-1).trimStart().length, end);
  mirror.children[lines.length - 1].scrollIntoView({ block: "nearest" });
});

box.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || event.ctrlKey || event.metaKey) return;
  const line = box.value.slice(0, box.selectionStart).split("\n").at(-1);
  const opensBlock = /^[^#]*:( +[|>])? *$/.test(line);
  const indent = line.match(/^ *(- )?/)[0].replace("-", " ") + (opensBlock ? "  " : "");
  const isPlainItem = /^ *- [^:]*$/.test(line);
  // Unlike setting the value, this can be undone.
  if (document.execCommand("insertText", false, `\n${isPlainItem ? indent.slice(2) : indent}`)) event.preventDefault();
});

box.addEventListener("input", reflect);
reflect();
markLines();
