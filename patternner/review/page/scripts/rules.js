// The list of rules, the one in hand, and verdicts on it.

import { $, ask, coalesced, concordance, onClick, showView, tell } from "./common.js";
import { rescore } from "./scores.js";

const list = $("#list");
const sheet = $("#rule");
const query = $("#query");
let key = "";
let total = 0;
let searches = 0;
let saving = Promise.resolve();

const rowOf = (id) => $(`[data-key="${id}"]`, list);
const fetchRows = (shown) => ask("rules", { ...Object.fromEntries(new FormData(query)), shown });

const showRule = coalesced(async () => {
  const asked = key;
  const html = asked ? (await ask("rule", { key: asked, ...wanted })).html : "";
  if (asked !== key) return;
  const note = $("#note:focus");
  if (note) note.defaultValue = note.value; // it moves to the new sheet, and is saved from there
  sheet.innerHTML = html || '<p class="empty">No rule fits this search.</p>';
  if (note?.dataset.owner === key) {
    $("#note").value = note.value;
    $("#note").focus();
  }
});
const wanted = concordance(sheet, showRule);

export const search = coalesced(async () => {
  const answer = await fetchRows("");
  list.innerHTML = answer.html;
  list.scrollTop = 0;
  total = answer.total;
  searches += 1;
  $("#total").textContent = `${total.toLocaleString("en")} ${total === 1 ? "line" : "lines"}`;
  await select(list.firstElementChild);
});

const extend = coalesced(async () => {
  const asked = searches;
  const nearEnd = list.scrollHeight - list.scrollTop < 3 * list.clientHeight;
  if (!nearEnd || list.children.length >= total) return;
  const answer = await fetchRows([...list.children].map((row) => row.dataset.key).join(" "));
  if (asked === searches) list.insertAdjacentHTML("beforeend", answer.html);
});

function select(row) {
  $("[aria-selected]", list)?.removeAttribute("aria-selected");
  row?.setAttribute("aria-selected", "true");
  row?.scrollIntoView({ block: "nearest" });
  key = row?.dataset.key ?? "";
  wanted.more = 0;
  // A quick typist starts a note before the rule's own sheet has come.
  const note = $("#note");
  if (row && note && note.dataset.owner !== key) {
    note.dataset.owner = key;
    note.value = note.defaultValue = $(".note", row)?.textContent ?? "";
  }
  return showRule();
}

function move(direction) {
  const row = rowOf(key)?.[direction];
  if (row) select(row);
}

// Changes go to the server in the order given. A row changes only once its verdict is on disk.
function save(path, body) {
  const saved = saving.then(() => ask(path, body));
  saving = saved.catch(() => {});
  return saved.then((answer) => {
    for (const [id, html] of Object.entries(answer.rows)) {
      if (rowOf(id)) rowOf(id).outerHTML = html;
    }
    rowOf(key)?.setAttribute("aria-selected", "true");
    rescore();
    return answer;
  });
}

async function decide(kind, done) {
  if (!key) return;
  const saved = save("verdict", { key, kind });
  if (kind) move("nextElementSibling");
  const answer = await saved;
  tell(`${done}. Press u to undo.`);
  if (answer.key === key) select(rowOf(key) ?? list.firstElementChild);
}

async function undo() {
  const answer = await save("undo");
  tell("Undone.");
  await reveal(answer);
}

function reveal(answer) {
  if (!rowOf(answer.key)) list.insertAdjacentHTML("afterbegin", answer.rows[answer.key]);
  return select(rowOf(answer.key) ?? list.firstElementChild);
}

export async function openRule(id) {
  showView("rules");
  query.reset();
  query.words.value = id;
  await search();
}

export async function add(draft) {
  await reveal(await save("add", draft));
}

async function edit() {
  if (!key) return;
  const detail = { key, ...(await ask("rule", { key })) };
  $("#write").dispatchEvent(new CustomEvent("edit", { detail }));
}

const actions = {
  accept: () => decide("accept", "Accepted"),
  reject: () => decide("reject", "Rejected"),
  clear: () => decide("", "Verdict withdrawn"),
  edit,
};
const down = () => move("nextElementSibling");
const up = () => move("previousElementSibling");

export const keys = {
  a: actions.accept,
  r: actions.reject,
  c: actions.clear,
  e: edit,
  u: undo,
  j: down,
  k: up,
  ArrowDown: down,
  ArrowUp: up,
  n: () => $("#note")?.focus(),
  m: () => $("[data-set]", sheet)?.click(),
  w: () => $(`[data-only="${wanted.only === "wrong" ? "" : "wrong"}"]`, sheet)?.click(),
  "/": () => query.words.select(),
};

onClick(list, ".row", select);
onClick(sheet, "[data-action]", (button) => actions[button.dataset.action]());
list.addEventListener("scroll", extend);
query.addEventListener("input", ({ target }) => {
  if (target !== query.words) target.blur(); // or the next key would choose another option
  search();
});
query.addEventListener("submit", (event) => {
  event.preventDefault();
  query.words.blur();
});
sheet.addEventListener("keydown", ({ key: pressed, target }) => {
  if (target.id === "note" && pressed === "Enter") target.blur();
});
sheet.addEventListener("focusout", async ({ target }) => {
  if (target.id !== "note" || target.value === target.defaultValue) return;
  target.defaultValue = target.value;
  await save("note", { key: target.dataset.owner, note: target.value });
  tell("Note saved.");
});
