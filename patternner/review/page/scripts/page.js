// Starts the page.

import { announce, onClick } from "./dom.js";
import "./explain.js";
import "./keys.js";
import { tell } from "./messages.js";
import { saveKeptNotes } from "./notes.js";
import { send, undo } from "./outbox.js";
import { search } from "./rule-list.js";
import "./scores.js";
import { showView, showViewOfAddress } from "./views.js";

onClick(document, "[data-view]", (button) => showView(button.dataset.view));
onClick(document, "#message button", undo);
// A command or another tab may have changed the book while this window was in the background.
addEventListener("focus", () => announce("outdated"));
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  tell(event.reason.message, { kind: "error" });
});

showViewOfAddress();
search();
saveKeptNotes();
send();
