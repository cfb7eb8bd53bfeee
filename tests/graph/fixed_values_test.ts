import { assertEquals } from "@std/assert";
import * as pg from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";

const offset = pg.shaderInfo({ bindings: { offset: { uniform: { by: "u32" } } }, source: "" });
const put = pg.shaderInfo({
  include: [offset],
  bindings: {
    held: { uniform: { times: "u32" } },
    cells: { storage: ["u32"], access: "read_write" },
    cell: { uniform: { at: "u32", value: "u32" } },
  },
  source: "@compute @workgroup_size(1) fn main() { cells[cell.at] = cell.value * held.times + offset.by; }",
});

gpuTest(
  "fixed values are no longer read in steady frames, wherever in the frame's memory they land",
  async (device) => {
    const cells = pg.buffer("cells", { size: 8 });
    const held = pg.dataBuffer("held", new Uint32Array([10])).as("uniform");
    let reads = 0;
    const counted = {
      at: 0,
      get value() {
        reads++;
        return 3;
      },
    };
    const first = pg.fixedValues({ held, cells, cell: counted });
    const loose = { held, cells, cell: { at: 1, value: 0 } };
    let piece = pg.fixedValues({ offset: { by: 1 } });
    const write = pg.computePass("write", {
      reads: { held },
      writes: { cells },
      run(pass, _, context) {
        // This pushes the uniforms along, and in the end into another buffer.
        context.upload(new Uint32Array(context.frame * 5000));
        context.bind(offset, piece);
        for (const values of [first, loose]) {
          context.use(put, values);
          pass.dispatchWorkgroups(1);
        }
      },
    });
    using graph = new pg.RenderGraph(device, { size: [1, 1], passes: [write], outputs: [cells] });
    for (let frame = 0; frame < 8; frame++) {
      if (frame === 5) piece = pg.fixedValues({ offset: { by: 2 } });
      const by = frame < 5 ? 1 : 2;
      loose.cell.value = frame;
      graph.execute();
      assertEquals([...new Uint32Array(await graph.read(cells))], [30 + by, 10 * frame + by]);
    }
    assertEquals(reads, 2);
  },
);
