// The keys that work outside the boxes, and the guards against acting twice by accident.

import { all } from "./dom.js";
import { keys as listKeys } from "./lists.js";
import { undo } from "./outbox.js";
import { keys as ruleKeys } from "./rules.js";
import { currentView, showView } from "./views.js";

const KEYS_BY_VIEW = { rules: ruleKeys, lists: listKeys };
const tabs = all("nav button");

function actionFor({ key, target, repeat }) {
  if (target.matches("input, textarea, select")) {
    return key === "Escape" ? () => target.blur() : null;
  }
  // A key that is held down may move through a list, but must not judge it.
  if (repeat && !/^(j|k|Tab|Arrow.*|Page.*)$/.test(key)) return () => {};
  if (/^\d$/.test(key) && tabs[key - 1]) return () => showView(tabs[key - 1].dataset.view);
  return key === "u" ? undo : KEYS_BY_VIEW[currentView()]?.[key];
}

document.addEventListener("keydown", (event) => {
  const action = !(event.ctrlKey || event.metaKey || event.altKey) && actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});

// By the second click of a double click, the button may stand for something that was never seen.
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("button")) return;
  event.preventDefault();
  event.stopPropagation();
}
document.addEventListener("click", ignoreSecondClick, { capture: true });
