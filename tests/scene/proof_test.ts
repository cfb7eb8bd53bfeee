// Random runs of every edit, switch and resize. After each step, a long-lived scene and graph must give the bytes of
// ones that are built afresh from a plain record of the world. A longer run:
//   PROOF_RUNS=3000 PROOF_SEED=2 deno test -A tests/scene/proof_test.ts
import { assert, assertEquals, assertThrows } from "@std/assert";
import * as pg from "../../mod.ts";
import { LARGE } from "../../scene/large.ts";
import { gpuTest } from "../../testing/mod.ts";
import { Built, DEFORMABLE, HOOKS, isCustom, type Recipe, takesLights, type Thing, type World } from "./proof_world.ts";
import { AS_IF_LARGE, random, withSizes } from "./stage.ts";

const STEPS = Number(Deno.env.get("PROOF_RUNS") ?? 100), SEED = Number(Deno.env.get("PROOF_SEED") ?? 1);
const STEPS_A_WORLD = 50, MATERIALS = 7, PBR_MATERIAL = 2;

type Triple = [number, number, number];

function chance(seed: number) {
  const next = random(Math.imul(seed, 0x9e3779b1)), signed = (by: number) => by * (2 * next() - 1);
  const pick = <T>(list: readonly T[]) => list[Math.floor(next() * list.length)];
  const below = (count: number) => Math.floor(next() * count),
    numbers = (count: number, by: number) => Array.from({ length: count }, () => signed(by));
  return {
    next,
    pick,
    below,
    numbers,
    often: (share: number) => next() < share,
    color: (): [number, number, number, number] => [next(), next(), next(), 0.3 + 0.7 * next()],
    bytes: (count: number) => Uint8Array.from({ length: count }, () => below(256)),
    triangles: (count: number) => ({ positions: numbers(9 * count, 1.5), uvs: numbers(6 * count, 1).map(Math.abs) }),
  };
}

function rigged({ triangles, numbers, below }: ReturnType<typeof chance>, count: number): pg.DeformableMeshOptions {
  const joints = Array.from({ length: 6 * count }, () => below(2));
  const targets = [{ positions: numbers(9 * count, 2) }];
  return { ...triangles(count), joints, jointWeights: numbers(6 * count, 1).map(Math.abs), targets };
}

function startOf(dice: ReturnType<typeof chance>): World {
  const { color, bytes, triangles } = dice;
  const quad = { positions: [-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0], uvs: [0, 1, 1, 1, 1, 0, 0, 0] };
  const flags = { prepass: false, outputs: false, secondView: false, spread: false, reversedDepth: false };
  return {
    things: [],
    meshes: [triangles(3), triangles(6), { ...quad, indices: [0, 1, 2, 0, 2, 3] }, rigged(dice, 4)],
    images: [2, 4].map((width) => ({ format: "rgba8unorm", width, height: 2, data: bytes(8 * width) })),
    recipes: Array.from(
      { length: MATERIALS },
      (_, i) => isCustom(i) ? { params: { color: color() } } : { color: color(), values: { amount: { x: 0.5 } } },
    ),
    lights: [],
    ambient: [0.3, 0.3, 0.3],
    camera: { position: [0, 0, 9] },
    excluded: [],
    intensity: 1,
    movedOnGpu: { objects: false, mesh: false },
    layout: { samples: 1, phases: "whole", reflections: false, ...flags },
    off: new Set(),
    size: [24, 16],
  };
}

/** What a graph shows, with names for ids. A spread probe and bounced light need two rounds to catch up, and velocity a still frame. */
async function shot(graph: pg.RenderGraph, { scene, world }: Built, read: Record<string, pg.Texture>, settle: boolean) {
  const frames = world.layout.light === "bounce" ? 9 : world.layout.spread ? 4 : settle ? 2 : 1;
  for (let frame = 0; frame < frames; frame++) graph.execute();
  const names = Object.keys(read).filter((name) => settle || name !== "velocity");
  const images = await Promise.all(names.map((name) => graph.read(read[name])));
  return Object.fromEntries(names.map((name, i) => {
    const numbers = [...images[i].data];
    return [name, (name === "id" ? numbers.map((id) => scene.objectById(id)?.name ?? id) : numbers).join()];
  }));
}

