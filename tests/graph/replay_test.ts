import { assertEquals, assertThrows } from "@std/assert";
import * as pg from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { add, color, red, size } from "./fixtures.ts";

const addingToImage = pg.shaderInfo({
  include: [pg.fullscreenVertex],
  bindings: { image: { texture: "2d" }, params: { uniform: { red: "f32" } } },
  blend: "additive",
  depth: "off",
  source: `@fragment fn main(in: Pixel) -> @location(0) vec4f {
    return vec4f(textureLoad(image, vec2u(0), 0).r + params.red / 255, 0, 0, 1);
  }`,
});

/** A pass on `target` whose input is new in each frame: its red is the number of frames so far. */
function following(device, draw, { dependsOn = () => [], after = [], ...options } = {}) {
  const image = color("image"), target = color("target");
  const seen = { frames: 0, runs: 0 };
  const pass = pg.renderPass("follow", {
    reads: { image },
    color: [target],
    dependsOn,
    run(pass, _, context) {
      seen.runs++;
      draw(pass, context, (red) => context.use(addingToImage, { image, params: { red } }));
    },
  });
  const output = after.length ? target.next() : target;
  const passes = [add("count", image, () => seen.frames), pass, ...after.map((make) => make(output))];
  const graph = new pg.RenderGraph(device, { size, passes, outputs: [output], ...options });
  async function frames(count) {
    const reds = [];
    for (let i = 0; i < count; i++) {
      seen.frames++;
      graph.execute();
      reds.push(await red(graph, output));
    }
    return reds;
  }
  return { graph, output, seen, frames, [Symbol.dispose]: () => graph[Symbol.dispose]() };
}

function adding(amount, isStillGood = undefined) {
  return (pass, context, use) => {
    context.allowReplay(isStillGood);
    use(amount());
    pass.draw(3);
  };
}

gpuTest("a pass that allows it is called three times, and then replayed on each new input", async (device) => {
  using it = following(device, adding(() => 100));
  assertEquals(await it.frames(6), [101, 102, 103, 104, 105, 106]);
  assertEquals(it.seen.runs, 3);
  assertEquals(it.graph.lastFrame.map(({ ran }) => ran), [true, true]);
});

gpuTest("a pass is called every time if it allows nothing, has no dependsOn, or is not optimised", async (device) => {
  const plain = (pass, _, use) => (use(100), pass.draw(3));
  const cases = [[plain, {}], [adding(() => 100), { dependsOn: null }], [adding(() => 100), { optimize: false }]];
  for (const [draw, options] of cases) {
    using it = following(device, draw, options);
    assertEquals(await it.frames(5), [101, 102, 103, 104, 105]);
    assertEquals(it.seen.runs, 5);
  }
});

gpuTest("a replay ends when dependsOn changes", async (device) => {
  let listed = 10;
  using it = following(device, adding(() => listed), { dependsOn: () => [listed] });
  assertEquals(await it.frames(4), [11, 12, 13, 14]);
  listed = 20;
  assertEquals(await it.frames(4), [25, 26, 27, 28]);
  assertEquals(it.seen.runs, 5);
});

gpuTest("a pass's own check decides in its place, from what dependsOn gave then and gives now", async (device) => {
  let listed = 10, unlisted = 0, drawn = 0, ignored = 0;
  const draw = adding(() => listed + (drawn = unlisted), (before, now) => before[0] === now[0] && drawn === unlisted);
  using it = following(device, draw, { dependsOn: () => [listed, ignored++] });
  assertEquals(await it.frames(4), [11, 12, 13, 14]);
  listed = 20;
  assertEquals(await it.frames(4), [25, 26, 27, 28]);
  unlisted = 100;
  assertEquals(await it.frames(4), [129, 130, 131, 132]);
  assertEquals(it.seen.runs, 7);
});

gpuTest("a replay ends with a resize, a switch or a frame that fails", async (device) => {
  let fails = false;
  const last = (target) => add("last", target, () => fails ? JSON.parse("") : 50);
  using it = following(device, adding(() => 100), { after: [last] });
  assertEquals(await it.frames(4), [151, 152, 153, 154]);
  it.graph.resize([8, 8]);
  assertEquals(await it.frames(4), [155, 156, 157, 158]);
  it.graph.setEnabled("last", false);
  assertEquals(await it.frames(4), [109, 110, 111, 112]);
  it.graph.setEnabled("last", true);
  await it.frames(4);
  fails = true;
  assertThrows(() => it.graph.execute(), pg.GraphError, '"last"');
  fails = false;
  assertEquals(await it.frames(4), [167, 168, 169, 170]);
  assertEquals(it.seen.runs, 15);
});

