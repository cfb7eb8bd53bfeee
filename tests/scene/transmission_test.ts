import { assert, assertEquals } from "@std/assert";
import * as pg from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { assertClose, bytesImage, callsTo, cubeOf, front, picture, QUAD, sceneOf } from "./stage.ts";

/** Head-on, glass of index 1.5 reflects 4% and lets the rest through. Nothing lights these scenes. */
const THROUGH = 0.96;
const glass = (options: pg.PbrOptions = {}) => pg.pbrMaterial({ transmission: 1, roughness: 0, ...options });
const pane = (z: number, material: pg.Material, more = {}) => ({ mesh: QUAD, material, position: [0, 0, z], ...more });
const wall = (color: number[]) => pane(-5, pg.unlitMaterial({ color }), { scale: 50 });
const SKY = cubeOf(2, () => [1, 2, 4]);

/** A wall at z = -5 whose red is 4 + x, and so are its green and blue. Its alpha is 1. */
const ramp = (expression = "4 + in.world.x") => {
  const source = `@fragment fn main(in: Surface) -> @location(0) vec4f { return vec4f(vec3f(${expression}), 1); }`;
  return pane(-5, pg.customMaterial(pg.shaderInfo({ include: [pg.sceneVertex], source }), {}), { scale: 50 });
};

function dark(...objects: pg.ObjectOptions[]): pg.Scene {
  return Object.assign(sceneOf(...objects), { ambient: [0, 0, 0] });
}

type View = { scene: pg.Scene; camera: pg.Camera; target: pg.Texture; depth: pg.Texture };
type Layout = (view: View) => { passes: pg.Pass[]; last?: pg.Texture };
type Options = { layout?: Layout; samples?: 1 | 4; side?: number; camera?: pg.Camera };

const phased: Layout = (view) => ({ passes: [pg.scenePasses(view)] });

function graphOf(device: GPUDevice, scene: pg.Scene, options: Options = {}) {
  const { layout = phased, samples, side = 33, camera = front() } = options;
  const target = pg.texture("color", { format: "rgba16float", samples });
  const depth = pg.texture("depth", { format: "depth32float", samples });
  const { passes, last = target } = layout({ scene, camera, target, depth });
  const graph = new pg.RenderGraph(device, { size: [side, side], passes, outputs: [last] });
  return Object.assign(graph, {
    async shot() {
      graph.execute();
      return picture(await graph.read(last));
    },
  });
}

async function shoot(device: GPUDevice, scene: pg.Scene, options?: Options) {
  using graph = graphOf(device, scene, options);
  return await graph.shot();
}

const skyAfter = (view: View, target = view.target.next()) => pg.skybox({ ...view, target, sky: SKY });

const LAYOUTS: Record<string, Layout> = {
  scenePasses: (view) => ({ passes: [pg.scenePasses({ ...view, sky: SKY })] }),
  "scenePass, then skybox": (view) => ({ passes: [pg.scenePass(view), skyAfter(view)], last: view.target.next() }),
  "the same over a background": (view) => ({
    passes: [pg.scenePass({ ...view, background: [9, 9, 9, 1] }), skyAfter(view)],
    last: view.target.next(),
  }),
  "by hand": (view) => {
    const last = view.target.next().next();
    const rest = pg.scenePass({ ...view, target: last, depth: view.depth.next(), only: "blended" });
    return { passes: [pg.scenePass({ ...view, only: "opaque" }), skyAfter(view), rest], last };
  },
  "by hand, after a prepass": (view) => {
    const { passes, last } = LAYOUTS["by hand"]({ ...view, depth: view.depth.next() });
    return { passes: [pg.scenePass({ ...view, target: undefined }), ...passes], last };
  },
  "over a sky and a prepass": (view) => {
    const last = view.target.next();
    const before = [pg.skybox({ ...view, depth: undefined, sky: SKY }), pg.scenePass({ ...view, target: undefined })];
    return { passes: [...before, pg.scenePasses({ ...view, target: last, depth: view.depth.next() })], last };
  },
};

