import { assert, assertEquals, assertThrows } from "@std/assert";
import * as pg from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { assertClose, callsTo, front, picture, shoot, stage } from "../scene/stage.ts";
import { deformer } from "./deformed.ts";

const SQUARE = { positions: [-1, -1, 0, 1, -1, 0, 1, 1, 0, -1, 1, 0], indices: [0, 1, 2, 0, 2, 3] };
const repeat = (...values: number[]) => [0, 1, 2, 3].flatMap(() => values);
const WHITE = pg.unlitMaterial();

/** A square that goes wherever its one joint does. */
const HELD = pg.deformableMesh({ ...SQUARE, joints: repeat(0), jointWeights: repeat(1) });
const PUPPET: pg.ObjectOptions = {
  children: [{ name: "bone" }, { name: "skin", mesh: HELD, material: WHITE, skin: { joints: ["bone"] } }],
};

const ran = (graph: pg.RenderGraph) => graph.lastFrame.filter(({ ran }) => ran).map(({ name }) => name);

/** How many objects each dispatch of a frame deforms, given that each has 64 vertices. */
function dispatches(graph: pg.RenderGraph): unknown[] {
  return callsTo(GPUComputePassEncoder.prototype, "dispatchWorkgroups", () => graph.execute()).map(([x]) => x);
}

gpuTest("morph targets add to every attribute, and come before the skin", async (device) => {
  const target = {
    positions: repeat(2, 0, 0),
    normals: repeat(2, 0, 0),
    tangents: repeat(0, 2, 0),
    uvs: repeat(0.2, 0.4),
    uvs1: repeat(0.6, 0.8),
    colors: repeat(-0.2, -0.4, -0.6, -0.8),
  };
  const mesh = pg.deformableMesh({
    ...SQUARE,
    normals: repeat(0, 0, 1),
    tangents: repeat(0, 0, 0, 1),
    colors: repeat(1, 1, 1, 1),
    joints: repeat(0),
    jointWeights: repeat(3),
    targets: [{}, {}, {}, { positions: repeat(9, 9, 9) }, { name: "all", ...target }],
  });
  const scene = new pg.Scene();
  const joint = scene.add();
  const object = scene.add({ mesh, skin: { joints: [joint] }, morphWeights: [1, 1, 1, 0, 0.5] });
  joint.setScale(-2, 1, 1);
  using graph = deformer(device, scene);
  const normal = [-1, 0, 2].map((x) => x / Math.sqrt(5)); // (1, 0, 1) by the inverse transpose
  const expected = [-4, 1, 0, ...normal, 0.1, 0.2, 0, 1, 0, -1, 0.3, 0.4, 0.9, 0.8, 0.7, 0.6];
  assertClose((await graph.vertices(object))[2], expected, 1e-6);
  assertEquals(scene.bounds, { min: [-4, -1, 0], max: [0, 1, 0] });
  assertEquals(mesh.targetNames, ["", "", "", "", "all"]);
});

gpuTest("a vertex may have more than four joints, or none, and a removed joint lets go", async (device) => {
  const scene = new pg.Scene();
  const joints = Array.from({ length: 6 }, () => scene.add());
  const jointWeights = [[1, 1, 1, 1, 1, 5], [0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 2, 0], [1, 0, 0, 0, 0, 0]].flat();
  const mesh = pg.deformableMesh({ ...SQUARE, joints: repeat(0, 1, 2, 3, 4, 5), jointWeights });
  const object = scene.add({ mesh, skin: { joints } });
  joints.forEach((joint, i) => joint.setPosition(0, 0, i + 1));
  using graph = deformer(device, scene);
  const heights = async () => (await graph.vertices(object)).map((vertex) => vertex[2]);
  assertClose(await heights(), [4.5, 0, 5, 1], 1e-6);
  joints[4].remove();
  scene.add({ position: [0, 0, 100] });
  assertClose(await heights(), [4, 0, 0, 1], 1e-6);
});

