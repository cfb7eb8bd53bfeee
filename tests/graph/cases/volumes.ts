/** 3D and cube-array textures. These cases run under Deno and in Chromium. */

import * as pg from "@passgraph/core";
import { assertNear, assertSame, type Cases } from "./case.ts";

const format = "rgba8unorm";

/** The reds of each mip. */
function redsOf({ data, mips = [] }: pg.TextureData): number[][] {
  return [data, ...mips].map((level) => [...level].filter((_, i) => i % 4 === 0));
}

function imageOf(reds: readonly number[], shape: Omit<pg.TextureData, "format" | "data">): pg.TextureData {
  return { format, ...shape, data: Uint8Array.from(reds.flatMap((red) => [red, 0, 0, 255])) };
}

function fill(target: pg.Texture, red: number, options: Partial<pg.RenderPassOptions> = {}): pg.Pass {
  const { mip, layer } = target.range;
  const color = [{ target, clear: [red / 255, 0, 0, 1] as const }];
  return pg.renderPass(`fill ${target.name} ${mip} ${layer}`, { color, run() {}, ...options });
}

/** Samples `image` with `call`, where `x` counts the pixels of the target. */
function sample(target: pg.Texture, image: pg.Texture, call: string): pg.Pass {
  return pg.fullscreenPass(`sample ${target.name}`, {
    target,
    bindings: { image: { texture: image.dimension }, linear: { sampler: "linear" } },
    values: { image },
    source: `@fragment fn main(in: Pixel) -> @location(0) vec4f { let x = floor(in.position.x); return ${call}; }`,
  });
}

async function run(device: GPUDevice, passes: pg.Pass[], outputs: pg.Texture[], frames = 1): Promise<number[][][]> {
  const results = [];
  for (const optimize of [false, true]) {
    using graph = new pg.RenderGraph(device, { size: [3, 1], passes, outputs, optimize });
    for (let i = 0; i < frames; i++) graph.execute();
    results.push((await Promise.all(outputs.map((output) => graph.read(output)))).map(redsOf));
  }
  assertSame(results[0], results[1]);
  return results[0];
}

