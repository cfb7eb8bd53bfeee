import { assert, assertEquals, assertRejects, assertThrows } from "@std/assert";
import { vec3 } from "gl-matrix";
import {
  boxMesh,
  Camera,
  customMaterial,
  dataTexture,
  fullscreenPass,
  GraphError,
  type Light,
  litMaterial,
  type Material,
  mesh,
  mirrorMaterial,
  type ObjectOptions,
  pbrMaterial,
  RenderGraph,
  Scene,
  sceneData,
  scenePass,
  sceneVertex,
  shaderInfo,
  skybox,
  skyLight,
  sphereMesh,
  texture,
  unlitMaterial,
} from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { assertClose, bytesImage, cubeOf, front, picture, QUAD, shoot, stage } from "./stage.ts";

const linear = (byte: number) => ((byte / 255 + 0.055) / 1.055) ** 2.4;
const sun = (...toLight: number[]): Light => ({ kind: "directional", direction: toLight.map((x) => -x) });
const matte = (options = {}) => litMaterial({ specular: [0, 0, 0], ...options });

/** The middle pixel of a quad that faces the camera. */
async function middle(device: GPUDevice, material: Material, lights: Light[], object: ObjectOptions = {}) {
  const scene = new Scene({ lights, ambient: [0, 0, 0] });
  scene.add({ mesh: QUAD, material, ...object });
  return (await shoot(device, scene)).at(16, 16);
}

gpuTest("a lit material adds its ambient, diffuse and specular terms", async (device) => {
  const scene = new Scene({
    lights: [{ ...sun(3, 0, 4), color: [1, 0.5, 0], intensity: 2 }],
    ambient: [0.1, 0.2, 0.3],
  });
  scene.add({ mesh: QUAD, material: litMaterial({ color: [0.5, 0.5, 1], specular: [0.25, 1, 1], shininess: 10 }) });
  const highlight = (1.8 / Math.hypot(0.6, 1.8)) ** 10;
  assertClose((await shoot(device, scene)).at(16, 16), [
    0.05 + 2 * (0.4 + 0.25 * highlight),
    0.1 + 0.4 + highlight,
    0.3,
    1,
  ]);
  assertClose(await middle(device, litMaterial(), [sun(1, 0, -0.01)]), [0, 0, 0], 1e-6);
});

gpuTest("point and spot lights fall off with distance, range and angle", async (device) => {
  const position = [0, 3, 4], base = 50 / 25 * 0.8, light = { position, intensity: 50 };
  assertClose(await middle(device, matte(), [{ kind: "point", ...light }]), [base]);
  assertClose(await middle(device, matte(), [{ kind: "point", ...light, range: 10 }]), [base * (1 - 0.5 ** 4)]);
  const spot = (innerAngle: number, outerAngle: number) =>
    middle(device, matte(), [{ kind: "spot", ...light, direction: [0, 0, -2], innerAngle, outerAngle }]);
  assertClose(await spot(40, 50), [base]);
  assertClose(await spot(10, 30), [0]);
  assertClose(await spot(0, 60), [base * ((0.8 - 0.5) / (1 - 0.5)) ** 2]);
  assertClose(await middle(device, matte(), Array(100).fill({ ...sun(0, 0, 1), intensity: 0.01 })), [1]);
  await assertRejects(() => middle(device, matte(), [sun(0, 0, 0)]), GraphError, "light 0");
});

gpuTest("normals are right under non-uniform and negative scale, and on back faces", async (device) => {
  const slope = mesh({ positions: [-1, -1, 1, 1, -1, -1, 0, 1, 0] }); // the plane x + z = 0
  for (const x of [3, -3]) {
    const normal = vec3.normalize([], [1 / x, 0, 1]), toLight = vec3.normalize([], [1, 0, 2]);
    assertClose(await middle(device, matte(), [sun(1, 0, 2)], { mesh: slope, scale: [x, 1, 1] }), [
      vec3.dot(normal, toLight),
    ]);
  }
  const turned = { rotation: [0, 1, 0, 0] };
  assertClose(await middle(device, matte(), [sun(0, 0, 1)], turned), [0, 0, 0, 0]);
  assertClose(await middle(device, matte({ doubleSided: true }), [sun(0, 3, 4)], turned), [0.8, 0.8, 0.8, 1]);
  const mirroredTwice = {
    mesh: undefined,
    scale: [-1, 1, 1],
    children: [{ mesh: QUAD, material: matte(), scale: [1, -1, 1] }],
  };
  assertClose(await middle(device, matte(), [sun(0, 0, 1)], mirroredTwice), [1, 1, 1, 1]);
});

