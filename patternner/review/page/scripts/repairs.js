// Correcting the entities of the pasted text, and picking a repair that makes the book agree.

import { $, fill, fillWithMessage, keyboardGroup, on, onClick } from "./dom.js";
import { bindKeys } from "./keys.js";
import { change } from "./outbox.js";
import { ask, coalesced } from "./server.js";
import { keep, recall } from "./storage.js";

const bar = $("#correct");
const form = $("#repairs");
// The `text`, and its `edits`: each a start, an end and a type, which may be empty.
const correction = () => recall("correction");
let explained = {};

const propose = coalesced(async () => {
  const asked = correction();
  form.hidden = !asked;
  if (!asked) return fill(form, "");
  if (!form.firstChild) fillWithMessage(form, "Trying repairs on the corpus…");
  form.inert = true;
  try {
    fill(form, (await ask("repairs", asked)).html);
  } catch (error) {
    fillWithMessage(form, error.message);
  }
  form.inert = false;
  if (bar.contains(document.activeElement)) $(":checked, button", form)?.focus();
});

function setCorrection(value) {
  keep("correction", value);
  propose();
}

onClick(bar, "[data-type]", (button) => {
  const { text, span } = explained;
  const edits = [...(correction()?.edits ?? []), [span.start, span.end, button.dataset.type]];
  setCorrection({ text, edits, nested: Boolean($("#nested")?.checked) });
});
$("#nested")?.addEventListener("input", ({ target }) => {
  if (correction()) setCorrection({ ...correction(), nested: target.checked });
});
form.addEventListener("submit", (event) => {
  event.preventDefault();
  change("fix", { ...correction(), chosen: [...new FormData(form).values()] });
  form.inert = true;
});
form.addEventListener("reset", () => setCorrection(null));

on("explained", (answer) => {
  const { text, span } = (explained = answer);
  bar.hidden = !span;
  $("q", bar).textContent = span ? [...text].slice(span.start, span.end).join("") : "";
  if (correction()?.text !== text) setCorrection(null);
  else if (form.hidden) propose(); // after a reload
});
on("saved", ({ request }) => (request.path === "fix" ? setCorrection(null) : (form.hidden = true)));
on("refused", ({ request }) => request.path === "fix" && propose());
keyboardGroup(bar, "button");
bindKeys("explain", { f: () => $("button", bar).focus() });
