import { assert, assertEquals } from "@std/assert";
import { toFileUrl } from "@std/path";
import draco3d from "draco3dgltf";
import { AssetError, loadModel, setVariant } from "../../assets/mod.ts";
import { Animator, Scene } from "../../mod.ts";
import { random } from "../arithmetic.ts";
import { scratch } from "../process.ts";
import { be32, bytes, le32, patched, png, refused } from "./files.ts";
import { assertNear, CORNERS, Gltf, image, UVS } from "./models.ts";

const PIXEL = png({ width: 1, height: 1, type: 2 }, [[1, 2, 3]]);

/** A textured square whose buffer and image are at these URIs. */
function split(bin: string, uri: string): { file: Uint8Array; bin: Uint8Array } {
  const g = new Gltf();
  const file = g.file(g.quad(), {
    buffers: [{ uri: bin, byteLength: g.bin.length }],
    materials: [{ emissiveTexture: { index: 0 } }],
    textures: [{ source: 0 }],
    images: [{ uri }],
  });
  return { file, bin: g.bin };
}

Deno.test("a file that is no glTF 2.0 is refused for what it is", async () => {
  const g = new Gltf(), quad = g.quad(), glb = g.glb(quad);
  await refused(loadModel(new Uint8Array()), "corrupt", /empty/);
  await refused(loadModel(PIXEL), "unsupported", /an image, not a model/);
  await refused(loadModel(bytes("v 0 0 0\n")), "unsupported", /neither glTF nor GLB/);
  await refused(loadModel(bytes("version https://git-lfs.github.com/spec/v1")), "unsupported", /Git LFS/);
  await refused(loadModel(bytes('{"name": 1}')), "unsupported", /JSON, but not glTF/);
  await refused(loadModel(g.file(quad, { asset: { version: "1.0" } })), "unsupported", /glTF "1.0"/);
  await refused(loadModel(patched(glb, 4, le32(1))), "unsupported", /GLB version 1/);
  await refused(loadModel(g.file(quad).subarray(0, 99)), "corrupt", /JSON is damaged or cut short/);
  await refused(loadModel(g.file(quad, { nodes: [{}] })), "unsupported", /nothing to draw/);
  for (let length = 4; length < glb.length; length += 7) {
    await refused(loadModel(glb.slice(0, length)), "corrupt", /cut short/);
  }
});

Deno.test("a required extension that we lack is refused by name, and an optional one is ignored", async () => {
  const g = new Gltf(), quad = g.quad(), materials = [{ extensions: { EXT_materials_unheard_of: {} } }];
  await loadModel(g.file(quad, { materials }));
  const file = g.file(quad, { materials, extensionsRequired: ["EXT_materials_unheard_of", "KHR_materials_unlit"] });
  await refused(loadModel(file), "unsupported", /requires "EXT_materials_unheard_of", which/);
});

Deno.test("a model that contradicts itself is refused", async () => {
  const cases: [(g: Gltf) => Uint8Array, RegExp][] = [
    [(g) => g.file(g.quad(), { nodes: [{ mesh: 0, children: [1] }, { children: [0] }] }), /cycle/],
    [(g) => g.file(g.quad(), { nodes: [{ mesh: 0, children: [0] }] }), /cycle/],
    [(g) => g.file(g.quad(), { nodes: [{ children: [1, 1] }, { mesh: 0 }] }), /node 1 has two parents/],
    [(g) => g.file(g.quad({}, { material: 3 })), /materials\[3\]/],
    [(g) => g.file(g.quad({}, { mode: 9 })), /mode 9/],
    [(g) => g.file(g.quad({}, { indices: g.accessor(1, Uint8Array.of(0, 1, 4)) })), /index 4, and 4 vertices/],
    [(g) => g.file(g.quad({ POSITION: g.accessor(3, CORNERS, { count: 5 }) })), /accessor 0 is not inside/],
    [(g) => g.file(g.quad({ POSITION: g.accessor(3, CORNERS.with(0, NaN)) })), /NaN in its position/],
    [(g) => g.file(g.quad({ NORMAL: g.accessor(3, [0, 0, 1]) })), /differ in length/],
    [(g) => g.file(g.quad(), { nodes: [{ mesh: 0, scale: [1, null, 1] }] }), /scale/],
  ];
  for (const [make, cause] of cases) await refused(loadModel(make(new Gltf())), "corrupt", cause);
});

