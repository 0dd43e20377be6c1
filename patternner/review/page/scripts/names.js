// The names that the book finds, and verdicts on a name everywhere or on one mention.

import { $, all, fill, fillWithMessage, keyboardGroup, on, onClick } from "./dom.js";
import { bindKeys } from "./keys.js";
import { change } from "./outbox.js";
import { ask, coalesced } from "./server.js";
import { keep, keepForm, recall, valuesOf } from "./storage.js";
import { whileShown } from "./views.js";

const query = $("#name-query");
const list = $("#name-list");
const actions = $("#name-actions");
const mentions = $("#mentions");
const types = all("[data-type]", actions);
// The names in the list's order. A new search starts with none.
let shown = [];
let total = 0;
let wantsMore = false;
let moreMentions = 0;
// The id of the one mention that a verdict is for, if it is not for all.
let mention = "";

const selectedRow = () => $("[aria-selected]", list);
const chosenType = () => $("[aria-pressed=true]", actions)?.dataset.type ?? "";

function chooseType(name) {
  for (const button of types) button.setAttribute("aria-pressed", button.dataset.type === name);
}

const showNames = coalesced(async () => {
  const [asked, more] = [shown, wantsMore];
  const answer = await ask("names", { ...valuesOf(query), shown, more });
  if (asked !== shown) return; // another search has begun
  const earlier = selectedRow()?.dataset.name;
  fill(list, answer.html);
  shown = all(".row", list).map((row) => row.dataset.name);
  total = answer.total;
  wantsMore &&= !more;
  const [names, open] = [total, answer.open].map((number) => number.toLocaleString("en"));
  $("#name-total").textContent = `${names} ${total === 1 ? "name" : "names"}, ${open} unreviewed`;
  const row = list.children[Math.max(shown.indexOf(recall("name")), 0)];
  select(row, { isNew: !asked.length || row?.dataset.name !== earlier });
});

function select(row, { isNew = true } = {}) {
  selectedRow()?.removeAttribute("aria-selected");
  row?.setAttribute("aria-selected", "true");
  list.setAttribute("aria-activedescendant", row?.id ?? "");
  keep("name", row?.dataset.name);
  actions.hidden = !row;
  if (isNew) {
    row?.scrollIntoView({ block: "nearest" });
    moreMentions = 0;
    mentions.scrollTop = 0;
    chooseMention(null);
  }
  showName();
}

const showName = coalesced(async () => {
  const name = recall("name");
  try {
    if (!name) throw new Error("The book finds no such name in these texts.");
    const answer = await ask("name", { name, more: moreMentions });
    if (name !== recall("name")) return;
    fill($("#name"), answer.about);
    fill(mentions, answer.mentions);
    markMention();
  } catch (error) {
    fillWithMessage($("#name"), error.message);
    fill(mentions, "");
  }
});

function chooseMention(line) {
  mention = line?.dataset.mention ?? "";
  chooseType(line?.dataset.type || selectedRow()?.dataset.type || types[0]?.dataset.type);
  markMention();
  if (!line && mentions.contains(document.activeElement)) list.focus();
}

function markMention() {
  for (const line of all(".line", mentions)) {
    line.setAttribute("aria-pressed", line.classList.toggle("open", line.dataset.mention === mention));
  }
  $("#everywhere").hidden = Boolean(mention);
  $("#only-here").hidden = !mention;
}

function move(direction) {
  const row = selectedRow()?.[direction > 0 ? "nextElementSibling" : "previousElementSibling"];
  if (row) select(row);
}

function decide(kind) {
  if (!selectedRow()) return;
  change("name-verdict", { name: recall("name"), kind, type: chosenType(), mention });
  if (kind && !mention) move(1);
}

function nextType() {
  const names = types.map((button) => button.dataset.type);
  chooseType(names[(names.indexOf(chosenType()) + 1) % names.length]);
}

bindKeys("names", {
  a: () => decide("accept"),
  e: () => decide("retype"),
  r: () => decide("refuse"),
  c: () => decide(""),
  t: nextType,
  j: () => move(1),
  k: () => move(-1),
  ArrowDown: () => move(1),
  ArrowUp: () => move(-1),
  l: () => $(".line[tabindex='0']", mentions)?.focus(),
  Escape: () => chooseMention(null),
  "/": () => query.words.select(),
});

keepForm(query);
query.addEventListener("input", () => {
  shown = [];
  keep("name", null);
  selectedRow()?.removeAttribute("aria-selected"); // or a quick key would judge the earlier name
  showNames();
});
query.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  list.focus();
});
list.addEventListener("scroll", () => {
  const nearEnd = list.scrollHeight - list.scrollTop < 3 * list.clientHeight;
  if (!nearEnd || shown.length >= total || wantsMore) return;
  wantsMore = true;
  showNames();
});
onClick(list, ".row", (row) => select(row));
onClick(actions, "[data-type]", (button) => chooseType(button.dataset.type));
onClick(actions, "[data-kind]", (button) => decide(button.dataset.kind));
onClick(actions, "#only-here button", () => chooseMention(null));
onClick(mentions, "[data-more]", () => {
  moreMentions += 1;
  showName();
});
mentions.addEventListener("focusin", ({ target }) => {
  if (target.matches(".line") && target.dataset.mention !== mention) chooseMention(target);
});
keyboardGroup(mentions, ".line");
on("saved", ({ answer: { name }, undone }) => {
  if (!undone || !name || name === recall("name")) return;
  if (!shown.includes(name)) shown = [name, ...shown];
  keep("name", name);
});
whileShown("names", showNames);
