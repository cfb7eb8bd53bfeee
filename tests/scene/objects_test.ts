import { assert, assertEquals, assertNotEquals, assertThrows } from "@std/assert";
import { mat4, quat, vec3 } from "gl-matrix";
import { boxMesh, Camera, frameBounds, GraphError, Scene, type SceneObject, unlitMaterial } from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { assertClose, QUAD, random, shoot, stage } from "./stage.ts";

function expectedWorld(object: SceneObject): mat4 {
  const rotation = quat.normalize([], [...object.rotation]);
  const own = mat4.fromRotationTranslationScale([], rotation, [...object.position], [...object.scale]);
  return object.parent ? mat4.multiply([], expectedWorld(object.parent), own) : own;
}

Deno.test("world transforms follow any sequence of adding, moving, parenting and removing", () => {
  const next = random(1), signed = () => 2 * next() - 1, scene = new Scene();
  let objects: SceneObject[] = [];
  const pick = () => objects[Math.floor(next() * objects.length)];
  const below = (a: SceneObject | undefined, b: SceneObject): boolean => !!a && (a === b || below(a.parent, b));
  for (let step = 0; step < 3000; step++) {
    const object = pick(), other = pick(), roll = next();
    if (!object || roll < 0.2) objects.push(scene.add({ mesh: QUAD, parent: next() < 0.5 ? other : undefined }));
    else if (roll < 0.4) object.setPosition(signed(), signed(), signed());
    else if (roll < 0.55) object.setRotation(signed(), signed(), signed(), signed());
    else if (roll < 0.7) object.setScale(1.5 * signed(), 1.5 * signed(), 1.5 * signed());
    else if (roll < 0.8) object.parent = below(other, object) ? undefined : other;
    else if (roll < 0.9) object.remove();
    else for (const each of objects) assertClose(each.worldMatrix(), expectedWorld(each), 1e-4);
    objects = objects.filter(({ removed }) => !removed);
    assertEquals(scene.size, objects.length);
  }
});

Deno.test("a chain of 50,000 parents needs no deep stack", () => {
  const scene = new Scene(), root = scene.add();
  let last = root;
  for (let i = 0; i < 50_000; i++) last = scene.add({ parent: last, position: [1, 0, 0] });
  assertEquals(last.worldMatrix()[12], 50_000);
  root.remove();
  assertEquals(scene.size, 0);
});

Deno.test("a revision changes with the world transform, and not when a value is set again", () => {
  const scene = new Scene(), parent = scene.add({ position: [0.1, 0, 0] }), child = scene.add({ parent });
  const before = [scene.revision, child.revision];
  parent.setPosition(0.1, 0, 0).setScale(1).setAxisAngle([0, 1, 0], 0);
  assertEquals([scene.revision, child.revision], before);
  parent.setAxisAngle([0, 2, 0], 90);
  assertNotEquals(child.revision, before[1]);
  assertClose(child.worldMatrix(), [0, 0, -1, 0]);
});

Deno.test("wrong changes are refused by the object's name, and change nothing", () => {
  const scene = new Scene(), a = scene.add({ name: "a", position: [1, 2, 3] }), b = scene.add({ name: "b", parent: a });
  assertThrows(() => a.setPosition(0, NaN, 0), GraphError, 'move object "a"');
  assertThrows(() => a.setScale(1e39), GraphError, "not finite");
  assertThrows(() => a.setRotation(0, 0, 0, 0), GraphError, "no rotation");
  assertThrows(() => a.setAxisAngle([0, 0, 0], 10), GraphError, "no rotation");
  assertThrows(() => a.parent = b, GraphError, "lies below it");
  assertThrows(() => b.parent = b, GraphError, "is itself");
  assertThrows(() => a.parent = new Scene().add(), GraphError, "not in its scene");
  assertThrows(() => (a.position as unknown as number[])[0] = 5, TypeError);
  assertThrows(() => scene.add({ children: [{}, { position: [0, 0] }] }), GraphError, "not finite");
  assertEquals([scene.size, a.position], [2, [1, 2, 3]]);
  a.remove();
  scene.add();
  assert(b.removed);
  assertThrows(() => b.setPosition(0, 0, 0), GraphError, "it was removed");
});