gpuTest("glass tints the objects and the sky behind it, however the passes are listed", async (device) => {
  const scene = dark(
    pane(0, glass({ color: [1, 0.5, 0.25] })),
    pane(-1, pg.unlitMaterial({ color: [8, 8, 8] }), { position: [-1, 0, -1] }),
    pane(1, pg.unlitMaterial({ color: [0, 0, 0, 0.5], alphaMode: "blend" }), { position: [0, -1, 1] }),
  );
  for (const [name, layout] of Object.entries(LAYOUTS)) {
    for (const samples of [1, 4] as const) {
      const { at } = await shoot(device, scene, { layout, samples });
      const found = [at(12, 12), at(20, 12), at(20, 20), at(30, 2)].flatMap((pixel) => [...pixel]);
      const through = [[8, 4, 2], [1, 1, 1], [0.5, 0.5, 0.5]].flatMap((rgb) => [...rgb.map((c) => c * THROUGH), 1]);
      assertClose(found, [...through, 1, 2, 4, 1], 0.004, `${name}, ${samples} samples:`);
    }
  }
});

gpuTest("where the sky can only come later, glass shows the environment in its place", async (device) => {
  const environment = pg.skyLight({ source: SKY, size: 8 }), copy = pg.texture("copy", { format: "rgba16float" });
  const layout: Layout = (view) => {
    const reader = pg.copyPass("look", { source: view.target, target: copy, sideEffect: true });
    const passes = [environment, pg.scenePass({ ...view, environment }), reader, skyAfter(view)];
    return { passes, last: view.target.next() };
  };
  const { at } = await shoot(device, dark(pane(0, glass({ color: [1, 0.5, 0] }))), { layout });
  assertClose(at(16, 16), [1, 2 * (0.04 + 0.5 * THROUGH), 4 * 0.04, 1], 0.01);
});

gpuTest("a target that cannot be sampled gets the same glass", async (device) => {
  const usage = GPUTextureUsage.RENDER_ATTACHMENT;
  const own = device.createTexture({ size: [33, 33], format: "depth24plus", usage });
  const scene = dark(
    pane(0, glass({ color: [1, 0.5, 0.25] })),
    pane(-1, pg.unlitMaterial(), { position: [-1, 0, -1] }),
  );
  const layout: Layout = (view) => LAYOUTS.scenePasses({ ...view, depth: pg.importTexture("own", own) });
  const { at } = await shoot(device, scene, { layout });
  assertClose([...at(12, 16), ...at(20, 16)].map((x) => x / THROUGH), [1, 0.5, 0.25, 1 / THROUGH, 1, 1, 1]);
  own.destroy();
});

gpuTest("further glass and blended objects show through glass, in their order", async (device) => {
  const veil = (color: number[]) => pg.unlitMaterial({ color: [...color, 0.5], alphaMode: "blend" });
  const scene = dark(
    wall([4, 4, 4]),
    pane(-6, veil([9, 9, 9])),
    pane(2, glass({ color: [1, 0.5, 1], thickness: 0.1 })),
    pane(-1, glass({ color: [0.5, 1, 1], emissive: [0, 0, 1] })),
    pane(0, veil([0, 2, 0])),
    pane(-2, veil([2, 0, 0])),
    pane(3, veil([0, 0, 2])),
  );
  const farGlass = [3 * 0.5 * THROUGH, 2 * THROUGH, 2 * THROUGH + 1];
  const nearGlass = [farGlass[0] / 2, (farGlass[1] / 2 + 1) * 0.5, farGlass[2] / 2].map((c) => c * THROUGH);
  for (const [samples, reversedDepth] of [[1, false], [4, true]] as const) {
    const camera = Object.assign(front(), { reversedDepth });
    const { at } = await shoot(device, scene, { samples, camera });
    assertClose(at(16, 16), [nearGlass[0] / 2, nearGlass[1] / 2, nearGlass[2] / 2 + 1, 1]);
  }

  // A thin shell has two walls, and a volume's thickness stands for both.
  const box = (thickness: number) => ({ mesh: pg.boxMesh(2), material: glass({ doubleSided: true, thickness }) });
  assertClose((await shoot(device, dark(wall([1, 1, 1]), box(0)))).at(16, 16), [THROUGH ** 2]);
  assertClose((await shoot(device, dark(wall([1, 1, 1]), box(2)))).at(16, 16), [THROUGH]);
});

