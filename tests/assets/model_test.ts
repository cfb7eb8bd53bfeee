import { assert, assertEquals, assertStrictEquals } from "@std/assert";
import { MeshoptEncoder } from "meshoptimizer/encoder";
import { loadModel } from "../../assets/mod.ts";
import { Scene } from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { random } from "../arithmetic.ts";
import { hasSamples, sample } from "../samples.ts";
import { bytes, png, webp } from "./files.ts";
import { assertNear, CORNERS, dataUri, draw, Gltf, image, MATTE, UNLIT, UVS } from "./models.ts";

const R = [1, 0, 0, 1], G = [0, 1, 0, 1], B = [0, 0, 1, 1], W = [1, 1, 1, 1], NONE = [0, 0, 0, 0];
const QUARTERS = image([...R, ...G].map((c) => c * 255), [...B, ...W].map((c) => c * 255));
const TO_Z = [0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1];

async function assertBounds(file: Uint8Array | string, min: number[], max: number[], tolerance = 1e-4) {
  const { bounds } = await loadModel(file);
  assertNear([...bounds.min, ...bounds.max], [...min, ...max], tolerance);
}

Deno.test("every primitive mode becomes the list that the specification defines", async () => {
  const lists = [
    ["point-list", "01234"],
    ["line-list", "0123"],
    ["line-list", "0112233440"],
    ["line-list", "01122334"],
    ["triangle-list", "012"],
    ["triangle-list", "012132234"],
    ["triangle-list", "120230340"],
  ];
  for (const [mode, expected] of lists.entries()) {
    const g = new Gltf(), POSITION = g.accessor(3, [0, 1, 2, 3, 4].flatMap((x) => [x, x * x, 0]));
    const { topology, indices, vertices } = (await loadModel(g.file({ attributes: { POSITION }, mode }))).children![0]
      .mesh!;
    assertEquals([topology, [...indices].map((index) => vertices[index * 18]).join("")], expected);
  }
});

gpuTest("points without normals show their colour unlit", async (device) => {
  const g = new Gltf(), attributes = { POSITION: g.accessor(3, [0.5, 0.5, 0]), COLOR_0: g.accessor(3, [0, 1, 0]) };
  assertEquals(await draw(device, g.file({ attributes, mode: 0 })), [NONE, G, NONE, NONE]);
});

gpuTest("vertex colours multiply the base colour, in glTF and GLB alike", async (device) => {
  const g = new Gltf(), colors = Uint8Array.from({ length: 16 }, (_, i) => [255, 51, 102, 255][i % 4]);
  const quad = g.quad({ COLOR_0: g.accessor(4, colors, { normalized: true }) });
  const more = { materials: [{ ...UNLIT, pbrMetallicRoughness: { baseColorFactor: [0.5, 1, 0.25, 1] } }] };
  const unaligned = bytes([0], g.glb(quad, more), [9, 9]).subarray(1, -2);
  for (const file of [g.file(quad, more), g.glb(quad, more), unaligned]) {
    assertNear((await draw(device, file))[0], [0.5, 0.2, 0.1, 1]);
  }
});

