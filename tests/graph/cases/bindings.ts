/** Read-write storage, uniforms in buffers, and entry points. These cases run under Deno and in Chromium. */

import * as pg from "@passgraph/core";
import { assertSame, type Cases, failureOf } from "./case.ts";

const frame = pg.texture("frame", { format: "rgba8unorm" });
const size = [1, 1] as const;

const tinted = {
  bindings: { params: { uniform: { red: "f32", green: "f32" } } },
  source: `@fragment fn main() -> @location(0) vec4f { return vec4f(params.red, params.green, 0, 255) / 255; }`,
} as const;

async function colorOf(device: GPUDevice, passes: pg.Pass[]): Promise<number[]> {
  using graph = new pg.RenderGraph(device, { size, passes, outputs: [frame] });
  graph.execute();
  return [...(await graph.read(frame)).data.subarray(0, 2)];
}

export const bindingCases: Cases = {
  async "a storage texture is read and written in one dispatch, and again in the next"(device) {
    for (const dimension of ["2d", "3d"] as const) {
      const counts = (dimension === "3d" ? pg.volume : pg.texture)("counts", { format: "r32uint", size: 1 });
      const at = dimension === "3d" ? "vec3u()" : "vec2u()";
      const shader = pg.shaderInfo({
        bindings: { counts: { storageTexture: "r32uint", dimension, access: "read_write" } },
        source: `@compute @workgroup_size(1) fn main() {
          textureStore(counts, ${at}, 2 * textureLoad(counts, ${at}) + 1);
        }`,
      });
      const twice = (counts: pg.Texture) =>
        pg.computePass(counts.name, {
          writes: { counts },
          run(pass, resources, context) {
            context.use(shader, resources);
            pass.dispatchWorkgroups(1);
            pass.dispatchWorkgroups(1);
          },
        });
      const passes = [twice(counts), twice(counts.next())];
      using graph = new pg.RenderGraph(device, { size, passes, outputs: [counts.next()] });
      graph.execute();
      graph.execute();
      assertSame([...(await graph.read(counts.next())).data], [15]);
    }
  },

  async "a buffer that a pass computes is the uniform of another, whole or from an offset"(device) {
    const computed = pg.buffer("computed", { size: 256 + 8 });
    const shader = pg.shaderInfo({
      bindings: { out: { storage: ["f32"], access: "read_write" } },
      source: `@compute @workgroup_size(66) fn main(@builtin(local_invocation_index) i: u32) { out[i] = f32(i + 1); }`,
    });
    const compute = pg.computePass("compute", {
      writes: { out: computed },
      run(pass, resources, context) {
        context.use(shader, resources);
        pass.dispatchWorkgroups(1);
      },
    });
    const show = (params: pg.Buffer | { buffer: pg.Buffer; offset: number }) =>
      colorOf(device, [pg.fullscreenPass("show", { ...tinted, target: frame, values: { params } }), compute]);
    assertSame(await show(computed), [1, 2]);
    assertSame(await show({ buffer: computed, offset: 256 }), [65, 66]);
    for (const offset of [4, 512, -256]) {
      await failureOf(() => show({ buffer: computed, offset }), "leaves room, and is a multiple of 256");
    }
  },

  async "a dispatch waits for the draw that writes its uniform"(device) {
    const drawn = pg.buffer("drawn", { size: 4, persistent: true });
    const seen = pg.buffer("seen", { size: 4 });
    const draw = pg.fullscreenPass("draw", {
      target: frame,
      bindings: { drawn: { storage: "u32", access: "read_write" } },
      values: { drawn },
      source: "@fragment fn main() -> @location(0) vec4f { drawn++; return vec4f(); }",
    });
    const shader = pg.shaderInfo({
      bindings: { drawn: { uniform: { count: "u32" } }, seen: { storage: "u32", access: "read_write" } },
      source: "@compute @workgroup_size(1) fn main() { seen = drawn.count; }",
    });
    const look = pg.computePass("look", {
      reads: { drawn: drawn.as("uniform") },
      writes: { seen: { target: seen, overwrite: true } },
      run(pass, resources, context) {
        context.use(shader, resources);
        pass.dispatchWorkgroups(1);
      },
    });
    using graph = new pg.RenderGraph(device, { size, passes: [draw, look], outputs: [seen] });
    for (const count of [1, 2, 3]) {
      graph.execute();
      assertSame([...new Uint32Array(await graph.read(seen))], [count]);
    }
  },

  async "a raw buffer is a uniform, between draws that give fields"(device) {
    const buffer = device.createBuffer({ size: 512, usage: GPUBufferUsage.UNIFORM | GPUBufferUsage.COPY_DST });
    device.queue.writeBuffer(buffer, 0, Float32Array.of(1, 2));
    device.queue.writeBuffer(buffer, 256, Float32Array.of(10, 20));
    const shader = pg.shaderInfo({ ...tinted, include: [pg.fullscreenVertex], blend: "additive" });
    const draw = pg.renderPass("draw", {
      color: [frame],
      run(pass, _, context) {
        for (const params of [buffer, { red: 100, green: 200 }, { buffer, offset: 256 }]) {
          context.use(shader, { params });
          pass.draw(3);
        }
      },
    });
    assertSame(await colorOf(device, [draw]), [111, 222]);
    buffer.destroy();
  },

  async "a buffer that is read as storage cannot be bound as a uniform"(device) {
    const params = pg.dataBuffer("params", Float32Array.of(3, 4));
    const shader = pg.shaderInfo({ ...tinted, include: [pg.fullscreenVertex] });
    const draw = (params: pg.Buffer) =>
      pg.renderPass("draw", {
        reads: { params },
        color: [frame],
        run(pass, resources, context) {
          context.use(shader, resources);
          pass.draw(3);
        },
      });
    assertSame(await colorOf(device, [draw(params.as("uniform"))]), [3, 4]);
    await failureOf(() => colorOf(device, [draw(params)]), `as("uniform")`);
  },

  async "one source gives a pipeline for each choice of entry points"(device) {
    const source = `
      @vertex fn nowhere() -> @builtin(position) vec4f { return vec4f(); }
      @fragment fn red() -> @location(0) vec4f { return vec4f(1, 0, 0, 1); }
      @fragment fn green() -> @location(0) vec4f { return vec4f(0, 1, 0, 1); }`;
    const show = (entryPoints?: pg.EntryPoints) =>
      colorOf(device, [pg.fullscreenPass("show", { target: frame, source, entryPoints })]);
    assertSame(await show({ vertex: "fullscreen_vertex", fragment: "red" }), [255, 0]);
    assertSame(await show({ vertex: "fullscreen_vertex", fragment: "green" }), [0, 255]);
    assertSame(await show({ vertex: "nowhere", fragment: "green" }), [0, 0]);
    await failureOf(() => show({ vertex: "nowhere", fragment: "blue" }), `no @fragment function "blue"`);
    await failureOf(() => show({ vertex: "nowhere" }), `"red" and "green". Choose one with entryPoints`);
  },

  async "compute entry points of one source run one after another"(device) {
    const total = pg.buffer("total", { size: 4 });
    const steps = pg.shaderInfo({
      bindings: { total: { storage: "u32", access: "read_write" } },
      source: `@compute @workgroup_size(1) fn add() { total += 3; }
        @workgroup_size(1) @compute fn square() { total *= total; }`,
    });
    const shaders = ["add", "square"].map((compute) => ({ ...steps, entryPoints: { compute } }));
    const both = pg.computePass("both", {
      writes: { total },
      run(pass, resources, context) {
        for (const shader of shaders) {
          context.use(shader, resources);
          pass.dispatchWorkgroups(1);
        }
      },
    });
    using graph = new pg.RenderGraph(device, { size, passes: [both], outputs: [total] });
    graph.execute();
    assertSame([...new Uint32Array(await graph.read(total))], [9]);
  },

  async "a custom material runs the entry point that it chooses"(device) {
    const shader = pg.shaderInfo({
      entryPoints: { fragment: "green" },
      include: [pg.sceneVertex],
      source: `@fragment fn red() -> @location(0) vec4f { return vec4f(1, 0, 0, 1); }
        @fragment fn green() -> @location(0) vec4f { return vec4f(0, 1, 0, 1); }`,
    });
    const scene = new pg.Scene();
    scene.add({ mesh: pg.boxMesh(), material: pg.customMaterial(shader, {}) });
    const camera = new pg.Camera({ position: [0, 0, 3] });
    const depth = pg.texture("depth", { format: "depth32float" });
    assertSame(await colorOf(device, [pg.scenePass({ scene, camera, target: frame, depth })]), [0, 255]);
  },
};