Deno.test("counts that would explode are refused before anything is made of them", async () => {
  const zeros = (g: Gltf, count: number) => g.accessor(3, [], { bufferView: undefined, count });
  const copies = (g: Gltf, count: number) => ({
    nodes: [{ mesh: 0, extensions: { EXT_mesh_gpu_instancing: { attributes: { SCALE: zeros(g, count) } } } }],
  });
  const meshopt = { EXT_meshopt_compression: { buffer: 0, byteLength: 4, count: 2 ** 31, byteStride: 64 } };
  const cases: [(g: Gltf) => Uint8Array, RegExp][] = [
    [(g) => g.file({ attributes: { POSITION: zeros(g, 2 ** 40) } }), /the limit of/],
    [(g) => g.file({ attributes: { POSITION: zeros(g, 120e6) } }), /25,000,000 vertices/],
    [(g) => g.file({ attributes: { POSITION: zeros(g, 6e6) } }), /6,000,000 vertices, far more than its data holds/],
    [(g) => g.file(g.quad({}, { indices: g.accessor(1, [], { bufferView: undefined, count: 9e7 }) })), /far more/],
    [(g) => g.file(g.quad(), copies(g, 9e5)), /objects.* far more/],
    [(g) => g.file(g.quad(), copies(g, 2e6)), /1,000,000 objects/],
    [(g) => g.file({ attributes: { POSITION: zeros(g, 3e4) } }, copies(g, 1e5)), /indices to draw/],
    [(g) => (g.view(le32(0), { extensions: meshopt }), g.file(g.quad())), /decompressed buffers/],
  ];
  for (const [make, cause] of cases) await refused(loadModel(make(new Gltf())), "too-large", cause);
});

/** A square whose every vertex has one joint. */
function skinned(g: Gltf, { joint = 0, skin = {}, more = {} }): Uint8Array {
  const JOINTS_0 = g.accessor(4, new Uint8Array(16).fill(joint));
  const quad = g.quad({ JOINTS_0, WEIGHTS_0: g.accessor(4, Array(16).fill(0.25)) });
  return g.file(quad, { nodes: [{ mesh: 0, skin: 0 }, {}], skins: [{ joints: [1], ...skin }], ...more });
}

function animated(g: Gltf, { channel = {}, sampler = {}, copies = 1 }): Uint8Array {
  const samplers = [{ input: g.accessor(1, [0]), output: g.accessor(3, [1, 1, 1]), ...sampler }];
  const channels = Array(copies).fill({ sampler: 0, target: { node: 0, path: "scale" }, ...channel });
  return g.file(g.quad(), { animations: [{ samplers, channels }] });
}