gpuTest("maps follow their UV set, sampler and texture transform", async (device) => {
  const transform = (KHR_texture_transform: object) => ({ extensions: { KHR_texture_transform } });
  const cases: [object, object, number[][]][] = [
    [{}, {}, [R, G, B, W]],
    [{ texCoord: 1 }, {}, [G, R, W, B]],
    [{ texCoord: 2 }, {}, [B, W, R, G]],
    [transform({ texCoord: 1 }), {}, [G, R, W, B]],
    [transform({ offset: [0, 0.5] }), {}, [B, W, R, G]],
    [transform({ offset: [1, 0] }), { wrapS: 33071 }, [G, G, W, W]],
    [transform({ offset: [0, 1] }), { wrapT: 33648 }, [B, W, R, G]],
    [transform({ rotation: Math.PI / 2 }), {}, [B, R, W, G]], // (u, v) becomes (v, -u)
    [transform({ scale: [0.5, 1] }), { magFilter: 9728 }, [R, R, B, B]],
    [transform({ scale: [5, 5] }), { minFilter: 9728 }, [R, G, B, W]],
    [transform({ scale: [5, 5] }), { minFilter: 9987 }, Array(4).fill([0.5, 0.5, 0.5, 1])],
  ];
  for (const [info, sampler, expected] of cases) {
    const g = new Gltf(), flipped = (axis: number) => g.accessor(2, UVS.map((x, i) => i % 2 === axis ? 1 - x : x));
    const file = g.file(g.quad({ TEXCOORD_0: flipped(-1), TEXCOORD_1: flipped(0), TEXCOORD_2: flipped(1) }), {
      materials: [{ ...UNLIT, pbrMetallicRoughness: { baseColorTexture: { index: 0, ...info } } }],
      textures: [{ source: 0, sampler: 0 }],
      samplers: [sampler],
      images: [QUARTERS],
    });
    assertNear((await draw(device, file)).flat(), expected.flat(), 0.01);
  }
});

gpuTest("emissive strength multiplies an sRGB emissive map", async (device) => {
  const g = new Gltf(), extensions = { KHR_materials_emissive_strength: { emissiveStrength: 8 } };
  const file = g.file(g.quad({ TEXCOORD_0: g.accessor(2, UVS) }), {
    materials: [{ emissiveFactor: [1, 0.5, 1], emissiveTexture: { index: 0 }, extensions }],
    textures: [{ source: 0 }],
    images: [image([255, 255, 188, 255])],
  });
  assertNear((await draw(device, file))[0], [8, 4, 8 * 0.503, 1], 0.04);
});

gpuTest("alpha modes and sides follow the material, and a mirrored node keeps its front", async (device) => {
  const turned = { rotation: [0, 1, 0, 0] };
  const cases: [object, object, number[]][] = [
    [{}, {}, W],
    [{ alphaMode: "MASK" }, {}, NONE],
    [{ alphaMode: "MASK", alphaCutoff: 0.2 }, {}, W],
    [{ alphaMode: "BLEND" }, {}, [0.25, 0.25, 0.25, 0.25]],
    [{}, turned, NONE],
    [{ doubleSided: true }, turned, W],
    [{}, { scale: [-1, 1, 1] }, W],
    [{}, { matrix: [1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1] }, W],
  ];
  for (const [material, node, expected] of cases) {
    const g = new Gltf();
    const materials = [{ ...UNLIT, pbrMetallicRoughness: { baseColorFactor: [1, 1, 1, 0.25] }, ...material }];
    assertNear((await draw(device, g.file(g.quad(), { materials, nodes: [{ mesh: 0, ...node }] })))[0], expected);
  }
});

gpuTest("a primitive without a material is glTF's rough white metal", async (device) => {
  // Head on, GGX at roughness 1 has D = 1/pi and V = 1/4, and a light of intensity 1 brings pi. One bounce keeps
  // 1 - ln 2 of the light, and the further ones make up the rest.
  const expected = 0.25 / (1 - Math.LN2);
  const g = new Gltf(), file = g.file(g.quad({}, { material: undefined }));
  const [shown] = await draw(device, file, [{ kind: "directional", direction: [0, 0, -1] }]);
  assertNear(shown, [expected, expected, expected, 1], 0.025);
});

Deno.test("missing normals are flat, and vertices split only where faces differ", async () => {
  for (const [z, count, second] of [[0, 4, [0, 0, 1]], [2, 6, [-1, -1, 1].map((x) => x / Math.sqrt(3))]] as const) {
    const g = new Gltf(), file = g.file(g.quad({ POSITION: g.accessor(3, CORNERS.with(11, z)) }));
    const { vertices, indices } = (await loadModel(file)).children![0].mesh!;
    assertEquals(vertices.length / 18, count);
    indices.forEach((index, i) =>
      assertNear(vertices.subarray(index * 18 + 3, index * 18 + 6), i < 3 ? [0, 0, 1] : second)
    );
  }
});

