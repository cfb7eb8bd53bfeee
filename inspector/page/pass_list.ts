import { type Element, fill, h, reveal } from "./dom.ts";
import type { View } from "./graph_view.ts";
import { type App, badges, type Row, timeText } from "./model.ts";

/** One line of the list, with a bar for the share of the slowest pass's time. */
export function listLine(app: App, row: Row, time: number | undefined, slowest: number): Element {
  const { index, status, pass: { name, scope, kind } } = row;
  return h(
    `button.entry.${kind}.${status}`,
    {
      "title": name,
      "aria-current": index === app.selected,
      "style": `--share:${100 * (time ?? 0) / (slowest || 1)}%`,
      "click": () => app.select(index),
    },
    h("span.name", {}, h("span.scope", {}, h("bdi", {}, scope)), h("span", {}, name.slice(scope.length))),
    badges([row]),
    time !== undefined && h("small", {}, timeText(time)),
  );
}

/** Every pass, to filter and sort. `move` selects a neighbour among those shown. */
export function passList(app: App): View & { move(by: number): void } {
  const timed = app.rows.some(({ record }) => record?.gpu !== undefined), lines = h("div.entries");
  let shown = app.rows;
  const show = () => {
    const [clock, sorted] = order.value.split(" "), time = ({ record }: Row) => record?.[clock as "cpu" | "gpu"];
    const words = filter.value.toLowerCase().split(" ");
    shown = app.rows.filter(({ pass, status, cells }) => {
      const faults = [cells.some(({ nan }) => nan) ? "nan" : "", cells.some(({ inf }) => inf) ? "inf" : ""];
      const text = [pass.name, pass.kind, status, ...faults, ...pass.writes.map(({ resource }) => resource)].join(" ");
      return words.every((word) => text.toLowerCase().includes(word));
    }).sort((a, b) => sorted ? (time(b) ?? -1) - (time(a) ?? -1) : 0);
    const slowest = Math.max(...app.rows.map((row) => time(row) ?? 0));
    fill(
      lines,
      shown.map((row) => listLine(app, row, time(row), slowest)),
      !shown.length && h("p.note", {}, "No pass."),
    );
    reveal(lines);
  };
  const filter = h("input", { type: "search", placeholder: "Filter: a name, nan, culled…", input: show });
  const order = h(
    "select",
    { "change": show, "aria-label": "Order" },
    (timed ? ["gpu", "cpu"] : ["cpu"]).map((clock) => [
      h("option", { value: clock }, `In order, with ${clock.toUpperCase()} time`),
      h("option", { value: `${clock} sorted` }, `Slowest on the ${clock.toUpperCase()} first`),
    ]),
  );
  return {
    element: h("nav", {}, filter, order, lines),
    show,
    move(by) {
      const next = shown[shown.findIndex(({ index }) => index === app.selected) + by];
      if (next) app.select(next.index);
    },
  };
}