export const volumeCases: Cases = {
  async "a 3D data texture is filtered between its slices, and brings its own mips"(device) {
    const image = imageOf([0, 200], { width: 1, height: 1, layers: 2, dimension: "3d" });
    const table = pg.dataTexture("table", { ...image, mips: [Uint8Array.of(7, 0, 0, 255)] });
    const frame = pg.texture("frame", { format });
    const passes = [sample(frame, table, "textureSampleLevel(image, linear, vec3f(0.5, 0.5, 0.25 + x / 4), 0)")];
    assertSame(await run(device, passes, [frame, table]), [[[0, 100, 200]], [[0, 200], [7]]]);
  },

  async "slices are drawn one by one, and their mips are means along all three sides"(device) {
    // The first is computed, and the second cannot be storage.
    for (const format of ["rgba8unorm", "rgba8unorm-srgb"] as const) {
      const volume = pg.volume("volume", { format, size: [2, 1, 5], mips: "all" });
      const passes = [0, 0, 0, 255, 255].map((red, slice) => fill(volume.layer(slice), red));
      const means = format === "rgba8unorm" ? [[0, 204], [102]] : [[0, 231], [170]];
      const [all] = await run(device, [...passes, pg.generateMips(volume)], [volume]);
      assertNear(all.flat(), [0, 0, 0, 0, 0, 0, 255, 255, 255, 255, ...means.flat()], { tolerance: 1 });
    }
  },

  async "a volume is storage, has history, and is copied whole and by the slice"(device) {
    const shape = { format, size: 2 } as const;
    const volume = pg.volume("volume", shape);
    const twin = pg.volume("twin", shape);
    const back = pg.texture("back", { format, size: 2 });
    const shader = pg.shaderInfo({
      bindings: { before: { texture: "3d" }, after: { storageTexture: format, dimension: "3d" } },
      source: `@compute @workgroup_size(2, 2, 2) fn main(@builtin(global_invocation_id) id: vec3u) {
        if (id.x == 0) { textureStore(after, id, textureLoad(before, id, 0) + f32(1 + id.y + 2 * id.z) / 255); }
      }`,
    });
    const passes = [
      pg.computePass("step", {
        reads: { before: volume.previous() },
        writes: { after: volume },
        run(pass, resources, context) {
          context.use(shader, resources);
          pass.dispatchWorkgroups(1);
        },
      }),
      pg.copyPass("whole", { source: volume, target: twin }),
      pg.copyPass("out", { source: twin.layer(1), target: back }),
      pg.copyPass("in", { source: back, target: twin.next().layer(0) }),
    ];
    const [own, slice, patched] = await run(device, passes, [volume, back, twin.next()], 3);
    assertSame(own, [[3, 0, 6, 0, 9, 0, 12, 0]]);
    assertSame(slice, [[9, 0, 12, 0]]);
    assertSame(patched, [[9, 0, 12, 0, 9, 0, 12, 0]]);
  },

  async "a slice that nothing reads does not take the others with it"(device) {
    const volume = pg.volume("volume", { format, size: [1, 1, 2] });
    const first = pg.texture("first", { format, size: 1 });
    const passes = [
      fill(volume.layer(0), 9),
      pg.copyPass("copy", { source: volume.layer(0), target: first }),
      fill(volume.layer(1), 5, { reads: { first }, sideEffect: true }),
    ];
    assertSame(await run(device, passes, [volume.layer(0)]), [[[9]]]);
  },

  async "a volume keeps a copy into its last slice, though nothing has used it before"(device) {
    const flat = pg.texture("flat", { format, size: 1 });
    const volume = pg.volume("volume", { format, size: [1, 1, 2] });
    const passes = [
      fill(flat, 9),
      pg.copyPass("copy", { source: flat, target: volume.layer(1) }),
      fill(volume.layer(0), 5),
    ];
    assertSame(await run(device, passes, [volume]), [[[5, 9]]]);
  },

  async "a 3D texture is imported, and drawn into"(device) {
    const { COPY_SRC, RENDER_ATTACHMENT } = GPUTextureUsage;
    const own = device.createTexture({ format, dimension: "3d", size: [1, 1, 3], usage: COPY_SRC | RENDER_ATTACHMENT });
    const volume = pg.importTexture("volume", own);
    const passes = [fill(volume.layer(2), 8), fill(volume.layer(0), 4)];
    assertSame(await run(device, passes, [volume]), [[[4, 0, 8]]]);
    own.destroy();
  },

  async "the cubes of an array are drawn by the face, get mips, and are sampled together or alone"(device) {
    const probes = pg.texture("probes", { format, dimension: "cube-array", size: 2, layers: 12, mips: "all" });
    const [both, second] = ["both", "second"].map((name) => pg.texture(name, { format }));
    const passes = [
      ...Array.from({ length: 12 }, (_, i) => fill(probes.cube(Math.floor(i / 6)).layer(i % 6), 10 * i)),
      pg.generateMips(probes),
      sample(both, probes, "textureSampleLevel(image, linear, vec3f(0, 1, 0), u32(x) % 2, 1)"),
      sample(second, probes.cube(1), "textureSampleLevel(image, linear, vec3f(0, 0, -1), 1)"),
    ];
    assertSame(await run(device, passes, [both, second]), [[[20, 80, 20]], [[110, 110, 110]]]);
  },

  async "imageView gives a volume and a cube array their mips"(device) {
    const faces = Array.from({ length: 48 }, (_, i) => 10 * (i >> 2));
    const images = [
      [imageOf([0, 40, 80, 200], { width: 1, height: 1, layers: 4, dimension: "3d" }), "vec3f(0.75), x", [
        140,
        140,
        80,
      ]],
      [imageOf(faces, { width: 2, height: 2, layers: 12, dimension: "cube-array" }), "vec3f(0, 1, 0), 1, x", [
        80,
        80,
        80,
      ]],
    ] as const;
    for (const [image, where, expected] of images) {
      const frame = pg.texture("frame", { format });
      const shader = pg.shaderInfo({
        include: [pg.fullscreenVertex],
        bindings: { image: { texture: image.dimension! }, linear: { sampler: "linear" } },
        source: `@fragment fn main(in: Pixel) -> @location(0) vec4f {
          let x = floor(in.position.x);
          return textureSampleLevel(image, linear, ${where});
        }`,
      });
      const show = pg.renderPass("show", {
        color: [frame],
        run(pass, _, context) {
          context.use(shader, { image: pg.imageView(context, { image }) });
          pass.draw(3);
        },
      });
      assertSame(await run(device, [show], [frame]), [[[...expected]]]);
    }
  },
};
