// Which view is shown. It stands in the address, so that Back and a reload find it again.

import { $, all, announce, on } from "./dom.js";

export const currentView = () => $("main:not([hidden])")?.id;

export function showView(name) {
  if (name !== currentView()) history.pushState(null, "", `#${name}`);
  showViewOfAddress();
}

export function showViewOfAddress() {
  const views = all("main");
  const id = views.find((view) => `#${view.id}` === location.hash)?.id ?? $("nav").dataset.first;
  for (const view of views) view.hidden = view.id !== id;
  for (const tab of all("nav button")) tab.setAttribute("aria-current", tab.dataset.view === id);
  if (document.activeElement.closest("main[hidden]")) document.activeElement.blur();
  announce("shown", id);
}

// Calls `refresh` when a view is shown, and when the book may have changed while it is.
export function whileShown(name, refresh) {
  for (const event of ["shown", "saved", "outdated"]) {
    on(event, () => currentView() === name && refresh());
  }
}

addEventListener("popstate", showViewOfAddress);
