// The score in the header, and the view of all the scores.

import { $, announce, fill, on } from "./dom.js";
import { ask, coalesced } from "./server.js";
import { currentView } from "./views.js";

let polling, edition;

const rescore = coalesced(async () => {
  clearTimeout(polling);
  const answer = await ask("scores", { in_full: currentView() === "scores" });
  fill($("#status"), answer.status);
  if (answer.html) fill($("#scores"), answer.html);
  if (answer.edition !== (edition ??= answer.edition)) announce("mined");
  edition = answer.edition;
  if (answer.pending) polling = setTimeout(rescore, 400);
});

for (const event of ["shown", "saved", "outdated"]) on(event, rescore);
