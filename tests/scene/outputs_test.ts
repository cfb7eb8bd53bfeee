import { assert, assertEquals, assertRejects, assertThrows } from "@std/assert";
import * as pg from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { assertClose, bytesImage, callsTo, cubeOf, front, picture, QUAD, sceneOf } from "./stage.ts";

const FORMATS = {
  albedo: "rgba16float",
  normal: "rgba16float",
  material: "rgba8unorm",
  emissive: "rgba16float",
  velocity: "rg16float",
  id: "r32uint",
} as const;
type Name = keyof typeof FORMATS;
const ALL = Object.keys(FORMATS) as Name[];

/** A graph that writes some outputs at 33x33, where the origin is pixel (16, 16) and one unit is 8.25 pixels. */
function outputsOf(device: GPUDevice, scene: pg.Scene, names: Name[], options: Partial<pg.ScenePassOptions> = {}) {
  const outputs = Object.fromEntries(names.map((name) => [name, pg.texture(name, { format: FORMATS[name] })]));
  const depth = pg.texture("depth", { format: "depth32float" });
  const passes = [pg.scenePass({ scene, camera: front(), depth, outputs, ...options })];
  const wanted = { ...outputs, ...options.target && { target: options.target as pg.Texture } };
  const graph = new pg.RenderGraph(device, { size: [33, 33], passes, outputs: Object.values(wanted) });
  return Object.assign(graph, {
    outputs,
    passes,
    async shot() {
      graph.execute();
      const images = await Promise.all(Object.values(wanted).map((texture) => graph.read(texture)));
      return Object.fromEntries(Object.keys(wanted).map((name, i) => [name, picture(images[i]).at]));
    },
  });
}

/** How far a sampler's sRGB curve may be off, relative to the value: half a step of the byte. */
const SRGB_DECODING = 0.01;

const color = pg.texture("color", { format: "rgba16float" });
const LEFT_HALF = { image: bytesImage(2, 255, 255, 255, 255, 255, 255, 255, 0), sampler: "nearest" } as const;
const moveBy = pg.shaderInfo({
  bindings: { by: { uniform: { offset: "vec3f" } } },
  source: "fn displace(v: Vertex) -> Vertex { var out = v; out.position += by.offset; return out; }",
});
const ownStages = pg.shaderInfo({
  include: [pg.sceneData],
  bindings: { by: { uniform: { offset: "vec3f" } } },
  rasterizer: "cull-none",
  source: `struct Out { @builtin(position) at: vec4f, @location(3) u: f32 }
    @vertex fn v(in: Vertex) -> Out { return Out(view.clip * vec4f(surface_of(in).world + by.offset, 1), in.uv.x); }
    @fragment fn f(in: Out) -> @location(0) vec4f { if (in.u > 0.5) { discard; } return vec4f(0.25, 0.5, 1, 1); }`,
});

gpuTest(
  "all six outputs of a pbrMaterial follow its maps, beside its light, at WebGPU's default limits",
  async (device) => {
    const grey = bytesImage(1, 102, 153, 51, 255), bump = [160, 200, 220];
    const linear = [102, 153, 51].map((byte) => ((byte / 255 + 0.055) / 1.055) ** 2.4);
    const material = pg.pbrMaterial({
      color: [0.5, 1, 1],
      emissive: [8, 0, 2],
      metallic: 1,
      roughness: 0.5,
      colorMap: grey,
      emissiveMap: grey,
      metallicRoughnessMap: grey,
      occlusionMap: grey,
      normalMap: bytesImage(1, ...bump, 255),
    });
    const scene = new pg.Scene({ ambient: [1, 1, 1] }), object = scene.add({ mesh: QUAD, material });
    using graph = outputsOf(device, scene, ALL, { target: color });
    const shot = await graph.shot(), direction = bump.map((byte) => byte / 127.5 - 1);
    assertClose(shot.albedo(16, 16), [linear[0] / 2, linear[1], linear[2], 1]);
    assertClose(shot.normal(16, 16), direction.map((x) => x / Math.hypot(...direction)));
    assertClose(shot.material(16, 16), [0.4, 0.3, 0.2, 1]);
    assertClose(shot.emissive(16, 16), [8 * linear[0], 0, 2 * linear[2]], SRGB_DECODING);
    assertClose(shot.velocity(16, 16), [0, 0], 1e-6);
    assertClose(shot.target(16, 16), [8.2 * linear[0], 0.4 * linear[1], 2.4 * linear[2]], SRGB_DECODING);
    assertEquals(shot.id(16, 16)[0], object.id);
    for (const name of ALL) assertEquals([...shot[name](1, 1).subarray(0, 2)], [0, 0], name);
  },
);

