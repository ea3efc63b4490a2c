// The page's two links to the outside: its address, which says what it shows, and the server.

const present = (values) => new URLSearchParams(Object.entries(values).filter(([, value]) => value !== ""));

export const state = (name) => new URLSearchParams(location.search).get(name) ?? "";
export const states = (names) => Object.fromEntries(names.map((name) => [name, state(name)]));
export const wholeState = () => Object.fromEntries(new URLSearchParams(location.search));

/** Put in the address what the page already shows. */
export const remember = (changes) => write({ ...wholeState(), ...changes }, false);

/** Change the address, and let the page follow it. With `push`, the Back button undoes it. */
export function go(changes, { push = true, from = wholeState() } = {}) {
  write({ ...from, ...changes }, push);
  dispatchEvent(new Event("addresschange"));
}

function write(values, push) {
  const query = present(values), search = query.size ? `?${query}` : "";
  if (search !== location.search) history[push ? "pushState" : "replaceState"](null, "", `./${search}`);
}

export const address = (path, query = {}) => `${path}?${present(query)}`;

export async function request(path, query, options) {
  const response = await fetch(address(path, query), options).catch(() => {
    throw new Error("The server doesn't answer. Is mariogen still running?");
  });
  if (!response.ok) throw new Error((await response.text()) || `The server answered ${response.status}.`);
  return response;
}

export const get = async (path, query) => (await request(path, query)).json();

export async function post(path, body) {
  const headers = { "Content-Type": "application/json" };
  return (await request(path, {}, { method: "POST", headers, body: JSON.stringify(body) })).json();
}
