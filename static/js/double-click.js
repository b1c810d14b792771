// A double click sends a form once. Otherwise the browser would drop the first reply, and show the second.

// The button then works again, since a download or a stopped request leaves the page where it is.
const PAUSE = 3000;
const pressed = new Set();

// On the window, so that it runs after the scripts that send a form themselves.
addEventListener("submit", (event) => {
  if (event.defaultPrevented) return;
  const button = event.submitter ?? event.target;
  if (pressed.has(button)) {
    event.preventDefault();
    return;
  }
  pressed.add(button);
  setTimeout(() => pressed.delete(button), PAUSE);
});

addEventListener("input", () => pressed.clear());
addEventListener("pageshow", () => pressed.clear());
