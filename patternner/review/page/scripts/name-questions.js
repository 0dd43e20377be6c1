// Asking for the type of one name after another.

import { $, all, element } from "./dom.js";
import { questions } from "./questions.js";
import { NONE, answerBy, colourOf } from "./types.js";

const root = $("#names");

function show(question, message) {
  for (const button of all("[data-type]", root)) {
    button.setAttribute("aria-pressed", button.dataset.type === question?.type);
  }
  if (!question) return $(".card", root).replaceChildren(element("p", { class: "empty" }, message));
  const { words, type, count, examples } = question;
  const guess = type === NONE ? "not an entity" : type;
  const times = count === 1 ? "1 mention" : `${count.toLocaleString("en")} mentions`;
  const mark = () => element("mark", { class: colourOf(type) }, words);
  $(".card", root).replaceChildren(
    element("p", { class: "name", dir: "auto" }, words),
    element("p", { class: "quiet" }, `${times}. The guess: `, element("b", {}, guess)),
    ...examples.map(([before, after]) => element("p", { dir: "auto" }, before, mark(), after)),
  );
}

export const names = questions("names", show);

function give(type) {
  if (names.current()) names.answer("teach/name", { words: names.current().words, type });
}

answerBy("names", { give, confirm: () => give(names.current()?.type), skip: names.skip });
