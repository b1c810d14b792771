// Maths that is wider than its place is shrunk a little. What still does not fit scrolls, by keyboard too.

import { all, whenShown } from "./events.js";

const SMALLEST = 0.72;

export function fit(root = document) {
  for (const frame of all(".display, .line, .preview", root)) {
    const maths = frame.querySelector("math");
    if (!maths || frame.scrollWidth <= frame.clientWidth + 1) continue;
    const scale = Math.max(SMALLEST, (0.98 * frame.clientWidth) / frame.scrollWidth);
    maths.style.fontSize = `${parseFloat(getComputedStyle(maths).fontSize) * scale}px`;
    if (frame.scrollWidth > frame.clientWidth + 1) frame.tabIndex = 0;
  }
}

whenShown(() => document.fonts.ready.then(() => fit()));
document.addEventListener("toggle", (event) => fit(event.target), true);