gpuTest("hiding, showing, restyling and removing show in the next frame", async (device) => {
  const scene = new Scene(), red = unlitMaterial({ color: [1, 0, 0] });
  using graph = stage(device, scene);
  const centre = async () => [...(await graph.shot()).at(16, 16)];
  assertEquals(await centre(), [0, 0, 0, 0]);
  const parent = scene.add(), child = scene.add({ mesh: QUAD, material: red, parent });
  assertEquals(await centre(), [1, 0, 0, 1]);
  parent.visible = false;
  assertEquals(await centre(), [0, 0, 0, 0]);
  child.parent = undefined;
  red.set({ color: [0, 1, 0] });
  assertEquals(await centre(), [0, 1, 0, 1]);
  red.set({ color: [0, 1, 0, 0.25], alphaMode: "mask" });
  assertEquals(await centre(), [0, 0, 0, 0]);
  child.material = unlitMaterial({ color: [0, 0, 1] });
  assertEquals(await centre(), [0, 0, 1, 1]);
  child.setScale(-1, 1, 1);
  assertEquals(await centre(), [0, 0, 1, 1]);
  child.remove();
  assertEquals(await centre(), [0, 0, 0, 0]);
});

gpuTest("two graphs that share a scene each see every change, whenever they run", async (device) => {
  const scene = new Scene(), quad = scene.add({ mesh: QUAD, material: unlitMaterial(), scale: 0.3 });
  using often = stage(device, scene), seldom = stage(device, scene);
  await seldom.shot();
  quad.setPosition(1, 0, 0);
  await often.shot();
  for (let i = 0; i < 200; i++) scene.add(); // the arrays grow
  for (const graph of [often, seldom]) {
    const { at } = await graph.shot();
    assertEquals([at(16, 16)[0], at(24, 16)[0]], [0, 1]);
  }
});

gpuTest("a camera that looks straight up sees what is above it", async (device) => {
  const scene = new Scene();
  scene.add({ mesh: QUAD, material: unlitMaterial(), position: [0, 9, 0] }).setAxisAngle([1, 0, 0], 90);
  const { at } = await shoot(device, scene, { camera: new Camera({ position: [0, 0, 0], target: [0, 1, 0] }) });
  assertEquals([at(16, 16)[0], at(2, 2)[0]], [1, 0]);
});

gpuTest("a pass draws just the objects that it is given, with their children", async (device) => {
  const scene = new Scene(), quad = { mesh: QUAD, material: unlitMaterial(), scale: 0.3 };
  const [left, middle, right] = [-1, 0, 1].map((x) => scene.add({ position: [x, 0, 0], children: [quad] }));
  assertEquals(scene.children.map(({ position }) => position[0]), [-1, 0, 1]);
  const objects = [left, right];
  using graph = stage(device, scene, { objects });
  const drawn = async () => {
    const { at } = await graph.shot();
    return [8, 16, 24].map((x) => at(x, 16)[0]);
  };
  assertEquals(await drawn(), [1, 0, 1]);
  objects[0] = middle;
  assertEquals(await drawn(), [0, 1, 1]);
  objects.length = 0;
  assertEquals(await drawn(), [0, 0, 0]);
});

Deno.test("a framed box of any size is wholly in view, and spans nine tenths of it", () => {
  for (const scale of [1e-3, 1, 1e4]) {
    for (const options of [{ position: [1, 2, 3] }, { position: [0, 9, 0], height: 1 }]) {
      const camera = new Camera(options), min = [scale, 0, 0] as const, max = [4 * scale, scale, 2 * scale] as const;
      frameBounds(camera, { min, max }, 2);
      const corners = Array.from(
        { length: 8 },
        (_, i) =>
          vec3.transformMat4([], [0, 1, 2].map((c) => (i >> c & 1 ? max : min)[c]), camera.matrices(2).viewProjection),
      );
      assertClose([Math.max(...corners.flatMap(([x, y]) => [Math.abs(x), Math.abs(y)]))], [0.9]);
      assert(corners.every(([, , z]) => z > 0 && z < 1));
    }
  }
});

