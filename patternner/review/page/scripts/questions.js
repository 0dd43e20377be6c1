// The questions of one view. The tab holds some in advance and asks for fresher ones on the side,
// so that the next one never waits for the server.

import { announce, on } from "./dom.js";
import { change } from "./outbox.js";
import { ask, coalesced } from "./server.js";
import { keep, recall } from "./storage.js";

// After so many answers, the guesses and the order of the waiting questions are out of date.
const FRESH_FOR = 5;

// `show` gets the question that is due, or else a message. A question is known by its `words`.
// One that the user has edited or brought back `isKept` when fresher ones come.
export function questions(view, show) {
  const waiting = () => recall(`${view} waiting`, []);
  const skipped = () => recall(`${view} skipped`, []);
  // By the id of a change, the question that it answers, to ask again if that fails or is undone.
  const answered = () => recall(`${view} answered`, {});
  const passed = new Set();
  let message = "";
  let age = 0;

  function setWaiting(list) {
    keep(`${view} waiting`, list);
    show(list[0], message);
  }

  const refill = coalesced(async () => {
    age = 0;
    message = "Looking for questions…";
    if (!waiting().length) show(undefined, message);
    try {
      const types = String(recall("types"));
      const answer = await ask("teach/questions", { view, skip: [...skipped(), ...passed] });
      if (types !== String(recall("types"))) return;
      // The one on the screen stays, since a key may be on its way to it.
      const kept = waiting().filter((question, place) => !place || question.isKept);
      const taken = new Set([...passed, ...skipped(), ...kept.map(({ words }) => words)]);
      message = "These texts have nothing more to ask about.";
      setWaiting([...kept, ...answer.questions.filter(({ words }) => !taken.has(words))]);
    } catch (error) {
      message = error.message;
      setWaiting(waiting());
    }
  });

  function next() {
    const [question, ...rest] = waiting();
    passed.add(question.words);
    age += 1;
    if (!rest.length) message = "Looking for questions…";
    setWaiting(rest);
    if (age >= FRESH_FOR || rest.length < FRESH_FOR) refill();
  }

  function askAgain(question) {
    if (!question) return;
    passed.delete(question.words);
    const rest = waiting().filter(({ words }) => words !== question.words);
    setWaiting([{ ...question, isKept: true }, ...rest]);
    announce("asked again", view);
  }

  on("saved", ({ undone }) => askAgain(answered()[undone]));
  on("refused", ({ request }) => askAgain(answered()[request.id]));
  // Another view or tab, or a typed name, may have answered some.
  on("answers", ({ done, hasNewTypes }) => {
    const known = new Set(view === "names" ? done.names : [...done.sentences, ...done.check]);
    const open = waiting().filter(({ words, isKept }) => isKept || !known.has(words));
    setWaiting(hasNewTypes ? open.filter(({ isKept }) => isKept) : open);
  });

  return {
    current: () => waiting()[0],
    edit(changes) {
      setWaiting([{ ...waiting()[0], ...changes, isKept: true }, ...waiting().slice(1)]);
    },
    askAgain,
    prepare: () => waiting().length < FRESH_FOR && refill(),
    answer(path, body) {
      keep(`${view} answered`, { ...answered(), [change(path, body)]: waiting()[0] });
      next();
    },
    skip() {
      if (!waiting().length) return;
      keep(`${view} skipped`, [...skipped(), waiting()[0].words]);
      next();
    },
  };
}
