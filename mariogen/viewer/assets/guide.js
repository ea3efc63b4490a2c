// The rules and the legend, as models get them.

import { dialog, element } from "./dom.js";
import { get } from "./link.js";
import { loaded } from "./loading.js";

export const fetchGuides = (subsets) => get("api/guide", { subsets: subsets.join(",") });

export const rules = (guide) => element("div.rules", {}, guide.rules.map((line) => element("p", {}, line)));

export function legend(guide) {
  const section = ([title, entries]) => [element("h3", {}, title), element("div.figures", {}, entries.map(figure))];
  return element("div.legend", {}, Object.entries(guide.legend).map(section));
}

/** The pictures come with their names, since dozens of requests would hold up the first clip. */
function figure({ name, size: [width, height], png }) {
  const canvas = element("canvas", { width, height, ariaHidden: true });
  const file = new Blob([Uint8Array.from(atob(png), (byte) => byte.charCodeAt(0))]);
  createImageBitmap(file).then((picture) => canvas.getContext("2d").drawImage(picture, 0, 0));
  return element("figure", {}, canvas, element("figcaption", {}, name));
}

export function showLegend(subsets) {
  const draw = (guides) => guides.map((guide) => [legend(guide), element("h3", {}, "Rules"), rules(guide)]);
  dialog("legend", "Legend and rules", loaded(element("div"), () => fetchGuides(subsets), draw));
}
