// The message in the corner.

import { $ } from "./dom.js";

const box = $("#message");
let fading;

export function tell(message, { kind = "", canUndo = false } = {}) {
  $("span", box).textContent = message;
  $("button", box).hidden = !canUndo;
  Object.assign(box, { className: kind, hidden: false });
  clearTimeout(fading);
  fading = setTimeout(() => (box.hidden = true), kind ? 12000 : 6000);
}