Deno.test("a skin, an animation, a light or a variant that names what is not there is refused", async () => {
  const cycle = { nodes: [{ mesh: 0, skin: 0 }, { children: [2] }, { children: [1] }] };
  const mappings = [{ material: 0, variants: [0] }];
  const cases: [(g: Gltf) => Uint8Array, RegExp][] = [
    [(g) => skinned(g, { joint: 1 }), /a vertex has joint 1, and its skin has 1/],
    [(g) => skinned(g, { skin: { joints: [2] } }), /nodes\[2\], and has 2/],
    [(g) => skinned(g, { skin: { skeleton: 5 } }), /nodes\[5\]/],
    [(g) => skinned(g, { skin: { joints: [] } }), /skin 0 has no joints/],
    [(g) => skinned(g, { more: cycle }), /cycle/],
    [(g) => skinned(g, { skin: { inverseBindMatrices: g.accessor(3, CORNERS) } }), /not as many inverse bind matrices/],
    [(g) => skinned(g, { skin: { inverseBindMatrices: g.accessor(16, Array(16).fill(NaN)) } }), /not finite/],
    [(g) => animated(g, { channel: { sampler: 1 } }), /samplers\[1\]/],
    [(g) => animated(g, { channel: { target: undefined } }), /lacks a channel's target/],
    [(g) => animated(g, { sampler: { output: 99 } }), /accessors\[99\]/],
    [(g) => g.file(g.quad(), { nodes: [{ mesh: 0, camera: 0 }] }), /cameras\[0\]/],
    [
      (g) => g.file(g.quad(), { nodes: [{ mesh: 0, extensions: { KHR_lights_punctual: { light: 0 } } }] }),
      /lights\[0\]/,
    ],
    [(g) => g.file(g.quad({}, { extensions: { KHR_materials_variants: { mappings } } })), /variants\[0\]/],
  ];
  for (const [make, cause] of cases) await refused(loadModel(make(new Gltf())), "corrupt", cause);
});

Deno.test("joints, targets and keys past their limits are refused before anything is made of them", async () => {
  const zeros = (g: Gltf, width: number, count: number) => g.accessor(width, [], { bufferView: undefined, count });
  const morphing = (g: Gltf, vertices: number, targets: number) => {
    const POSITION = zeros(g, 3, vertices);
    return { attributes: { POSITION }, mode: 0, targets: Array(targets).fill({ POSITION }) };
  };
  const instances = (g: Gltf, count: number) => ({
    EXT_mesh_gpu_instancing: { attributes: { SCALE: zeros(g, 3, count) } },
  });
  const nineSets = (g: Gltf) =>
    Object.fromEntries(
      Array.from({ length: 18 }, (_, i) => [`${i % 2 ? "JOINTS" : "WEIGHTS"}_${i >> 1}`, zeros(g, 4, 4)]),
    );
  const cases: [(g: Gltf) => Uint8Array, RegExp][] = [
    [(g) => skinned(g, { skin: { joints: Array(65537).fill(1) } }), /65,536 joints in a skin/],
    [
      (g) => g.file(g.quad(nineSets(g)), { nodes: [{ mesh: 0, skin: 0 }], skins: [{ joints: [0] }] }),
      /32 joints a vertex/,
    ],
    [(g) => g.file(morphing(g, 3, 4097)), /4,096 morph targets/],
    [(g) => g.file(morphing(g, 3e4, 4000)), /numbers in morph targets, far more/],
    [(g) => g.file(morphing(g, 3e4, 1), { nodes: [{ mesh: 0, extensions: instances(g, 1000) }] }), /deformed vertices/],
    [
      (g) => g.file(morphing(g, 1, 4000), { nodes: [{ mesh: 0, extensions: instances(g, 9e4) }] }),
      /joints and weights/,
    ],
    [(g) => animated(g, { sampler: { input: zeros(g, 1, 2 ** 40) } }), /100,000,000 numbers in animation keys/],
    [(g) => animated(g, { sampler: { output: zeros(g, 3, 1e5) }, copies: 100 }), /animation keys, far more/],
  ];
  for (const [make, cause] of cases) await refused(loadModel(make(new Gltf())), "too-large", cause);
});

Deno.test("references are found as exporters spell them, and one that is missing or cut short is named", async () => {
  using folder = scratch();
  const path = `${folder.path}/model.gltf`, binPath = `${folder.path}/a b.bin`, map = `${folder.path}/maps/50% #1.png`;
  const { file, bin } = split("a%20b.bin", "maps\\50% #1.png");
  Deno.writeFileSync(path, bytes("\xef\xbb\xbf", file));
  await refused(loadModel(path), "io", /a b\.bin \(a part of .*model\.gltf\): there is no such file/);
  Deno.writeFileSync(binPath, bin.subarray(0, 40));
  await refused(loadModel(path), "corrupt", /a b\.bin .* cut short, at 40 of 56 bytes/);
  Deno.writeFileSync(binPath, bin);
  await refused(loadModel(path), "io", /#1\.png .* no such file/);
  Deno.mkdirSync(`${folder.path}/maps`);
  Deno.writeFileSync(map, PIXEL.subarray(0, 40));
  await refused(loadModel(path), "corrupt", /#1\.png/);
  Deno.writeFileSync(map, PIXEL);
  const files: string[] = [];
  await loadModel(toFileUrl(path), { onFile: (name) => files.push(name) });
  assertEquals(files.sort(), [binPath, map, path]);
  await refused(loadModel(file), "io", /a%20b\.bin .* Load the model by its path/);
});

Deno.test("references reach the network only when the caller asks, and a server's never reach the disk", async () => {
  using folder = scratch();
  const served: Record<string, Uint8Array> = { "/a.bin": split("", "").bin, "/a.png": PIXEL };
  const asked: string[] = [];
  const serve = (name: string) =>
    Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, ({ url }) => {
      asked.push(name + new URL(url).pathname);
      return new Response(served[new URL(url).pathname].slice());
    });
  await using own = serve("own"), other = serve("other");
  const [home, away] = [own, other].map(({ addr }) => `http://127.0.0.1:${addr.port}`);

  const path = `${folder.path}/model.gltf`;
  Deno.writeFileSync(path, split(`${away}/a.bin`, `${away}/a.png`).file);
  await refused(loadModel(path), "unsupported", /a\.bin .* on the network/);
  assertEquals(asked, []);
  await loadModel(path, { network: true });
  assertEquals(asked.splice(0), ["other/a.bin", "other/a.png"]);

  served["/m.gltf"] = split("a.bin", `${away}/a.png`).file;
  await refused(loadModel(`${home}/m.gltf`), "unsupported", /a\.png .* on the network/);
  assertEquals(asked, ["own/m.gltf", "own/a.bin"]);
  Deno.writeFileSync(`${folder.path}/a.png`, PIXEL);
  served["/m.gltf"] = split("a.bin", toFileUrl(`${folder.path}/a.png`).href).file;
  await refused(loadModel(`${home}/m.gltf`, { network: true }), "unsupported", /file: URL/);
});

Deno.test("a mutated model gives an error, or a tree that a scene takes and plays", async () => {
  const g = new Gltf(), next = random(11), pickFrom = <T>(list: T[]) => list[Math.floor(next() * list.length)];
  const attributes = {
    TEXCOORD_0: g.accessor(2, UVS),
    JOINTS_0: g.accessor(4, new Uint8Array(16)),
    WEIGHTS_0: g.accessor(4, Array(16).fill(0.25)),
  };
  const quad = g.quad(attributes, {
    mode: 4,
    targets: [{ POSITION: g.accessor(3, CORNERS) }],
    extensions: { KHR_materials_variants: { mappings: [{ material: 0, variants: [0] }] } },
  });
  const input = g.accessor(1, [0, 1]);
  const targets = [
    { node: 0, path: "rotation" },
    { node: 0, path: "weights" },
    { path: "pointer", extensions: { KHR_animation_pointer: { pointer: "/materials/0/normalTexture/scale" } } },
  ];
  const more = {
    animations: [{
      samplers: [{ input, output: g.accessor(4, [0, 0, 0, 1, 0, 1, 0, 0]) }, { input, output: input }],
      channels: targets.map((target, i) => ({ sampler: Math.min(i, 1), target })),
    }],
    cameras: [{ type: "perspective", perspective: { yfov: 1, znear: 1, zfar: 2 } }],
    extensions: {
      KHR_lights_punctual: { lights: [{ type: "spot", color: [1, 1, 1], range: 2, spot: { outerConeAngle: 1 } }] },
      KHR_materials_variants: { variants: [{ name: "one" }] },
    },
    nodes: [
      {
        mesh: 0,
        weights: [0.5],
        rotation: [0, 0, 0, 1],
        children: [1],
        camera: 0,
        extensions: { KHR_lights_punctual: { light: 0 } },
      },
      { mesh: 0, skin: 0, matrix: [1, 0, 0, 0, 0.5, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1] },
    ],
    skins: [{ joints: [0], inverseBindMatrices: g.accessor(16, Array(16).fill(1)) }],
    materials: [{ alphaMode: "MASK", emissiveFactor: [1, 1, 1], normalTexture: { index: 0, scale: 1, texCoord: 0 } }],
    textures: [{ source: 0, sampler: 0 }],
    samplers: [{ wrapS: 10497, minFilter: 9729 }],
    images: [image([128, 128, 255, 255])],
  };
  const text = JSON.stringify(g.json(quad, more));
  const numbers = [...text.matchAll(/(?<=[:,[])[\d.]+/g)],
    glb = g.glb(quad, more);
  let loaded = 0;
  for (let i = 0; i < 600; i++) {
    const { index, 0: old } = pickFrom(numbers);
    const value = pickFrom(["-1", "0", "1", "2", "3", "0.5", "1e12", "1e300", "null", '"1"', "[]", "{}", "5121"]);
    const file = i % 3
      ? bytes(text.slice(0, index), value, text.slice(index + old.length))
      : patched(glb, Math.floor(next() * glb.length), [Math.floor(next() * 256)]);
    const model = await loadModel(file).catch((error) =>
      assert(error instanceof AssetError && !error.message.includes("\n"))
    );
    if (!model) continue;
    loaded++;
    const scene = new Scene();
    const root = scene.add(model);
    for (const clip of model.clips) new Animator(root).play(clip).advance(0.3);
    for (const name of model.variants) setVariant(root, model, name);
    assert(scene.revision > 0 && scene.bounds);
  }
  assert(loaded > 50 && loaded < 550, `${loaded} loaded`);
});

Deno.test("a later glTF 2 is read, unless its minVersion is later too", async () => {
  const g = new Gltf();
  const quad = g.quad();
  const expected = await loadModel(g.file(quad));
  for (const asset of [{ version: "2.1", minVersion: "2.0" }, { version: "2.1" }]) {
    assertEquals((await loadModel(g.glb(quad, { asset }))).bounds, expected.bounds);
  }
  await refused(loadModel(g.file(quad, { asset: { version: "2.1", minVersion: "2.1" } })), "unsupported", /"2.1"/);
  await refused(loadModel(g.file(quad, { asset: { version: "3.0" } })), "unsupported", /"3.0"/);
});

Deno.test("the sum of a model's images meets the limit before any of them is decoded", async () => {
  // Each declares 1 GiB, and has enough bytes for that. They are no deflate stream, so decoding one would fail.
  const header = png({ width: 16384, height: 16384, type: 0, depth: 1 }, []);
  const large = bytes(header.subarray(0, 33), be32(40000), "IDAT", new Uint8Array(40004), header.subarray(-12));
  const g = new Gltf();
  const bufferView = g.view(large);
  const five = [0, 1, 2, 3, 4];
  const primitives = five.map((material) => g.quad({}, { material }));
  const file = g.glb({}, {
    meshes: [{ primitives }],
    materials: five.map((index) => ({ emissiveTexture: { index } })),
    textures: five.map((source) => ({ source })),
    images: five.map(() => ({ bufferView })),
  });
  await refused(loadModel(file), "too-large", /bytes of decoded images/);
});

/** The square as a Draco stream. */
async function dracoSquare({ sequential = false, metadata = false } = {}): Promise<Uint8Array> {
  const draco = await draco3d.createEncoderModule({});
  const [builder, mesh, encoder] = [new draco.MeshBuilder(), new draco.Mesh(), new draco.Encoder()];
  builder.AddFacesToMesh(mesh, 2, Uint32Array.of(0, 1, 2, 2, 1, 3));
  const positions = builder.AddFloatAttributeToMesh(mesh, draco.POSITION, 4, 3, Float32Array.from(CORNERS));
  if (metadata) {
    const entries = new draco.Metadata();
    new draco.MetadataBuilder().AddStringEntry(entries, "name", "square");
    builder.AddMetadata(mesh, entries);
    builder.SetMetadataForAttribute(mesh, positions, entries);
  }
  encoder.SetEncodingMethod(sequential ? draco.MESH_SEQUENTIAL_ENCODING : draco.MESH_EDGEBREAKER_ENCODING);
  const out = new draco.DracoInt8Array();
  return Uint8Array.from({ length: encoder.EncodeMeshToDracoBuffer(mesh, out) }, (_, i) => out.GetValue(i));
}

function dracoModel(stream: Uint8Array): Uint8Array {
  const g = new Gltf();
  const extensions = { KHR_draco_mesh_compression: { bufferView: g.view(stream), attributes: { POSITION: 0 } } };
  const POSITION = g.accessor(3, [], { bufferView: undefined, count: 4 });
  const indices = g.accessor(1, new Uint16Array(), { bufferView: undefined, count: 6 });
  return g.glb({ attributes: { POSITION }, indices, extensions });
}

Deno.test("a Draco mesh is counted from its header, in either coding and past its metadata", async () => {
  for (const options of [{}, { sequential: true }, { metadata: true }, { sequential: true, metadata: true }]) {
    const { bounds, children } = await loadModel(dracoModel(await dracoSquare(options)));
    assertNear([...bounds.min, ...bounds.max], [-1, -1, 0, 1, 1, 0]);
    assertEquals(children![0].mesh!.indices.length, 6);
  }
  const stream = await dracoSquare({ sequential: true });
  const withTriangles = (...varint: number[]) => dracoModel(bytes(stream.subarray(0, 11), varint, stream.subarray(12)));
  await refused(loadModel(withTriangles(128, 128, 128, 64)), "too-large", /100,000,000 indices/);
  await refused(loadModel(withTriangles(128, 128, 128, 8)), "too-large", /far more than its data holds/);
  await refused(loadModel(withTriangles(100)), "corrupt", /more triangles than its accessor/);
});

Deno.test("a mutated Draco mesh gives an error or a model", async () => {
  const stream = await dracoSquare();
  const next = random(5);
  let errors = 0;
  for (let round = 0; round < 40; round++) {
    const file = dracoModel(patched(stream, Math.floor(next() * stream.length), [Math.floor(next() * 256)]));
    const error = await loadModel(file).then(() => undefined, (error) => error);
    assert(error === undefined || error instanceof AssetError);
    if (error) errors++;
  }
  assert(errors > 0);
});
