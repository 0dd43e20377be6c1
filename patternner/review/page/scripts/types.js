// The types of the book that is being taught, and giving one by its button or its key.

import { $, element, on, onClick } from "./dom.js";
import { bindKeys } from "./keys.js";

export const NONE = "-";
let types = [];

export const hasTypes = () => types.length > 0;
export const isType = (name) => types.some((type) => type.name === name);
export const colourOf = (name) => types.find((type) => type.name === name)?.colour ?? "plain";

export function setTypes(list) {
  types = list;
}

// Joins a view's buttons and keys to what it does: `give` a type, `confirm` and `skip`.
export function answerBy(view, { give, confirm, skip }) {
  const root = $(`#${view}`);
  // Enter is for the question, so no button may keep the focus after a click.
  const clicked = (act) => (button, { pointerType }) => {
    if (pointerType) $(".card", root).focus();
    act(button.dataset.type);
  };
  onClick(root, "button[data-type]", clicked(give));
  onClick(root, "[data-action=confirm]", clicked(confirm));
  onClick(root, "[data-action=skip]", clicked(skip));
  bindKeys(view, { x: () => give(NONE), 0: () => give(NONE), Enter: confirm, s: skip });
  for (let key = 1; key <= 9; key += 1) {
    bindKeys(view, { [key]: () => types[key - 1] && give(types[key - 1].name) });
  }
  on("answers", () => {
    if ($(".types", root).dataset.shown === JSON.stringify(types)) return;
    $(".types", root).dataset.shown = JSON.stringify(types);
    const buttons = types.map(({ name, colour }, place) => {
      const key = place < 9 ? element("kbd", {}, place + 1) : "";
      return element("button", { class: `type ${colour}`, "data-type": name }, `${name} `, key);
    });
    $(".types", root).replaceChildren(...buttons);
  });
  on("shown", (shown) => shown === view && $(".card", root).focus());
}