gpuTest("generated tangents lean a normal map's red along u and its green up the map", async (device) => {
  const turned = [0, 0, 0, 1, 1, 0, 1, 1], mirrored = UVS.map((x, i) => i % 2 ? x : 1 - x);
  const cases = [
    [UVS, [204, 128], [0.6, 0]],
    [UVS, [128, 204], [0, 0.6]],
    [turned, [204, 128], [0, 0.6]],
    [turned, [128, 204], [-0.6, 0]],
    [mirrored, [204, 128], [-0.6, 0]],
    [mirrored, [128, 204], [0, 0.6]],
  ];
  for (const [uvs, texel, [x, y]] of cases) {
    const g = new Gltf(), quad = g.quad({ NORMAL: g.accessor(3, TO_Z), TEXCOORD_1: g.accessor(2, uvs) });
    const file = g.file(quad, {
      materials: [{ ...MATTE, normalTexture: { index: 0, texCoord: 1 } }],
      textures: [{ source: 0 }],
      images: [image([...texel, 230, 255])],
    });
    // Lit along its normal, a white matte surface shows 1.
    const [[red]] = await draw(device, file, [{ kind: "directional", direction: [-x, -y, -0.8] }]);
    assertNear([red], [1], 0.01);
  }
});

Deno.test("bounds follow the hierarchy, and are tight around turned vertices", async () => {
  const g = new Gltf(), triangle = { attributes: { POSITION: g.accessor(3, [0, 0, 0, 1, 0, 0, 0, 1, 0]) } };
  const rotation = [0, 0, Math.sin(Math.PI / 8), Math.cos(Math.PI / 8)], s = Math.SQRT2;
  const nodes = [{ translation: [10, 0, 0], scale: [2, 2, 2], children: [1] }, {
    mesh: 0,
    translation: [0, 0, 1],
    rotation,
  }];
  for (const scenes of [[{ nodes: [0] }], [{ nodes: [0, 1] }], undefined]) {
    await assertBounds(g.file(triangle, { nodes, scenes }), [10 - s, 0, 2], [10 + s, s, 2]);
  }
});

Deno.test("any matrix places a mesh as it says: sheared, mirrored or flattened", async () => {
  const next = random(5), g = new Gltf(), quad = g.quad();
  for (let i = 0; i < 60; i++) {
    const matrix = Array.from({ length: 16 }, (_, k) => k % 4 === 3 ? Number(k === 15) : next() * 4 - 2);
    for (let axis = 0; axis < 3; axis++) if (i < 16 && i >> axis & 1) matrix.fill(0, axis * 4, axis * 4 + 3);
    let [object] = (await loadModel(g.file(quad, { nodes: [{ mesh: 0, matrix }] }))).children!;
    const scene = new Scene();
    let added = scene.add({ ...object, children: [] });
    while (!object.mesh) added = scene.add({ ...object = object.children![0], children: [], parent: added });
    assertNear(added.worldMatrix(), matrix, 1e-4);
  }
});

Deno.test("only the default scene is read, with its visible nodes in the bounds", async () => {
  const g = new Gltf(), hidden = { extensions: { KHR_node_visibility: { visible: false } }, children: [3] };
  const nodes = [{ mesh: 0 }, { mesh: 0, translation: [5, 0, 0] }, hidden, { mesh: 0 }];
  await assertBounds(g.file(g.quad(), { nodes, scene: 1, scenes: [{ nodes: [0] }, { nodes: [1, 2] }] }), [4, -1, 0], [
    6,
    1,
    0,
  ]);
});

Deno.test("a chain of 20,000 nodes loads and joins a scene", async () => {
  const g = new Gltf(), nodes: object[] = Array.from({ length: 19999 }, (_, i) => ({ children: [i + 1] }));
  const scene = new Scene();
  scene.add(await loadModel(g.file(g.quad(), { nodes: [...nodes, { mesh: 0 }] })));
  assertEquals(scene.size, 20001);
});

