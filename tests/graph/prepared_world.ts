/** A frame with much to build late, for Deno and for Chromium. */

import * as pg from "@passgraph/core";

/** Prepares a graph and then puts it through its paces. Gives the steps in which `countPipelines` grew. */
export async function exerciseWorld(
  device: GPUDevice,
  countPipelines: () => number,
  dynamicScale?: pg.DynamicScale,
): Promise<string[]> {
  const scene = new pg.Scene(), lines = new pg.DebugLines(), camera = new pg.Camera({ position: [0, 0, 5] });
  const map = { format: "rgba8unorm", width: 4, height: 4, data: new Uint8Array(64).fill(200) } as const;
  const sky = { format: "rgba32float", width: 512, height: 256, data: new Float32Array(2 ** 19).fill(1) } as const;
  const mesh = pg.sphereMesh(1, 8);
  const states = { blend: "alpha", rasterizer: "cull-none" } as const;
  scene.add({ mesh, material: pg.litMaterial({ colorMap: map }) });
  scene.add({ mesh, material: pg.unlitMaterial({ color: [1, 1, 1, 0.5], states }), position: [0, 0, 10] });
  const hidden = scene.add({ mesh, material: pg.unlitMaterial({ colorMap: map }), visible: false });

  const color = pg.texture("color", { format: "rgba16float", samples: 4, dynamicScale });
  const depth = pg.texture("depth", { format: "depth32float", samples: 4, dynamicScale });
  const frame = pg.texture("frame", { format: "rgba8unorm" });
  scene.add({ mesh, material: pg.pbrMaterial({ emissiveMap: color.next().previous() }), position: [0, 0, 12] });
  let isOpen = false;
  const switched = [
    pg.scenePass({ scene, camera, target: color, depth }),
    pg.skybox({ camera, sky, target: color.next(), depth }),
    pg.fullscreenPass("haze", {
      target: frame.next(),
      bindings: { depth: { texture: "2d", sample: "depth" } },
      values: { depth: pg.resolvedDepth(depth) },
      blend: "additive",
      when: () => isOpen,
      source: "@fragment fn main() -> @location(0) vec4f { return vec4f(textureLoad(depth, vec2u(), 0)); }",
    }),
    pg.debugLines({ camera, lines, target: frame.next().next(), depth }),
  ];
  const effects = [pg.bloom(), pg.toneMap(), pg.vignette()];
  using graph = new pg.RenderGraph(device, {
    size: [16, 16],
    passes: [...switched, pg.post({ source: color.next(), target: frame, effects })],
    outputs: [frame.next().next()],
    off: switched,
  });
  await graph.prepare();

  const late: string[] = [];
  function step(name: string, change: () => void): void {
    const before = countPipelines();
    change();
    graph.execute();
    if (countPipelines() > before) late.push(name);
  }
  for (let state = 0; state < 16; state++) {
    step(`switches ${state}`, () => switched.forEach((pass, i) => graph.setEnabled(pass, !!(state >> i & 1))));
  }
  for (let state = 0; state < 8; state++) {
    step(`effects ${state}`, () => effects.forEach((effect, i) => graph.setEnabled(effect, !!(state >> i & 1))));
  }
  step("gate", () => isOpen = true);
  step("point light", () => scene.lights.push({ kind: "point", position: [0, 2, 2] }));
  step("shown", () => hidden.visible = true);
  step("glass in view", () => camera.position = [0, 0, 20]);
  step("pole", () => camera.target = [0, 100, 19]);
  for (const fov of [5, 15, 40]) step(`zoom ${fov}`, () => camera.fov = fov);
  for (const style of [{}, { width: 3 }, { depthTest: true }, { width: 3, depthTest: true }]) {
    step(`lines ${JSON.stringify(style)}`, () => lines.box({}, style));
    step(`far, mixed lines ${JSON.stringify(style)}`, () => {
      lines.box({}, style);
      lines.sphere({ center: [1e6, 0, 0] }, { ...style, color: [1, 0, 0] });
    });
  }
  await graph.settled();
  return late;
}
