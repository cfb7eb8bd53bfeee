// A model's lights, cameras, variants and animated properties, and what it says is not shown.
import { assert, assertEquals, assertStrictEquals, assertThrows } from "@std/assert";
import { MeshoptEncoder } from "meshoptimizer/encoder";
import { loadModel, setVariant } from "../../assets/mod.ts";
import { Animator, Camera, GraphError, type PbrOptions, Scene, type SceneObject } from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { callsTo, stage } from "../scene/stage.ts";
import { bytes, refused } from "./files.ts";
import { assertNear, CORNERS, draw, Gltf, image, MATTE, UNLIT, UVS } from "./models.ts";

const carrying = (light: number) => ({ extensions: { KHR_lights_punctual: { light } } });
const withLights = (...lights: object[]) => ({ extensions: { KHR_lights_punctual: { lights } } });
const optionsOf = (object: SceneObject) => object.material.options as PbrOptions;

/** An animation with one channel for each pointer, whose keys are at 0 and 1. */
function animation(g: Gltf, outputs: Record<string, number>, interpolation = "LINEAR"): object {
  const input = g.accessor(1, [0, 1]);
  return {
    samplers: Object.values(outputs).map((output) => ({ input, output, interpolation })),
    channels: Object.keys(outputs).map((pointer, sampler) => ({
      sampler,
      target: { path: "pointer", extensions: { KHR_animation_pointer: { pointer } } },
    })),
  };
}

gpuTest("lights keep glTF's units: a white matte surface that faces 1 lux shows 1/π", async (device) => {
  async function shown(light: object, node: object = {}): Promise<number> {
    const g = new Gltf();
    const nodes = [{ mesh: 0 }, { scale: [0.1, 0.1, 0.1], children: [2] }, { ...carrying(0), ...node }];
    const more = { nodes, scenes: [{ nodes: [0, 1] }], materials: [MATTE], ...withLights(light) };
    return (await draw(device, g.file(g.quad(), more)))[1][0];
  }
  assertNear([await shown({ type: "directional" })], [1 / Math.PI], 0.004);
  // Two metres in front of the pixel at (0.5, 0.5), 4 candelas make 1 lux.
  const node = { translation: [5, 5, 20] };
  assertNear([await shown({ type: "point", intensity: 4, range: 0 }, node)], [1 / Math.PI], 0.004);
  assertNear([await shown({ type: "point", intensity: 4, range: 4 }, node)], [15 / 16 / Math.PI], 0.004);
  const spot = { type: "spot", intensity: 4, color: [0.5, 1, 1], spot: { innerConeAngle: 0.1, outerConeAngle: 0.5 } };
  const turned = { ...node, rotation: [Math.sin(0.15), 0, 0, Math.cos(0.15)] };
  const cone = (Math.cos(0.3) - Math.cos(0.5)) / (Math.cos(0.1) - Math.cos(0.5));
  assertNear([await shown(spot, turned)], [0.5 * cone ** 2 / Math.PI], 0.002);
  assertEquals(
    await shown(spot, { ...node, extensions: { ...carrying(0).extensions, KHR_node_visibility: { visible: false } } }),
    0,
  );
});

Deno.test("cameras are listed in the file's order, and each copy's follow its nodes", async () => {
  const g = new Gltf();
  const cameras = [
    { name: "wide", type: "perspective", perspective: { yfov: Math.PI / 2, znear: 0.5, aspectRatio: 3 } },
    { type: "orthographic", orthographic: { xmag: 1, ymag: 3, znear: 0, zfar: 10 } },
  ];
  const nodes = [{ mesh: 0 }, { name: "plan", camera: 1 }, { camera: 0, translation: [0, 0, 4] }];
  const model = await loadModel(g.file(g.quad(), { cameras, nodes, scenes: [{ nodes: [0, 1, 2] }] }));
  assertEquals(model.cameras.map(({ name, aspectRatio }) => [name, aspectRatio]), [["wide", 3], ["plan", 1 / 3]]);
  const scene = new Scene();
  for (const x of [0, 7]) {
    const root = scene.add({ ...model, position: [x, 0, 0] });
    const expected = [
      new Camera({ position: [x, 0, 4], target: [x, 0, 0], fov: 90, near: 0.5, far: Infinity }),
      new Camera({ position: [x, 0, 0], target: [x, 0, -1], height: 6, near: 0, far: 10 }),
    ];
    model.cameras.forEach(({ key }, i) => {
      assertNear(root.find(key)!.camera!.matrices(2).viewProjection, expected[i].matrices(2).viewProjection, 1e-6);
    });
  }
});

