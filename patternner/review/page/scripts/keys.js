// The keys that work outside the boxes, and the guards against acting twice by accident.

import { undo } from "./outbox.js";
import { currentView } from "./views.js";

const keysByView = {};

export function bindKeys(view, keys) {
  keysByView[view] = { ...keysByView[view], ...keys };
}

function actionFor({ key, target, repeat }) {
  if (target.matches("input, textarea, select")) {
    return key === "Escape" ? () => target.blur() : null;
  }
  if (["Enter", " "].includes(key) && target.matches("button, a, summary")) return null;
  // A key that is held down may move through a list, but must not judge it.
  if (repeat && !/^(j|k|Tab|Arrow.*|Page.*)$/.test(key)) return () => {};
  return key === "u" ? undo : keysByView[currentView()]?.[key];
}

document.addEventListener("keydown", (event) => {
  const action = !(event.ctrlKey || event.metaKey || event.altKey) && actionFor(event);
  if (!action) return;
  event.preventDefault();
  action(event);
});

// By the second click of a double click, the button may stand for something that was never seen.
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("button")) return;
  event.preventDefault();
  event.stopPropagation();
}
document.addEventListener("click", ignoreSecondClick, { capture: true });