gpuTest("over nothing, glass is as transparent as it is clear; and its own alpha fades it", async (device) => {
  const material = glass({ color: [1, 0.5, 0], emissive: [0, 0, 1] }), scene = dark(pane(0, material));
  using graph = graphOf(device, scene);
  assertClose((await graph.shot()).at(16, 16), [0, 0, 1, 1 - THROUGH / 2]);
  material.set({ color: [1, 0.5, 0, 0.25], alphaMode: "blend" });
  assertClose((await graph.shot()).at(16, 16), [0, 0, 0.25, (1 - THROUGH / 2) / 4]);
  scene.add(wall([1, 1, 1]));
  assertClose((await graph.shot()).at(16, 16), [0.75 + THROUGH / 4, 0.75 + THROUGH / 8, 1, 1]);
});

gpuTest("a volume bends sight by Snell's law, for each colour, and absorbs by Beer's", async (device) => {
  const material = glass({ thickness: 0.5, ior: 2, specularIntensity: 0 }), scene = dark(ramp());
  const slab = scene.add(pane(0, material, { scale: 2 }));
  slab.setAxisAngle([0, 1, 0], 45);
  using graph = graphOf(device, scene);
  // The normal leans to +X, so the ray turns to -X, by 45 degrees less the angle of refraction.
  const seen = (ior: number, path: number) => 4 - path * Math.sin(Math.PI / 4 - Math.asin(Math.SQRT1_2 / ior));
  assertClose((await graph.shot()).at(16, 16), [seen(2, 1), seen(2, 1), seen(2, 1), 1], 0.002);
  slab.setScale(2, 2, 4);
  material.set({ attenuationColor: [0.5, 1, 0], attenuationDistance: 0.5 });
  assertClose((await graph.shot()).at(16, 16), [seen(2, 2) / 16, seen(2, 2), 0], 0.002);
  material.set({ attenuationDistance: Infinity, dispersion: 20 });
  assertClose((await graph.shot()).at(16, 16), [seen(1.5, 2), seen(2, 2), seen(2.5, 2), 1], 0.002);
  material.set({ thickness: 0 });
  assertClose((await graph.shot()).at(16, 16), [4, 4, 4], 0.002);
});

gpuTest("rough glass blurs what lies behind it, by an angle, and keeps its light", async (device) => {
  const material = glass({ specularIntensity: 0 }),
    scene = dark(ramp("step(0, in.world.x)"), pane(0, material, { scale: 9 }));
  /** The share of the width that the edge takes to go from a tenth to nine tenths. */
  async function edge(side: number, options: pg.PbrOptions): Promise<number> {
    material.set(options);
    const { at } = await shoot(device, scene, { side });
    const row = Array.from({ length: side }, (_, x) => at(x, side / 2)[0]);
    assertClose([row.reduce((sum, x) => sum + x) / side], [0.5], 0.01);
    return row.filter((x) => x > 0.1 && x < 0.9).length / side;
  }
  const widths = [];
  for (const roughness of [0, 0.5, 0.8]) widths.push(await edge(64, { roughness }));
  assert(widths[0] === 0 && widths[1] > 0.04 && widths[2] > 1.5 * widths[1], `${widths}`);
  assertClose([await edge(128, { roughness: 0.8 })], [widths[2]], 0.02);
  assertEquals(await edge(64, { ior: 1 }), 0);
});

gpuTest(
  "glass neither bends nor blurs what stands in front of it, and keeps what lies right behind",
  async (device) => {
    const red = pg.unlitMaterial({ color: [50, 0, 0] });
    const blocker = pane(3, red, { scale: 0.25 });
    const slanted = { scale: 2, rotation: [0, Math.sin(Math.PI / 8), 0, Math.cos(Math.PI / 8)] };
    const clear = { specularIntensity: 0, ior: 2 };
    for (const [samples, reversedDepth] of [[1, false], [4, true]] as const) {
      const camera = new pg.Camera({ position: [0, 0, 10], height: 4, reversedDepth });
      for (const options of [{ thickness: 1 }, { thickness: 1, roughness: 0.5 }]) {
        const scene = dark(wall([0, 1, 0]), pane(0, glass({ ...clear, ...options }), slanted), blocker);
        const { at } = await shoot(device, scene, { samples, camera });
        assertClose(at(16, 16), [50, 0, 0]);
        for (let x = 19; x < 27; x++) assertClose(at(x, 16), [0, 1, 0], 0.004, `at ${x}:`);
      }
      const label = pane(-0.001, red, { ...slanted, scale: 0.5 });
      const { at } = await shoot(device, dark(wall([0, 1, 0]), pane(0, glass(clear), slanted), label), {
        samples,
        camera,
      });
      assertClose(at(16, 16), [50, 0, 0]);
    }
  },
);