Deno.test("a variant changes one copy, brings the UVs that it needs, and keeps an animated material moving", async () => {
  const g = new Gltf();
  const mappings = [{ material: 1, variants: [0] }, { material: 2, variants: [2] }];
  const quad = g.quad({ TEXCOORD_2: g.accessor(2, UVS) }, { extensions: { KHR_materials_variants: { mappings } } });
  const model = await loadModel(g.file(quad, {
    materials: [{}, { pbrMetallicRoughness: { roughnessFactor: 0.25 } }, {
      emissiveTexture: { index: 0, texCoord: 2 },
    }],
    textures: [{ source: 0 }],
    images: [image([1, 2, 3, 4])],
    extensions: { KHR_materials_variants: { variants: ["smooth", "plain", "glowing"].map((name) => ({ name })) } },
    animations: [animation(g, { "/materials/1/pbrMetallicRoughness/metallicFactor": g.accessor(1, [0, 0.5]) })],
  }));
  assertEquals([model.variants, model.omitted], [["smooth", "plain", "glowing"], []]);
  const scene = new Scene();
  const [root, other] = [scene.add(model), scene.add(model)];
  const [part] = root.children;
  const animator = new Animator(root, model.clips).play();
  setVariant(root, model, "smooth");
  animator.seek(0.5);
  assertEquals([optionsOf(part).roughness, optionsOf(part).metallic, optionsOf(other.children[0]).roughness], [
    0.25,
    0.25,
    1,
  ]);
  setVariant(root, model, "glowing");
  assertEquals([...part.mesh!.vertices.subarray(6, 8)], UVS.slice(0, 2));
  for (const name of ["plain", undefined]) {
    setVariant(root, model, name);
    assertStrictEquals(part.material, other.children[0].material);
  }
  assertThrows(() => setVariant(root, model, "rough"), GraphError, 'Choose from "smooth", "plain", "glowing".');
  assertThrows(() => setVariant(scene.add(), model, "plain"), GraphError, "no copy of the model");

  // A part that has left its copy is no longer switched with it, and the copy is still one.
  const before = part.material;
  part.parent = undefined;
  setVariant(root, model, "glowing");
  assertStrictEquals(part.material, before);
});

