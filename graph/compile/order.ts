import { type Access, cannotCompile, type CellState, type Node, refusePass } from "./model.ts";

/** For each node, by id, the nodes that must come before it. */
export type Precedence = readonly (readonly Node[])[];

function drawsOver({ writer, write, memory }: CellState, output: Access) {
  const why = `draws over the output "${output.handle.name}". ` +
    `Make "${write!.handle.name}" the output, or copy the earlier one with copyPass.`;
  return refusePass(writer!.task.name, why, memory.name);
}

/** A node follows those whose results it needs, and the writer and readers of what it writes over. */
export function precedence(nodes: readonly Node[]): Precedence {
  const end = nodes.at(-1)!;
  const seenBy = new Int32Array(nodes.length).fill(-1);
  return nodes.map((node) => {
    const before: Node[] = [];
    function add(other: Node | undefined): void {
      if (!other || other === node || seenBy[other.id] === node.id) return;
      seenBy[other.id] = node.id;
      before.push(other);
    }
    for (const { writer } of node.inputs) add(writer);
    for (const output of node.outputs) {
      const { writer, readers } = output.previous!;
      add(writer);
      for (const reader of readers) {
        if (reader.node === end) throw drawsOver(output, reader.access);
        add(reader.node);
      }
    }
    return before.length > 1 ? before.sort((a, b) => a.id - b.id) : before;
  });
}

function cycleError(cycle: readonly Node[]) {
  const shared: CellState[] = [];
  const links = cycle.map((node, i) => {
    const other = cycle[(i + 1) % cycle.length];
    const input = node.inputs.find(({ writer }) => writer === other);
    const state = input ??
      node.outputs.find(({ previous }) =>
        previous!.writer === other || previous!.readers.some((reader) => reader.node === other)
      )!;
    shared.push(state);
    return input
      ? `"${node.task.name}" needs "${state.write!.handle.name}" from "${other.task.name}"`
      : `"${node.task.name}" writes over "${state.memory.name}" after "${other.task.name}" has used it`;
  });
  const why = `its passes form a cycle: ${links.slice(0, 8).join(", and ")}${links.length > 8 ? ", and so on" : ""}.` +
    "\nHave one of them read another version, or last frame's with previous().";
  return cannotCompile("cycle", why, cycle.map(({ task }) => task.name), shared[0].memory.name);
}

/**
 * Orders nodes depth first, so that each comes right after the last of those before it. The frame's end comes last.
 * With the lists as `precedence` gives them this is the plain order, in which ties break by name.
 */
export function depthFirst(nodes: readonly Node[], before: Precedence): Node[] {
  const order: Node[] = [];
  const end = nodes.at(-1)!;
  const visited = new Int32Array(nodes.length);
  const done = new Uint8Array(nodes.length);
  for (const root of [end, ...nodes]) {
    if (done[root.id]) continue;
    const path = [root];
    while (path.length) {
      const node = path[path.length - 1];
      const next = before[node.id][visited[node.id]];
      visited[node.id]++;
      if (!next) {
        path.pop();
        done[node.id] = 1;
        if (node !== end) order.push(node);
      } else if (done[next.id]) continue;
      else if (visited[next.id]) throw cycleError(path.slice(path.indexOf(next)));
      else path.push(next);
    }
  }
  order.push(end);
  return order;
}

/** Throws if results flow in a circle, even among nodes that are about to be culled. */
export function refuseCycles(nodes: readonly Node[]): void {
  depthFirst(nodes, nodes.map(({ inputs }) => inputs.flatMap(({ writer }) => writer ?? [])));
}
