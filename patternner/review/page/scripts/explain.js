// A pasted text, what is found in it, and why.

import { $, all, announce, fill, fillWithMessage, keyboardGroup, on, onClick } from "./dom.js";
import { openRule } from "./rule-list.js";
import { highlight, selectedIn, selectedInBox } from "./selection.js";
import { ask, coalesced } from "./server.js";
import { keep, recall } from "./storage.js";
import { showView, whileShown } from "./views.js";

const pasted = $("#pasted");
const marked = $("#marked");
const findings = $("#findings");
const why = $("#why");
const NOTHING = { html: "", findings: "", why: "" };

// A span with a type and a layer, or the `claims` of some findings.
const question = () => recall("question", {});

// One character too many is enough for the server to refuse. HTML cannot hold a NUL.
const textToSend = () =>
  [...pasted.value.replaceAll("\0", "\ufffd")].slice(0, Number(pasted.dataset.longest) + 1).join("");

const explain = coalesced(async () => {
  why.classList.add("stale");
  const text = textToSend();
  try {
    show(text, text.trim() ? await ask("explain", { text, ...question() }) : NOTHING);
  } catch (error) {
    show(text, NOTHING);
    fillWithMessage(why, error.message);
  }
  why.classList.remove("stale");
});

function show(text, answer) {
  fill(marked, answer.html);
  fill(findings, answer.findings);
  fill(why, answer.why);
  highlight($(".text", marked), answer.span);
  const claims = (question().claims ?? []).map((claim) => JSON.stringify(claim));
  const isAsked = (button) => claims.includes(JSON.stringify(claimOf(button)));
  const arcs = all("button", findings).filter(isAsked).map((button) => button.dataset.arc);
  for (const button of all("button", findings)) button.setAttribute("aria-pressed", isAsked(button));
  for (const part of all("[data-arc]", marked)) {
    part.classList.toggle("chosen", arcs.includes(part.dataset.arc));
  }
  const isEntity = (question().layer ?? "entities") === "entities";
  announce("explained", { text, span: isEntity && answer.span });
}

function askAbout(asked) {
  keep("question", asked);
  explain();
}

function wanted() {
  const [option] = $("#wanted").selectedOptions;
  return { type: option.value, layer: option.parentElement.dataset.layer };
}

const claimOf = (button) => JSON.parse(button.dataset.claim);

function askAboutMark(mark) {
  const kind = ["trigger", "argument", "descriptor"].find((name) => mark.classList.contains(name));
  const { start, end, type = "" } = mark.dataset;
  const named = { type: kind === "descriptor" ? "" : type, layer: kind ? `${kind}s` : "entities" };
  askAbout({ start: Number(start), end: Number(end), ...named });
}

marked.addEventListener("click", ({ target, pointerType }) => {
  // The words under an arc lie inside its line, so only the line itself and its ends count.
  const arc = target.matches(".over") ? target : target.closest(".end, .undrawn li");
  if (arc) {
    askAbout({ claims: all(`[data-arc="${arc.dataset.arc}"]`, findings).map(claimOf) });
  } else if (target.closest("mark") && !(pointerType && selectedIn($(".text", marked)))) {
    askAboutMark(target.closest("mark"));
  }
});
// A drag may end anywhere, so the whole document is watched for its end.
$("#results").addEventListener("pointerdown", ({ target }) => {
  if (target.closest("button, .end, .undrawn")) return;
  const askAboutSelection = () => {
    const span = selectedIn($(".text", marked));
    if (span) askAbout({ ...span, ...wanted() });
  };
  document.addEventListener("pointerup", askAboutSelection, { once: true });
});
pasted.addEventListener("select", () => {
  const span = selectedInBox(pasted);
  if (span) askAbout({ ...span, ...wanted() });
});
pasted.addEventListener("input", () => {
  keep("pasted", pasted.value);
  askAbout({});
});
$("#wanted").addEventListener("input", () => askAbout({ ...question(), ...wanted() }));
onClick(document, "[data-explain]", ({ dataset: { explain: text, start = 0, end = 0 } }) => {
  keep("pasted", (pasted.value = text));
  keep("question", { start: Number(start), end: Number(end) });
  showView("explain");
});
onClick(findings, "[data-claim]", (button) => askAbout({ claims: [claimOf(button)] }));
onClick(why, "[data-rule]", (row) => openRule(row.dataset.rule));
keyboardGroup(marked, "mark:not(.continued)");
keyboardGroup(findings, "button");
keyboardGroup(why, "[data-rule]");

pasted.value = recall("pasted", "");
on("shown", (view) => view === "explain" && !pasted.value && pasted.focus());
whileShown("explain", explain);
