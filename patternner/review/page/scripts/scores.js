// The score in the header, and the view of all the scores.

import { $, ask, coalesced, currentView } from "./common.js";

let polling;

export const rescore = coalesced(async () => {
  clearTimeout(polling);
  const answer = await ask("scores", { in_full: currentView() === "scores" });
  $("#status").innerHTML = answer.status;
  if (answer.html) $("#scores").innerHTML = answer.html;
  if (answer.pending) polling = setTimeout(rescore, 400);
});

$("#scores").addEventListener("shown", rescore);