gpuTest("a light behind rough glass glows through it", async (device) => {
  const scene = dark(pane(0, glass({ color: [1, 0.5, 0], roughness: 0.5, specularIntensity: 0 })));
  scene.lights = [{ kind: "directional", direction: [0, 0, 1] }];
  // pi D V at the lobe's peak is 1 / (4 alpha^2).
  assertClose((await shoot(device, scene)).at(16, 16), [4, 2, 0]);
});

gpuTest("glass in a viewport takes in nothing from beside it", async (device) => {
  const scene = dark(
    ramp("4 + in.world.x"),
    pane(0, glass({ roughness: 1, thickness: 9, specularIntensity: 0 }), { scale: 9 }),
  );
  const camera = Object.assign(front(), { viewport: [0.5, 0, 0.5, 0.5] });
  const whole = (view: View) => pg.scenePasses({ ...view, background: [100, 100, 100, 1] });
  const { at } = await shoot(device, scene, { camera, side: 64, layout: (view) => ({ passes: [whole(view)] }) });
  for (const [x, y] of [[32, 31], [48, 16], [63, 31]]) assertClose(at(x, y), [4 + (x - 47.5) / 8], 0.12);
  assertClose(at(31, 32), [100]);

  const views = () => [camera.view([64, 64])];
  const layout: Layout = (view) => ({ passes: [pg.scenePasses({ ...view, views, background: [8, 8, 8, 1] })] });
  assert((await shoot(device, scene, { camera, side: 64, layout })).at(32, 31)[0] < 4);
});

gpuTest("a cube capture shows glass, and leaves out the phase for glass that it excludes", async (device) => {
  const scene = dark(), ball = scene.add(pane(-2, glass({ color: [1, 0.5, 0.25] })));
  for (const more of [{}, { samples: 4, facesPerFrame: 2 }, { exclude: [ball] }] as const) {
    const target = pg.texture("probe", { format: "rgba16float", dimension: "cube", size: 9 });
    const passes = (face: pg.CubeFace) => LAYOUTS["scenePass, then skybox"]({ ...face, scene }).passes;
    using graph = new pg.RenderGraph(device, {
      size: [1, 1],
      passes: [pg.cubeCapture({ target, passes, ...more })],
      outputs: [target],
    });
    graph.execute();
    const cube = await graph.read(target);
    const middleOf = (layer: number) => pg.toFloats(cube, { layer }).subarray(4 * 40, 4 * 41);
    const isLeftOut = "exclude" in more;
    assertClose([...middleOf(5), ...middleOf(0)], [...isLeftOut ? [1, 2, 4] : Array(3).fill(THROUGH), 1, 1, 2, 4]);
    assertEquals(graph.plan.order.some((name) => name.includes("transmissive")), !isLeftOut);
  }
});

gpuTest(
  "a depth pass, or one of opaque objects, keeps only the points of glass that block most light",
  async (device) => {
    const half = (...bytes: number[]) => ({ image: bytesImage(2, ...bytes), sampler: "nearest" } as const);
    const cases: [pg.PbrOptions, number[]][] = [
      [{}, [0, 0]],
      [{ transmission: 0.3 }, [1, 1]],
      [{ transmissionMap: half(100, 0, 0, 0, 200, 0, 0, 0) }, [1, 0]],
      [{ metallic: 1, metallicRoughnessMap: half(0, 0, 0, 0, 0, 0, 255, 0) }, [0, 1]],
    ];
    const scene = new pg.Scene(), quad = scene.add({ mesh: QUAD }), id = pg.texture("id", { format: "r32uint" });
    const [shadow, depth] = ["shadow", "depth"].map((name) => pg.texture(name, { format: "depth32float" }));
    const passes = [
      pg.scenePass({ scene, camera: front(), depth: shadow }),
      pg.scenePass({ scene, camera: front(), depth, outputs: { id }, only: "opaque" }),
    ];
    using graph = new pg.RenderGraph(device, { size: [33, 33], passes, outputs: [shadow, id] });
    for (const [options, expected] of cases) {
      quad.material = glass(options);
      graph.execute();
      const [depths, ids] = await Promise.all([graph.read(shadow), graph.read(id)]);
      const pixels = [16 * 33 + 12, 16 * 33 + 20];
      assertEquals(pixels.map((i) => Number(depths.data[i] < 1)), expected);
      assertEquals(pixels.map((i) => Number(ids.data[i] > 0)), expected);
    }
  },
);

