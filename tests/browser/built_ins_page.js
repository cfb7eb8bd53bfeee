// Runs every built-in pass and material, with each option that changes its WGSL.
import * as core from "@passgraph/core";
import { inspect } from "@passgraph/core/inspector";

const { Camera, RenderGraph, Scene, scenePass, texture } = core;
const camera = new Camera();
const flat = (name, format = "rgba16float", more) => texture(name, { format, ...more });
const cube = (name, size, format = "rgba16float") => texture(name, { format, dimension: "cube", size, mips: "all" });
const fill = (target) => core.renderPass(`fill ${target.name}`, { color: [{ target, clear: [1, 1, 1, 1] }], run() {} });
const fillAll = (target) =>
  Array.from({ length: target.resource.layers }, (_, i) => fill(target.layer(i))).map(numbered);
const numbered = (pass, i) => ({ ...pass, name: `${pass.name} ${i}` });

function panorama(width) {
  const data = new Float32Array(width * width * 2).fill(1).fill(5e4, width * width, width * width + 3);
  return { format: "rgba32float", width, height: width / 2, data };
}

/** Yields a name, the outputs and the passes of each graph. */
function* graphs() {
  for (const format of ["rgba8unorm", "bgra8unorm-srgb"]) {
    for (const curve of ["reinhard", "neutral", "aces", "none"]) {
      for (const [scale, samples] of [[1, 1], [0.5, 1], ...curve === "none" ? [[1, 4], [65, 1]] : []]) {
        const source = flat("light", "rgba16float", { scale, samples }), target = flat("frame", format);
        yield [`toneMap ${format} ${curve} ${scale} ${samples}`, [target], [
          fill(source),
          core.toneMap({ source, target, curve }),
        ]];
      }
    }
    for (const mixed of [false, true]) {
      const lines = new core.DebugLines(), samples = mixed ? 4 : 1;
      const target = flat("frame", format, { samples }), depth = flat("depth", "depth32float", { samples });
      for (const style of [{}, { width: 3 }, { depthTest: true }, { width: 3, depthTest: true }]) {
        lines.box({}, style);
        if (mixed) lines.sphere({ center: [1e6, 0, 0] }, { ...style, color: [1, 0, 0] });
      }
      const passes = [
        scenePass({ scene: new Scene(), camera, depth }),
        core.debugLines({ target, depth, camera, lines }),
      ];
      yield [`debugLines ${format} ${mixed}`, [target], passes];
    }
  }

  for (const format of ["rgba16float", "rgba32float", "rgba8unorm", "rgba8unorm-srgb", "r8unorm"]) {
    for (const target of [cube("cube", 4, format), flat("flat", format, { mips: "all" })]) {
      yield [`generateMips ${format} ${target.name}`, [target], [...fillAll(target), core.generateMips(target)]];
    }
  }

  for (const format of ["rgba16float", "rgba32float"]) {
    for (const size of [2, 256]) {
      for (const sky of [cube("cube", size, format), flat("panorama", format, { size: [2 * size, size] })]) {
        const target = flat("frame"), passes = [...fillAll(sky), core.skybox({ target, camera, sky })];
        yield [`skybox ${format} ${size} ${sky.name}`, [target], passes];
      }
    }
    const far = flat("panorama", format, { size: [2048, 1024] }), narrow = flat("frame", "rgba16float", { size: 8 });
    const zoomed = core.skybox({ target: narrow, camera: new Camera({ fov: 4 }), sky: far });
    yield [`skybox ${format} of small pixels`, [narrow], [...fillAll(far), zoomed]];
    const source = cube("source", 8, format), ggx = cube("ggx", 16), diffuse = cube("diffuse", 4), brdf = flat("brdf");
    const unrolled = flat("unrolled");
    yield [`filters ${format}`, [ggx, diffuse, brdf, unrolled], [
      core.cubeToPanorama({ source, target: unrolled }),
      core.panoramaToCube({ source: panorama(512), target: source, rotation: 10 }),
      core.prefilterGgx({ source, target: ggx }),
      core.diffuseIrradiance({ source, target: diffuse }),
      core.brdfTable({ target: brdf }),
    ]];
  }
  const sunny = core.skyLight({ source: panorama(256), size: 64 });
  yield ["skyLight", [sunny.specular, sunny.irradiance, sunny.brdf], [sunny]];

  const image = { format: "rgba8unorm", width: 2, height: 2, data: new Uint8Array(16).fill(200) };
  const names = ["colorMap", "normalMap", "metallicRoughnessMap", "occlusionMap", "emissiveMap"];
  const maps = Object.fromEntries(names.map((name) => [name, image])), box = core.boxMesh();
  const colored = core.mesh({ positions: [0, 0, 0, 1, 0, 0, 0, 1, 0], colors: Array(12).fill(0.5) });
  const scene = new Scene({ lights: [{ kind: "point", position: [0, 2, 2] }] });
  for (const make of [core.unlitMaterial, core.litMaterial, core.mirrorMaterial, core.pbrMaterial]) {
    scene.add({ mesh: box, material: make() });
    scene.add({ mesh: colored, material: make({ ...maps, alphaMode: "mask", doubleSided: true }) });
    scene.add({ mesh: box, material: make({ colorMap: image, alphaMode: "blend" }) });
  }
  const source = "@fragment fn main(in: Surface) -> @location(0) vec4f { return vec4f(in.normal, 1); }";
  scene.add({ mesh: box, material: core.customMaterial(core.shaderInfo({ include: [core.sceneVertex], source }), {}) });
  for (const indices of [undefined, [0, 1, 2]]) {
    const positions = [0, 0, 0, 1, 0, 0, 0, 1, 0];
    const rig = { joints: [0, 0, 0], jointWeights: [1, 1, 1], targets: [{ positions }] };
    scene.add({ mesh: core.deformableMesh({ positions, indices, ...rig }) });
  }
  const light = core.skyLight({ source: panorama(16), size: 8 });
  const target = flat("frame"), depth = flat("depth", "depth32float");
  const views = {
    ambient: { target, probe: light.specular },
    environment: { target, environment: light },
    boxed: { target, environment: { ...light, box: { min: [-9, -9, -9], max: [9, 9, 9], position: [0, 0, 0] } } },
    wireframe: { target, environment: light, override: { rasterizer: "wireframe" } },
    "depth only": { probe: light.specular },
  };
  for (const [name, options] of Object.entries(views)) {
    yield [`scenePass ${name}`, [options.target ?? depth], [light, scenePass({ scene, camera, depth, ...options })]];
  }

  scene.lights = [{ kind: "directional", direction: [0, 0, -1] }];
  yield ["scenePass with a sun", [target], [light, scenePass({ scene, camera, depth, ...views.environment })]];

  // Each kind's hooks and holes, under every output, override and cut.
  const hooks = {
    displace: { source: "fn displace(v: Vertex) -> Vertex { var o = v; o.position.x += 0.1; return o; }" },
    surface: {
      source:
        "fn surface(in: Surface, p: Point) -> Point { if (in.uv.x > 0.9) { discard; } var q = p; q.alpha *= 2; return q; }",
    },
    shadow: { source: "fn shadow(light: u32, p: Point) -> f32 { return 0.5; }" },
  };
  const twoChannels = { format: "rg8unorm", width: 1, height: 1, data: Uint8Array.of(128, 128) };
  const hooked = new Scene({ lights: scene.lights });
  const moving = core.shaderInfo({
    include: [core.sceneData],
    source: `@vertex fn vertex(in: Vertex) -> Surface { var o = in; o.position.y += 0.1; return surface_of(o); }
      @fragment fn main(in: Surface) -> @location(0) vec4f { if (in.uv.x > 0.5) { discard; } return vec4f(1); }`,
  });
  for (
    const material of [
      core.pbrMaterial({ ...maps, ...hooks, alphaMode: "mask", normalMap: { image: twoChannels, uvSet: 1 } }),
      core.litMaterial({ ...hooks, colorMap: image, alphaMode: "blend", doubleSided: true }),
      core.unlitMaterial({ colorMap: image, alphaMode: "mask", states: { alphaToCoverage: true } }),
      core.pbrMaterial({ colorMap: { image, anisotropicTaps: 16 }, alphaMode: "mask" }),
      core.customMaterial(moving, {}),
    ]
  ) hooked.add({ mesh: box, material });
  for (const samples of [1, 4]) {
    const at = (name, format) => flat(name, format, { samples });
    const outputs = Object.fromEntries(["albedo", "normal", "material", "emissive", "velocity"].map((n) => [n, at(n)]));
    if (samples === 1) outputs.id = at("id", "r32uint");
    const view = { scene: hooked, camera, target: at("frame"), depth: at("depth", "depth32float"), environment: light };
    const variants = {
      outputs: { outputs },
      clipped: { camera: new Camera({ clipPlane: [1, 0, 1, 0] }) },
      "built-in override": { override: core.unlitMaterial() },
      "custom override": { override: core.customMaterial({ include: [core.sceneVertex], source }, {}) },
    };
    for (const [name, more] of Object.entries(variants)) {
      const passes = [light, core.scenePasses({ ...view, sky: panorama(16), ...more })];
      yield [`scenePasses ${name} ${samples}`, [view.target, ...Object.values(more.outputs ?? {})], passes];
    }
  }
  for (const samples of [1, 4]) {
    const depth = flat("depth", "depth32float", { samples }), normal = flat("normal", "rgb10a2unorm", { samples });
    const occlusion = core.ambientOcclusion({ scene: hooked, camera, depth, normal, scale: samples === 1 ? 0.5 : 1 });
    const frame = flat("frame", "rgba16float", { samples });
    yield [`ambientOcclusion ${samples}`, [frame], [
      scenePass({ scene: hooked, camera, depth, outputs: { normal } }),
      occlusion,
      scenePass({ scene: hooked, camera, target: frame, depth: depth.next(), lighting: [occlusion] }),
    ]];
  }
  for (const [make, environment] of [[core.mirrorMaterial, light], [core.pbrMaterial, undefined]]) {
    const scene = new Scene({ lights: [{ kind: "point", position: [0, 2, 2], range: 5 }] });
    const object = scene.add({ mesh: core.planeMesh(9), position: [0, -1, 0], material: make() });
    const probes = [{ position: [0, 0, 2], source: panorama(16) }];
    const lighting = [
      core.lightClusters({ scene }),
      core.reflectionProbes({ probes, size: 8 }),
      core.planarMirror({ scene, environment, camera, object }),
    ];
    const passes = [light, ...lighting, scenePass({ scene, camera, target, depth, environment, lighting })];
    yield [`clusters and reflections, ${make.name}`, [target], passes];
  }
  scene.lights.push({ kind: "directional", direction: [-1, -2, -1], angularDiameter: 2 });
  scene.add({ mesh: core.planeMesh(4), material: core.shadowCatcherMaterial() });
  const floor = scene.add({ mesh: core.planeMesh(9), position: [0, -1, 0], material: core.pbrMaterial() });
  for (const [samples, environment] of [[1, undefined], [4, light]]) {
    const frame = flat("frame", "rgba16float", { samples }), depth = flat("depth", "depth32float", { samples });
    const bounce = core.bounceLight({ scene, environment, probes: 8, bounces: 2 });
    const lighting = [core.shadowMaps({ scene, camera, size: 64 }), bounce];
    const view = {
      scene,
      camera,
      target: frame,
      depth,
      environment,
      probe: light,
      lighting,
      objects: [floor, scene.children.at(-2)],
    };
    yield [`shadows and bounce ${samples}`, [frame], [light, ...lighting, scenePass(view)], bounce.frames];
  }
  // Every extension, with as many varyings as a material can have; and glass in each of its roles, behind a prepass.
  const layers = { clearcoat: 1, sheenColor: [1, 1, 1], iridescence: 1, anisotropy: 1, diffuseTransmission: 1 };
  const layerMaps = { clearcoatNormalMap: image, anisotropyMap: image, specularGlossinessMap: image };
  const volume = { transmission: 1, thickness: 1, dispersion: 1, specularIntensityMap: image };
  const layered = new Scene();
  layered.add({ mesh: box, material: core.pbrMaterial({ ...layers, ...layerMaps }) });
  layered.add({ mesh: colored, material: core.pbrMaterial({ ...maps, ...hooks, ...volume, alphaMode: "mask" }) });
  {
    const at = (name, format) => flat(name, format, { samples: 4 });
    const target = at("frame"), velocity = at("velocity"), depth = at("depth", "depth32float");
    const lighting = [{ piece: { source: hooks.shadow.source, include: [core.viewData] } }];
    const view = { scene: layered, camera, depth };
    yield ["extensions", [target, velocity], [
      light,
      scenePass(view),
      core.scenePasses({ ...view, target, depth: depth.next(), outputs: { velocity }, environment: light, lighting }),
    ]];
  }
  yield ["deferred lighting", [target], [
    light,
    core.fullscreenPass("light", {
      target,
      include: [core.gBuffer, core.pbrBrdf, core.environmentLight],
      values: core.lightingValues({ scene, camera, environment: light }),
      source: `@fragment fn main(in: Pixel) -> @location(0) vec4f {
        let p = g_buffer_point(in.position.xy, 0.5, vec4f(1), vec3f(0, 0, 1), vec4f(1), vec3f());
        return vec4f(pbr_environment(p) + pbr_direct(p, incoming_at(0, p)), 1);
      }`,
    }),
  ]];

  {
    // Enough for packs of meshes, an atlas of mips, bundles and scattered uploads.
    const large = new Scene(), depth = flat("depth", "depth32float");
    const objects = Array.from({ length: 8000 }, (_, i) => {
      if (i >= 300) return large.add({ mesh: box, position: [0, 0, 99] });
      return large.add({ mesh: core.boxMesh(0.1), material: core.unlitMaterial({ colorMap: { ...image } }) });
    });
    const moved = flat("moved"),
      move = core.renderPass("move", {
        color: [moved],
        run(_pass, _, { frame }) {
          for (let i = 400; i < 8000; i += 200) objects[i].setPosition(frame, 0, 99);
        },
      });
    yield ["a large scene", [target, moved], [move, scenePass({ scene: large, camera, target, depth })], 6];
  }

  const crowd = new Scene();
  for (let i = 0; i < 4200; i++) crowd.add({ mesh: box, position: [i, 0, -i] });
  for (const samples of [1, 4]) {
    const depth = flat("depth", "depth24plus", { samples });
    const pass = scenePass({ scene: crowd, camera, depth, occlusionCulling: true });
    yield [`occlusion culling ${samples}`, [depth], [pass], 2];
  }

  const dynamicScale = core.dynamicScale(() => 0.5), scaled = flat("scaled", "rgba16float", { dynamicScale });
  yield ["dynamic scale", [target], [fill(scaled), core.toneMap({ source: scaled, target })]];

  // Reading these back takes a shader.
  for (const more of [{ format: "depth24plus" }, { format: "depth24plus-stencil8" }, { samples: 4 }]) {
    const depth = flat("depth", "depth32float", more);
    yield [`read ${JSON.stringify(more)}`, [depth], [scenePass({ scene: new Scene(), camera, depth })]];
  }

  for (const options of [{ samples: 4, reversedDepth: true }, { facesPerFrame: 2 }]) {
    const probe = cube("probe", 8), boxes = new Scene();
    boxes.add({ mesh: box, position: [0, 0, -2] });
    const passes = (face) => [
      scenePass({ ...face, scene: boxes }),
      core.skybox({ ...face, target: face.target.next(), sky: panorama(16) }),
    ];
    yield [`cubeCapture ${JSON.stringify(options)}`, [probe], [
      core.cubeCapture({ target: probe, passes, ...options }),
    ]];
  }
}

/** Gives what went wrong in each graph, and all the WGSL that was compiled. */
export async function runBuiltIns() {
  const device = await core.requestDevice({ minimal: true }), errors = [];
  const createShaderModule = device.createShaderModule.bind(device);
  let wgsl = "";
  device.createShaderModule = (descriptor) => {
    wgsl += descriptor.code;
    return createShaderModule(descriptor);
  };
  for (const [name, outputs, passes, frames = 1] of graphs()) {
    try {
      using graph = new RenderGraph(device, { size: [8, 8], passes, outputs });
      for (let frame = 0; frame < frames; frame++) graph.execute();
      await graph.settled();
      for (const output of outputs) await graph.read(output);
      if (/^(read|cubeCapture)/.test(name)) await inspect(graph);
    } catch (error) {
      errors.push(`${name}: ${error.message}`);
    }
  }
  return { errors, wgsl };
}
