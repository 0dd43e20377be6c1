// Talking to the server, and what every view needs. The server escapes all the HTML that it sends.

export const $ = (selector, root = document) => root.querySelector(selector);

export async function ask(path, body = {}) {
  const response = await fetch(`/api/${path}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new Error("The server does not answer, so nothing more is saved. Start it again.");
  });
  const answer = await response.json();
  if (!response.ok) {
    const cause = answer.error[0].toUpperCase() + answer.error.slice(1);
    throw Object.assign(new Error(cause), { column: answer.column });
  }
  return answer;
}

// Runs one task at a time. Calls that come meanwhile make a single further run, so that typing
// builds no queue and no old answer replaces a newer one.
export function coalesced(task) {
  let running = null;
  let waiting = null;
  const run = () => (running = task().finally(() => (running = null)));
  return () => {
    if (waiting || !running) return waiting ?? run();
    const next = () => {
      waiting = null;
      return run();
    };
    return (waiting = running.then(next, next));
  };
}

export function onClick(root, selector, handle) {
  root.addEventListener("click", (event) => {
    const target = event.target.closest(selector);
    if (target) handle(target);
  });
}

let fading;

export function tell(message, kind = "") {
  Object.assign($("#message"), { textContent: message, className: kind, hidden: false });
  clearTimeout(fading);
  fading = setTimeout(() => ($("#message").hidden = true), kind ? 12000 : 2500);
}

export const currentView = () => $("main:not([hidden])").id;

export function showView(name) {
  for (const view of document.querySelectorAll("main")) view.hidden = view.id !== name;
  for (const tab of document.querySelectorAll("nav button")) {
    tab.setAttribute("aria-current", tab.dataset.view === name);
  }
  document.activeElement.blur();
  $(`#${name}`).dispatchEvent(new Event("shown"));
}

// Lets the concordance in a sheet be filtered and extended. Returns what to ask the server for.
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
    $(".concordance", sheet).scrollTop = scrollTop;
  });
  onClick(sheet, ".line", (line) => getSelection().isCollapsed && line.classList.toggle("open"));
  return wanted;
}
