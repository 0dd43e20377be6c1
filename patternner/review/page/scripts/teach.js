// Starts the page on which a book is taught from raw text. It has the types, and the book so far.

import { $, all, announce, element, fill, keyboardGroup, on, onClick } from "./dom.js";
import { names } from "./name-questions.js";
import { change } from "./outbox.js";
import { sentenceQuestions } from "./sentence-questions.js";
import { ask, coalesced } from "./server.js";
import { start } from "./start.js";
import { keep, keepForm, recall, setValues, valuesOf } from "./storage.js";
import { hasTypes, setTypes } from "./types.js";
import { currentView, showView } from "./views.js";

const POLL_MS = 700;
const form = $("#new-seeds");
const queues = { names, sentences: sentenceQuestions("sentences"), check: sentenceQuestions("check") };
let polling;

const showAnswers = coalesced(async () => {
  const answers = await ask("teach/answers");
  const types = answers.types.map(({ name }) => name);
  // Guesses that were made with other types are of no use.
  const hasNewTypes = String(types.toSorted()) !== String(recall("types", []));
  keep("types", types.toSorted());
  setTypes(answers.types);
  fill($("#seeds"), answers.seeds);
  $("#known-types").replaceChildren(...types.map((value) => element("option", { value })));
  $("#next-step").hidden = !hasTypes();
  for (const tab of all("nav button")) {
    const { view } = tab.dataset;
    $("small", tab).textContent = (answers.done[view] ?? types).length || "";
    tab.disabled = view in queues && !hasTypes();
  }
  if (!hasTypes()) showView("types");
  announce("answers", { ...answers, hasNewTypes });
  if (hasTypes()) (queues[currentView()] ?? names).prepare();
});

const showProgress = coalesced(async () => {
  clearTimeout(polling);
  const { html, pending, has_book } = await ask("teach/progress");
  fill($("#progress"), html);
  $("#review").hidden = !has_book;
  if (pending) polling = setTimeout(showProgress, POLL_MS);
});

function setForm(values) {
  setValues(form, values);
  form.dispatchEvent(new Event("input"));
}

keepForm(form);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  change("teach/seeds", valuesOf(form));
  setForm({ type: "", names: "" });
  form.elements.type.focus();
});
on("refused", ({ request: { path, type, names } }) => {
  if (path === "teach/seeds" && !form.elements.names.value) setForm({ type, names });
});
onClick($("#seeds"), "[data-remove]", ({ dataset }) => change("teach/name", { words: dataset.remove }));
keyboardGroup($("#seeds"), "button");
onClick($("#progress"), "#again", () => ask("teach/progress", { again: true }).then(showProgress));

for (const event of ["saved", "outdated"]) {
  on(event, showAnswers);
  on(event, showProgress);
}
on("asked again", showView);
on("shown", (view) => {
  if (view === "types") form.elements.type.focus();
  else if (hasTypes()) queues[view].prepare();
});

start();
showAnswers();
showProgress();
