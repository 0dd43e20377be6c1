// Changes to the book. They go to the server in order, and wait in the tab until it has them.
// Each ends in the event "saved" or "refused", also if the page was reloaded meanwhile.

import { $, announce } from "./dom.js";
import { tell } from "./messages.js";
import { Unreachable, ask, coalesced } from "./server.js";
import { keep, recall } from "./storage.js";

const RETRY_MS = 1000;
const banner = $("#unsent");
const waiting = () => recall("outbox", []);
const undoable = () => recall("undoable", []);
let retrying;

export function change(path, body = {}) {
  const id = crypto.randomUUID();
  keep("outbox", [...waiting(), { path, id, ...body }]);
  send();
  return id;
}

export const undo = () => change("undo");

export const send = coalesced(async () => {
  clearTimeout(retrying);
  while (waiting().length) {
    const [request] = waiting();
    const answer = await ask(request.path, { ...request, last: undoable().at(-1) }).catch((e) => e);
    if (answer instanceof Unreachable) return retryLater(answer);
    keep("outbox", waiting().slice(1));
    if (answer instanceof Error) refused(request, answer);
    else saved(request, answer);
  }
  if (!banner.hidden) announce("outdated");
  banner.hidden = true;
});

function saved(request, answer) {
  const undone = request.path === "undo" && !answer.warning && undoable().at(-1);
  if (request.path === "undo") keep("undoable", undoable().slice(0, -1));
  if (answer.can_undo) keep("undoable", [...undoable(), request.id]);
  const kind = answer.warning && "warning";
  tell(answer.warning || answer.message, { kind, canUndo: answer.can_undo });
  announce("saved", { request, answer, undone });
}

function refused(request, error) {
  tell(error.message, { kind: "error" });
  announce("refused", { request });
}

function retryLater(error) {
  const count = waiting().length;
  const changes = count === 1 ? "1 change is" : `${count} changes are`;
  banner.textContent = `${changes} not saved yet. ${error.message}`;
  banner.hidden = false;
  retrying = setTimeout(send, RETRY_MS);
}

// Closing the tab would lose what waits in it.
addEventListener("beforeunload", (event) => !banner.hidden && event.preventDefault());