gpuTest("a replay never shows memory that history or an import has left", async (device) => {
  const copying = (name, image, target, red) =>
    pg.renderPass(name, {
      reads: { image },
      color: [target],
      dependsOn: () => [],
      run(pass, _, context) {
        context.allowReplay();
        context.use(addingToImage, { image, params: { red } });
        pass.draw(3);
      },
    });
  const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
  const own = [10, 20].map((red) => {
    const texture = device.createTexture({ size: [1, 1], format: "rgba8unorm", usage });
    device.queue.writeTexture({ texture }, Uint8Array.of(red, 0, 0, 255), {}, [1, 1]);
    return texture;
  });
  let frame = 0;
  const imported = pg.importTexture("imported", () => own[frame >> 2 & 1], { format: "rgba8unorm", size: [1, 1] });
  const sum = color("sum"), copy = color("copy");
  const passes = [copying("add up", sum.previous(), sum, 3), copying("copy", imported, copy, 1)];
  using graph = new pg.RenderGraph(device, { size, passes, outputs: [sum, copy] });
  for (; frame < 12; frame++) {
    graph.execute();
    assertEquals(await Promise.all([red(graph, sum), red(graph, copy)]), [3 * (frame + 1), frame >> 2 & 1 ? 21 : 11]);
  }
  for (const texture of own) texture.destroy();
});

gpuTest("what is live is called in every replay, at its place, and may upload", async (device) => {
  const perInstance = pg.shaderInfo({
    vertex: [{ stepMode: "instance", attributes: { red: "float32" } }],
    blend: "additive",
    depth: "off",
    source: `struct Corner { @builtin(position) position: vec4f, @location(0) @interpolate(flat) red: f32 }
      @vertex fn corner(@builtin(vertex_index) i: u32, in: Vertex) -> Corner {
        return Corner(vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0, 1), in.red);
      }
      @fragment fn main(in: Corner) -> @location(0) vec4f { return vec4f(in.red / 255, 0, 0, 1); }`,
    rasterizer: "cull-none",
  });
  let amounts = [];
  using it = following(device, (pass, context, use) => {
    context.allowReplay();
    context.use(perInstance, {});
    context.live((pass) => {
      const { buffer, offset } = context.upload(Float32Array.from(amounts));
      pass.setVertexBuffer(0, buffer, offset);
      pass.draw(3, amounts.length);
    });
    use(100);
    pass.draw(3);
  });
  for (let frame = 1; frame <= 5; frame++) {
    amounts = new Array(frame).fill(frame);
    assertEquals(await it.frames(1), [100 + frame + frame * frame]);
  }
  assertEquals(it.seen.runs, 3);
});

gpuTest("what is live may draw with the encoder that run was given", async (device) => {
  using it = following(device, (pass, context, use) => {
    context.allowReplay();
    use(0);
    context.live(() => pass.draw(3, it.seen.frames));
  });
  assertEquals(await it.frames(6), [1, 4, 9, 16, 25, 36]);
  assertEquals(it.seen.runs, 3);
});

gpuTest("what is live cannot use a shader or bind a piece", (device) => {
  for (const misuse of [(_, use) => use(1), (context) => context.bind(pg.srgb, {})]) {
    using it = following(device, (_, context, use) => context.live(() => misuse(context, use)));
    assertThrows(() => it.graph.execute(), pg.GraphError, "inside live()");
  }
});

gpuTest("a pass is recorded again when the memory that its uniforms lay in is given back", async (device) => {
  const busy = (target) =>
    pg.renderPass("busy", {
      color: [target],
      run: (_, __, context) => void (context.frame === 1 && context.upload(new Uint8Array(4 << 20))),
    });
  using it = following(device, adding(() => 100), { after: [busy] });
  for (let i = 0; i < 510; i++) it.graph.execute();
  assertEquals(await it.frames(6), [101, 102, 103, 104, 105, 106]);
  assertEquals(pg.heldMemory(it.graph).filter(({ bytes }) => bytes > 1 << 20), []);
  assertEquals(it.seen.runs, 6);
});

gpuTest("a run that does more than a replay could is called every time", async (device) => {
  const extras = [
    (_, context) => context.upload(new Float32Array(4)),
    (_, context) => context.runAgain(),
    (pass, context) => pg.drawBundle(pass, context, { name: "nothing", dependsOn: [], record() {} }),
  ];
  for (const extra of extras) {
    using it = following(device, (pass, context, use) => {
      extra(pass, context);
      adding(() => 100)(pass, context, use);
    });
    assertEquals(await it.frames(5), [101, 102, 103, 104, 105]);
    assertEquals(it.seen.runs, 5);
  }
});

gpuTest("a replay's scissor holds for its own draws, and not for the pass that shares its GPU pass", async (device) => {
  using it = following(device, (pass, context, use) => {
    pass.setScissorRect(1, 0, 3, 4);
    adding(() => 100)(pass, context, use);
  }, { after: [(target) => add("last", target, 50)] });
  assertEquals(await it.frames(5), [50, 50, 50, 50, 50]);
  assertEquals((await it.graph.read(it.output)).data[4], 155);
  assertEquals([it.seen.runs, it.graph.plan.steps.length], [3, 2]);
});