gpuTest("a colour map is sRGB and upright, and can be placed and sampled as asked", async (device) => {
  const image = bytesImage(2, 128, 0, 0, 255, 0, 128, 0, 255, 0, 0, 128, 255, 255, 255, 255, 255), half = linear(128);
  const corners = async (placing: object, shape = QUAD) => {
    const scene = new Scene();
    scene.add({ mesh: shape, material: unlitMaterial({ colorMap: { image, sampler: "nearest", ...placing } }) });
    const { at } = await shoot(device, scene);
    return [...at(12, 12), ...at(20, 12)];
  };
  assertClose(await corners({}), [half, 0, 0, 1, 0, half, 0, 1]);
  assertClose(await corners({ offset: [0, 0.5], scale: [0.5, 1] }), [0, 0, half, 1, 0, 0, half, 1]);
  // KHR_texture_transform: u' = cos u + sin v, v' = -sin u + cos v.
  assertClose(await corners({ rotation: 90, offset: [0, 1] }), [0, 0, half, 1, half, 0, 0, 1]);
  const second = mesh({ positions: [-9, -9, 0, 9, -9, 0, 0, 9, 0], uvs1: Array(6).fill(0.75) });
  assertClose(await corners({ uvSet: 1 }, second), Array(8).fill(1));
});

gpuTest("a map gets mips, which keep its mean light", async (device) => {
  const checker = Array.from(
    { length: 256 * 256 },
    (_, i) => (i + (i >> 8)) % 2 ? [255, 255, 255, 255] : [0, 0, 0, 255],
  );
  const colorMap = { ...bytesImage(1), width: 256, height: 256, data: new Uint8Array(checker.flat()) };
  assertClose(await middle(device, unlitMaterial({ colorMap }), [], { position: [0.01, 0, 0] }), [0.5, 0.5, 0.5], 0.01);
});

gpuTest("a normal map is never sRGB, and its green points up", async (device) => {
  const bytes = [160, 200, 220], normal = vec3.normalize([], bytes.map((byte) => byte / 127.5 - 1));
  for (const format of ["rgba8unorm", "rgba8unorm-srgb"] as const) {
    const material = matte({ normalMap: { ...bytesImage(1, ...bytes, 255), format } });
    assertClose(await middle(device, material, [sun(1, 0, 0)]), [normal[0]]);
    assertClose(await middle(device, material, [sun(0, 1, 0)]), [normal[1]]);
    assertClose(await middle(device, material, [sun(-1, 0, 0)], { scale: [-1, 1, 1] }), [normal[0]]);
    assertClose(await middle(device, material, [sun(0, 1, 0)], { scale: [-1, 1, 1] }), [normal[1]]);
  }
});

/** GGX's distribution times its visibility, and Schlick's weight, for a view and a light at these cosines. */
function ggx(roughness: number, { nv, nl, nh, vh }: Record<string, number>) {
  const a2 = roughness ** 4, d = a2 / (Math.PI * (nh * nh * (a2 - 1) + 1) ** 2);
  const v = 0.5 / (nl * Math.sqrt(nv * nv * (1 - a2) + a2) + nv * Math.sqrt(nl * nl * (1 - a2) + a2));
  return { lobe: d * v, weight: (1 - vh) ** 5 };
}

/** The share of light from all around that one bounce sends along the normal, by quadrature. */
function albedoAlongNormal(roughness: number, f0: number): number {
  let sum = 0;
  for (let i = 0, steps = 20_000; i < steps; i++) {
    const nl = (i + 0.5) / steps,
      nh = Math.sqrt((1 + nl) / 2),
      { lobe, weight } = ggx(roughness, { nv: 1, nl, nh, vh: nh });
    sum += lobe * (f0 + (1 - f0) * weight) * nl * 2 * Math.PI / steps;
  }
  return sum;
}