Deno.test("a framed box stays between the planes as the camera orbits and zooms, and so does a floor", () => {
  const camera = new Camera();
  frameBounds(camera, { min: [-4, -1, 0], max: [4, 1, 0] }, 16 / 9);
  const distance = camera.position[2];
  function isInDepth(point: number[]): boolean {
    const depth = vec3.transformMat4([], point, camera.matrices(16 / 9).viewProjection)[2];
    return depth > 0 && depth < 1;
  }
  assert(isInDepth([0, -1, -80]), "a floor");
  for (const position of [[distance, 0, 0], [0, 0, distance / 10], [0, 0, distance * 10]]) {
    camera.position = position;
    assert(isInDepth([4, 0, 0]) && isInDepth([-4, 0, 0]), `from ${position}`);
  }
});

Deno.test("framing without an aspect ratio says to give one", () => {
  // @ts-expect-error: the aspect ratio is left out
  assertThrows(() => frameBounds(new Camera(), boxMesh().bounds), GraphError, "Give width / height");
});

Deno.test("framing an empty scene says that it has no bounds", () => {
  assertThrows(() => frameBounds(new Camera(), new Scene().bounds!, 1), GraphError, "shows nothing has no bounds");
});

Deno.test("a list in place of a transform's numbers is refused as such", () => {
  const object = new Scene().add(), list = [1, 2, 3, 4] as never;
  for (const set of [object.setPosition, object.setRotation, object.setScale]) {
    assertThrows(() => Reflect.apply(set, object, [list]), GraphError, "give each number as an argument");
  }
});

Deno.test("a promise, or what describes no object, is not added, also among children", () => {
  const scene = new Scene(), model = Promise.resolve({ mesh: boxMesh() }) as never;
  assertThrows(() => scene.add(model), GraphError, "Await it first");
  assertThrows(() => scene.add({ children: [{}, model] }), GraphError, "Await it first");
  for (const wrong of [null, "fox.glb"]) assertThrows(() => scene.add(wrong as never), GraphError, `add ${wrong} to`);
  assertThrows(() => scene.add({ children: [undefined as never] }), GraphError, "add undefined to");
  assertEquals(scene.size, 0);
});

Deno.test("a missing light is refused by its index, until it is taken out", () => {
  const scene = new Scene({ lights: [{ kind: "point", position: [0, 1, 0] }] }), before = scene.revision;
  scene.lights.push(undefined as never);
  assertThrows(() => scene.revision, GraphError, "light 1: it is undefined");
  scene.lights.pop();
  assertEquals(scene.revision, before);
});

Deno.test("a list of children is a snapshot, however long it is and whenever it is read", () => {
  const scene = new Scene(), next = random(3), expected = Array.from({ length: 600 }, () => scene.add());
  const taken: [unknown[], unknown[]][] = [];
  while (expected.length) {
    if (next() < 0.05) taken.push([scene.children, [...expected]]);
    assertEquals([scene.children.length, scene.children[0].id], [expected.length, expected[0].id]);
    assert(scene.children.at(-1) === expected.at(-1));
    if (next() < 0.2) expected.push(scene.add());
    else expected.splice([0, -1, Math.floor(next() * expected.length)][Math.floor(next() * 3)], 1)[0].remove();
  }
  for (const [snapshot, then] of taken) {
    assert(Array.isArray(snapshot) && snapshot.length === then.length && snapshot.every((each, i) => each === then[i]));
  }
});

Deno.test("a scene's revision changes with every edit, with or without a frame between them", () => {
  const scene = new Scene(), material = unlitMaterial(), mesh = boxMesh(), object = scene.add({ mesh, material });
  const edits = [
    () => object.setPosition(1, 0, 0),
    () => object.setPosition(2, 0, 0),
    () => object.visible = false,
    () => material.set({ color: [1, 0, 0] }),
    () => mesh.update({ uvs: undefined }),
    () => object.material = unlitMaterial(),
    () => scene.ambient = [1, 1, 1],
    () => object.remove(),
  ];
  const seen = [scene.revision, ...edits.map((edit) => (edit(), scene.revision))];
  assertEquals([new Set(seen).size, scene.revision], [edits.length + 1, seen.at(-1)]);
});
