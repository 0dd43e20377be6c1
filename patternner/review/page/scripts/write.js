// Typing a rule, seeing what it matches, and adding it.

import { concordance } from "./concordance.js";
import { $, fill, on, onClick } from "./dom.js";
import { change } from "./outbox.js";
import { ask, coalesced } from "./server.js";
import { keep, keepForm, recall, setValues, valuesOf } from "./storage.js";
import { showView, whileShown } from "./views.js";

const form = $("#draft");
const sheet = $("#trial");
const { text, add, replace } = form.elements;

const draft = () => ({ ...valuesOf(form), level: Number(form.elements.level.value) });

function setDraft(values) {
  setValues(form, values);
  form.dispatchEvent(new Event("input"));
}

function showFault({ fault = "", column = 0 }) {
  $("#fault i").textContent = [...text.value].slice(0, Math.max(column - 1, 0)).join("");
  $("#fault b").textContent = column ? "▲" : "";
  $("#fault span").textContent = fault;
  text.setAttribute("aria-invalid", Boolean(fault));
  add.disabled = replace.disabled = Boolean(fault) || !text.value.trim();
}

const attempt = coalesced(async () => {
  const asked = text.value.trim() && ask("try", { ...draft(), ...wanted });
  const answer = asked ? await asked.catch((error) => ({ fault: error.message })) : {};
  // The last matches stay, faded, so that the page does not flicker between keys.
  const isStale = Boolean(answer.fault && !answer.html);
  sheet.classList.toggle("stale", isStale);
  if (!isStale) fill(sheet, answer.html ?? "");
  showFault(answer);
});
const wanted = concordance(sheet, attempt);

// `editing` has the rule that Replace would reject, and the draft that was here before it.
function setEditing(editing) {
  keep("editing", editing);
  $("#editing code").textContent = editing?.text ?? "";
  $("#editing").hidden = replace.hidden = !editing;
  add.classList.toggle("primary", !editing);
}

function stopEditing() {
  const editing = recall("editing");
  setEditing(null);
  if (editing && [editing.text, ""].includes(text.value)) setDraft(editing.earlier);
}

export function edit({ key, text, weight, layer, level }) {
  setEditing({ key, text, earlier: valuesOf(form) });
  setDraft({ text, weight, layer, level });
  showView("write");
}

function store(instead_of) {
  add.disabled = replace.disabled = true;
  change("add", { ...draft(), instead_of });
}

keepForm(form);
setEditing(recall("editing"));
form.addEventListener("input", () => {
  wanted.more = 0;
  attempt();
});
// Enter is too easily pressed while trying things out, so only the buttons change the book.
form.addEventListener("submit", (event) => event.preventDefault());
add.addEventListener("click", () => store(""));
replace.addEventListener("click", () => store(recall("editing").key));
onClick(form, "#editing button", stopEditing);
onClick(sheet, "[data-suggestion]", (button) => {
  setDraft({ text: button.dataset.suggestion });
  text.focus();
});
// The view stays, since keys that are typed meanwhile would be verdicts in the list of rules.
on("saved", ({ request }) => {
  if (request.path !== "add" || request.text !== text.value) return;
  setDraft({ text: "" });
  stopEditing();
});
on("refused", attempt);
on("shown", (view) => {
  if (view === "write") text.focus();
  else if (view !== "lists") stopEditing();
});
whileShown("write", attempt);
