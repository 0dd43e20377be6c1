// A pasted text, what is found in it, and why.

import { $, ask, coalesced, onClick } from "./common.js";
import { openRule } from "./rules.js";

const pasted = $("#pasted");
const marked = $("#marked");
let span = {};

const explain = coalesced(async () => {
  $("#why").classList.add("stale");
  const text = pasted.value;
  const nothing = { html: "", findings: "", why: "" };
  const answer = text.trim() ? await ask("explain", { text, ...span }) : nothing;
  $("#findings").innerHTML = answer.findings;
  marked.innerHTML = answer.html;
  $("#why").innerHTML = answer.why;
  $("#why").classList.remove("stale");
  $(`mark[data-start="${span.start}"][data-end="${span.end}"]`, marked)?.classList.add("chosen");
});

// The server counts code points, where JavaScript counts UTF-16 units.
function offset(node, within) {
  const before = new Range();
  before.setStart(marked, 0);
  before.setEnd(node, within);
  return [...before.toString()].length;
}

function selectedSpan() {
  const range = getSelection().rangeCount ? getSelection().getRangeAt(0) : null;
  if (!range?.toString().trim() || !marked.contains(range.commonAncestorContainer)) return null;
  const words = range.toString();
  const start = offset(range.startContainer, range.startOffset) + words.search(/\S/);
  return { start, end: start + [...words.trim()].length, ...wanted() };
}

function wanted() {
  const [option] = $("#wanted").selectedOptions;
  return { type: option.value, layer: option.parentElement.dataset.layer };
}

function clickedSpan(mark) {
  if (!mark) return null;
  const kind = ["trigger", "argument", "descriptor"].find((name) => mark.classList.contains(name));
  const { start, end, type = "" } = mark.dataset;
  const named = { type: kind === "descriptor" ? "" : type, layer: kind ? `${kind}s` : "entities" };
  return { start: Number(start), end: Number(end), ...named };
}

marked.addEventListener("mouseup", ({ target }) => {
  const chosen = selectedSpan() ?? clickedSpan(target.closest("mark"));
  if (!chosen) return;
  span = chosen;
  explain();
});
pasted.addEventListener("input", () => {
  span = {};
  explain();
});
$("#wanted").addEventListener("input", () => {
  Object.assign(span, wanted());
  explain();
});
onClick($("#findings"), "[data-finding]", (button) => {
  span = { finding: Number(button.dataset.finding) };
  explain();
});
$("#explain").addEventListener("shown", () => (pasted.value ? explain() : pasted.focus()));
onClick($("#why"), "[data-rule]", (row) => openRule(row.dataset.rule));
