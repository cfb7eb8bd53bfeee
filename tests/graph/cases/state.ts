/** Persistent resources, and history that swaps. These cases run under Deno and in Chromium. */

import * as pg from "@passgraph/core";
import { assertSame, type Cases, failureOf } from "./case.ts";

const size = [1, 1] as const;
const format = "rgba8unorm";

const counting = pg.shaderInfo({
  bindings: { state: { storage: ["u32"], access: "read_write" } },
  source: `@compute @workgroup_size(1) fn main() { for (var i = 0u; i < arrayLength(&state); i++) { state[i]++; } }`,
});

/** Adds one to each word of a buffer. */
function count(state: pg.Buffer, options: Partial<pg.ComputePassOptions> = {}): pg.Pass {
  return pg.computePass("count", {
    ...options,
    writes: { state, ...options.writes },
    run(pass, _, context) {
      context.use(counting, { state });
      pass.dispatchWorkgroups(1);
    },
  });
}

/** Adds one to the red of its target. */
function brighten(target: pg.Texture): pg.Pass {
  const source = "@fragment fn main() -> @location(0) vec4f { return vec4f(1.0 / 255, 0, 0, 0); }";
  return pg.fullscreenPass("brighten", { target, source, blend: "additive", dependsOn: () => [] });
}

/** Draws one more than the red of `image`. */
function oneMore(name: string, target: pg.Texture, image: pg.Texture): pg.Pass {
  return pg.fullscreenPass(name, {
    target,
    bindings: { image: { texture: "2d" } },
    values: { image },
    source: "@fragment fn main() -> @location(0) vec4f { return textureLoad(image, vec2u(), 0) + 1.0 / 255; }",
  });
}

/** A pass that the GPU refuses while `control.broken`. */
function breakable(control: { broken: boolean }): pg.Pass {
  const color = [pg.texture("junk", { format })];
  return pg.renderPass("breakable", { color, sideEffect: true, run: (pass) => control.broken && pass.draw(3) });
}

async function wordsAfter(frames: number, graph: pg.RenderGraph, output: pg.Buffer): Promise<number[]> {
  for (let i = 0; i < frames; i++) graph.execute();
  return [...new Uint32Array(await graph.read(output))];
}

async function redAfter(frames: number, graph: pg.RenderGraph, output: pg.Texture): Promise<number> {
  for (let i = 0; i < frames; i++) graph.execute();
  return (await graph.read(output)).data[0];
}

async function fail(frames: number, graph: pg.RenderGraph, control: { broken: boolean }): Promise<void> {
  control.broken = true;
  for (let i = 0; i < frames; i++) graph.execute();
  await failureOf(() => graph.settled(), `"breakable"`);
  control.broken = false;
}