Deno.test("pointers animate nodes, materials, texture transforms, lights and cameras, in our units", async () => {
  const g = new Gltf();
  const quad = g.quad({ TEXCOORD_0: g.accessor(2, UVS) }, { targets: [{}, { POSITION: g.accessor(3, CORNERS) }] });
  const transform = "/materials/0/normalTexture/extensions/KHR_texture_transform";
  const linear = animation(g, {
    "/nodes/0/translation": g.accessor(3, [0, 0, 0, 2, 0, 0]),
    "/nodes/0/weights/1": g.accessor(1, [0, 3]),
    "/materials/0/pbrMetallicRoughness/baseColorFactor": g.accessor(4, [0, 0, 0, 0, 1, 0.5, 0, 1]),
    "/materials/0/extensions/KHR_materials_emissive_strength/emissiveStrength": g.accessor(1, [0, 16]),
    "/materials/0/emissiveFactor": g.accessor(3, [1, 1, 0, 1, 0, 0]),
    [`${transform}/rotation`]: g.accessor(1, [0, Math.PI]),
    [`${transform}/offset`]: g.accessor(2, [0, 0, 1, 2]),
    "/extensions/KHR_lights_punctual/lights/0/intensity": g.accessor(1, [0, 4 * Math.PI]),
    "/extensions/KHR_lights_punctual/lights/0/spot/outerConeAngle": g.accessor(1, [0, Math.PI / 3]),
    "/cameras/0/perspective/yfov": g.accessor(1, [Math.PI / 4, Math.PI / 2]),
  });
  const blink = animation(
    g,
    { "/nodes/0/extensions/KHR_node_visibility/visible": g.accessor(1, Uint8Array.of(0, 9)) },
    "STEP",
  );
  const cubic = animation(g, { "/cameras/0/perspective/yfov": g.accessor(1, [0, 0.5, 4, 0, 0.5, 0]) }, "CUBICSPLINE");
  const model = await loadModel(g.file(quad, {
    nodes: [{ mesh: 0, camera: 0, ...carrying(0) }],
    meshes: [{ primitives: [quad, quad] }],
    materials: [{
      emissiveFactor: [1, 0.5, 0],
      normalTexture: { index: 0 },
      extensions: { KHR_materials_emissive_strength: {} },
    }],
    textures: [{ source: 0 }],
    images: [image([128, 128, 255, 255])],
    cameras: [{ type: "perspective", perspective: { yfov: 1, znear: 1 } }],
    ...withLights({ type: "spot" }),
    animations: [linear, blink, cubic],
  }));
  assertEquals(model.omitted, []);
  const root = new Scene().add(model);
  const [node] = root.children;
  const animator = new Animator(root, model.clips).play(0, { time: 0.5 });
  const { color, emissive, emissiveStrength, normalMap } = optionsOf(node.children[1]);
  const { rotation, offset } = Object(normalMap);
  const { intensity, outerAngle } = Object(node.light);
  assertNear([node.position[0], ...node.children.flatMap((part) => part.morphWeights)], [1, 0, 1.5, 0, 1.5], 1e-6);
  assertNear(
    [...color as number[], ...emissive as number[], emissiveStrength!],
    [0.5, 0.25, 0, 0.5, 1, 0.5, 0, 8],
    1e-6,
  );
  assertNear([rotation, ...offset, intensity, outerAngle, node.camera!.fov], [90, 0.5, 1, 2, 30, 67.5], 1e-5);
  assertEquals([0.5, 1].map((time) => animator.play(1, { time }) && node.visible), [false, true]);
  animator.play(2, { time: 0.5 });
  assertNear([node.camera!.fov], [(0.5 + 4 / 8) * 180 / Math.PI], 1e-5);
});

Deno.test("a model lists all that it does not show", async () => {
  const g = new Gltf();
  const quad = g.quad({ COLOR_1: g.accessor(3, CORNERS), _TEMPERATURE: g.accessor(3, CORNERS) });
  const vec3 = g.accessor(3, [0, 0, 0, 1, 1, 1]);
  const backwards = {
    name: "back",
    samplers: [{ input: g.accessor(1, [1, 0]), output: vec3 }],
    channels: [{ sampler: 0, target: { node: 0, path: "scale" } }],
  };
  const instances = { EXT_mesh_gpu_instancing: { attributes: { SCALE: vec3, _ID: vec3 } } };
  const model = await loadModel(g.file(quad, {
    scenes: [{ nodes: [0, 1] }, { name: "night", nodes: [2] }],
    nodes: [{ mesh: 0, extensions: instances }, { camera: 0, ...carrying(0) }, { mesh: 1 }],
    meshes: [{ primitives: [quad, { attributes: {} }] }, { primitives: [quad] }, { name: "spare", primitives: [quad] }],
    materials: [{ extensions: { ACME_fur: { length: 1 } }, extras: { extensions: { note: 1 } } }],
    cameras: [{ type: "perspective", perspective: { yfov: 1, znear: 0 } }],
    ...withLights({ type: "area" }, { type: "point" }),
    animations: [
      animation(g, {
        "/materials/0/extensions/ACME_fur/length": g.accessor(1, [0, 1]),
        "/nodes/2/scale": vec3,
        "/nodes/0/weights": g.accessor(1, [0, 1]),
        "/nodes/0/rotation": vec3,
        "/nodes/0/scale": vec3,
      }),
      backwards,
    ],
  }));
  const expected = [
    /^a primitive of mesh 0: it has too few positions/,
    /^the attribute "_ID" of instances/,
    /^the extension "ACME_fur"$/,
    /^scene "night"/,
    /^mesh "spare": no node/,
    /^light 1: no node/,
    /"COLOR_1" of vertices/,
    /"_TEMPERATURE" of vertices/,
    /^light 0: .*"directional"/,
    /^camera 0: near is 0/,
    /ACME_fur\/length" of animation 0: that is not shown/,
    /nodes\/2\/scale.* no node of the scene/,
    /weights.* 0 morph targets/,
    /rotation.* 6 numbers do not make 2 linear keys/,
    /animation "back": key 1 is earlier/,
  ];
  assertEquals(model.omitted.length, expected.length, model.omitted.join("\n"));
  expected.forEach((pattern, i) => assert(pattern.test(model.omitted[i]), model.omitted[i]));
  assertEquals([model.clips.map(({ tracks }) => tracks.length), model.cameras], [[1, 0], []]);
});

