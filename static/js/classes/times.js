// A time is given in its assignment's zone. A reader whose clock differs is told their own time too.

import { all } from "../events.js";

export function addOwnTimes() {
  for (const time of all("time[data-offset]")) {
    const moment = new Date(time.dateTime);
    if (-moment.getTimezoneOffset() !== Number(time.dataset.offset)) {
      time.append(` (${moment.toLocaleString([], { weekday: "short", hour: "numeric", minute: "2-digit" })} your time)`);
    }
    time.removeAttribute("data-offset");
  }
}