gpuTest("replays keep their uniforms while other passes come, go and fill the frame's memory", async (device) => {
  const put = pg.shaderInfo({
    bindings: {
      clock: { storage: ["u32"] },
      cells: { storage: ["u32"], access: "read_write" },
      cell: { uniform: { at: "u32", value: "u32" } },
    },
    source: "@compute @workgroup_size(1) fn main() { cells[cell.at] = cell.value + clock[0]; }",
  });
  // Together, their uniforms take several of the frame's buffers.
  const COUNT = 200, clock = pg.buffer("clock", { size: 4 }), starts = [0, 1000, 2000, 3000], runs = [0, 0, 0, 0];
  const outputs = starts.map((_, i) => pg.buffer(`cells ${i}`, { size: 4 * COUNT }));
  let frame = 0;
  const setClock = pg.shaderInfo({
    bindings: { clock: { storage: ["u32"], access: "read_write" }, now: { uniform: { frame: "u32" } } },
    source: "@compute @workgroup_size(1) fn main() { clock[0] = now.frame; }",
  });
  const tick = pg.computePass("tick", {
    writes: { clock },
    run(pass, _, context) {
      context.use(setClock, { clock, now: { frame } });
      pass.dispatchWorkgroups(1);
    },
  });
  const writers = outputs.map((cells, i) =>
    pg.computePass(`write ${i}`, {
      reads: { clock },
      writes: { cells },
      dependsOn: () => [starts[i]],
      run(pass, _, context) {
        runs[i]++;
        context.allowReplay();
        for (let at = 0; at < COUNT; at++) {
          context.use(put, { clock, cells, cell: { at, value: starts[i] + at } });
          pass.dispatchWorkgroups(1);
        }
      },
    })
  );
  using graph = new pg.RenderGraph(device, { size, passes: [tick, ...writers], outputs });
  for (frame = 0; frame < 16; frame++) {
    starts[1] += 7;
    if (frame === 5) starts[0] += 13;
    if (frame === 6 || frame === 11) starts[2] += 17;
    graph.execute();
    const got = await Promise.all(outputs.map(async (cells) => [...new Uint32Array(await graph.read(cells))]));
    assertEquals(got, starts.map((start) => Array.from({ length: COUNT }, (_, at) => start + at + frame)));
  }
  assertEquals(runs, [5, 16, 7, 3]);
});

gpuTest("a pass is replayed into each new texture of a canvas", async (device) => {
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const chain = [0, 1, 2].map(() => device.createTexture({ size: [...size], format: "rgba8unorm", usage }));
  let frame = 0, runs = 0;
  const image = color("image"), screen = pg.importTexture("screen", () => chain[frame % 3], { format: "rgba8unorm" });
  const show = pg.renderPass("show", {
    reads: { image },
    color: [screen],
    dependsOn: () => [],
    run(pass, _, context) {
      runs++;
      context.allowReplay();
      context.use(addingToImage, { image, params: { red: 100 } });
      pass.draw(3);
    },
  });
  const passes = [add("count", image, () => frame), show];
  using graph = new pg.RenderGraph(device, { size, passes, outputs: [screen] });
  for (; frame < 8; frame++) {
    graph.execute();
    assertEquals(await red(graph, screen), 100 + frame);
  }
  assertEquals(runs, 3);
  for (const texture of chain) texture.destroy();
});

gpuTest("an encoder pass is replayed, unless it begins a GPU pass", async (device) => {
  for (const clears of [false, true]) {
    let frame = 0, runs = 0;
    const source = color("source"), target = color("target");
    const copy = pg.encoderPass("copy", {
      reads: { source },
      writes: { target: { target, overwrite: true } },
      dependsOn: () => [],
      run(encoder, { source, target }, context) {
        runs++;
        context.allowReplay();
        const colorAttachments = [{ view: target.view, loadOp: "clear", storeOp: "store" }];
        if (clears) encoder.beginRenderPass({ colorAttachments }).end();
        const end = { texture: target.texture, origin: [0, 0] };
        encoder.copyTextureToTexture(source, end, [...size]);
        end.origin[0] = 99;
      },
    });
    const passes = [add("count", source, () => frame), copy];
    using graph = new pg.RenderGraph(device, { size, passes, outputs: [target] });
    for (; frame < 6; frame++) {
      graph.execute();
      assertEquals(await red(graph, target), frame);
    }
    assertEquals(runs, clears ? 6 : 3);
  }
});

gpuTest("a pass's own check gets just what dependsOn gave, also if the pass reads an import", (device) => {
  const own = device.createTexture({ size: [1, 1], format: "rgba8unorm", usage: GPUTextureUsage.TEXTURE_BINDING });
  let frame = 0;
  const image = pg.importTexture("image", own, { revision: () => frame }), target = color("target");
  const given = [];
  const pass = pg.renderPass("show", {
    reads: { image },
    color: [target],
    dependsOn: () => ["mine"],
    run: (_, __, context) => context.allowReplay((before, now) => !!given.push([...before, ...now])),
  });
  using graph = new pg.RenderGraph(device, { size, passes: [pass], outputs: [target] });
  for (; frame < 4; frame++) graph.execute();
  assertEquals(given, [["mine", "mine"], ["mine", "mine"]]);
  own.destroy();
});
