import "./plotting.js";
import "./threshold.js";
