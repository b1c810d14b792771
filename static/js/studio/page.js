// What every page of the studio has: copy buttons, and times in the reader's own zone.

import "../buttons.js";
import { all } from "../events.js";

for (const time of all("time")) {
  time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
}
