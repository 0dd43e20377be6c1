// Puts the views together: tabs, keys, the members of a class, and errors.

import { $, ask, currentView, onClick, showView, tell } from "./common.js";
import "./explain.js";
import { keys, search } from "./rules.js";
import { rescore } from "./scores.js";
import "./write.js";

const members = $("#members");
const tabs = [...document.querySelectorAll("nav button")];

function actionFor({ key, target, repeat }) {
  if (members.open) return key === "m" ? () => members.close() : null;
  if (target.matches("input, textarea, select")) {
    return key === "Escape" ? () => target.blur() : null;
  }
  if (/^\d$/.test(key) && tabs[key - 1]) return () => tabs[key - 1].click();
  // A key that is held down may move through the list, but must not judge it.
  if (repeat && !/^(j|k|Arrow.*)$/.test(key)) return null;
  return currentView() === "rules" ? keys[key] : null;
}

document.addEventListener("keydown", (event) => {
  const action = !(event.ctrlKey || event.metaKey || event.altKey) && actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});
onClick(document, "[data-view]", (button) => showView(button.dataset.view));
onClick(document, "[data-set]", async (button) => {
  $("div", members).innerHTML = (await ask("members", { name: button.dataset.set })).html;
  $("h2", members).textContent = button.textContent;
  members.showModal();
});
members.addEventListener("click", () => getSelection().isCollapsed && members.close());
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  tell(event.reason.message, "error");
});

showView("rules");
search().then(rescore);