Deno.test("nodes share meshes and materials, and materials share images", async () => {
  const g = new Gltf(), quad = g.quad(), material = { pbrMetallicRoughness: { baseColorTexture: { index: 0 } } };
  const model = await loadModel(g.file(quad, {
    scenes: [{ nodes: [0, 1, 2] }],
    nodes: [{ mesh: 0 }, { mesh: 0 }, { mesh: 1 }],
    meshes: [{ primitives: [quad] }, { primitives: [{ ...quad, material: 1 }] }],
    materials: [material, material],
    textures: [{ extensions: { EXT_texture_webp: { source: 0 } } }],
    images: [{ uri: dataUri(await webp()) }],
  }));
  const [a, b, c] = model.children!;
  assertStrictEquals(a.mesh, b.mesh);
  assertStrictEquals(a.material, b.material);
  const [first, second] = [a, c].map(({ material }) => Object(material).options.colorMap.image);
  assert(first.width > 0);
  assertStrictEquals(first, second);
});

gpuTest("instances are placed inside their node", async (device) => {
  const g = new Gltf(), SCALE = g.accessor(3, Array(6).fill(0.5)), TRANSLATION = g.accessor(3, [-1, 0, 0, 0, 1, 0]);
  const extensions = { EXT_mesh_gpu_instancing: { attributes: { SCALE, TRANSLATION } } };
  const file = g.file(g.quad(), { nodes: [{ mesh: 0, translation: [0.5, -0.5, 0], extensions }] });
  assertEquals(await draw(device, file), [NONE, W, W, NONE]);
  await assertBounds(file, [-1, -1, 0], [1, 1, 0]);
});

Deno.test("morph targets take the node's weights, or else the mesh's", async () => {
  const g = new Gltf(), quad = g.quad({}, { targets: [{ POSITION: g.accessor(3, TO_Z) }] });
  const meshes = [{ primitives: [quad], weights: [0.25] }], nodes = [{ mesh: 0 }, { mesh: 0, weights: [2] }];
  const file = g.file(quad, { meshes, nodes, scenes: [{ nodes: [0, 1] }] }), [a, b] = (await loadModel(file)).children!;
  await assertBounds(file, [-1, -1, 0.25], [1, 1, 2]);
  assertEquals([a.morphWeights, b.morphWeights], [[0.25], [2]]);
  assertStrictEquals(a.mesh, b.mesh);
});

Deno.test("a skin is where its joints rest, whatever its node's transform and its animations", async () => {
  const g = new Gltf();
  const JOINTS_0 = g.accessor(4, Uint8Array.from({ length: 16 }, (_, i) => i % 4 === 1 ? 1 : 0));
  const WEIGHTS_0 = g.accessor(4, [1, 0, 0, 0, 1, 0, 0, 0, 0.5, 0.5, 0, 0, 0.5, 0.5, 0, 0]);
  const shift = (y: number) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, y, 0, 1];
  const samplers = [{ input: g.accessor(1, [0]), output: g.accessor(3, [9, 9, 9]) }];
  const file = g.file(g.quad({ JOINTS_0, WEIGHTS_0 }), {
    scenes: [{ nodes: [0, 1] }],
    nodes: [{ mesh: 0, skin: 0, translation: [100, 0, 0] }, { translation: [2, 0, 0], children: [2] }, {
      translation: [0, 5, 0],
    }],
    skins: [{ joints: [1, 2], inverseBindMatrices: g.accessor(16, [...shift(0), ...shift(-1)]) }],
    animations: [{ samplers, channels: [{ sampler: 0, target: { node: 1, path: "translation" } }] }],
  });
  await assertBounds(file, [1, -1, 0], [3, 3, 0]);
  const scene = new Scene();
  scene.add(await loadModel(file));
  assertEquals(scene.bounds, { min: [1, -1, 0], max: [3, 5, 0] }); // each joint's own box
});