gpuTest(
  "every kind of material writes its outputs with its holes, its two sides and its displacement",
  async (device) => {
    const values = { by: { offset: [0, 1, 0] as const } };
    const options = { color: [0.25, 0.5, 1], colorMap: LEFT_HALF, alphaMode: "mask", doubleSided: true } as const;
    const cases: [pg.Material, number[]][] = [
      [pg.unlitMaterial({ ...options, displace: moveBy, values }), [1, 1, 0, 0]],
      [pg.litMaterial({ ...options, displace: moveBy, values, shininess: 30 }), [1, 0.5, 0, 1]],
      [pg.mirrorMaterial({ ...options, displace: moveBy, values }), [1, 0, 1, 1]],
      [pg.pbrMaterial({ ...options, displace: moveBy, values }), [1, 0.5, 0, 1]],
      [pg.customMaterial(ownStages, values), [1, 1, 0, 0]],
    ];
    for (const [material, numbers] of cases) {
      // Turned about, its left half is on the right, and the camera sees its back.
      const scene = new pg.Scene(), object = scene.add({ mesh: QUAD, material, rotation: [0, 1, 0, 0] });
      using graph = outputsOf(device, scene, ALL);
      const shot = await graph.shot();
      assertEquals([shot.id(20, 4)[0], shot.id(12, 4)[0], shot.id(20, 20)[0]], [object.id, 0, 0]);
      assertClose(shot.albedo(20, 4), [0.25, 0.5, 1, 1]);
      assertClose(shot.normal(20, 4), [0, 0, 1]);
      assertClose(shot.material(20, 4), numbers);
    }
  },
);

gpuTest("a normal in a unorm format is moved into the range from 0 to 1", async (device) => {
  const scene = sceneOf({ mesh: QUAD, rotation: [0, -Math.sin(Math.PI / 12), 0, Math.cos(Math.PI / 12)] });
  const normal = pg.texture("normal", { format: "rgb10a2unorm" }),
    depth = pg.texture("depth", { format: "depth24plus" });
  const passes = [pg.scenePass({ scene, camera: front(), depth, outputs: { normal } })];
  using graph = new pg.RenderGraph(device, { size: [33, 33], passes, outputs: [normal] });
  graph.execute();
  assertClose(picture(await graph.read(normal)).at(16, 16), [0.25, 0.5, 0.5 + Math.sqrt(3) / 4]);
});

gpuTest("an id leads back to its object, through a read of one pixel", async (device) => {
  const scene = new pg.Scene(), other = new pg.Scene();
  const [left, right] = [-1, 1].map((x) => scene.add({ mesh: QUAD, position: [x, 0, 0], scale: 0.5 }));
  using graph = outputsOf(device, scene, ["id"]);
  const pick = async (x: number) => (await graph.read(graph.outputs.id, { x, y: 16 })).data[0];
  graph.execute();
  const picks: Promise<number>[] = [];
  const created = callsTo(device, "createBuffer", () => picks.push(pick(8)));
  assertEquals(created.map(([descriptor]) => (descriptor as GPUBufferDescriptor).size), [256]);
  const ids = await Promise.all([...picks, pick(16), pick(24)]);
  assertEquals(ids.map((id) => scene.objectById(id)), [left, undefined, right]);

  left.remove();
  assert(scene.add().id !== ids[0] && other.add().id !== ids[2]);
  assertEquals([scene.objectById(ids[0]), other.objectById(ids[2])], [undefined, undefined]);
});

gpuTest(
  "glass can be picked where it is there at all, and leaves the other outputs to what is behind it",
  async (device) => {
    const scene = new pg.Scene(), wall = scene.add({ mesh: QUAD, material: pg.unlitMaterial({ color: [0, 1, 0] }) });
    const material = pg.unlitMaterial({ color: [1, 0, 0, 0.5], colorMap: LEFT_HALF, alphaMode: "blend" });
    const glass = scene.add({ mesh: QUAD, material, position: [0, 0, 1] });
    for (const names of [["albedo", "id"], ALL] as Name[][]) {
      using graph = outputsOf(device, scene, names, { target: color });
      const shot = await graph.shot();
      assertEquals([shot.id(12, 16)[0], shot.id(20, 16)[0]], [glass.id, wall.id]);
      assertClose([...shot.albedo(12, 16), ...shot.target(12, 16)], [0, 1, 0, 1, 0.5, 0.5, 0, 1]);
    }
  },
);

