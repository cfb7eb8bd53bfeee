import * as pg from "@passgraph/core";
import { exerciseWorld } from "../graph/prepared_world.ts";
import { runThree } from "../graph/three_world.js";

export const three = async () => await runThree(await pg.requestDevice(), 4);

/** The steps that built a pipeline after `prepare`, and whether that built its own in the background. */
export async function prepared() {
  const device = await pg.requestDevice(), counts = { plain: 0, background: 0 };
  for (const method of ["createRenderPipeline", "createComputePipeline"]) {
    for (const [name, count] of [[method, "plain"], [`${method}Async`, "background"]]) {
      const create = device[name].bind(device);
      device[name] = (descriptor) => (counts[count]++, create(descriptor));
    }
  }
  const late = await exerciseWorld(device, () => counts.plain + counts.background);
  return { late, ...counts };
}

export async function brokenWhileOff() {
  const frame = pg.texture("frame", { format: "rgba8unorm" });
  const passes = [pg.fullscreenPass("broken", { target: frame, source: "@fragment\nfn main() { oops(); }" })];
  using graph = new pg.RenderGraph(await pg.requestDevice(), { size: [1, 1], passes, outputs: [frame], off: passes });
  return await graph.prepare().then(() => "no error", (error) => error.message);
}

/**
 * A bundle draws a multisampled wall at depth 0.5 with stencil 5. A single-sample pass asks which planes show there, with
 * one query fewer in each frame, and an encoder pass copies the answers.
 */
export async function commands() {
  const z = pg.texture("z", { format: "depth24plus-stencil8", samples: 4 });
  const color = pg.texture("color", { format: "rgba8unorm" });
  const results = pg.buffer("results", { size: 32 }), copy = pg.buffer("copy", { size: 32 });
  const plane = (stencil) =>
    pg.shaderInfo({
      stencil,
      colorWrite: false,
      bindings: { params: { uniform: { z: "f32" } } },
      source: `@vertex fn vertex(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, params.z, 1);
      }
      @fragment fn fragment() {}`,
    });
  const wall = plane({ passOp: "replace", reference: 5 });
  const questions = [[5, 0.25], [4, 0.25], [5, 0.75], [5, 0.25]]
    .map(([reference, z]) => ({ shader: plane({ compare: "equal", reference }), params: { z } }));
  const arrived = [];
  const passes = [
    pg.renderPass("wall", {
      depth: z,
      run: (pass, _, context) =>
        pg.drawBundle(pass, context, {
          name: "wall",
          dependsOn: [],
          record(bundle) {
            context.use(wall, { params: { z: 0.5 } });
            bundle.draw(3);
          },
        }),
    }),
    pg.renderPass("ask", {
      color: [color],
      depth: { test: pg.resolvedDepth(z) },
      occlusion: results,
      run(pass, _, context) {
        questions.forEach(({ shader, params }, index) => {
          if (index < context.frame) return;
          pass.beginOcclusionQuery(index);
          context.use(shader, { params });
          pass.draw(3);
          pass.endOcclusionQuery();
        });
      },
    }),
    pg.encoderPass("copy", {
      reads: { results },
      writes: { copy },
      run: (encoder, { results, copy }) => encoder.copyBufferToBuffer(results, 0, copy, 0, 32),
    }),
    pg.readback({ source: copy, onData: (bytes) => arrived.push([...new BigUint64Array(bytes)].map((n) => +(n > 0))) }),
  ];
  using graph = new pg.RenderGraph(await pg.requestDevice(), { size: [4, 4], passes });
  while (arrived.length < 2) {
    graph.execute();
    await graph.settled();
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
  return arrived.slice(0, 2);
}

async function paint(options, clear) {
  const device = await pg.requestDevice();
  const canvas = Object.assign(document.querySelector("canvas"), { width: 320, height: 180 });
  canvas.style.background = "rgb(0 0 200)";
  const frame = pg.canvasTarget(device, canvas, options);
  const passes = [pg.renderPass("paint", { color: [{ target: frame, clear }], run() {} })];
  using graph = new pg.RenderGraph(device, { size: [320, 180], passes, outputs: [frame] });
  graph.execute();
  const [red] = (await graph.read(frame, { x: 0, y: 0 })).data;
  const { format, toneMapping } = canvas.getContext("webgpu").getConfiguration();
  return { red, format, mode: toneMapping.mode };
}

export const transparent = () => paint({ transparent: true }, [0.4, 0, 0, 0.5]);
export const hdr = () => paint({ hdr: true }, [3, 0.4, 0, 1]);

export const refusedDevice = () => pg.requestDevice({ limits: { maxBindGroups: 1000 } }).catch(String);
export async function betterDevice() {
  const { limits } = await pg.requestDevice({ limits: { maxStorageBuffersPerShaderStage: 9 } });
  return limits.maxStorageBuffersPerShaderStage;
}
