// The subsets' figures side by side, and a sunburst of each.

import { element, number, setTitle, subsetTag } from "./dom.js";
import { address, get } from "./link.js";
import { loaded, picture } from "./loading.js";

export class Statistics {
  constructor({ name, subsets }, slot) {
    const count = () => Promise.all(subsets.map((subset) => get("api/statistics", { subset })));
    setTitle("Statistics", name);
    slot.set(element("section.document", { id: "statistics" },
      element("h1", {}, "Statistics"),
      loaded(element("div.scrolls", { tabIndex: 0 }), count, (columns) => table(subsets, columns)),
      element("h1", {}, "Questions by type, event and answer"),
      element("p.dim", {}, "From the centre outwards. Choose one to open it at full size."),
      element("div.sunbursts", {}, subsets.map(sunburst)),
    ));
  }

  show() {}
  close() {}
}

function table(subsets, columns) {
  const names = [...new Set(columns.flatMap(Object.keys))];
  const isType = (name) => name.endsWith(" questions");
  const row = (name) => {
    const format = columns.some((figures) => figures[name] % 1) ? (figure) => figure.toFixed(1) : number;
    return element("tr", {},
      element("th", { scope: "row" }, name.replace("yes_no", "yes or no")),
      columns.map((figures) => element("td", {}, name in figures && format(figures[name]))),
    );
  };
  const headings = subsets.map((subset) => element("th", { scope: "col" }, subsetTag(subset)));
  return element("table", {},
    element("thead", {}, element("tr", {}, element("td"), headings)),
    element("tbody", {}, names.filter((name) => !isType(name)).map(row)),
    element("tbody", {}, names.filter(isType).map(row)),
  );
}

function sunburst(subset) {
  const href = address("sunburst.png", { subset });
  return element("a", { href }, picture(href, { loading: "lazy", alt: `Sunburst of ${subset}` }));
}
