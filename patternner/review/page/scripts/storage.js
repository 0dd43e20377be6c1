// What a tab keeps through a reload, a visit to another page or the loss of the server.

const state = new Map();
const nameOf = (name) => `${document.body.dataset.book} ${name}`;

export function recall(name, otherwise) {
  if (!state.has(name)) state.set(name, JSON.parse(sessionStorage.getItem(nameOf(name))));
  return state.get(name) ?? otherwise;
}

export function keep(name, value) {
  state.set(name, value);
  try {
    sessionStorage.setItem(nameOf(name), JSON.stringify(value));
  } catch {
    sessionStorage.removeItem(nameOf(name)); // it is too large, and an older value would mislead
  }
}

export const valuesOf = (form) => Object.fromEntries(new FormData(form));

export function setValues(form, values) {
  for (const [name, value] of Object.entries(values)) {
    const control = form.elements[name];
    if (control) control.value = value;
    if (control?.selectedIndex < 0) control.selectedIndex = 0; // the book has lost that option
  }
}

export function keepForm(form) {
  setValues(form, recall(form.id, {}));
  form.addEventListener("input", () => keep(form.id, valuesOf(form)));
}
