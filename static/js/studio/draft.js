// The editor's form, and sending it in the background.

export const form = document.getElementById("draft");
export const box = form.elements.text;

export function send(url, text = box.value) {
  const body = new FormData(form);
  body.set("text", text);
  return fetch(url, { method: "POST", body, signal: AbortSignal.timeout(60_000) });
}

// Runs `task` once things have been quiet for `delay` ms, and never twice at once, so replies come in order.
export function paced(task, delay) {
  let timer;
  let last = Promise.resolve();
  let waiting = false;
  function now() {
    clearTimeout(timer);
    if (!waiting) {
      waiting = true;
      last = last.catch(reportError).then(() => {
        waiting = false;
        return task();
      });
    }
    return last;
  }
  function soon(wait = delay) {
    clearTimeout(timer);
    timer = setTimeout(now, wait);
  }
  return { now, soon, cancel: () => clearTimeout(timer) };
}
