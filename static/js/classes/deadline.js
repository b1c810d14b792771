// The time that is left on assigned work. The server says how much, so a wrong clock here does no harm.

import { flush } from "../drafts.js";
import { all, whenShown } from "../events.js";
import { announce } from "../status.js";
import { addOwnTimes } from "./times.js";

const SHOWN_FROM = 3 * 3600;
const WARNINGS = [300, 60];
// In the last seconds, nothing waits for a pause in the typing.
const HURRY = 5;
const RETRY = 3;
let ticking;

function spelt(seconds) {
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  if (seconds >= 600) return `${hours ? `${hours} h ` : ""}${minutes} min left`;
  return `${minutes}:${String(seconds % 60).padStart(2, "0")} left`;
}

// Null if there is no connection.
async function currentPage() {
  try {
    const response = await fetch(location.href);
    return response.ok ? new DOMParser().parseFromString(await response.text(), "text/html") : null;
  } catch {
    return null;
  }
}

// The page stays until the server has closed the work or extended it, so that what was typed in time can still be sent.
async function timeIsUp(clock) {
  clock.textContent = "Time is up";
  for (const field of all(".field")) field.inert = true;
  while (clock.isConnected) {
    await flush();
    const page = await currentPage();
    const unsent = page && document.querySelector("form[data-unsent]");
    const serverClock = page?.querySelector("[data-seconds-left]");
    if (unsent) {
      delete unsent.dataset.unsent;
      unsent.requestSubmit();
    } else if (page && (!serverClock || serverClock.dataset.secondsLeft > HURRY)) {
      await flush();
      return location.reload();
    }
    const seconds = serverClock ? Number(clock.dataset.graceSeconds) : RETRY;
    await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
  }
}

whenShown(() => {
  addOwnTimes();
  clearInterval(ticking);
  const clock = document.querySelector("[data-seconds-left]");
  if (!clock) return;
  const end = Date.now() + 1000 * Number(clock.dataset.secondsLeft);
  let before = Infinity;
  const tick = () => {
    const left = Math.ceil((end - Date.now()) / 1000);
    clock.hidden = left > SHOWN_FROM;
    clock.classList.toggle("urgent", left <= WARNINGS[0]);
    if (left <= 0) {
      clearInterval(ticking);
      return timeIsUp(clock);
    }
    clock.textContent = spelt(left);
    if (left <= HURRY) flush();
    if (before !== Infinity && WARNINGS.some((at) => left <= at && at < before)) announce(spelt(left));
    before = left;
  };
  ticking = setInterval(tick, 250);
  tick();
});