gpuTest("velocity follows objects, the camera, meshes and displacement, and not jitter", async (device) => {
  const camera = front(), positions = [-1, -1, 0, 1, -1, 0, 0, 1, 0], mesh = pg.mesh({ positions });
  const values = { by: { offset: [0, 0, 0] as const } }, moved = { by: { offset: [-0.2, 0, 0] as const } };
  const hooked = pg.pbrMaterial({ displace: moveBy, values }), custom = pg.customMaterial(ownStages, values);
  const scene = new pg.Scene();
  let object = scene.add({ mesh, material: hooked });
  using graph = outputsOf(device, scene, ["velocity"], { camera });
  // The view is 4 units wide, and its v runs down.
  const steps: [() => unknown, number[]][] = [
    [() => {}, [0, 0]],
    [() => object.setPosition(0.2, 0.1, 0), [0.05, -0.025]],
    [() => Object.assign(camera, { position: [0.2, 0, 10], target: [0.2, 0, 0] }), [-0.05, 0]],
    [() => camera.jitter = [0.4, -0.3], [0, 0]],
    [() => mesh.update({ positions: positions.map((x, i) => i % 3 === 1 ? x - 0.1 : x) }), [0, 0.025]],
    [() => hooked.set({ values: moved }), [-0.05, 0]],
    [() => object.material = custom, [0, 0]],
    [() => custom.set(moved), [-0.05, 0]],
    [() => {
      for (let i = 0; i < 200; i++) scene.add(); // the buffers grow
      object.setPosition(0.2, 0.3, 0);
    }, [0, -0.05]],
    [() => {
      object.remove();
      object = scene.add({ mesh, position: [0, -0.2, 0] }); // in the same slot
    }, [0, 0]],
  ];
  for (const [i, [change, expected]] of steps.entries()) {
    change();
    assertClose((await graph.shot()).velocity(14, 17), expected, 1e-4, `step ${i}`);
    assertClose((await graph.shot()).velocity(14, 17), [0, 0], 1e-4, `after step ${i}`);
  }
});

gpuTest("an object that comes into view brings its velocity along, in the target's UVs", async (device) => {
  const scene = new pg.Scene(), object = scene.add({ mesh: QUAD, position: [0, 6, 0] });
  const camera = new pg.Camera({ position: [0, 0, 10], height: 4, viewport: [0, 0, 1, 1 / 3] });
  using graph = outputsOf(device, scene, ["velocity"], { camera });
  await graph.shot();
  object.setPosition(0, 0, 0);
  assertClose((await graph.shot()).velocity(16, 5), [0, 0.5], 1e-3);
});

gpuTest("an output that cannot hold its values is refused with the fix", async (device) => {
  const view = {
    scene: sceneOf({ mesh: QUAD }),
    camera: front(),
    depth: pg.texture("depth", { format: "depth32float" }),
  };
  const bytes = pg.texture("bytes", { format: "rgba8unorm" }), id = pg.texture("id", { format: "r32uint" });
  assertThrows(() => pg.scenePass({ ...view, outputs: { id: bytes } }), pg.GraphError, "Use r32uint");
  assertThrows(() => pg.scenePass({ ...view, outputs: { velocity: bytes } }), pg.GraphError, "Use rg16float");
  assertThrows(() => pg.scenePass({ ...view, outputs: { normals: bytes } as never }), pg.GraphError, "no such output");
  const depth = pg.texture("depth", { format: "depth32float", samples: 4 });
  assertThrows(() => pg.scenePass({ ...view, depth, outputs: { id } }), pg.GraphError, "a scenePass of their own");
  using graph = outputsOf(device, sceneOf({ mesh: QUAD, material: pg.pbrMaterial({ displace: moveBy }) }), ["id"]);
  await assertRejects(() => graph.shot(), pg.GraphError, 'binds "by"');
});

gpuTest("a scene pass writes storage, and other passes draw the same material without it", async (device) => {
  const surface = pg.shaderInfo({
    bindings: { seen: { storage: "atomic<u32>", access: "read_write" } },
    source: "fn surface(in: Surface, p: Point) -> Point { atomicAdd(&seen, 1); return p; }",
  });
  const scene = sceneOf({ mesh: QUAD, material: pg.pbrMaterial({ surface }) }), seen = pg.buffer("seen", { size: 4 });
  const [depth, other] = ["depth", "other"].map((name) => pg.texture(name, { format: "depth32float" }));
  const passes = [
    pg.scenePass({ scene, camera: front(), depth, writes: { seen } }),
    pg.scenePass({ scene, camera: front(), depth: other, target: color }),
  ];
  using graph = new pg.RenderGraph(device, { size: [8, 8], passes, outputs: [seen, color] });
  graph.execute();
  assertEquals([...new Uint32Array(await graph.read(seen))], [16]);
});

