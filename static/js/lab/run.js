import "../buttons.js";
import "./inside.js";
import "./pad.js";
import "./progress.js";
