// The selected rule, and verdicts on it.

import { concordance } from "./concordance.js";
import { $, fill, fillWithMessage, on, onClick } from "./dom.js";
import { bindKeys } from "./keys.js";
import { change } from "./outbox.js";
import { hasSearched, move, selectedRow } from "./rule-list.js";
import { ask, coalesced } from "./server.js";
import { currentView, whileShown } from "./views.js";
import { edit } from "./write.js";

const sheet = $("#rule");
const selectedKey = () => selectedRow()?.dataset.key;

const showRule = coalesced(async () => {
  const key = selectedKey();
  try {
    const nothing = { about: $("#no-rule").innerHTML, matches: "" };
    const { about, matches } = key ? await ask("rule", { key, ...wanted }) : nothing;
    if (key !== selectedKey()) return;
    fill($("#about"), about);
    fill($("#matches"), matches);
  } catch (error) {
    fillWithMessage($("#about"), error.message);
    fill($("#matches"), "");
  }
});
const wanted = concordance($("#matches"), showRule);

function decide(kind) {
  change("verdict", { key: selectedKey(), kind });
  move(1);
}

const actions = {
  accept: () => decide("accept"),
  reject: () => decide("reject"),
  withdraw: () => change("withdraw", { key: selectedKey() }),
  delete: () => change("delete", { key: selectedKey() }),
  edit: () => edit(selectedRow().dataset),
};
const act = (name) => selectedRow() && actions[name]();

bindKeys("rules", {
  a: () => act("accept"),
  r: () => act("reject"),
  c: () => act("withdraw"),
  e: () => act("edit"),
  j: () => move(1),
  k: () => move(-1),
  ArrowDown: () => move(1),
  ArrowUp: () => move(-1),
  n: () => $("#note").focus(),
  m: () => $("[data-set]", sheet)?.click(),
  l: () => $(".line[tabindex='0']", sheet)?.focus(),
  w: () => $(`[data-only="${wanted.only === "wrong" ? "" : "wrong"}"]`, sheet)?.click(),
  Escape: () => $("#list").focus(),
  "/": () => $("#query").words.select(),
});

on("selected", () => {
  const row = selectedRow();
  $(".actions", sheet).hidden = !row;
  $("[data-action=delete]", sheet).hidden = Boolean(row?.dataset.file);
  $("[data-action=withdraw]", sheet).hidden = !row?.dataset.file;
  $("[data-action=withdraw]", sheet).disabled = Boolean(row?.matches(".unreviewed"));
  wanted.more = 0;
  if (currentView() === "rules") showRule();
});
whileShown("rules", () => hasSearched() && showRule());
onClick(sheet, "[data-action]", (button) => act(button.dataset.action));
