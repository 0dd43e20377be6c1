// Small helpers for the document. The server escapes all the HTML that it sends.

export const $ = (selector, root = document) => root.querySelector(selector);
export const all = (selector, root = document) => [...root.querySelectorAll(selector)];

export function onClick(root, selector, handle) {
  root.addEventListener("click", (event) => {
    const target = event.target.closest(selector);
    if (target) handle(target, event);
  });
}

// The views tell each other what happened by events on the document.
export const announce = (name, detail) => document.dispatchEvent(new CustomEvent(name, { detail }));
export const on = (name, handle) => document.addEventListener(name, ({ detail }) => handle(detail));

const FOCUSABLE = "button, input, select, summary, [tabindex]";
const filled = new WeakMap();

// Replaces what an element holds. If the focus was inside, it goes to what now stands in its place.
export function fill(target, html) {
  if (filled.get(target) === html) return;
  filled.set(target, html);
  const place = all(FOCUSABLE, target).indexOf(document.activeElement);
  target.innerHTML = html;
  target.dispatchEvent(new Event("filled"));
  if (place >= 0) all(FOCUSABLE, target)[place]?.focus({ preventScroll: true });
}

// Any child that is not an element goes in as text.
export function element(name, attributes, ...children) {
  const made = document.createElement(name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, value);
  made.append(...children);
  return made;
}

export function fillWithMessage(target, message) {
  fill(target, element("p", { class: "empty" }, message).outerHTML);
}

const STEPS = { ArrowDown: 1, ArrowRight: 1, j: 1, ArrowUp: -1, ArrowLeft: -1, k: -1 };

// Makes some elements one stop for Tab. The arrows move among them, and Enter clicks one.
export function keyboardGroup(container, selector) {
  const tabTo = (chosen) => {
    for (const item of all(selector, container)) item.tabIndex = item === chosen ? 0 : -1;
  };
  container.addEventListener("filled", () => tabTo($(selector, container)));
  container.addEventListener("focusin", ({ target }) => target.matches(selector) && tabTo(target));
  container.addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (!target.matches(selector) || event.altKey || event.ctrlKey || event.metaKey) return;
    const items = all(selector, container).filter((item) => item.checkVisibility());
    if (key in STEPS) items[items.indexOf(target) + STEPS[key]]?.focus();
    else if ((key === "Enter" || key === " ") && !target.matches("button")) target.click();
    else return;
    event.preventDefault();
    event.stopPropagation();
  });
}
