// Typing a rule, seeing what it matches, and adding it.

import { $, ask, coalesced, concordance, showView, tell } from "./common.js";
import { add } from "./rules.js";

const form = $("#draft");
const sheet = $("#trial");
const { text, weight, layer, level, replace } = form.elements;
let editing = "";

const draft = () => ({ text: text.value, weight: weight.value, layer: layer.value, level: Number(level.value) });

// The last matches stay, faded, so that the page does not flicker between keys.
function showFault({ message = "", column = 0 }) {
  const before = [...text.value].slice(0, Math.max(column - 1, 0)).join("");
  $("#fault pre").replaceChildren(Object.assign(document.createElement("i"), { textContent: before }));
  $("#fault pre").append(column ? "▲" : "");
  $("#fault span").textContent = message;
  text.setAttribute("aria-invalid", Boolean(message));
  sheet.classList.toggle("stale", Boolean(message));
  form.elements.add.disabled = replace.disabled = Boolean(message) || !text.value.trim();
}

const attempt = coalesced(async () => {
  try {
    sheet.innerHTML = text.value.trim() ? (await ask("try", { ...draft(), ...wanted })).html : "";
    showFault({});
  } catch (error) {
    showFault(error);
  }
});
const wanted = concordance(sheet, attempt);

function setEditing(key) {
  editing = key;
  replace.hidden = !key;
  form.elements.add.classList.toggle("primary", !key);
}

form.addEventListener("input", () => {
  if (!text.value) setEditing("");
  wanted.more = 0;
  attempt();
});
// Enter is too easily pressed while trying things out, so only the buttons change the book.
form.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("input")) event.preventDefault();
});
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const instead = event.submitter === replace ? editing : "";
  await add({ ...draft(), instead_of: instead });
  setEditing("");
  showView("rules");
  tell(`${instead ? "Replaced" : "Added"}. Press u to undo.`);
});
$("#write").addEventListener("shown", () => {
  text.focus();
  attempt();
});
$("#write").addEventListener("edit", ({ detail }) => {
  [text.value, weight.value, level.value] = [detail.text, detail.weight, detail.level];
  layer.value = detail.layer;
  setEditing(detail.key);
  showView("write");
});