gpuTest("generated normals follow the shape: flat ones exactly, and smooth ones at a target", async (device) => {
  const positions = [0, 0, 0, 1, 0, 0, 0, 1, 0];
  const targets = [{ positions: [0, 0, 0, 0, 0, 0, 0, 0, 1] }];
  const scene = new pg.Scene();
  const flat = scene.add({ mesh: pg.deformableMesh({ positions, targets }), morphWeights: [3] });
  const smooth = scene.add({ mesh: pg.deformableMesh({ positions, targets, indices: [0, 1, 2] }), morphWeights: [1] });
  using graph = deformer(device, scene);
  assertClose((await graph.vertices(flat))[1].subarray(3), [0, -3, 1].map((x) => x / Math.sqrt(10)), 1e-6);
  assertClose((await graph.vertices(smooth))[1].subarray(3), [0, -Math.SQRT1_2, Math.SQRT1_2], 1e-6);
});

gpuTest("culling and a mirror's capture go by the deformed shape", async (device) => {
  const scene = new pg.Scene();
  const puppet = scene.add({ ...PUPPET, position: [100, 0, 0] });
  const probe = pg.texture("probe", { format: "rgba16float", dimension: "cube", size: 4 });
  const capture = pg.cubeCapture({
    target: probe,
    position: [0, 0, 0.5],
    passes: (face) => [pg.scenePass({ ...face, scene })],
  });
  using mirror = new pg.RenderGraph(device, { size: [1, 1], passes: [capture], outputs: [probe] });
  using graph = stage(device, scene);
  async function seen(): Promise<number[]> {
    mirror.execute();
    return [(await graph.shot()).at(16, 16)[0], pg.toFloats(await mirror.read(probe), { layer: 5 })[4 * 5]];
  }
  assertEquals(await seen(), [0, 0]);
  puppet.find("bone")!.setPosition(-100, 0, 0);
  assertEquals(await seen(), [1, 1]);
  assertEquals(scene.bounds, { min: [-1, -1, 0], max: [1, 1, 0] });
  assertEquals(mirror.plan.order.filter((name) => name.startsWith("deform")).length, 1);
});

gpuTest("a shadow follows the pose, and a map that does not see the character is left alone", async (device) => {
  const down = { kind: "spot", direction: [0, 0, -1], intensity: 64, outerAngle: 30, innerAngle: 29 } as const;
  const scene = new pg.Scene({ lights: [{ ...down, position: [0, 0, 8] }], ambient: [0, 0, 0] });
  scene.add({ mesh: pg.mesh(SQUARE), scale: 3, material: pg.litMaterial({ specular: [0, 0, 0] }) });
  const puppet = scene.add({ ...PUPPET, position: [50, 0, 4], scale: 0.2 });
  const camera = front();
  camera.exclude = [puppet];
  const shadows = pg.shadowMaps({ scene, camera });
  using graph = stage(device, scene, { camera, before: [shadows], lighting: [shadows] });
  assertClose((await graph.shot()).at(16, 16), [1], 0.01);
  puppet.find("bone")!.setPosition(-1, 0, 0);
  await graph.shot();
  assertEquals(ran(graph).filter((name) => name.startsWith(shadows.name)), []);
  puppet.find("bone")!.setPosition(-250, 0, 0);
  assertClose((await graph.shot()).at(16, 16), [0], 0.01);
});

gpuTest("velocity follows a pose, also while other characters come and go", async (device) => {
  const scene = new pg.Scene();
  const other = scene.add({ ...PUPPET, position: [9, 0, 0] });
  const bone = scene.add(PUPPET).find("bone")!;
  const velocity = pg.texture("velocity", { format: "rgba16float" });
  const depth = pg.texture("depth", { format: "depth32float" });
  const passes = [pg.scenePass({ scene, camera: front(), depth, outputs: { velocity } })];
  using graph = new pg.RenderGraph(device, { size: [8, 8], passes, outputs: [velocity] });
  async function assertMoves(by: number): Promise<void> {
    bone.setPosition(bone.position[0] + by, 0, 0);
    graph.execute();
    assertClose(picture(await graph.read(velocity)).at(4, 4), [by / 4, 0, 0, 1], 1e-4, `by ${by}`);
  }
  for (const by of [0, 0.25, 0, 0, 0, -0.5]) await assertMoves(by);
  scene.add({ ...PUPPET, position: [-9, 0, 0] });
  await assertMoves(0.125);
  other.remove();
  await assertMoves(0.25);
  await assertMoves(0);
});

