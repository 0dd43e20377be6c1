// The list of rules: searching it, scrolling it, and which row is selected.

import { $, all, announce, on, onClick } from "./dom.js";
import { ask, coalesced } from "./server.js";
import { keep, keepForm, recall, valuesOf } from "./storage.js";
import { showView } from "./views.js";

const list = $("#list");
const query = $("#query");
let total = 0;
let searches = 0;
let saves = 0;
let lastQuery;

const rowOf = (key) => $(`[data-key="${key}"]`, list);
const shownKeys = () => all(".row", list).map((row) => row.dataset.key).join(" ");
export const hasSearched = () => searches > 0;
export const selectedRow = () => $("[aria-selected]", list);

// Rows that were on their way while a change was saved may lack it.
async function fetchRows(shown) {
  const before = saves;
  const answer = await ask("rules", { ...valuesOf(query), shown });
  return saves === before ? answer : fetchRows(shown);
}

function select(row) {
  selectedRow()?.removeAttribute("aria-selected");
  row?.setAttribute("aria-selected", "true");
  row?.scrollIntoView({ block: "nearest" });
  list.setAttribute("aria-activedescendant", row?.id ?? "");
  keep("selected", row?.dataset.key);
  announce("selected");
}

export function move(direction) {
  const row = selectedRow()?.[direction > 0 ? "nextElementSibling" : "previousElementSibling"];
  if (row) select(row);
}

export const search = coalesced(async () => {
  const asked = JSON.stringify(valuesOf(query));
  const answer = await fetchRows("");
  const isNewQuery = searches > 0 && asked !== lastQuery;
  lastQuery = asked;
  list.innerHTML = answer.html;
  list.scrollTop = 0;
  total = answer.total;
  searches += 1;
  $("#total").textContent = `${total.toLocaleString("en")} ${total === 1 ? "line" : "lines"}`;
  select((!isNewQuery && rowOf(recall("selected"))) || list.firstElementChild);
});

const extend = coalesced(async () => {
  const asked = searches;
  const nearEnd = list.scrollHeight - list.scrollTop < 3 * list.clientHeight;
  if (!nearEnd || list.children.length >= total) return;
  const answer = await fetchRows(shownKeys());
  if (asked === searches) list.insertAdjacentHTML("beforeend", answer.html);
});

// An empty row is that of a rule which the book no longer has.
function replaceRows(rows) {
  const before = selectedRow();
  const candidates = [before, before?.nextElementSibling].map((row) => row?.dataset.key);
  for (const [key, html] of Object.entries(rows)) {
    if (rowOf(key)) rowOf(key).outerHTML = html;
  }
  if (!before || before.isConnected) return;
  select(candidates.map(rowOf).find(Boolean) ?? list.firstElementChild);
}

export function openRule(words) {
  query.reset();
  query.words.value = words;
  select(null); // or a quick key would judge the rule that was selected before
  query.dispatchEvent(new Event("input"));
  showView("rules");
}

// A row changes only once its verdict is on disk.
on("saved", ({ request, answer: { rows, key } }) => {
  saves += 1;
  replaceRows(rows);
  if (!key || ["verdict", "note"].includes(request.path)) return;
  if (!rowOf(key)) list.insertAdjacentHTML("afterbegin", rows[key]);
  select(rowOf(key));
});
on("outdated", async () => {
  if (searches) replaceRows((await ask("rows", { keys: shownKeys() })).rows);
});

on("mined", search);

keepForm(query);
onClick(list, ".row", select);
list.addEventListener("scroll", extend);
query.addEventListener("input", search);
// The form keeps the focus until it is left on purpose. Outside it, letters are verdicts.
query.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  list.focus();
});
