import { assertEquals } from "@std/assert";
import * as pg from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";

const put = pg.shaderInfo({
  bindings: { cells: { storage: ["u32"], access: "read_write" }, cell: { uniform: { at: "u32", value: "u32" } } },
  source: "@compute @workgroup_size(1) fn main() { cells[cell.at] = cell.value; }",
});
const take = pg.shaderInfo({
  bindings: { cells: { storage: ["u32"] }, out: { storage: ["u32"], access: "read_write" } },
  source: "@compute @workgroup_size(1) fn main() { out[0] = cells[0]; out[1] = cells[1]; }",
});

/** Two cells that bring a writer, which writes only those that have changed if it can. */
function cellsOf(values: number[], log: number[]): pg.Buffer {
  let written: number[] = [];
  const cells = pg.buffer("cells", { size: 8, writer: () => writer });
  const writer: pg.Pass = pg.computePass("write", {
    writes: { cells: { target: cells, overwrite: true } },
    dependsOn: () => values,
    run(pass, buffers, context) {
      values.forEach((value, at) => {
        if (context.hasLastResult && written[at] === value) return;
        context.use(put, { ...buffers, cell: { at, value } });
        pass.dispatchWorkgroups(1);
        log.push(at);
      });
      written = [...values];
    },
  });
  return cells;
}

function reader(name: string, cells: pg.Buffer, more: Partial<pg.PassOptions<never, never>> = {}) {
  const out = pg.buffer(`${name} out`, { size: 8 });
  const pass = pg.computePass(name, {
    dependsOn: () => [],
    ...more,
    reads: { cells },
    writes: { out },
    run(pass, buffers, context) {
      context.use(take, buffers);
      pass.dispatchWorkgroups(1);
    },
  });
  return { pass, out };
}

gpuTest("a buffer brings its writer once, which may keep the parts that have not changed", async (device) => {
  for (const [optimize, expectedLog] of [[true, [0, 1, 1]], [false, [0, 1, 0, 1]]] as const) {
    const values = [3, 4];
    const log: number[] = [];
    const cells = cellsOf(values, log);
    const [a, b] = ["a", "b"].map((name) => reader(name, cells));
    const passes = [a.pass, pg.group("inner", [b.pass])];
    using graph = new pg.RenderGraph(device, { size: [1, 1], passes, outputs: [a.out, b.out], optimize });
    assertEquals(graph.plan.order, ["write", "a", "inner/b"]);
    await graph.prepare();
    assertEquals(log.splice(0), [0, 1]);
    graph.execute();
    values[1] = 5;
    graph.execute();
    assertEquals([...new Uint32Array(await graph.read(b.out))], [3, 5]);
    assertEquals(log, [...expectedLog]);
  }
});

gpuTest("a pass that covers what another writes runs only for its own dependsOn", async (device) => {
  const values = [3, 4];
  const cells = cellsOf(values, []);
  const { pass, out } = reader("first only", cells, { covers: [cells], dependsOn: () => [values[0]] });
  using graph = new pg.RenderGraph(device, { size: [1, 1], passes: [pass], outputs: [out] });
  const seen = [];
  for (const next of [[3, 4], [3, 5], [6, 5]]) {
    values.splice(0, 2, ...next);
    graph.execute();
    seen.push([...new Uint32Array(await graph.read(out))]);
  }
  assertEquals(seen, [[3, 4], [3, 4], [6, 5]]);
});
