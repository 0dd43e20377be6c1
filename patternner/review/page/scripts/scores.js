// The score in the header, and the view of all the scores.

import { $, fill, on } from "./dom.js";
import { ask, coalesced } from "./server.js";
import { currentView } from "./views.js";

let polling;

const rescore = coalesced(async () => {
  clearTimeout(polling);
  const answer = await ask("scores", { in_full: currentView() === "scores" });
  fill($("#status"), answer.status);
  if (answer.html) fill($("#scores"), answer.html);
  if (answer.pending) polling = setTimeout(rescore, 400);
});

for (const event of ["shown", "saved", "outdated"]) on(event, rescore);
