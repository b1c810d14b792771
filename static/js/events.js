// The lesson's content is swapped at every step, so listeners sit on the document.

export function on(types, selector, handle) {
  for (const type of types.split(" ")) {
    document.addEventListener(type, (event) => {
      const target = event.target.closest?.(selector);
      if (target) handle(target, event);
    });
  }
}

export function whenShown(prepare) {
  document.addEventListener("shown", prepare);
}

export function all(selector, root = document) {
  return [...root.querySelectorAll(selector)];
}

// Tell the rest of the page about a value that a script has set, as if it had been typed.
export function changed(input) {
  input.dispatchEvent(new Event("input", { bubbles: true }));
}
