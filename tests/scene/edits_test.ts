import { assert, assertEquals, assertThrows } from "@std/assert";
import * as pg from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { cubeOf, QUAD, random } from "./stage.ts";

const tinted = pg.shaderInfo({
  include: [pg.sceneVertex],
  bindings: { params: { uniform: { color: "vec4f" } } },
  source: `@fragment fn main(in: Surface) -> @location(0) vec4f { return vec4f(params.color.rgb, 1); }`,
});
const MESHES = [QUAD, pg.boxMesh([1, 2, 0.5]), pg.sphereMesh(1, 6), undefined];
const MAPS = [undefined, 90, 250].map((level) =>
  level && { format: "rgba8unorm", width: 1, height: 2, data: Uint8Array.of(level, 9, 200, 255, 9, level, 0, 99) }
) as (pg.TextureData | undefined)[];
const SKY = cubeOf(4, (direction) => direction.map(Math.abs));

type Options = pg.LitOptions & { params: { color: [number, number, number, number] } };
const MAKERS = [
  pg.unlitMaterial,
  pg.litMaterial,
  pg.mirrorMaterial,
  (options: Options) => pg.customMaterial(tinted, options),
] as ((options: Options) => pg.Material<Options>)[];

/** The test's own record of an object, from which a fresh scene is built. */
interface Thing {
  mesh?: pg.Mesh;
  material: number;
  position: number[];
  rotation: number[];
  scale: number[];
  visible: boolean;
  parent?: Thing;
}

interface Settings {
  override?: pg.RenderStates | pg.Material;
  samples: 1 | 4;
  split: boolean;
  sky: boolean;
  size: [number, number];
}

/** A capture, and a view of the scene in one pass or in two. */
function frameOf(scene: pg.Scene, camera: pg.Camera, settings: Settings) {
  const { samples, split, size } = settings, override = () => settings.override, sky = SKY;
  const probe = pg.texture("probe", { format: "rgba16float", dimension: "cube", size: 8 });
  const color = pg.texture("color", { format: "rgba16float", samples });
  const depth = pg.texture("depth", { format: "depth32float", samples }), view = { scene, camera, probe, override };
  const passes = [
    pg.cubeCapture({
      target: probe,
      passes: (face) => [pg.scenePass({ ...face, scene }), pg.skybox({ ...face, target: face.target.next(), sky })],
    }),
    pg.scenePass({ ...view, target: color, depth, only: split ? "opaque" : undefined }),
    ...split ? [pg.scenePass({ ...view, target: color.next(), depth: depth.next(), only: "blended" })] : [],
  ];
  const output = split ? color.next().next() : color.next();
  passes.push(pg.skybox({ name: "sky", target: output, depth: split ? depth.next() : depth, camera, sky }));
  return { passes, outputs: [output], size, off: settings.sky ? [] : ["sky"] };
}

