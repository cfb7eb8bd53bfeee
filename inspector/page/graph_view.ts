import type { Item } from "../report.ts";
import { arrange, type Arranged, groupsIn, type Placed } from "./arrange.ts";
import { type Element, fill, h, reveal } from "./dom.ts";
import { type App, badges, counted, drawsText, thumbnail } from "./model.ts";

/** One of the page's views. */
export interface View {
  readonly element: Element;
  /** Draws it for the current selection, and scrolls to that. */
  show(): void;
}

/** A pass, a folded group, or an open group with all that it holds. */
export function graphNode(
  app: App,
  { item, x, y, width, height, inner }: Placed,
  toggle: (item: Item) => void,
): Element {
  const rows = item.passes.map((i) => app.rows[i]), { pass, status, index } = rows[0];
  const style = `left:${x}px;top:${y}px;width:${width}px;height:${height}px`;
  const folding = { "aria-expanded": !!inner, "data-group": `${index} ${rows.length}`, click: () => toggle(item) };
  if (inner) {
    const heading = h("button", { ...folding, title: item.label }, h("b", {}, item.label), badges(rows));
    return h("div.cluster", { style }, heading, graphLevel(app, inner, toggle));
  }
  const current = item.passes.includes(app.selected as number);
  const writes = [...new Set(pass.writes.map(({ resource }) => resource))].join(", ");
  return h(
    item.inside ? "button.node.group" : `button.node.${pass.kind}.${status}`,
    item.inside
      ? { style, "aria-current": current, ...folding, title: item.label }
      : { style, "aria-current": current, click: () => app.select(index), title: pass.name },
    thumbnail(app, rows.findLast(({ cells }) => cells.length)),
    h(
      "span.text",
      {},
      h("b", {}, item.label),
      h(
        "small",
        {},
        badges(rows),
        item.inside ? `${counted(rows.length, "pass", "passes")}, ${drawsText(rows)}` : writes && `→ ${writes}`,
      ),
    ),
  );
}

/** Siblings and the arrows between them. Those of the selection stand out. */
export function graphLevel(app: App, level: Arranged, toggle: (item: Item) => void): Element {
  const { width, height, placed, paths } = level, chosen = app.rows[app.selected as number]?.pass;
  const follows = (later: number, earlier: number) => {
    const { needs, after } = app.rows[later].pass, { name } = app.rows[earlier].pass;
    return after.includes(name) || needs.some(({ pass }) => pass === name);
  };
  const arrows = paths.map(({ link, d }) => {
    const from = placed[link.from].item.passes, to = placed[link.to].item.passes, i = app.selected;
    const lit = typeof i === "string" ? link.resources.includes(i) : chosen &&
      (from.includes(i) && to.some((other) => follows(other, i)) ||
        to.includes(i) && from.some((other) => follows(i, other)));
    return { d, lit, drawn: lit || link.via, kind: link.resources.length ? "" : ".order" };
  }).filter(({ drawn }) => drawn).sort((a, b) => Number(!!a.lit) - Number(!!b.lit));
  return h(
    "div.level",
    { style: `width:${width}px;height:${height}px` },
    h("svg", { width, height }, arrows.map(({ d, lit, kind }) => h(`path${kind}${lit ? ".lit" : ""}`, { d }))),
    placed.map((each) => graphNode(app, each, toggle)),
  );
}

/** The graph, to pan, zoom and unfold. */
export function graphView(app: App): View {
  const { layout, box } = app.report, groups = groupsIn(layout), sheet = h("div.sheet");
  let zoom = 1, size = arrange(layout, app.open, box), first = true;
  const draw = () => fill(sheet, graphLevel(app, size = arrange(layout, app.open, box), toggle));
  const setZoom = (wanted: number) => {
    const next = Math.min(2, Math.max(0.05, wanted)), { scrollLeft, scrollTop, clientWidth, clientHeight } = canvas;
    sheet.setAttribute("style", `zoom:${next}`);
    canvas.scrollLeft = (scrollLeft + clientWidth / 2) * next / zoom - clientWidth / 2;
    canvas.scrollTop = (scrollTop + clientHeight / 2) * next / zoom - clientHeight / 2;
    zoom = next;
  };
  const fitting = () => Math.min(1, canvas.clientWidth / (size.width + 64), canvas.clientHeight / (size.height + 64));
  function toggle(item: Item) {
    if (!app.open.delete(item)) app.open.add(item);
    draw();
    setZoom(Math.min(zoom, Math.max(0.7, canvas.clientWidth / (size.width + 64))));
    const button = sheet.querySelector(`[data-group="${item.passes[0]} ${item.passes.length}"]`)!;
    button.scrollIntoView({ block: "nearest", inline: "nearest" });
    button.focus({ preventScroll: true });
  }
  const refold = (open: readonly Item[]) => {
    app.open.clear();
    for (const group of open) app.open.add(group);
    draw();
    setZoom(Math.max(0.6, fitting()));
    reveal(sheet, "center");
  };
  const canvas = h("div.canvas", {
    pointermove({ buttons, movementX, movementY }) {
      if (buttons === 1) canvas.scrollLeft -= movementX, canvas.scrollTop -= movementY;
    },
    wheel(event) {
      if (event.ctrlKey || event.metaKey) event.preventDefault(), setZoom(zoom * 0.998 ** event.deltaY);
    },
  }, sheet);
  const tools = h(
    "div.tools",
    {},
    h("button", { click: () => setZoom(zoom / 1.25), "aria-label": "Zoom out" }, "−"),
    h("button", { click: () => setZoom(zoom * 1.25), "aria-label": "Zoom in" }, "+"),
    h("button", { click: () => setZoom(fitting()) }, "Fit"),
    groups.length > 0 && [
      h("button", { click: () => refold(groups) }, "Open all"),
      h("button", { click: () => refold([]) }, "Fold all"),
    ],
    [layout, ...groups.map(({ inside }) => inside!)].some(({ links }) => links.some(({ via }) => !via)) &&
      h("small", {}, "Some arrows show only for the selected pass."),
    h("span.grow"),
    ["render", "compute", "copy"].map((kind) => h(`span.key.${kind}`, {}, kind)),
    h("span.key.order", {}, "order only"),
  );
  return {
    element: h("div.view", {}, tools, canvas),
    show() {
      // The page opens with every group folded, even the one that holds the selection.
      for (const group of first ? [] : groups) if (group.passes.includes(app.selected as number)) app.open.add(group);
      draw();
      if (first) setZoom(Math.max(0.75, fitting())), canvas.scrollTop = 0;
      else reveal(sheet);
      first = false;
    },
  };
}
