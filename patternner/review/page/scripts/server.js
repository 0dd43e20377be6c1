// Asking the server.

export class Unreachable extends Error {}

export async function ask(path, body = {}) {
  const request = {
    method: "POST",
    headers: { "Content-Type": "application/json", "X-Book": document.body.dataset.book },
    body: JSON.stringify(body),
  };
  let response, answer;
  try {
    response = await fetch(`/api/${path}`, request);
    answer = await response.json();
  } catch {
    throw new Unreachable("The server does not answer. Start it again, and keep this tab open.");
  }
  if (!response.ok) throw new (response.status === 503 ? Unreachable : Error)(answer.error);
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
