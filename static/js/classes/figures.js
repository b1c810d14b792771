// A staff page with a problem's figures on it.

import "../canvas.js";
import "../linking.js";
import "../pictures/index.js";
import "./page.js";

document.dispatchEvent(new CustomEvent("shown"));