gpuTest("a pbrMaterial follows glTF's BRDF and gives back what further bounces add, with its maps", async (device) => {
  const color = [0.8, 0.4, 0.1], nl = 0.8, nh = 1.8 / Math.hypot(0.6, 1.8);
  const expected = (metallic: number, roughness: number) => {
    const { lobe, weight } = ggx(roughness, { nv: 1, nl, nh, vh: nh });
    const gain = (f0: number) => 1 / (1 - (f0 + (1 - f0) / 21) * (1 - albedoAlongNormal(roughness, 1)));
    const specular = (f0: number) => Math.PI * lobe * (f0 + (1 - f0) * weight) * gain(f0);
    const diffuse = 1 - albedoAlongNormal(roughness, 0.04) * gain(0.04);
    return color.map((c) => nl * ((1 - metallic) * (c * diffuse + specular(0.04)) + metallic * specular(c)));
  };
  for (const [metallic, roughness] of [[0, 0.5], [1, 0.3], [0.4, 1]]) {
    assertClose(
      await middle(device, pbrMaterial({ color, metallic, roughness }), [sun(3, 0, 4)]),
      expected(metallic, roughness),
    );
  }
  const mapped = pbrMaterial({
    color,
    metallic: 1,
    roughness: 1,
    metallicRoughnessMap: bytesImage(1, 0, 153, 51, 255),
  });
  assertClose(await middle(device, mapped, [sun(3, 0, 4)]), expected(0.2, 0.6));

  const scene = new Scene({ ambient: [1, 1, 1] }), grey = bytesImage(1, 102, 102, 102, 255);
  scene.add({
    mesh: QUAD,
    material: pbrMaterial({ occlusionMap: grey, occlusionStrength: 0.5, emissiveMap: grey, emissive: [8, 0, 0] }),
  });
  assertClose((await shoot(device, scene)).at(16, 16), [0.7 + 8 * linear(102), 0.7, 0.7]);
});

gpuTest("P16: a white sphere of any roughness vanishes into a uniform sky", async (device) => {
  const sky = cubeOf(16, () => [0.5, 2, 8]), environment = skyLight({ source: sky, size: 32 });
  const scene = new Scene(), material = pbrMaterial();
  scene.add({ mesh: sphereMesh(1.9), material });
  using graph = stage(device, scene, {
    environment,
    before: [environment],
    after: (frame) => [skybox({ ...frame, sky })],
  });
  for (const metallic of [0, 0.5, 1]) {
    for (const roughness of [0, 0.1, 0.3, 0.5, 0.75, 1]) {
      material.set({ metallic, roughness });
      const { floats } = await graph.shot();
      floats.forEach((x, i) =>
        assert(Math.abs(x / [0.5, 2, 8, 1][i % 4] - 1) < 0.02, `${x} at ${metallic}, ${roughness}`)
      );
    }
  }
  material.set({ color: [0.5, 0.5, 0.5], metallic: 1, roughness: 0 });
  assertClose((await graph.shot()).at(16, 16), [0.25, 1, 4], 0.02);
});

gpuTest("a sky's rotation and intensity turn and scale its light", async (device) => {
  const light = skyLight({ source: cubeOf(32, ([x]) => Array(3).fill(1 + x)), size: 32 });
  let rotation = 0;
  const scene = new Scene(), environment = { ...light, rotation: () => rotation, intensity: 2 };
  const quad = scene.add({ mesh: QUAD });
  using graph = stage(device, scene, { environment, before: [light] });
  // Turning by -90 degrees brings +X, the bright side, to +Z. A cosine lobe keeps 2/3 of a linear term.
  for (
    const [material, share] of [[matte(), 2 / 3], [mirrorMaterial(), 1], [
      pbrMaterial({ metallic: 1, roughness: 0 }),
      1,
    ]] as const
  ) {
    quad.material = material;
    for (rotation of [0, -90, 90]) {
      assertClose((await graph.shot()).at(16, 16), [2 * (1 - share * rotation / 90)], 0.03);
    }
  }
});

gpuTest("a box-projected probe reflects the wall that the ray meets", async (device) => {
  // Each wall point of the room shows its own position.
  const box = { min: [-4, -1, -3], max: [4, 5, 6], position: [1, 2, 0] };
  const wallPoint = (from: number[], d: number[]) => {
    const t = Math.min(...d.map((x, c) => x ? ((x > 0 ? box.max : box.min)[c] - from[c]) / x : Infinity));
    return from.map((x, c) => x + t * d[c] + 10);
  };
  const room = { specular: dataTexture("room", cubeOf(128, (d) => wallPoint(box.position, d))), box };
  const scene = new Scene();
  scene.add({ mesh: QUAD, material: mirrorMaterial({ probe: "room" }), position: [0, 1, 0] }).setAxisAngle(
    [0, 1, 0],
    30,
  );
  const { at } = await shoot(device, scene, { probes: { room } });
  for (const [column, row] of [[16, 8], [12, 4], [20, 12]]) {
    const x = (column - 16) * 4 / 33, from = [x, (16 - row) * 4 / 33, -x * Math.tan(Math.PI / 6)];
    assertClose(at(column, row), wallPoint(from, [Math.sin(Math.PI / 3), 0, 0.5]), 0.003);
  }
  await assertRejects(() => shoot(device, scene), GraphError, 'probes: { "room"');
});