gpuTest("only the characters that have moved are deformed, and a still scene runs nothing", async (device) => {
  const count = 64;
  const positions = Array.from({ length: 3 * count }, (_, i) => i % 5);
  const mesh = pg.deformableMesh({ positions, topology: "point-list", targets: [{ positions }] });
  const scene = new pg.Scene();
  const copies = [0, 1, 2, 3].map(() => scene.add({ mesh }));
  using graph = deformer(device, scene);
  assertEquals(dispatches(graph), [4]);
  assertEquals(dispatches(graph), []);
  assertEquals(ran(graph), []);
  for (const i of [0, 2, 3]) copies[i].morphWeights = [i + 1];
  assertEquals(dispatches(graph), [1, 2]);
  copies[1].setPosition(1, 0, 0);
  copies[2].morphWeights = [3];
  copies[3].visible = false;
  copies[3].morphWeights = [7];
  assertEquals(dispatches(graph), []);
  copies[3].visible = true;
  assertEquals(dispatches(graph), [1]);
  for (const [i, weight] of [1, 0, 3, 7].entries()) assertEquals((await graph.vertices(copies[i]))[0][1], 1 + weight);
  assertEquals(pg.heldMemory(graph).filter(({ name }) => name === "mesh vertices").length, 1);
});

gpuTest("copies that are added together, or rewritten on the way, each get their own joints", async (device) => {
  const rewritten = (options: pg.ObjectOptions): pg.ObjectOptions => ({
    ...options,
    children: options.children?.map(rewritten),
  });
  const scene = new pg.Scene();
  const [first, second] = scene.add({ children: [{ children: [PUPPET] }, rewritten(PUPPET)] }).children;
  first.find("bone")!.setPosition(-2, 0, 0);
  second.find("bone")!.setPosition(2, 0, 0);
  const { at } = await shoot(device, scene);
  assertEquals([2, 16, 30].map((x) => at(x, 16)[0]), [1, 0, 1]);
});

gpuTest("a skin ignores its object's scale, even one of zero", async (device) => {
  const scene = new pg.Scene();
  const puppet = scene.add(PUPPET);
  const [bone, skin] = puppet.children;
  skin.setAxisAngle([1, 1, 0], 40).setPosition(500, 0, 0);
  using graph = stage(device, scene);
  const shown = async () => {
    const { at } = await graph.shot();
    return [2, 16, 30].map((x) => at(x, 16)[0]);
  };
  for (const [x, y, z] of [[0, 0, 0], [1, 0, 1], [-1, 1e-9, 1], [1e-20, 1e-20, 1e-20], [2, 2, 2], [0, 0, 0]]) {
    skin.setScale(x, y, z);
    for (const side of [-1, 1]) {
      bone.setPosition(2 * side, 0, 0);
      // A mirrored object shows its back faces, which are culled.
      if (x >= 0) assertEquals(await shown(), side < 0 ? [1, 0, 0] : [0, 0, 1], `at ${[x, y, z]}`);
      assertClose(scene.bounds!.min, [2 * side - 1, -1, 0], x === 2 ? 2 : 1e-3);
    }
    assertClose([Math.hypot(...skin.worldMatrix().subarray(4, 7))], [y]);
  }
  skin.skin = undefined;
  skin.setPosition(0, 0, 0);
  assertEquals(await shown(), [0, 0, 0]);
});

gpuTest("a skin far from the origin is drawn as it is near it", async (device) => {
  const shots = [];
  for (const x of [0, 6_000_000.3]) {
    const scene = new pg.Scene();
    scene.add({ ...PUPPET, position: [x, 0, 0] }).find("bone")!.setPosition(0.31, 0, 0).setAxisAngle([0, 0, 1], 20);
    shots.push(
      await shoot(device, scene, { camera: new pg.Camera({ position: [x, 0, 10], target: [x, 0, 0], height: 4 }) }),
    );
  }
  assertEquals(shots[0].floats, shots[1].floats);
});

gpuTest(
  "an update keeps the joints and targets that it does not name, and a wrong one changes nothing",
  async (device) => {
    const mesh = pg.deformableMesh({ ...SQUARE, targets: [{ positions: repeat(0, 0, 1) }] });
    const scene = new pg.Scene();
    const object = scene.add({ mesh, morphWeights: [2] });
    using graph = deformer(device, scene);
    mesh.update({ positions: SQUARE.positions.map((x) => 3 * x) });
    assertThrows(() => mesh.update({ positions: [0, 0, 0], indices: [0, 0, 0] }), pg.GraphError, "target 0");
    assertClose((await graph.vertices(object))[2], [3, 3, 2], 0);
    mesh.update({ targets: [{ positions: repeat(1, 0, 0) }] });
    assertClose((await graph.vertices(object))[2], [5, 3, 0], 0);
  },
);

