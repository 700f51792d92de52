// Requests, and what goes with each: the token, the store that this tab opened, and who asks.

const PATIENCE = 30_000; // milliseconds, for a write

export const randomId = () =>
  [...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("-");

export const session = {
  client: randomId(), // not stored, since a duplicated tab would share it
  store: null,
  by: localStorage.getItem("by") ?? "",
  token: sessionStorage.getItem("token") ?? "",
};

// `status` is undefined if no answer came, in which case a write may or may not have been made.
export class Failure extends Error {
  constructor(message, status, body) {
    super(message);
    Object.assign(this, { status, body });
  }

  get refused() {
    return this.status < 500;
  }
}

async function request(path, options = {}) {
  const headers = { "Content-Type": "application/json" };
  if (session.token) headers.Authorization = `Bearer ${session.token}`;
  if (session.store) headers["Nodecast-Store"] = session.store;
  let response, body;
  try {
    response = await fetch(path, { headers, ...options });
    body = await (response.headers.get("Content-Type")?.includes("json") ? response.json() : response.blob());
  } catch {
    throw new Failure("The server does not answer. Once it runs, try again: nothing is done twice.");
  }
  if (!response.ok)
    throw new Failure(body.detail ?? `The server failed, with status ${response.status}.`, response.status, body);
  return body;
}

const post = (path, body, options) =>
  request(path, { method: "POST", body: JSON.stringify({ ...body, by: session.by || null }), ...options });

export const get = (path, query = {}, options) => request(`${path}?${new URLSearchParams(query)}`, options);
export const reserve = (path, body, options) => post(path, { ...body, client: session.client }, options);
export const write = (path, body) => post(path, body, { signal: AbortSignal.timeout(PATIENCE) });
