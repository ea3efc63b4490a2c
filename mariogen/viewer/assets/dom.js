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
  node.onchange = () => onchange(node.value);
  return node;
}

export const percent = (share) => `${100 * share}%`;
export const words = (token) => String(token).replaceAll("_", " ");
export const number = (value) => value.toLocaleString("en");

export function verdict(right) {
  const [tone, sign] = right ? ["right", "✓"] : ["wrong", "✗"];
  return element(`span.verdict.${tone}`, { title: tone }, sign);
}