gpuTest("blended objects are drawn back to front, over opaque ones and over the sky", async (device) => {
  const sky = cubeOf(2, () => [0, 0, 8]), scene = new Scene();
  const glass = (color: number[], z: number) =>
    scene.add({
      mesh: QUAD,
      material: unlitMaterial({ color: [...color, 0.5], alphaMode: "blend" }),
      position: [0, 0, z],
    });
  const red = glass([1, 0, 0], 2);
  glass([0, 1, 0], 1);
  glass([1, 1, 1], -2); // behind the wall, on the left
  scene.add({ mesh: QUAD, material: unlitMaterial({ color: [4, 0, 0] }), position: [-1, 0, 0] });
  const overWall = [0.5 + 1, 0.25, 0, 1], overSky = [0.5 + 0.125, 0.25 + 0.125, 0.125 + 1, 1];

  using graph = stage(device, scene, { after: (frame) => [skybox({ ...frame, sky })] });
  const { at } = await graph.shot();
  assertClose([...at(12, 16), ...at(20, 16), ...at(30, 16)], [...overWall, ...overSky, 0, 0, 8, 1]);
  red.setPosition(0, 0, 0.5);
  assertClose((await graph.shot()).at(12, 16), [0.25 + 1, 0.5, 0, 1]);

  red.setPosition(0, 0, 2);
  const color = texture("color", { format: "rgba16float" }), depth = texture("depth", { format: "depth24plus" });
  const camera = front(), output = color.next().next();
  using split = new RenderGraph(device, {
    size: [33, 33],
    outputs: [output],
    passes: [
      scenePass({ scene, camera, target: color, depth, only: "opaque", background: [1, 1, 1, 1] }),
      skybox({ camera, target: color.next(), depth, sky }),
      scenePass({ scene, camera, target: output, depth: depth.next(), only: "blended" }),
    ],
  });
  split.execute();
  camera.fov = 50;
  split.execute();
  const apart = picture(await split.read(output));
  assertClose([...apart.at(12, 16), ...apart.at(20, 16)], [...overWall, ...overSky]);
  assertEquals(split.plan.steps.length, 1);
});

gpuTest("a sun that is smaller than a pixel shows through a blended object with its energy", async (device) => {
  const sky = cubeOf(256, ([x, y, z]) => Array(3).fill(z < 0 && Math.hypot(x - 0.02, y) < 0.01 ? 5000 : 1));
  const total = async (scene: Scene) => {
    const { floats } = await shoot(device, scene, { side: 9, after: (frame) => [skybox({ ...frame, sky })] });
    return floats.reduce((sum, x, i) => i % 4 ? sum : sum + x, 0);
  };
  const scene = new Scene(), bare = await total(scene);
  scene.add({ mesh: QUAD, material: unlitMaterial({ color: [0, 0, 0, 0.75], alphaMode: "blend" }), scale: 9 });
  assert(bare > 2 * 81);
  assertClose([await total(scene)], [bare / 4]);
});

gpuTest("a depth-only pass keeps a mask's holes, and leaves blended objects out", async (device) => {
  const scene = new Scene(), depth = texture("depth", { format: "depth32float" });
  const colorMap = { image: bytesImage(2, 9, 9, 9, 255, 9, 9, 9, 0), sampler: "nearest" } as const;
  scene.add({ mesh: QUAD, material: mirrorMaterial({ colorMap, alphaMode: "mask" }) });
  scene.add({
    mesh: QUAD,
    material: unlitMaterial({ alphaMode: "blend", states: { depthWrite: true } }),
    position: [0, 0, 1],
  });
  const camera = new Camera({ position: [0, 0, 10], height: 4, near: 0, far: 20 });
  using graph = new RenderGraph(device, {
    size: [33, 33],
    outputs: [depth],
    passes: [scenePass({ scene, camera, depth })],
  });
  graph.execute();
  const { data } = await graph.read(depth);
  assertClose([data[16 * 33 + 12], data[16 * 33 + 20]], [0.5, 1]);
});

