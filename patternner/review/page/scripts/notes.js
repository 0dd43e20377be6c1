// The note on the selected rule. The tab keeps what is typed until the server has it.

import { $, on } from "./dom.js";
import { change } from "./outbox.js";
import { selectedRow } from "./rule-list.js";
import { keep, recall } from "./storage.js";

const box = $("#note");
// By rule: the `note` as typed, and the `base` that it started from.
const drafts = () => recall("notes", {});
const setDraft = (key, draft) => keep("notes", { ...drafts(), [key]: draft });
let owner;

function save(key) {
  const { note, base } = drafts()[key] ?? {};
  if (note === base) return;
  setDraft(key, { note, base: note, sent: true });
  change("note", { key, note, base });
}

function showNote() {
  const row = selectedRow();
  if (owner !== row?.dataset.key) save(owner);
  owner = row?.dataset.key;
  const draft = drafts()[owner];
  if (draft && !draft.sent && draft.note === draft.base) setDraft(owner, undefined);
  box.defaultValue = (row && $(".note", row)?.textContent) ?? "";
  const note = drafts()[owner]?.note ?? box.defaultValue;
  if (box.value !== note) box.value = note;
}

export const saveKeptNotes = () => Object.keys(drafts()).forEach(save);

box.addEventListener("input", () => {
  setDraft(owner, { note: box.value, base: drafts()[owner]?.base ?? box.defaultValue });
});
box.addEventListener("focusout", () => save(owner));
box.addEventListener("keydown", ({ key, isComposing }) => {
  if (key !== "Enter" || isComposing) return;
  save(owner);
  $("#list").focus();
});
on("selected", showNote);
on("saved", ({ request: { path, key, note } }) => {
  if (path === "note" && drafts()[key]?.note === note) setDraft(key, undefined);
  showNote();
});
on("refused", ({ request: { path, key, base } }) => {
  if (path === "note" && drafts()[key]) setDraft(key, { note: drafts()[key].note, base });
});
