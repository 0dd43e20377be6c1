// What both pages do when they start: the messages, undo, and sending what the tab has kept.

import { announce, onClick } from "./dom.js";
import { tell } from "./messages.js";
import { send, undo } from "./outbox.js";
import { showView, showViewOfAddress } from "./views.js";

export function start() {
  onClick(document, "[data-view]", (button) => showView(button.dataset.view));
  onClick(document, "#message button", undo);
  // A command or another tab may have changed the files while this window was in the background.
  addEventListener("focus", () => announce("outdated"));
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
  addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    tell(event.reason.message, { kind: "error" });
  });
  showViewOfAddress();
  send();
}
