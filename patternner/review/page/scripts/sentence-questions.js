// Correcting one sentence after another: selecting whole words, and giving them a type.

import { $, all, element, fill, keyboardGroup, on, onClick } from "./dom.js";
import { bindKeys } from "./keys.js";
import { tell } from "./messages.js";
import { change } from "./outbox.js";
import { questions } from "./questions.js";
import { ask } from "./server.js";
import { NONE, answerBy, colourOf } from "./types.js";

const overlaps = ([start, end], [from, to]) => start < to && from < end;

// What is left of an entity on each side of a span, as when a title is taken off a name.
function without(entity, span, tokens) {
  const inside = tokens.filter((token) => overlaps(entity, token));
  const sides = [inside.filter(([, end]) => end <= span[0]), inside.filter(([at]) => at >= span[1])];
  return sides.filter((side) => side.length).map((side) => [side[0][0], side.at(-1)[1], entity[2]]);
}

// A sentence as elements: one for each token, and a mark around those of each entity.
function elementsOf({ words, tokens, entities, before, after }) {
  const characters = [...words];
  const parts = [element("small", {}, before)];
  let done = 0;
  let open = null;
  tokens.forEach((token, number) => {
    const entity = entities.find((each) => overlaps(each, token));
    const gap = characters.slice(done, token[0]).join("");
    if (entity && entity === open) parts.at(-1).append(gap);
    else parts.push(gap);
    if (entity && entity !== open) {
      parts.push(element("mark", { class: colourOf(entity[2]), "data-type": entity[2] }));
    }
    const word = element("span", { "data-token": number }, characters.slice(...token).join(""));
    if (entity) parts.at(-1).append(word);
    else parts.push(word);
    [done, open] = [token[1], entity];
  });
  return [...parts, element("small", {}, after)];
}

export function sentenceQuestions(view) {
  const root = $(`#${view}`);
  const card = $(".card", root);
  // The tokens at which the selection began and at which it ends.
  let anchor = -1;
  let cursor = -1;
  let shownWords;

  const queue = questions(view, (question, message) => {
    const parts = question ? elementsOf(question) : [element("p", { class: "empty" }, message)];
    card.replaceChildren(...parts);
    if (question?.words !== shownWords) anchor = cursor = -1;
    shownWords = question?.words;
    select(anchor, cursor);
  });

  function select(from, to) {
    [anchor, cursor] = [from, to];
    all("[data-token]", card).forEach((token, number) => {
      token.classList.toggle("selected", Math.min(from, to) <= number && number <= Math.max(from, to));
    });
  }

  // A token of an entity stands for all of it, until the selection is stretched.
  function selectWhole(number) {
    const mark = $(`mark:has([data-token="${number}"])`, card);
    const ends = [mark?.firstElementChild, mark?.lastElementChild];
    select(...ends.map((token) => Number(token?.dataset.token ?? number)));
  }

  function step(direction, { shiftKey }) {
    const count = queue.current()?.tokens.length;
    if (!count) return;
    const within = (number) => Math.min(Math.max(number, 0), count - 1);
    if (cursor < 0) selectWhole(direction > 0 ? 0 : count - 1);
    else if (shiftKey) select(anchor, within(cursor + direction));
    else selectWhole(within(Math[direction > 0 ? "max" : "min"](anchor, cursor) + direction));
  }

  function give(type) {
    if (!queue.current()) return;
    if (cursor < 0) return tell("Select some words first.", { kind: "warning" });
    const { tokens, entities } = queue.current();
    const span = [tokens[Math.min(anchor, cursor)][0], tokens[Math.max(anchor, cursor)][1]];
    const others = entities.filter((entity) => !overlaps(entity, span));
    const left = entities.flatMap((entity) => without(entity, span, tokens));
    queue.edit({ entities: type === NONE ? left : [...others, [...span, type]] });
  }

  function confirm() {
    if (!queue.current()) return;
    const { key, words, entities } = queue.current();
    queue.answer("teach/sentence", { view, key, words, entities });
  }

  const tokenAt = ({ clientX, clientY }) =>
    document.elementFromPoint(clientX, clientY)?.closest(".card [data-token]")?.dataset.token;

  card.addEventListener("pointerdown", (event) => {
    const label = event.target.closest("mark")?.lastElementChild.dataset.token;
    const first = Number(tokenAt(event) ?? label ?? -1);
    if (first < 0) return select(-1, -1);
    if (event.shiftKey && anchor >= 0) return select(anchor, first);
    // A second click picks one word of the entity.
    if ($(`.selected[data-token="${first}"]`, card) && anchor !== cursor) select(first, first);
    else selectWhole(first);
    const dragging = new AbortController();
    let hasLeft = false;
    const stretch = (move) => {
      const number = Number(tokenAt(move) ?? (hasLeft ? cursor : first));
      if ((hasLeft ||= number !== first)) select(first, number);
    };
    document.addEventListener("pointermove", stretch, { signal: dragging.signal });
    for (const name of ["pointerup", "pointercancel"]) {
      document.addEventListener(name, () => dragging.abort(), { signal: dragging.signal });
    }
  });

  const answered = $(".answered", root);
  onClick(answered, "[data-remove]", ({ dataset }) => change("teach/sentence", { view, key: dataset.remove }));
  onClick(answered, "[data-reopen]", async ({ dataset }) => {
    queue.askAgain((await ask("teach/reopen", { view, key: dataset.reopen })).questions[0]);
    card.focus();
  });
  keyboardGroup(answered, "button");
  on("answers", ({ sentences }) => fill(answered, sentences[view]));
  answerBy(view, { give, confirm, skip: queue.skip });
  bindKeys(view, {
    ArrowRight: (event) => step(1, event),
    ArrowLeft: (event) => step(-1, event),
    Escape: () => select(-1, -1),
  });
  return queue;
}