Deno.test("a map that has no image, or needs a third UV set, is listed, and the rest is shown", async () => {
  const g = new Gltf();
  const on = (texCoord: number) => ({ index: 0, texCoord });
  const model = await loadModel(g.file(g.quad({ TEXCOORD_3: g.accessor(2, UVS) }), {
    materials: [{
      pbrMetallicRoughness: { baseColorTexture: on(3), metallicRoughnessTexture: { index: 1 } },
      occlusionTexture: on(1),
      extensions: { KHR_materials_clearcoat: { clearcoatFactor: 1, clearcoatTexture: on(4) } },
    }],
    textures: [{ source: 0 }, {}],
    images: [image([1, 2, 3, 4])],
  }));
  assertEquals(model.omitted, [
    "the metallicRoughnessMap of material 0: its texture has no image that can be read",
    "the occlusionMap of material 0: it needs a third UV set",
  ]);
  const [part] = new Scene().add(model).children;
  const { colorMap, clearcoatMap, occlusionMap } = optionsOf(part);
  assertEquals([colorMap, clearcoatMap, occlusionMap].map((map) => Object(map).uvSet), [0, 1, undefined]);
  assertEquals([...part.mesh!.vertices.subarray(6, 8)], UVS.slice(0, 2));
});

Deno.test("any scene can be read, by its name or its number", async () => {
  const g = new Gltf();
  const nodes = [{ mesh: 0 }, { mesh: 0, translation: [5, 0, 0] }];
  const file = g.file(g.quad(), { nodes, scenes: [{ nodes: [0] }, { name: "night", nodes: [1] }] });
  for (const scene of ["night", 1]) assertEquals((await loadModel(file, { scene })).bounds.max, [6, 1, 0]);
  await refused(loadModel(file, { scene: "day" }), "unsupported", /no scene "day". Choose from 0, "night"/);
});

gpuTest(
  "a skin ignores its node's transform, takes every set of joints, and finds joints outside the scene",
  async (device) => {
    const [none, white] = [[0, 0, 0, 0], [1, 1, 1, 1]];
    const ignored = [{ translation: [9, 9, 0], rotation: [0, 1, 0, 0] }, { scale: [0, 0, 0] }, {
      scale: [1, 50, 0.01],
    }];
    for (const node of ignored) {
      const g = new Gltf();
      const set = (joint: number) => [
        g.accessor(4, new Uint16Array(16).fill(joint)),
        g.accessor(4, new Uint16Array(16).fill(8192), { normalized: true }),
      ];
      const [[JOINTS_0, WEIGHTS_0], [JOINTS_1, WEIGHTS_1]] = [set(0), set(1)];
      const file = g.file(g.quad({ JOINTS_0, WEIGHTS_0, JOINTS_1, WEIGHTS_1 }), {
        nodes: [{ mesh: 0, skin: 0, ...node }, { children: [2], mesh: 0 }, { translation: [2, 0, 0] }],
        skins: [{ joints: [1, 2] }],
      });
      assertEquals(await draw(device, file), [none, white, none, white]);
      assertEquals((await loadModel(file)).bounds, { min: [0, -1, 0], max: [2, 1, 0] });
    }
  },
);