Deno.test("a sparse accessor replaces elements, over zeros or at an offset", async () => {
  for (const based of [true, false]) {
    const g = new Gltf(), indices = { bufferView: g.view(Uint8Array.of(3)), componentType: 5121 };
    const sparse = { count: 1, indices, values: { bufferView: g.view(Float32Array.of(4, 5, 6)) } };
    const POSITION = g.accessor(3, [9, 9, 9, ...CORNERS], {
      count: 4,
      sparse,
      ...based ? { byteOffset: 12 } : { bufferView: undefined },
    });
    await assertBounds(g.file(g.quad({ POSITION })), based ? [-1, -1, 0] : [0, 0, 0], [4, 5, 6]);
  }
});

Deno.test("quantised and meshopt-compressed positions are decoded", async () => {
  await MeshoptEncoder.ready;
  const raw = bytes(Int16Array.of(-32768, 0, 0, 0, 32767, 0, 0, 0, 0, 16384, 0, 0));
  for (const packed of [undefined, MeshoptEncoder.encodeGltfBuffer(raw, 3, 8, "ATTRIBUTES")]) {
    const g = new Gltf(), data = { buffer: 0, byteLength: packed?.length, count: 3, byteStride: 8, mode: "ATTRIBUTES" };
    const view = packed && { buffer: 1, byteLength: 24, extensions: { EXT_meshopt_compression: data } };
    const bufferView = g.view(packed ?? raw, { byteStride: 8, ...view });
    g.accessors.push({ bufferView, type: "VEC3", componentType: 5122, normalized: true, count: 3 });
    const file = g.file({ attributes: { POSITION: 0 } }, {
      extensionsRequired: ["KHR_mesh_quantization"],
      buffers: [{ byteLength: g.bin.length, uri: dataUri(g.bin) }, { byteLength: 24 }],
    });
    await assertBounds(file, [-1, 0, 0], [1, 0.5, 0]);
  }
});

Deno.test("the sample box is the unit cube in every encoding", { ignore: !hasSamples }, async () => {
  for (
    const file of [
      "Box/glTF-Binary/Box.glb",
      "Box/glTF-Draco/Box.gltf",
      "Box/glTF-Embedded/Box.gltf",
      "meshopt/BoxMeshopt.glb",
    ]
  ) {
    await assertBounds(sample(`gltf/${file}`), [-0.5, -0.5, -0.5], [0.5, 0.5, 0.5], 0.002);
  }
});

Deno.test("primitives with the same accessors share one mesh, whatever their materials", async () => {
  const g = new Gltf();
  const quad = g.quad();
  const meshes = [{ primitives: [quad, { ...quad, material: 1 }] }];
  const [first, second] = (await loadModel(g.file(quad, { meshes, materials: [UNLIT, MATTE] }))).children![0].children!;
  assertStrictEquals(first.mesh, second.mesh);
  assert(first.material !== second.material);
});

gpuTest("a 16-bit image is sRGB as a colour map and not as a data map, and its gamma is ignored", async (device) => {
  const chunks = { gAMA: [0, 1, 0x86, 0xa0] };
  const uri = dataUri(png({ width: 1, height: 1, type: 2, depth: 16, chunks }, [[0x80, 0xf0, 0x80, 0, 0xff, 0xff]]));
  const shown = async (material: object) => {
    const g = new Gltf();
    const quad = g.quad({ TEXCOORD_0: g.accessor(2, UVS) });
    const file = g.file(quad, { materials: [material], textures: [{ source: 0 }], images: [{ uri }] });
    return (await draw(device, file, [{ kind: "directional", direction: [0, 0, -1] }]))[0];
  };
  const color = [0x80f0, 0x8000, 0xffff].map((value) => ((value / 65535 + 0.055) / 1.055) ** 2.4);
  const mapped = { baseColorTexture: { index: 0 }, metallicRoughnessTexture: { index: 0 } };
  assertNear(await shown({ ...UNLIT, pbrMetallicRoughness: mapped }), [...color, 1], 3e-4);
  const factors = { baseColorFactor: [...color, 1], roughnessFactor: 0x8000 / 65535 };
  assertNear(await shown({ pbrMetallicRoughness: mapped }), await shown({ pbrMetallicRoughness: factors }));
});
