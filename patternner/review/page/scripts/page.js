// Starts the page on which a book is reviewed.

import { $, all } from "./dom.js";
import "./explain.js";
import { bindKeys } from "./keys.js";
import "./lists.js";
import "./names.js";
import { saveKeptNotes } from "./notes.js";
import "./repairs.js";
import { search } from "./rule-list.js";
import "./rules.js";
import "./scores.js";
import { start } from "./start.js";
import { showView } from "./views.js";

const views = all("nav button").map((tab) => tab.dataset.view);
const viewKeys = Object.fromEntries(views.map((view, n) => [n + 1, () => showView(view)]));
const explainLine = () => $(".line:focus [data-explain]")?.click();
for (const view of views) bindKeys(view, { ...viewKeys, x: explainLine });

start();
search();
saveKeptNotes();
