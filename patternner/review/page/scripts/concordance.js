// The matches of a rule: filtering them, asking for more, and opening a line.

import { $, keyboardGroup, onClick } from "./dom.js";

// Returns what to ask the server for.
export function concordance(sheet, refresh) {
  const wanted = { only: "", more: 0 };
  onClick(sheet, "[data-only]", (button) => {
    Object.assign(wanted, { only: button.dataset.only, more: 0 });
    refresh();
  });
  onClick(sheet, "[data-more]", async () => {
    const { scrollTop } = $(".concordance", sheet);
    wanted.more += 1;
    await refresh();
    $(".concordance", sheet)?.scrollTo(0, scrollTop);
  });
  onClick(sheet, ".line", (line, { pointerType, target }) => {
    if (target.closest("button")) return;
    if (pointerType && !getSelection().isCollapsed) return; // its words are being copied
    line.setAttribute("aria-expanded", line.classList.toggle("open"));
  });
  keyboardGroup(sheet, ".line");
  return wanted;
}
