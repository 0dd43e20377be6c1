// The word lists: searching them, and adding and removing entries.

import { $, fill, fillWithMessage, keyboardGroup, on, onClick } from "./dom.js";
import { bindKeys } from "./keys.js";
import { change } from "./outbox.js";
import { ask, coalesced } from "./server.js";
import { keep, keepForm, recall, valuesOf } from "./storage.js";
import { showView, whileShown } from "./views.js";

const query = $("#list-query");
const adding = $("#new-entry");
const entries = $("#entries");
let shown = "";
let more = 0;

const showLists = coalesced(async () => {
  try {
    const answer = await ask("lists", { ...valuesOf(query), name: recall("list", ""), more });
    shown = answer.name;
    fill($("#list-names"), answer.lists);
    fill(entries, answer.entries);
  } catch (error) {
    shown = "";
    keep("list", "");
    fillWithMessage(entries, error.message);
  }
  adding.hidden = !shown.startsWith("@");
  $("button", adding).textContent = `Add to ${shown}`;
});

function openList(name, words) {
  keep("list", name);
  query.words.value = words;
  query.dispatchEvent(new Event("input"));
  showView("lists");
  query.words.focus();
}

bindKeys("lists", { "/": () => query.words.select(), n: () => adding.entry.focus() });

keepForm(query);
keepForm(adding);
query.addEventListener("input", () => {
  more = 0;
  showLists();
});
query.addEventListener("submit", (event) => event.preventDefault());
adding.addEventListener("submit", (event) => {
  event.preventDefault();
  keep("list", shown);
  if (adding.entry.value.trim()) change("entry", { ...valuesOf(adding), name: shown, kind: "add" });
  setNewEntry("");
});
on("refused", ({ request: { path, kind, entry } }) => {
  if (path === "entry" && kind === "add" && !adding.entry.value) setNewEntry(entry);
});

function setNewEntry(words) {
  adding.entry.value = words;
  adding.dispatchEvent(new Event("input"));
}

onClick(document, "[data-set]", (button) => openList(button.dataset.set, ""));
onClick(document, "#search-lists", () => openList("", $("#query").words.value));
onClick($("#list-names"), "[data-list]", (button) => {
  keep("list", button.dataset.list);
  more = 0;
  showLists();
});
onClick(entries, "[data-entry]", ({ dataset: { entry, kind } }) => {
  keep("list", shown);
  change("entry", { name: shown, entry, kind });
});
onClick(entries, "[data-more]", () => {
  more += 1;
  showLists();
});
keyboardGroup($("#list-names"), "button");
keyboardGroup(entries, "[data-entry]");
whileShown("lists", showLists);