gpuTest("glass that is partly solid shows the right share of what lies behind it", async (device) => {
  const transmissionMap = { image: bytesImage(2, 0, 0, 0, 0, 102, 0, 0, 0), sampler: "nearest" } as const;
  const scene = dark(pane(0, glass({ transmissionMap, specularIntensity: 0, emissive: [1, 0, 0] })), wall([0, 5, 0]));
  for (const [name, layout] of Object.entries(LAYOUTS)) {
    for (const samples of name.includes("prepass") ? [1, 4] as const : [1] as const) {
      const { at } = await shoot(device, scene, { layout, samples });
      assertClose([...at(12, 16), ...at(20, 16)], [1, 0, 0, 1, 1, 2, 0, 1], 0.004, name);
    }
  }
});

gpuTest(
  "the phase comes and goes with the glass, writes its outputs, and rests and is prepared as others are",
  async (device) => {
    const material = pg.pbrMaterial({ color: [0.5, 1, 1], roughness: 0 }), scene = dark(wall([1, 1, 1]));
    const quad = scene.add(pane(0, material));
    const id = pg.texture("id", { format: "r32uint" }), albedo = pg.texture("albedo", { format: "rgba16float" });
    const target = pg.texture("color", { format: "rgba16float" }),
      depth = pg.texture("depth", { format: "depth32float" });
    for (const make of [pg.scenePass, pg.scenePasses]) {
      material.set({ transmission: 0 });
      const passes = [make({ scene, camera: front(), target, depth, outputs: { id, albedo } })];
      using graph = new pg.RenderGraph(device, { size: [33, 33], passes, outputs: [target, id, albedo] });
      const middle = async (texture: pg.Texture) => picture(await graph.read(texture)).at(16, 16);
      graph.execute();
      const plain = graph.plan.order;
      assertEquals(plain, make === pg.scenePass ? ["scene:color"] : ["scene:color/opaque", "scene:color/blended"]);

      material.set({ transmission: 1 });
      quad.visible = false;
      await graph.prepare();
      quad.visible = true;
      assertEquals(callsTo(device, "createRenderPipeline", () => graph.execute()), []);
      assertClose([...await middle(target), ...await middle(albedo)], [THROUGH / 2, THROUGH, THROUGH, 1, 0.5, 1, 1, 1]);
      assertEquals((await middle(id))[0], quad.id);
      assertEquals(callsTo(GPUCommandEncoder.prototype, "beginRenderPass", () => graph.execute()), []);

      material.set({ transmission: 0 });
      graph.execute();
      assertEquals(graph.plan.order, plain);
      await graph.settled();
    }
  },
);

gpuTest(
  "glass as an override, at a dynamic scale, and with all eight uniforms taken",
  async (device) => {
    const scene = dark(pane(0, glass({ color: [0, 0, 0] })), pane(-1, pg.unlitMaterial()));
    const piece = (): pg.Lighting => ({
      piece: {
        bindings: { part: { uniform: { share: "f32" } } },
        include: [pg.viewData],
        source: "fn shadow(light: u32, p: Point) -> f32 { return part.share; }",
      },
      values: { part: { share: 1 } },
    });
    const dynamicScale = pg.dynamicScale(() => 0.5);
    const target = pg.texture("color", { format: "rgba16float", dynamicScale });
    const depth = pg.texture("depth", { format: "depth24plus-stencil8", dynamicScale });
    const view = { scene, camera: front(), target, depth, sky: SKY, lighting: Array.from({ length: 4 }, piece) };
    const passes = [pg.scenePasses({ ...view, override: glass({ color: [1, 0.5, 0.25], thickness: 1 }) })];
    using graph = new pg.RenderGraph(device, { size: [66, 66], passes, outputs: [target] });
    graph.execute();
    const { at } = picture(await graph.read(target));
    assertClose([...at(23, 16), ...at(25, 16)], [...[1, 0.5, 0.25].map((c) => c * THROUGH ** 2), 1, 1, 2, 4, 1]);
  },
);
