// A matrix that takes arrow keys and pasted rows.

import { all, changed, on } from "./events.js";

const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

function rowsAround(control) {
  const rows = all("tr", control.closest(".tensor")).map((row) => all("input, button", row));
  return rows.filter((row) => row.length);
}

function locate(rows, control) {
  const row = rows.findIndex((controls) => controls.includes(control));
  return [row, rows[row].indexOf(control)];
}

on("keydown", ".tensor input, .tensor button", (control, event) => {
  const move = MOVES[event.key];
  if (!move || event.shiftKey || event.altKey) return;
  // Sideways, the caret gets to the end of the entry first.
  if (control.type === "text" && move[1]) {
    const whole = control.selectionStart === 0 && control.selectionEnd === control.value.length;
    if (!whole && control.selectionStart !== (move[1] < 0 ? 0 : control.value.length)) return;
  }
  const rows = rowsAround(control);
  const [row, column] = locate(rows, control);
  const flat = rows.flat();
  const next = move[1] ? flat[flat.indexOf(control) + move[1]] : (rows[row + move[0]]?.[column] ?? rows[row + move[0]]?.at(-1));
  if (!next) return;
  event.preventDefault();
  next.focus();
  next.select?.();
});

function pastedRows(text) {
  const lines = text.replace(/^[^[]*\(\s*(?=\[)|(?<=\])\s*\)\s*$/g, "").split(/\]\s*,?\s*\[|[\r\n;]+/);
  const entries = (line) => (line.includes("\t") ? line.split("\t") : line.trim().split(/\s*,\s+|\s+/));
  return lines
    .map((line) => (/[[\]]/.test(text) ? line.replace(/[[\],]/g, " ") : line))
    .filter((line) => line.trim())
    .map(entries);
}

on("paste", ".tensor input", (input, event) => {
  const text = event.clipboardData.getData("text");
  const pasted = pastedRows(text);
  // One entry, or one entry's arithmetic, is pasted as usual.
  if (pasted.flat().length < 2 || /\s[-+*/]\s/.test(text)) return;
  event.preventDefault();
  const rows = rowsAround(input);
  const [row, column] = locate(rows, input);
  const flat = rows.flat();
  // A row may be pasted into a column, and a column into a row.
  const inOrder = pasted.length === 1 || pasted.every((entries) => entries.length === 1 && rows.length === 1);
  pasted.forEach((entries, down) =>
    entries.forEach((entry, across) => {
      const target = inOrder ? flat[flat.indexOf(input) + down + across] : rows[row + down]?.[column + across];
      if (!target) return;
      target.value = entry.trim();
      changed(target);
    }),
  );
});