gpuTest("under reversed depth the nearer object still wins", async (device) => {
  const scene = new Scene();
  for (const z of [0, 1, -1]) {
    scene.add({ mesh: QUAD, material: unlitMaterial({ color: [z + 2, 0, 0] }), position: [0, 0, z] });
  }
  const camera = new Camera({ reversedDepth: true, far: Infinity });
  assertClose((await shoot(device, scene, { camera })).at(16, 16), [3]);
});

gpuTest("a custom material takes values of its own and from the pass, and is never stale", async (device) => {
  const fromPass = shaderInfo({
    source: "",
    bindings: { painted: { texture: "2d" }, clock: { uniform: { time: "f32" } } },
  });
  const shader = shaderInfo({
    include: [sceneVertex, fromPass],
    bindings: { params: { uniform: { red: "f32" } }, image: { texture: "2d" } },
    source: `@fragment fn f(in: Surface) -> @location(0) vec4f {
      return vec4f(params.red, textureLoad(image, vec2u(), 0).r, textureLoad(painted, vec2u(), 0).r, clock.time);
    }`,
  });
  const painted = texture("painted", { format: "rgba16float", size: 1 }), scene = new Scene();
  const paint = fullscreenPass("paint", {
    target: painted,
    dependsOn: () => [],
    source: "@fragment fn f() -> @location(0) vec4f { return vec4f(7); }",
  });
  const material = customMaterial(shader, { params: { red: 2 }, image: bytesImage(1, 51, 0, 0, 0) });
  scene.add({ mesh: QUAD, material });
  let time = 1;
  using graph = stage(device, scene, { before: [paint], values: { painted, clock: () => ({ time }) } });
  assertClose((await graph.shot()).at(16, 16), [2, 0.2, 7, 1]);
  time = 5;
  assertClose((await graph.shot()).at(16, 16), [2, 0.2, 7, 5]);

  const own = device.createTexture({
    size: [1, 1],
    format: "r8unorm",
    usage: GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST,
  });
  material.set({ params: { red: 3 }, image: own.createView() });
  for (const byte of [102, 204]) {
    device.queue.writeTexture({ texture: own }, new Uint8Array([byte]), {}, [1, 1]);
    assertClose((await graph.shot()).at(16, 16), [3, byte / 255, 7, 5]);
  }
  own.destroy();
});

gpuTest("a material that moves its vertices is not culled", async (device) => {
  const shader = shaderInfo({
    include: [sceneData],
    source:
      `@vertex fn v(in: Vertex) -> @builtin(position) vec4f { return view.clip * vec4f(surface_of(in).world - vec3f(100, 0, 0), 1); }
      @fragment fn f() -> @location(0) vec4f { return vec4f(1); }`,
  });
  assertClose(await middle(device, customMaterial(shader, {}), [], { position: [100, 0, 0] }), [1, 1, 1, 1]);
});

gpuTest("a custom material's function gets its bindings, whatever blank comes before its name", async (device) => {
  for (const blank of [" ", " \u200f", "\u200e", "\u0085"]) {
    const shader = shaderInfo({
      include: [sceneVertex],
      bindings: { params: { uniform: { red: "f32" } } },
      source: `fn${blank}אדום() -> f32 { return params.red; }
        @fragment fn f() -> @location(0) vec4f { return vec4f(אדום(), 0, 0, 1); }`,
    });
    assertClose(await middle(device, customMaterial(shader, { params: { red: 3 } }), []), [3, 0, 0, 1]);
  }
});

Deno.test("a custom material without a shader or without values says so", () => {
  const shader = shaderInfo({ include: [sceneVertex], source: "" });
  assertThrows(() => customMaterial(shader), GraphError, "or {} for none");
  assertThrows(() => customMaterial({ shader }, {}), GraphError, "Give it a shaderInfo");
});

gpuTest("one override makes every object a wireframe and leaves the sky alone", async (device) => {
  const scene = new Scene({ ambient: [1, 1, 1] }), sky = cubeOf(2, () => [0, 0, 2]);
  scene.add({ mesh: boxMesh(64 / 33), material: litMaterial({ color: [1, 0, 0] }) });
  let wireframe = false;
  const override = () => wireframe ? { rasterizer: "wireframe" } as const : undefined;
  using graph = stage(device, scene, { override, after: (frame) => [skybox({ ...frame, sky })] });
  for (wireframe of [false, true, false]) {
    const { at } = await graph.shot();
    assertClose([...at(16, 16), ...at(20, 16), ...at(30, 16)], [
      1,
      0,
      0,
      1,
      ...wireframe ? [0, 0, 2, 1] : [1, 0, 0, 1],
      0,
      0,
      2,
      1,
    ]);
  }
});
