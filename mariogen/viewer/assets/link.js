// The page's two links to the outside: its address, which holds all of its state, and the server.

const present = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value !== ""));

export const state = (name) => new URLSearchParams(location.search).get(name) ?? "";
export const states = (names) => Object.fromEntries(names.map((name) => [name, state(name)]));

/** Change the address. With `push`, the Back button undoes it. */
export function remember(changes, { push = false } = {}) {
  const query = present({ ...Object.fromEntries(new URLSearchParams(location.search)), ...changes });
  const search = query.size ? `?${query}` : "";
  if (search !== location.search) history[push ? "pushState" : "replaceState"](null, "", `./${search}`);
}

export const address = (path, query = {}) => `${path}?${present(query)}`;

export async function request(path, query, options) {
  const response = await fetch(address(path, query), options).catch(() => {
    throw new Error("The server doesn't answer. Is `mariogen browse` still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const get = async (path, query) => (await request(path, query)).json();

export async function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, {}, { method: "POST", headers, body: JSON.stringify(body) })).json();
}

/** Returns a wrapper for promises, under which one that a later one has overtaken never settles. */
export function latestOnly() {
  let latest;
  return async (promise) => {
    latest = promise;
    await Promise.allSettled([promise]);
    return latest === promise ? promise : new Promise(() => {});
  };
}