export const stateCases: Cases = {
  async "a persistent buffer starts as its data, and survives switches, resizes and new lists"(device) {
    const state = pg.dataBuffer("state", Uint32Array.of(10, 20), { persistent: true });
    const step = count(state, { dependsOn: () => [] });
    using graph = new pg.RenderGraph(device, { size, passes: [step], outputs: [state] });
    assertSame(await wordsAfter(2, graph, state), [12, 22]);
    graph.setEnabled(step, false);
    graph.setPasses([step], []);
    graph.execute();
    graph.resize([2, 2]);
    graph.execute();
    assertSame(pg.heldMemory(graph).map(({ name, holder }) => `${name} ${holder}`)[0], "state spare");
    graph.setPasses([count(state)], [state]);
    graph.setEnabled("count", true);
    assertSame(await wordsAfter(1, graph, state), [13, 23]);

    using other = new pg.RenderGraph(device, { size, passes: [step], outputs: [state] });
    assertSame(await wordsAfter(1, other, state), [11, 21], "another graph's");
    graph.setPasses([], []);
    graph.execute();
    assertSame(pg.heldMemory(graph).filter(({ name }) => name === "state"), []);
  },

  async "a persistent buffer that grows keeps what it has, and takes the ranges that the CPU changes"(device) {
    let words = Uint32Array.of(0, 0);
    let changed: [number, number][] = [];
    let revision = 0;
    const data = { bytes: () => words, revision: () => revision, changes: () => changed };
    const state = pg.dataBuffer("state", data, { persistent: true });
    using graph = new pg.RenderGraph(device, { size, passes: [count(state)], outputs: [state] });
    assertSame(await wordsAfter(3, graph, state), [3, 3]);
    words = Uint32Array.of(0, 50, 70);
    changed = [[4, 8]];
    revision++;
    assertSame(await wordsAfter(2, graph, state), [5, 52, 72]);
  },

  async "a persistent texture is drawn on top of, keeps its pixels under new uses, and restarts at a new size"(device) {
    const image = { format, width: 1, height: 1, data: Uint8Array.of(100, 0, 0, 255) } as const;
    const seeded = pg.dataTexture("canvas", image, { persistent: true });
    using graph = new pg.RenderGraph(device, { size, passes: [brighten(seeded)], outputs: [seeded] });
    assertSame(await redAfter(2, graph, seeded), 102);
    const stored = pg.computePass("store", { writes: { next: seeded.next() }, run() {} });
    graph.setPasses([brighten(seeded), stored], [seeded.next()]);
    graph.resize([3, 3]);
    assertSame(await redAfter(1, graph, seeded.next()), 103);
    pg.updateImage(image);
    assertSame(await redAfter(1, graph, seeded.next()), 101, "after updateImage");

    const following = pg.texture("canvas", { format, persistent: true });
    graph.setPasses([brighten(following)], [following]);
    assertSame(await redAfter(3, graph, following), 3);
    graph.resize([2, 2]);
    assertSame(await redAfter(1, graph, following), 1);
  },

  async "the history of persistent data starts as that data, and a pass that is off clears nothing"(device) {
    const image = { format, width: 1, height: 1, data: Uint8Array.of(100, 0, 0, 255) } as const;
    const cells = pg.dataTexture("cells", image, { persistent: true });
    const shown = pg.texture("shown", { format });
    const passes = [oneMore("step", shown, cells.previous()), pg.copyPass("keep", { source: shown, target: cells })];
    using graph = new pg.RenderGraph(device, { size, passes, outputs: [cells] });
    assertSame(await redAfter(2, graph, cells), 102);
    graph.setEnabled("keep", false);
    assertSame(await redAfter(2, graph, cells), 102);
  },

  async "a failed frame neither repeats a step nor starts the state again"(device) {
    for (const writes of [undefined, { side: pg.buffer("side", { size: 4 }) }]) {
      const state = pg.dataBuffer("state", Uint32Array.of(10), { persistent: true });
      const control = { broken: false, steps: true };
      const passes = [count(state, { when: () => control.steps, writes }), breakable(control)];
      using graph = new pg.RenderGraph(device, { size, passes, outputs: [state] });
      assertSame(await wordsAfter(1, graph, state), [11]);
      await fail(1, graph, control);
      assertSame(await wordsAfter(1, graph, state), [12]);
      control.steps = false;
      await fail(1, graph, control);
      assertSame(await wordsAfter(2, graph, state), [12]);
    }
  },

  async "a step that only updates state waits for its when(), even at first"(device) {
    const state = pg.buffer("state", { size: 4, persistent: true });
    const passes = [count(state, { when: (frame) => frame === 2 })];
    using graph = new pg.RenderGraph(device, { size, passes, outputs: [state] });
    assertSame(await wordsAfter(2, graph, state), [0]);
    assertSame(await wordsAfter(3, graph, state), [1]);
  },

  async "history that swaps gives what a copy does, through other plans and failed frames"(device) {
    for (const swap of [false, true]) {
      const control = { broken: false };
      const [total, later] = ["total", "later"].map((name) => pg.texture(name, { format }));
      const passes = [oneMore("step", total, total.previous()), breakable(control)];
      using graph = new pg.RenderGraph(device, { size, passes, outputs: [total], optimize: { swap } });
      assertSame(graph.plan.passes.find(({ name }) => name.startsWith("save"))!.kind, swap ? "swap" : "copy");
      const reds = [await redAfter(3, graph, total)];
      for (const failures of [1, 2, 3]) {
        await fail(failures, graph, control);
        reds.push(await redAfter(1, graph, total));
      }
      graph.setPasses([...passes, brighten(total.next())], [total.next()]);
      reds.push(await redAfter(1, graph, total.next()));
      graph.setPasses([...passes, oneMore("later", later, total)], [later]);
      reds.push(await redAfter(2, graph, later));
      assertSame(reds, [3, 4, 5, 6, 8, 10], `with swap: ${swap}, the reds`);
    }
  },
};
