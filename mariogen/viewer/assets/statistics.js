// The subsets' figures side by side, and a sunburst of each.

import { element, fill, number } from "./dom.js";
import { address, get } from "./link.js";

export async function showStatistics(node, subsets) {
  if (node.querySelector("table")) return;
  fill(node, element("p.empty", {}, "Counting…"));
  const columns = await Promise.all(subsets.map((subset) => get("api/statistics", { subset })));
  const names = [...new Set(columns.flatMap(Object.keys))];
  const isType = (name) => name.endsWith(" questions");
  const row = (name) =>
    element("tr", {},
      element("th", {}, name.replaceAll("_", "/")),
      columns.map((figures) => element("td", {}, name in figures && number(figures[name]))),
    );
  const table = element("table", {},
    element("thead", {}, element("tr", {}, element("td"), subsets.map(subsetHeading))),
    element("tbody", {}, names.filter((name) => !isType(name)).map(row)),
    element("tbody", {}, names.filter(isType).map(row)),
  );
  fill(node,
    element("h1", {}, "Statistics"),
    element("div.scrolls", {}, table),
    element("h1", {}, "Questions by type, event and answer"),
    element("div.sunbursts", {}, subsets.map(sunburst)),
  );
}

const subsetHeading = (subset) => element("th", {}, element(`span.tag.subset.${subset}`, {}, subset));

function sunburst(subset) {
  const href = address("sunburst.png", { subset });
  return element("a", { href }, element("img", { src: href, loading: "lazy", alt: `Sunburst of ${subset}` }));
}