gpuTest(
  "two scenes in one graph deform apart, and prepare() builds the shader of a hidden character",
  async (device) => {
    const scenes = [new pg.Scene(), new pg.Scene()];
    const puppets = scenes.map((scene) => scene.add({ ...PUPPET, visible: false }));
    using graph = stage(device, scenes[0], {
      after: ({ target, depth, camera }) => [
        pg.scenePass({ name: "second", scene: scenes[1], target, depth: depth.next(), camera }),
      ],
    });
    await graph.prepare();
    puppets.forEach((puppet, i) => {
      puppet.visible = true;
      puppet.find("bone")!.setPosition(4 * i - 2, 0, 0);
    });
    assertEquals(callsTo(GPUDevice.prototype, "createComputePipeline", () => graph.execute()), []);
    const { at } = await graph.shot();
    assertEquals([2, 16, 30].map((x) => at(x, 16)[0]), [1, 0, 1]);
  },
);

Deno.test("characters whose vertices pass the default limit on a binding get further buffers", () => {
  const positions = new Float32Array(3 * 30_000);
  const mesh = pg.deformableMesh({ positions, topology: "point-list", targets: [{}] });
  const scene = new pg.Scene();
  for (let i = 0; i < 130; i++) scene.add({ mesh });
  const depth = pg.texture("depth", { format: "depth32float" });
  const passes = [pg.scenePass({ scene, camera: front(), depth })];
  const { resources } = pg.compile({ size: [1, 1], passes, outputs: [depth] });
  const sizes = resources.filter(({ name }) => name.startsWith("deformed")).map(({ bytes }) => bytes);
  assertEquals(sizes.length, 3);
  assert(Math.max(...sizes) <= 2 ** 27);
});

Deno.test("a wrong rig, skin or weight is refused by name, and changes nothing", () => {
  const meshes: [Partial<pg.DeformableMeshOptions>, string][] = [
    [{ joints: repeat(0) }, "as many joints as jointWeights"],
    [{ joints: repeat(0.5), jointWeights: repeat(1) }, "joint 0.5"],
    [{ joints: repeat(65536), jointWeights: repeat(1) }, "0 to 65535"],
    [{ joints: repeat(0), jointWeights: repeat(-1) }, "-1 in its jointWeights"],
    [{ joints: Array(4 * 33).fill(0), jointWeights: Array(4 * 33).fill(1) }, "the limit is 32"],
    [{ targets: Array(4097).fill({}) }, "the limit is 4096"],
    [{ targets: [{ positions: repeat(NaN, 0, 0) }] }, "NaN in the positions of target 0"],
    [{ targets: [{ colors: repeat(0, 0, 0, 0) }] }, "the mesh needs some too"],
  ];
  for (const [options, why] of meshes) {
    assertThrows(() => pg.deformableMesh({ ...SQUARE, ...options }), pg.GraphError, why);
  }

  const scene = new pg.Scene();
  const joint = scene.add();
  const objects: [pg.ObjectOptions, string][] = [
    [{ mesh: HELD, skin: { joints: ["lost"] } }, 'joint "lost" is not added with it'],
    [{ mesh: HELD, skin: { joints: [] } }, "uses joint 0, and the skin has 0"],
    [{ mesh: HELD, skin: { joints: [new pg.Scene().add()] } }, "no object of its scene"],
    [{ mesh: HELD, skin: { joints: [joint], inverseBindMatrices: [1] } }, "16 finite numbers"],
    [{ mesh: pg.mesh(SQUARE), skin: { joints: [joint] } }, "deformableMesh()"],
    [{ mesh: HELD, morphWeights: [1] }, "has 0 morph targets"],
    [{ mesh: pg.deformableMesh({ ...SQUARE, targets: [{}] }), morphWeights: [NaN] }, "not finite"],
  ];
  for (const [options, why] of objects) assertThrows(() => scene.add({ children: [options] }), pg.GraphError, why);
  assertEquals(scene.size, 1);
});