async function editAtRandom(device: GPUDevice, seed: number, rounds: number) {
  const next = random(seed), signed = (by: number) => by * (2 * next() - 1);
  const three = (by: number) => [signed(by), signed(by), signed(by)];
  const pick = <T>(list: readonly T[]) => list[Math.floor(next() * list.length)];
  const color = (): Options["params"]["color"] => [next(), next(), next(), 0.3 + 0.7 * next()];
  const recipes: Options[] = Array.from({ length: 8 }, () => ({ color: color(), params: { color: color() } }));
  const makeMaterials = () => recipes.map((options, i) => MAKERS[i % 4](options));
  const scene = new pg.Scene(), materials = makeMaterials(), objects = new Map<Thing, pg.SceneObject>();
  const camera = new pg.Camera({ position: [0, 0, 9] }), hidden: Thing[] = [];
  const settings: Settings = { samples: 1, split: false, sky: true, size: [24, 16] };
  let frame = frameOf(scene, camera, settings), failing = false;
  using graph = new pg.RenderGraph(device, frame);
  using other = new pg.RenderGraph(device, frame);

  const below = (thing: Thing | undefined, root: Thing): boolean =>
    !!thing && (thing === root || below(thing.parent, root));
  const onOne = (edit: (thing: Thing, object: pg.SceneObject) => unknown) => () =>
    objects.size && edit(...pick([...objects]));
  function add() {
    const parent = next() < 0.3 ? pick([...objects.keys()]) : undefined, material = Math.floor(next() * 8);
    const place = { position: three(3), rotation: [...three(1), 1], scale: three(1.5) };
    const thing = { ...place, mesh: pick(MESHES), material, visible: true, parent };
    objects.set(thing, scene.add({ ...thing, material: materials[material], parent: parent && objects.get(parent) }));
  }
  function restyle(changes: Partial<Options>) {
    const i = Math.floor(next() * 8);
    materials[i].set(changes);
    recipes[i] = { ...recipes[i], ...changes };
  }
  const edits = [
    ...Array(5).fill(add),
    onOne((root, object) => {
      object.remove();
      for (const thing of objects.keys()) if (below(thing, root)) objects.delete(thing);
    }),
    onOne((thing, object) => object.setPosition(...(thing.position = three(3)) as [number, number, number])),
    onOne((thing, object) => object.setScale(...(thing.scale = three(1.5)) as [number, number, number])),
    onOne((thing, object) => object.visible = thing.visible = next() < 0.7),
    onOne((thing, object) => object.mesh = thing.mesh = pick(MESHES)),
    onOne((thing, object) => object.material = materials[thing.material = Math.floor(next() * 8)]),
    onOne((thing, object) => {
      const parent = pick([undefined, ...objects.keys()]);
      if (!below(parent, thing)) object.parent = objects.get((thing.parent = parent)!);
    }),
    onOne((thing, object) => (hidden[0] = thing, camera.exclude = [object])),
    onOne((_, object) => object.worldMatrix()),
    () => restyle({ color: color(), params: { color: color() } }),
    () => restyle({ colorMap: pick(MAPS), doubleSided: next() < 0.5 }),
    () => restyle({ alphaMode: pick(["opaque", "mask", "blend"] as const) }),
    () => scene.lights.push({ kind: pick(["point", "directional"] as const), position: three(5), direction: three(1) }),
    () => scene.lights.shift(),
    () => scene.ambient = color().slice(0, 3),
    () => camera.position = [signed(6), signed(6), 8],
    () => settings.override = pick([undefined, undefined, { rasterizer: "wireframe" }, pg.litMaterial(recipes[1])]),
    () => graph.setEnabled("sky", settings.sky = next() < 0.7),
    () => graph.resize(settings.size = [pick([24, 31]), 16]),
    () => {
      frame = frameOf(scene, camera, Object.assign(settings, { samples: pick([1, 4]), split: next() < 0.5 }));
      graph.setPasses(frame.passes, frame.outputs);
    },
    () => graph.execute(),
    () => other.execute(),
    () => failing = true,
  ];

  const pictures = new Set<string>();
  for (let round = 0; round < rounds; round++) {
    for (let i = round ? pick([1, 2, 12]) : 60; i > 0; i--) pick(edits)();
    if (failing) {
      scene.lights.push({ kind: "directional", direction: [0, 0, 0] });
      assertThrows(() => graph.execute(), pg.GraphError, "Cannot use light");
      failing = !scene.lights.pop();
    }
    const fresh = new pg.Scene({ lights: scene.lights, ambient: scene.ambient }), freshMaterials = makeMaterials();
    const twins = new Map([...objects.keys()].map((thing) => [
      thing,
      fresh.add({ ...thing, material: freshMaterials[thing.material], parent: undefined }),
    ]));
    for (const [{ parent }, twin] of twins) twin.parent = parent && twins.get(parent);
    const freshCamera = new pg.Camera({ position: camera.position });
    freshCamera.exclude = hidden.flatMap((thing) => twins.get(thing) ?? []);
    const freshFrame = frameOf(fresh, freshCamera, settings);
    using reference = new pg.RenderGraph(device, freshFrame);
    graph.execute();
    reference.execute();
    const [a, b] = await Promise.all([graph.read(frame.outputs[0]), reference.read(freshFrame.outputs[0])]);
    assertEquals(a.data, b.data, `seed ${seed}, round ${round}`);
    pictures.add(a.data.join());
  }
  assert(pictures.size > rounds / 2);
}

gpuTest("after any edits, a scene and graph give the pixels of ones built afresh", async (device) => {
  for (const seed of [1, 2]) await editAtRandom(device, seed, 40);
});
