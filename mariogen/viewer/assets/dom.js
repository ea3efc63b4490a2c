// Building elements. Strings always become text nodes, never markup.

export const byId = (id) => document.getElementById(id);

/** `element("p.dim", {title: "…"}, "text")`. Children may be nested lists; empty ones are left out. */
export function element(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes.filter(Boolean));
  return fill(node, children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

export function styled(node, style) {
  Object.assign(node.style, style);
  return node;
}

export function select(label, choices, value, onchange) {
  const options = choices.map(([value, text]) => new Option(text, value));
  const node = element("select", { ariaLabel: label, title: label }, options);
  node.value = value;
  node.onchange = () => onchange?.(node.value);
  return node;
}

/** Open a dialog in the place of any other. Escape, its button and a click outside it close it. */
export function dialog(name, title, ...content) {
  document.querySelector("dialog")?.close();
  const close = element("button.quiet", { ariaLabel: "Close", title: "Close", onclick: () => node.close() }, "✕");
  const node = element("dialog", { id: name, ariaLabel: title, onclose: () => node.remove() },
    element("div.title", {}, element("h2", {}, title), close),
    element("div.body", { tabIndex: -1, autofocus: true }, content),
  );
  node.onclick = ({ target }) => target === node && node.close();
  document.body.append(node);
  node.showModal();
  return node;
}

/** Every bookmark says what it is of. */
export const setTitle = (...parts) => (document.title = [...parts.filter(Boolean), "mariogen"].join(" · "));

export const percent = (share) => `${100 * share}%`;
export const words = (token) => (token === "yes_no" ? "yes or no" : String(token).replaceAll("_", " "));
export const number = (value) => value.toLocaleString("en");
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
// Its hue is a hash of its name, so that a new subset has a colour too.
export function subsetTag(subset) {
  const node = element(`span.tag.subset.${subset}`, {}, subset);
  node.style.setProperty("--hue", [...subset].reduce((hue, letter) => (hue * 170 + letter.charCodeAt()) % 360, 0));
  return node;
}

export function verdict(right) {
  const [tone, sign] = right ? ["right", "✓"] : ["wrong", "✗"];
  return element(`span.verdict.${tone}`, { title: tone }, sign);
}
