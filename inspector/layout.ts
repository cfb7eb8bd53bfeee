import dagre from "@dagrejs/dagre";
import type { Plan } from "../graph/plan.ts";
import { type Edge, edges, type Outline, outline } from "./outline.ts";
import type { Level } from "./report.ts";

/** The width and height of a pass, or of a folded group. */
export const BOX = [256, 58] as const;

/** How many rows a level's links may cross in all. Dagre's time grows much faster than this. */
const CROSSINGS = 400;

/** Dagre recurses along every path, so more siblings than this stand in one column, in order. */
const MOST_SIBLINGS = 600;

/** Turns edges between passes into edges between the siblings that hold them. */
function lift(siblings: readonly Outline[], all: readonly Edge[]): Edge[] {
  const owner = new Map(siblings.flatMap(({ passes }, i) => passes.map((pass) => [pass, i])));
  const between = all.map((edge) => ({ ...edge, from: owner.get(edge.from) ?? -1, to: owner.get(edge.to) ?? -1 }))
    .filter(({ from, to }) => from >= 0 && to >= 0 && from !== to);
  return [...Map.groupBy(between, ({ from, to }) => `${from} ${to}`).values()].map((same) => (
    { ...same[0], resources: [...new Set(same.flatMap(({ resources }) => resources))] }
  ));
}

/** The longest links, as many as it takes to keep the rest within `CROSSINGS`. A sibling's only way on is never one. */
function tooLong(links: readonly Edge[], count: number): Set<Edge> {
  const depth = new Array<number>(count).fill(0), left = new Array<number>(count).fill(0);
  for (const { from, to } of links.toSorted((a, b) => a.to - b.to)) {
    if (from < to) depth[to] = Math.max(depth[to], depth[from] + 1);
    left[from]++;
  }
  const crossed = ({ from, to }: Edge) => Math.max(0, Math.abs(depth[to] - depth[from]) - 1), dropped = new Set<Edge>();
  let total = links.reduce((sum, link) => sum + crossed(link), 0);
  if (total <= CROSSINGS) return dropped;
  for (const link of links.toSorted((a, b) => crossed(b) - crossed(a))) {
    if (!crossed(link) || (total <= CROSSINGS && crossed(link) < 4)) break;
    total -= crossed(link);
    if (left[link.from] > 1) left[link.from]--, dropped.add(link);
  }
  return dropped;
}

/**
 * Siblings with the same neighbours would make one wide row, so many of them, or a cube's faces, are stacked in columns.
 * Returns the pairs that stand one above the other.
 */
function stacks(links: readonly Edge[], count: number): [above: number, below: number][] {
  const neighbours = new Array<string>(count).fill("");
  for (const { from, to } of links) neighbours[from] += `>${to}`, neighbours[to] += `<${from}`;
  return [...Map.groupBy(neighbours.keys(), (i) => neighbours[i])].flatMap(([shared, alike]) => {
    const columns = shared && alike.length <= 8 ? 8 : alike.length > 24 ? 4 : alike.length > 6 ? 3 : 2;
    return alike.slice(columns).map((below, i): [number, number] => [alike[i], below]);
  });
}

function level(siblings: readonly Outline[], all: readonly Edge[]): Level {
  const links = lift(siblings, all);
  const items = siblings.map(({ label, passes, children }) => ({
    label,
    passes,
    inside: children && level(children, all),
  }));
  if (siblings.length > MOST_SIBLINGS) {
    return {
      items: items.map((item, row) => ({ ...item, x: 0, row })),
      links: links.map((link) => ({ ...link, via: link.to === link.from + 1 ? [] : null })),
    };
  }

  const stacked = stacks(links, siblings.length), covered = new Set(stacked.map(([, below]) => below));
  const covering = new Set(stacked.map(([above]) => above));
  const clear = links.filter(({ from, to }) => !covering.has(from) && !covered.has(to));
  const laned = new Set(clear).difference(tooLong(clear, siblings.length));
  const graph = new dagre.graphlib.Graph().setGraph({ nodesep: 22, edgesep: 16, ranksep: BOX[1] });
  for (const i of siblings.keys()) graph.setNode(`n${i}`, { width: BOX[0], height: BOX[1] });
  for (const { from, to } of laned) graph.setEdge(`n${from}`, `n${to}`, {});
  for (const [above, below] of stacked) graph.setEdge(`n${above}`, `n${below}`, {});
  if (siblings.length) dagre.layout(graph);

  const centres: { x: number; y: number }[] = siblings.map((_, i) => graph.node(`n${i}`));
  const rows = new Map([...new Set(centres.map(({ y }) => y))].sort((a, b) => a - b).map((y, row) => [y, row]));
  const place = ({ x, y }: { x: number; y: number }) => ({ x: Math.round(x), row: rows.get(y)! });
  return {
    items: items.map((item, i) => ({ ...item, ...place(centres[i]) })),
    links: links.map((link) => {
      if (!laned.has(link)) return { ...link, via: null };
      const points: { x: number; y: number }[] = graph.edge(`n${link.from}`, `n${link.to}`).points;
      return { ...link, via: points.slice(1, -1).filter(({ y }) => rows.has(y)).map(place) };
    }),
  };
}

/**
 * Lays out each group's children apart, all folded. To open a group, the page only has to push its row's neighbours
 * aside, so it needs no layout library, whichever groups are open.
 */
export function layOut(plan: Plan): Level {
  return level(outline(plan), edges(plan));
}