async function run(device: GPUDevice, seed: number, steps: number, light?: World["layout"]["light"]): Promise<void> {
  const dice = chance(seed), { next, pick, below, numbers, often, color, bytes, triangles } = dice;
  const world = startOf(dice);
  world.layout.light = light;
  if (light) world.lights = [{ kind: "directional", direction: [1, -1, -2], angularDiameter: 3 }];
  const live = new Built(world), { scene } = live;
  let frame = live.frame(), added = 0;
  using graph = new pg.RenderGraph(device, frame);
  using other = new pg.RenderGraph(device, frame);

  const isBelow = (thing: Thing | undefined, root: Thing): boolean =>
    !!thing && (thing === root || isBelow(thing.parent, root));
  const onOne = (edit: (thing: Thing, object: pg.SceneObject) => unknown) => () =>
    live.objects.size && edit(...pick([...live.objects]));
  const someThings = () => world.things.filter(() => often(0.3));
  function restyle(changes: Recipe, i = below(MATERIALS)) {
    const given = isCustom(i) ? { params: { color: color() } } : changes;
    if ("shadow" in given && !takesLights(i)) return;
    Object.assign(world.recipes[i], given);
    live.materials[i].set(live.optionsOf(given));
  }
  function aim(changes: pg.CameraOptions) {
    world.camera = { ...world.camera, ...changes };
    Object.assign(live.camera, changes);
  }
  function relight(edit: (lights: pg.Light[]) => unknown) {
    for (const lights of [world.lights, scene.lights]) edit(lights);
  }
  function relist(changes: Partial<World["layout"]>) {
    Object.assign(world.layout, changes);
    frame = live.frame();
    for (const each of [graph, other]) each.setPasses(frame.passes, frame.outputs);
  }
  function add() {
    // Some lie in one plane, so that the order of draws shows.
    const place = often(0.3)
      ? { position: [...numbers(2, 1), 1], rotation: [0, 0, 0, 1], scale: [1, 1, 1], mesh: 2 }
      : {
        position: numbers(3, 3),
        rotation: [...numbers(3, 1), 1],
        scale: numbers(3, 1.5),
        mesh: pick([0, 1, 2, DEFORMABLE, undefined]),
      };
    const parent = often(0.2) ? pick(world.things) : undefined;
    const thing = { ...place, name: `thing ${added++}`, material: below(MATERIALS), visible: true, parent };
    world.things.push(thing);
    live.add(thing);
  }

  const edits: Record<string, () => unknown> = {
    add,
    "add another": add,
    "add three": () => [add(), add(), add()],
    remove: onOne((root, object) => {
      object.remove();
      for (const thing of world.things) if (isBelow(thing, root)) live.objects.delete(thing);
      world.things = world.things.filter((thing) => live.objects.has(thing));
    }),
    move: onOne((thing, object) => object.setPosition(...(thing.position = numbers(3, 3)) as Triple)),
    turn: onOne((thing, object) =>
      object.setRotation(...(thing.rotation = [...numbers(3, 1), 1]) as [...Triple, number])
    ),
    scale: onOne((thing, object) => object.setScale(...(thing.scale = numbers(3, 1.5)) as Triple)),
    "keep moving": onOne((thing, object) => {
      // Long enough for the graph to replay its passes.
      for (let frame = 0; frame < 4; frame++) {
        graph.execute();
        object.setPosition(...(thing.position = numbers(3, 4)) as Triple);
      }
    }),
    hide: onOne((thing, object) => object.visible = thing.visible = often(0.6)),
    blink: onOne((thing, object) => (object.visible = !thing.visible, graph.execute(), object.visible = thing.visible)),
    mesh: onOne((thing, object) => object.mesh = live.meshes[(thing.mesh = pick([0, 1, 2, DEFORMABLE, undefined]))!]),
    material: onOne((thing, object) => object.material = live.materials[thing.material = below(MATERIALS)]),
    parent: onOne((thing, object) => {
      const parent = pick([undefined, ...world.things]);
      if (!isBelow(parent, thing)) object.parent = live.objects.get((thing.parent = parent)!);
    }),
    skin: onOne((thing, object) => {
      thing.pose = { joints: [pick(world.things), pick(world.things)], weight: next() };
      thing.mesh = DEFORMABLE;
      object.mesh = live.meshes[DEFORMABLE];
      live.pose(thing);
    }),
    morph() {
      for (const thing of someThings().filter(({ pose, mesh }) => pose && mesh === DEFORMABLE)) {
        thing.pose!.weight = 2 * next() - 1;
        live.objects.get(thing)!.morphWeights = [thing.pose!.weight];
      }
    },
    rig() {
      world.meshes[DEFORMABLE] = rigged(dice, pick([4, 4, 9]));
      live.meshes[DEFORMABLE].update(world.meshes[DEFORMABLE]);
    },
    "carry a light": onOne((thing, object) => {
      thing.light = pick([undefined, {
        kind: "spot",
        position: numbers(3, 2),
        direction: numbers(3, 1),
        intensity: 4,
      }]);
      object.light = structuredClone(thing.light);
    }),
    look: onOne((_, object) => [object.worldMatrix(), object.children, scene.revision]),

    numbers: () => restyle({ color: color(), roughness: next(), metallic: next(), emissive: color().slice(0, 3) }),
    colorMap: () => restyle({ colorMap: pick([undefined, 0, 1, "feed"]) }),
    otherMaps: () => restyle({ normalMap: pick([undefined, 0]), emissiveMap: pick([undefined, 1, "feed"]) }),
    alpha: () => restyle({ alphaMode: pick(["opaque", "mask", "blend"]), doubleSided: often(0.5) }),
    states: () =>
      restyle({
        order: below(2),
        states: pick([undefined, { blend: "multiply" }, { blend: "additive" }, { alphaToCoverage: true }]),
      }),
    glass: () =>
      restyle({ transmission: pick([0, 0.4, 1, 1]), thickness: pick([0, 1]), ior: 1 + next() }, PBR_MATERIAL),
    coats: () =>
      restyle({ clearcoat: pick([0, next()]), sheenColor: pick([undefined, color().slice(0, 3)]) }, PBR_MATERIAL),
    hook: () =>
      restyle(pick(Object.entries(HOOKS).flatMap(([name, piece]) => [{ [name]: piece }, { [name]: undefined }]))),
    values: () => restyle({ values: { amount: { x: next() } } }),
    image() {
      const i = below(2);
      world.images[i].data.set(bytes(8));
      live.images[i].data.set(world.images[i].data);
      pg.updateImage(live.images[i]);
    },
    vertices() {
      const i = below(2);
      world.meshes[i] = triangles(pick([3, 3, 8]));
      live.meshes[i].update(world.meshes[i]);
    },
    compute() {
      world.movedOnGpu = { objects: often(0.3), mesh: often(0.5) };
      live.moveOnGpu();
    },

    light() {
      const light = { kind: pick(["point", "directional", "spot"]), position: numbers(3, 5), direction: numbers(3, 1) };
      const range = pick([undefined, 3, 6]);
      relight((lights) => lights.push(structuredClone({ ...light, range }) as pg.Light));
    },
    "light off": () => relight((lights) => lights.shift()),
    dim: () => relight((lights) => lights.forEach((light) => light.intensity = 0.7 * (light.intensity ?? 4))),
    ambient: () => scene.ambient = world.ambient = color().slice(0, 3),
    environment: () => live.environment.intensity = world.intensity = next(),
    background() {
      world.background = pick([undefined, color()]);
      for (const view of frame.views) view.background = world.background;
    },

    camera: () => aim({ position: [...numbers(2, 6), 8] }),
    lens: () => aim({ height: pick([undefined, 9]), jitter: pick([undefined, numbers(2, 0.5)]) }),
    viewport: () => aim({ viewport: pick([undefined, [0, 0.25, 0.75, 0.75]]) }),
    clipPlane: () => aim({ clipPlane: pick([undefined, undefined, [0, 0, -1, 1.5], [1, 0, 1, 0]]) }),
    exclude: () => live.camera.exclude = live.objectsOf(world.excluded = someThings()),
    select: () => world.selection = pick([undefined, undefined, someThings()]),
    override: () => world.override = pick([undefined, undefined, undefined, { rasterizer: "wireframe" }, 1, 4]),

    switch() {
      const name = pick(
        [...frame.names].filter((name) =>
          /^(sky|lines|probe|feed|prepass|occlusion|inset|lift|shadows|bounce|lightC|reflect|planar)/.test(name)
        ),
      );
      if (!world.off.delete(name)) world.off.add(name);
      graph.setEnabled(name, !world.off.has(name));
    },
    resize: () => graph.resize(world.size = [pick([24, 31]), 16]),
    phases: () => relist({ phases: pick(["whole", "by hand", "scenePasses"]), secondView: often(0.3) }),
    targets: () => relist({ samples: pick([1, 1, 4]), outputs: often(0.5), reversedDepth: often(0.2) }),
    work: () => relist({ prepass: often(0.3), spread: often(0.3) }),
    shadows: onOne((thing, object) => {
      object.castsShadows = thing.castsShadows = often(0.5);
      object.receivesShadows = thing.receivesShadows = often(0.7);
    }),
    "a light's shadow": () =>
      relight((lights) => lights[0] && (lights[0].castsShadows = lights[0].castsShadows === false)),
    reflections: () => relist({ reflections: often(0.4) }),
    frame: () => graph.execute(),
    "another graph's frame": () => other.execute(),
    "a frame that fails"() {
      scene.lights.push({ kind: "directional", direction: [0, 0, 0] });
      assertThrows(() => graph.execute(), pg.GraphError, "Cannot use light");
      scene.lights.pop();
    },
  };

  // In every other world, the long-lived scene takes the ways of a large one. The fresh scene never does.
  const sizes = seed % 2 ? AS_IF_LARGE : { ...LARGE };
  const pictures = new Set<string>();
  for (let i = 0; i < 10; i++) add();
  for (let step = 0; step < steps; step++) {
    const done = Array.from({ length: pick([1, 1, 2, 8]) }, () => pick(Object.keys(edits)));
    if (often(0.3)) done.unshift("keep moving"); // so that these edits meet passes that are being replayed
    withSizes(sizes, () => done.forEach((name) => edits[name]()));

    const fresh = new Built(world), freshFrame = fresh.frame(), settle = often(0.3);
    using reference = new pg.RenderGraph(device, freshFrame);
    const [got, expected] = await Promise.all([
      withSizes(sizes, () => shot(graph, live, frame.read, settle)),
      shot(reference, fresh, freshFrame.read, settle),
    ]);
    const differing = Object.keys(expected).filter((name) => got[name] !== expected[name]);
    assertEquals(differing, [], `seed ${seed}, step ${step}, after ${done.join(", ")}`);
    assertEquals(withSizes(sizes, () => scene.bounds), fresh.scene.bounds);
    pictures.add(got.color);
  }
  assert(pictures.size > steps / 3, `seed ${seed} gave too few different pictures to prove much`);
}

gpuTest("after any edits, a long-lived scene and graph give the bytes of fresh ones", async (device) => {
  for (let done = 0; done < STEPS; done += STEPS_A_WORLD) {
    await run(device, SEED + done / STEPS_A_WORLD, Math.min(STEPS_A_WORLD, STEPS - done));
  }
});

// Their shaders take long to build, so these runs are shorter.
for (const light of ["shadows", "bounce"] as const) {
  gpuTest(`so do they with ${light}`, async (device) => {
    const steps = Math.ceil(STEPS / (light === "bounce" ? 8 : 4));
    for (let done = 0; done < steps; done += STEPS_A_WORLD) {
      await run(device, 1000 + SEED + done / STEPS_A_WORLD, Math.min(STEPS_A_WORLD, steps - done), light);
    }
  });
}