gpuTest("morph targets may be sparse, and move colours and UVs", async (device) => {
  const g = new Gltf();
  const sparse = {
    count: 4,
    indices: { bufferView: g.view(Uint8Array.of(0, 1, 2, 3)), componentType: 5121 },
    values: { bufferView: g.view(Float32Array.from({ length: 12 }, (_, i) => i % 3 === 1 ? -1 : 0)) },
  };
  const target = {
    COLOR_0: g.accessor(3, [], { bufferView: undefined, count: 4, sparse }),
    TEXCOORD_0: g.accessor(2, [1, 0, 1, 0, 1, 0, 1, 0]),
  };
  const quad = g.quad({ COLOR_0: g.accessor(3, Array(12).fill(1)), TEXCOORD_0: g.accessor(2, UVS) }, {
    targets: [target],
  });
  const file = g.file(quad, {
    nodes: [{ mesh: 0, weights: [0.5] }],
    materials: [{ ...UNLIT, alphaMode: "BLEND", pbrMetallicRoughness: { baseColorTexture: { index: 0 } } }],
    textures: [{ source: 0 }],
    images: [image([0, 0, 0, 255, 255, 255, 255, 255])],
  });
  assertNear((await draw(device, file)).slice(0, 2).flat(), [1, 0.5, 1, 1, 0, 0, 0, 1]);
});

Deno.test("KHR_meshopt_compression is read as its predecessor is", async () => {
  await MeshoptEncoder.ready;
  const packed = MeshoptEncoder.encodeGltfBuffer(bytes(Float32Array.from(CORNERS)), 4, 12, "ATTRIBUTES", 1);
  const g = new Gltf();
  const data = { buffer: 0, byteLength: packed.length, count: 4, byteStride: 12, mode: "ATTRIBUTES" };
  const bufferView = g.view(packed, { byteLength: 48, extensions: { KHR_meshopt_compression: data } });
  const POSITION = g.accessor(3, [], { bufferView, count: 4 });
  const file = g.file({ attributes: { POSITION }, mode: 5 }, { extensionsRequired: ["KHR_meshopt_compression"] });
  assertEquals((await loadModel(file)).bounds, { min: [-1, -1, 0], max: [1, 1, 0] });
});

gpuTest(
  "an animated texture transform moves a map, and makes no pipeline and no texture on the way",
  async (device) => {
    const g = new Gltf();
    const pointer =
      "/materials/0/extensions/KHR_materials_sheen/sheenColorTexture/extensions/KHR_texture_transform/offset";
    const sheen = { sheenColorFactor: [1, 1, 1], sheenRoughnessFactor: 1, sheenColorTexture: { index: 0 } };
    const black = { baseColorFactor: [0, 0, 0, 1] };
    const model = await loadModel(g.file(g.quad({ TEXCOORD_0: g.accessor(2, UVS) }), {
      materials: [{ pbrMetallicRoughness: black, extensions: { KHR_materials_sheen: sheen } }],
      textures: [{ source: 0 }],
      images: [image([0, 0, 0, 255, 255, 255, 255, 255])],
      animations: [animation(g, { [pointer]: g.accessor(2, [0, 0, 0.5, 0]) })],
    }));
    const scene = new Scene({ lights: [{ kind: "directional", direction: [0, -1, -1] }] });
    const animator = new Animator(scene.add(model), model.clips).play();
    using graph = stage(device, scene, { side: 2, camera: new Camera({ height: 2 }) });
    const before = await graph.shot();
    assert(before.at(1, 0)[0] > before.at(0, 0)[0] + 0.02);
    for (const method of ["createRenderPipeline", "createTexture"] as const) {
      animator.advance(0.5);
      assertEquals(callsTo(GPUDevice.prototype, method, () => graph.execute()), []);
    }
    const after = await graph.shot();
    assertNear([...after.at(0, 0), ...after.at(1, 0)], [...before.at(1, 0), ...before.at(0, 0)], 1e-3);
  },
);