gpuTest("a deferred pass lights a G-buffer as the forward pass does", async (device) => {
  const checker = bytesImage(2, 250, 90, 40, 255, 60, 200, 240, 255, 120, 130, 250, 255, 170, 100, 220, 255);
  const scene = new pg.Scene({
    lights: [
      { kind: "directional", direction: [-1, -2, -1], intensity: 2 },
      { kind: "point", position: [2, 1, 3], color: [1, 0.5, 0.2], intensity: 9, range: 8 },
      { kind: "spot", position: [-2, 2, 3], direction: [1, -1, -2], intensity: 20 },
    ],
  });
  for (let i = 0; i < 6; i++) {
    const maps = i % 2
      ? { colorMap: checker, metallicRoughnessMap: checker, occlusionMap: checker, normalMap: checker }
      : {};
    const material = pg.pbrMaterial({ metallic: i % 3 / 2, roughness: 0.4 + i / 10, emissive: [i / 9, 0, 0], ...maps });
    scene.add({
      mesh: pg.sphereMesh(0.7, 16),
      material,
      position: [1.5 * (i % 3 - 1), 1.5 * Math.floor(i / 3) - 0.7, 0],
    });
  }
  scene.add({ mesh: QUAD, material: pg.unlitMaterial({ color: [0.2, 0.4, 0.6] }), position: [0, 0, -2] });
  const light = pg.skyLight({ source: cubeOf(16, ([x, y]) => [1 + x, 1 + y, 0.5]), size: 32 });
  const box = { min: [-4, -4, -4], max: [4, 4, 4], position: [1, 0, 0] };

  for (
    const [lens, more] of [[{}, {}], [{ reversedDepth: true, far: Infinity, jitter: [0.3, 0.2] }, {
      box,
      rotation: 40,
    }]]
  ) {
    const camera = new pg.Camera({ position: [1, 1, 6], ...lens }), environment = { ...light, ...more };
    const hdr = (name: string) => pg.texture(name, { format: "rgba16float" });
    const [forward, deferred, albedo, normal, material, emissive] = [..."fdanme"].map(hdr);
    const [depth, forwardDepth] = ["z", "fz"].map((name) => pg.texture(name, { format: "depth32float" }));
    const image = { texture: "2d" } as const;
    const passes = [
      light,
      pg.scenePass({ scene, camera, environment, target: forward, depth: forwardDepth }),
      pg.scenePass({ scene, camera, depth, outputs: { albedo, normal, material, emissive } }),
      pg.fullscreenPass("light", {
        target: deferred,
        include: [pg.gBuffer, pg.pbrBrdf, pg.environmentLight],
        bindings: {
          albedo: image,
          normal: image,
          material: image,
          emissive: image,
          depth: { ...image, sample: "depth" },
        },
        values: { ...pg.lightingValues({ scene, camera, environment }), albedo, normal, material, emissive, depth },
        dependsOn: () => [],
        source: `@fragment fn main(in: Pixel) -> @location(0) vec4f {
          let at = vec2u(in.position.xy);
          let numbers = textureLoad(material, at, 0);
          let p = g_buffer_point(in.position.xy, textureLoad(depth, at, 0), textureLoad(albedo, at, 0),
            textureLoad(normal, at, 0).xyz, numbers, textureLoad(emissive, at, 0).rgb);
          var radiance = p.emissive + pbr_environment(p) * p.occlusion;
          for (var i = 0u; i < view.light_count; i++) { radiance += pbr_direct(p, incoming_at(i, p)); }
          return vec4f(select(p.albedo, radiance, numbers.a > 0), p.alpha);
        }`,
      }),
    ];
    using graph = new pg.RenderGraph(device, { size: [64, 48], passes, outputs: [forward, deferred] });
    for (const intensity of [2, 5]) {
      scene.lights[0].intensity = intensity;
      graph.execute();
      const [a, b] = (await Promise.all([graph.read(forward), graph.read(deferred)])).map((image) =>
        pg.toFloats(image)
      );
      assert(new Set(a).size > 1000);
      a.forEach((x, i) => assertClose([b[i]], [x], 0.01, `number ${i}:`));
    }
  }
});

gpuTest("a wireframe's face normal, which shadows go by, is its surface's", async (device) => {
  const faceNormal = pg.texture("face", { format: "rgba16float" });
  const depth = pg.texture("depth", { format: "depth32float" });
  for (const scale of [1e-3, 1, 1e3]) {
    for (const height of [undefined, 3 * scale]) {
      const camera = new pg.Camera({ position: [scale, 1.5 * scale, 3 * scale], near: scale, far: 9 * scale, height });
      const scene = sceneOf({ mesh: QUAD, scale, material: pg.pbrMaterial() });
      const override = { rasterizer: "wireframe" } as const;
      const passes = [pg.scenePass({ scene, camera, depth, outputs: { faceNormal }, override })];
      using graph = new pg.RenderGraph(device, { size: [256, 256], passes, outputs: [faceNormal] });
      graph.execute();
      const { floats } = picture(await graph.read(faceNormal));
      let drawn = 0;
      for (let at = 0; at < floats.length; at += 4) {
        if (!floats[at + 3]) continue;
        assertClose(floats.subarray(at), [0, 0, 1], 0.004, `scale ${scale}, height ${height}:`);
        drawn++;
      }
      assert(drawn > 256);
    }
  }
});
