import { assert, assertEquals, assertRejects, assertThrows } from "@std/assert";
import * as pg from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { assertClose, bytesImage, callsTo, cubeOf, picture, QUAD, stage } from "./stage.ts";

type Vector = number[];
const dot = (a: Vector, b: Vector) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const unit = (v: Vector) => v.map((x) => x / Math.hypot(...v));
const halfway = (a: Vector, b: Vector) => unit(a.map((x, c) => x + b[c]));
const mix = (a: number, b: number, t: number) => a + (b - a) * t;
const schlick = (f0: number, cosine: number, f90 = 1) => mix(f0, f90, (1 - cosine) ** 5);
const linear = (byte: number) => ((byte / 255 + 0.055) / 1.055) ** 2.4;

/** All directions are in the frame of a quad that faces +Z, with its tangent along +X. */
const UP = [0, 0, 1];
const SLANT = [0.8, 0, 0.6];
const BLACK = [0, 0, 0];

/** pi D V (n.l), for GGX with an alpha along X and one along Y. */
function ggx([ax, ay]: number[], v: Vector, l: Vector): number {
  const h = halfway(v, l);
  const D = 1 / (Math.PI * ax * ay * ((h[0] / ax) ** 2 + (h[1] / ay) ** 2 + h[2] ** 2) ** 2);
  const stretched = (w: Vector) => Math.hypot(ax * w[0], ay * w[1], w[2]);
  return Math.PI * D * 0.5 / (l[2] * stretched(v) + v[2] * stretched(l)) * l[2];
}

/** The mean of a function over the hemisphere, times 2: what a lobe makes of a uniform sky. */
function overHemisphere(lobe: (l: Vector) => number): number {
  let sum = 0;
  for (let i = 0; i < 40_000; i++) {
    const z = (i + 0.5) / 40_000, r = Math.sqrt(1 - z * z);
    sum += lobe([r * Math.cos(2.399963 * i), r * Math.sin(2.399963 * i), z]);
  }
  return sum / 20_000;
}

interface Sight {
  readonly eye?: Vector;
  readonly light?: Vector;
}

/** A quad under a light, or under a sky, and a function that gives its middle pixel with some material. */
function swatch(device: GPUDevice, sky?: (direction: Vector) => Vector, options: Partial<pg.ScenePassOptions> = {}) {
  const scene = new pg.Scene({ ambient: BLACK }), quad = scene.add({ mesh: QUAD });
  const camera = new pg.Camera({ height: 1 });
  const environment = sky && pg.skyLight({ source: cubeOf(16, sky), size: 32 });
  const graph = stage(device, scene, {
    side: 3,
    camera,
    environment,
    before: environment && [environment],
    ...options,
  });
  return Object.assign(graph, {
    async of(material: pg.PbrOptions, { eye = UP, light }: Sight = {}) {
      quad.material = pg.pbrMaterial(material);
      camera.position = eye.map((x) => 10 * x);
      scene.lights = light ? [{ kind: "directional", direction: light.map((x) => -x) }] : [];
      return (await graph.shot()).at(1, 1);
    },
  });
}

const WHITE_SKY = () => [1, 1, 1];

gpuTest("a clearcoat adds its own lobe, on its own normals, and dims what lies under it", async (device) => {
  using lit = swatch(device);
  const sight = { eye: SLANT, light: unit([-0.7, 0.1, 0.7]) };
  const base = { color: [0.8, 0.3, 0.1], roughness: 0.6, emissive: [0, 0, 2] };
  const under = [...await lit.of(base, sight)].slice(0, 3);
  const coat = 0.75 * schlick(0.04, SLANT[2]);
  const coated = { ...base, clearcoat: 0.75, clearcoatRoughness: 0.3 };
  const lobe = ggx([0.09, 0.09], sight.eye, sight.light);
  assertClose(await lit.of(coated, sight), under.map((x) => mix(x, lobe, coat)));

  // A black base that reflects nothing leaves just the coat, which shows the sky along the mirror direction.
  using reflecting = swatch(device, ([x]) => [1 + x, 1, 1]);
  const coatAlone = { color: BLACK, specularIntensity: 0, clearcoat: 1 };
  const bump = bytesImage(1, 180, 128, 244, 255), [x, , z] = unit([180, 128, 244].map((byte) => byte / 127.5 - 1));
  const scaled = async (options: pg.PbrOptions) => [...await reflecting.of(options)].map((c) => c / 0.04);
  assertClose(await scaled({ ...coatAlone, normalMap: bump }), [1, 1], 0.01);
  assertClose(await scaled({ ...coatAlone, clearcoatNormalMap: bump }), [1 + 2 * x * z, 1], 0.02);
  assertClose(await scaled({ ...coatAlone, clearcoatNormalMap: bump, clearcoatNormalScale: 0 }), [1, 1], 0.01);
});

/** pi D V (n.l) of KHR_materials_sheen. */
function charlie(roughness: number, v: Vector, l: Vector): number {
  const alpha = roughness ** 2, t = (1 - alpha) ** 2;
  const fit = (x: number) =>
    mix(21.5473, 25.3245, t) / (1 + mix(3.82987, 3.32435, t) * x ** mix(0.19823, 0.16801, t)) +
    mix(-1.9776, -1.27393, t) * x + mix(-4.32054, -4.85967, t);
  const lambda = (x: number) => Math.exp(x < 0.5 ? fit(x) : 2 * fit(0.5) - fit(1 - x));
  const D = (2 + 1 / alpha) * (1 - halfway(v, l)[2] ** 2) ** (0.5 / alpha) / (2 * Math.PI);
  return Math.PI * D / ((1 + lambda(v[2]) + lambda(l[2])) * 4 * v[2]);
}

gpuTest("sheen follows the Charlie lobe, and takes its albedo from the base", async (device) => {
  using lit = swatch(device);
  using underSky = swatch(device, WHITE_SKY);
  const sheenColor = [0.9, 0.3, 0], light = unit([0.5, 0.6, 0.4]);
  for (const [sheenRoughness, eye] of [[0.4, unit([1, 0, 0.2])], [0.8, SLANT], [1, UP]] as [number, Vector][]) {
    const velvet = { color: [0.5, 0.5, 0.5], specularIntensity: 0, sheenColor, sheenRoughness };
    const albedo = overHemisphere((l) => charlie(sheenRoughness, eye, l));
    const base = 0.5 * (1 - 0.9 * albedo);
    const expected = sheenColor.map((c) => c * charlie(sheenRoughness, eye, light) + base * light[2]);
    assertClose(await lit.of(velvet, { eye, light }), expected);
    assertClose(await underSky.of(velvet, { eye }), sheenColor.map((c) => c * albedo + base), 0.01);
  }
});

gpuTest("ior, specular and specular-glossiness set a dielectric's Fresnel term, and not a metal's", async (device) => {
  using underSky = swatch(device, WHITE_SKY);
  using lit = swatch(device);
  const cases: [pg.PbrOptions, Vector, number][] = [
    [{ ior: 2.42 }, Array(3).fill((1.42 / 3.42) ** 2), 1],
    [{ ior: 2, specularColor: [20, 1, 0], specularIntensity: 0.5 }, [0.5, 0.5 / 9, 0], 0.5],
    [{ ior: 0, specularColor: [0.6, 0.3, 0.1], specularIntensity: 1 }, [0.6, 0.3, 0.1], 1],
    [{ specularGlossiness: [0.6, 0.3, 0.1, 0.8], metallic: 1, roughness: 1 }, [0.6, 0.3, 0.1], 1],
  ];
  const light = unit([-0.8, 0.05, 0.6]);
  for (const [options, f0, f90] of cases) {
    const material = { color: [0, 0.5, 1], roughness: 0.2, ...options };
    const entering = 1 - schlick(Math.max(...f0), SLANT[2], f90);
    const withSky = f0.map((f, c) => schlick(f, SLANT[2], f90) + material.color[c] * entering);
    assertClose(await underSky.of(material, { eye: SLANT }), withSky, 0.01);
    const fresnel = (f: number) => schlick(f, dot(light, halfway(SLANT, light)), f90);
    const direct = f0.map((f, c) =>
      fresnel(f) * ggx([0.04, 0.04], SLANT, light) + material.color[c] * entering * light[2]
    );
    assertClose(await lit.of(material, { eye: SLANT, light }), direct, 0.01);
  }
  const gold = { color: [1, 0.7, 0.3], metallic: 1, roughness: 0 };
  assertClose(await underSky.of({ ...gold, ior: 3, specularIntensity: 0 }), gold.color, 0.01);
});

/** A film's reflectance, from Airy's formula at each wavelength, weighted by Belcour and Barla's fit of the eye. */
function filmColor(baseIor: number, ior: number, thickness: number, cos1: number): Vector {
  const cos2 = Math.sqrt(1 - (1 - cos1 ** 2) / ior ** 2);
  const r12 = -Math.sqrt(schlick(((ior - 1) / (ior + 1)) ** 2, cos1));
  const r23 = Math.sign(ior - baseIor) * Math.sqrt(schlick(((baseIor - ior) / (baseIor + ior)) ** 2, cos2));
  const response = (height: number, centre: number, variance: number) => {
    let sum = 0;
    for (let k = 1e6; k < 3e6; k += 1e3) {
      const beat = 2 * r12 * r23 * Math.cos(2 * Math.PI * k * 2e-9 * ior * thickness * cos2);
      const airy = (r12 ** 2 + r23 ** 2 + beat) / (1 + (r12 * r23) ** 2 + beat);
      // The published transform has twice the variance, and the height of the fit's.
      sum += airy * height * Math.exp(-((k - centre) ** 2) / (4 * variance)) * 1e3 / Math.SQRT2;
    }
    return sum / 1.0685e-7;
  };
  const xyz = [
    response(5.4856e-13, 1.681e6, 4.3278e9) + response(9.747e-14, 2.2399e6, 4.5282e9),
    response(4.4201e-13, 1.7953e6, 9.3046e9),
    response(5.2481e-13, 2.2084e6, 6.6121e9),
  ];
  const toRgb = [[3.2404542, -1.5371385, -0.4985314], [-0.969266, 1.8760108, 0.041556], [
    0.0556434,
    -0.2040259,
    1.0572252,
  ]];
  // Khronos keeps the mean over all wavelengths grey, where this white is a little pink.
  const mean = (r12 ** 2 + r23 ** 2 - 2 * (r12 * r23) ** 2) / (1 - (r12 * r23) ** 2);
  return toRgb.map((row) => dot(row, xyz) + mean * (1 - dot(row, [1, 1, 1])));
}

gpuTest("an iridescent film has the colour that interference gives it", async (device) => {
  using underSky = swatch(device, WHITE_SKY);
  for (
    const [iridescenceIor, iridescenceThickness, eye] of [[1.8, 300, UP], [1.8, 420, SLANT], [1.3, 250, SLANT]] as const
  ) {
    const film = { roughness: 0, iridescence: 1, iridescenceIor, iridescenceThickness }, sight = { eye };
    const onGlass = filmColor(1.5, iridescenceIor, iridescenceThickness, eye[2]);
    assertClose(await underSky.of({ ...film, color: BLACK }, sight), onGlass, 0.004);
    const onMetal = filmColor(3, iridescenceIor, iridescenceThickness, eye[2]).map((x) =>
      mix(schlick(0.25, eye[2]), x, 0.5)
    );
    const metal = { ...film, iridescence: 0.5, metallic: 1, color: [0.25, 0.25, 0.25] };
    assertClose(await underSky.of(metal, sight), onMetal, 0.006);
  }
  const none = { color: BLACK, roughness: 0, iridescence: 1, iridescenceIor: 2, iridescenceThickness: 0 };
  assertClose(await underSky.of(none), [0.04, 0.04, 0.04], 0.002);
});

gpuTest("anisotropy stretches a highlight along the tangent, as it is turned or mapped", async (device) => {
  using lit = swatch(device);
  const brushed = { metallic: 1, roughness: 0.2, anisotropy: 0.6 }, alphas = [mix(0.04, 1, 0.36), 0.04];
  const light = unit([0.5, 0.32, 1]), eye = unit([0.1, 0, 1]);
  const turned = (degrees: number) => {
    const [cos, sin] = [Math.cos, Math.sin].map((f) => f(degrees * Math.PI / 180));
    const [v, l] = [eye, light].map(([x, y, z]) => [cos * x + sin * y, cos * y - sin * x, z]);
    return [ggx(alphas, v, l)];
  };
  assertClose(await lit.of(brushed, { eye, light }), turned(0));
  assertClose(await lit.of({ ...brushed, anisotropyRotation: 30 }, { eye, light }), turned(30), 0.01);
  const mapped = {
    ...brushed,
    anisotropy: 1,
    anisotropyMap: bytesImage(1, 255, 255, 153, 255),
    anisotropyRotation: -20,
  };
  assertClose(await lit.of(mapped, { eye, light }), turned(25), 0.01);

  // Along the stretch, the reflection leans from the mirror direction all the way back to the eye.
  using reflecting = swatch(device, ([x]) => [1 + x, 1, 1]);
  const polished = { metallic: 1, roughness: 0, anisotropy: 1 };
  assertClose(await reflecting.of(polished, { eye: SLANT }), [1.8], 0.02);
  assertClose(await reflecting.of({ ...polished, anisotropyRotation: 90 }, { eye: SLANT }), [0.2], 0.02);
});

gpuTest("diffuse transmission shows the light on the far side, which the surface does not shadow", async (device) => {
  const source =
    "fn shadow(light: u32, p: Point) -> f32 { return step(0, dot(p.face_normal, incoming_at(light, p).to_light)); }";
  using lit = swatch(device, undefined, { lighting: [{ piece: { source, include: [pg.sceneLights] } }] });
  const tint = [1, 0.5, 0];
  const leaf = { color: [0, 1, 1], specularIntensity: 0, diffuseTransmission: 0.25, diffuseTransmissionColor: tint };
  assertClose(await lit.of(leaf, { light: SLANT }), [0, 0.45, 0.45]);
  const behind = { light: [0, 0.6, -0.8] };
  assertClose(await lit.of(leaf, behind), tint.map((c) => 0.2 * c));
  const wax = { ...leaf, thickness: 2, attenuationColor: [0.5, 1, 1], attenuationDistance: 1 };
  assertClose(await lit.of(wax, behind), [0.05, 0.1, 0]);
  // A cosine lobe keeps 2/3 of a linear term.
  using underSky = swatch(device, ([, , z]) => Array(3).fill(1 + z));
  assertClose(await underSky.of(leaf), tint.map((c, i) => 0.25 * c / 3 + 0.75 * leaf.color[i] * 5 / 3), 0.02);
});

const EVERY_LAYER = {
  clearcoat: 0.8,
  clearcoatRoughness: 0.6,
  sheenColor: [1, 1, 1],
  sheenRoughness: 0.6,
  ior: 1.8,
  specularIntensity: 0.9,
  iridescence: 0.7,
  anisotropy: 0.7,
  transmission: 0.6,
  thickness: 0.5,
  dispersion: 1,
  diffuseTransmission: 0.5,
};

gpuTest("in a white furnace, of sky or of lights, no extension adds energy", async (device) => {
  const sky = cubeOf(4, WHITE_SKY), environment = pg.skyLight({ source: sky, size: 16 });
  const scene = new pg.Scene({ ambient: BLACK }), sphere = scene.add({ mesh: pg.sphereMesh(1.9) });
  const lights = Array.from({ length: 600 }, (_, i): pg.Light => {
    const z = (i + 0.5) / 300 - 1, r = Math.sqrt(1 - z * z);
    const direction = [r * Math.cos(2.399963 * i), r * Math.sin(2.399963 * i), z];
    return { kind: "directional", direction, intensity: 4 / 600 };
  });
  using ofSky = stage(device, scene, { side: 17, environment, before: [environment], background: [1, 1, 1, 1] });
  using ofLights = stage(device, scene, { side: 9 });
  // Those that only share the light out also lose none.
  const cases: [pg.PbrOptions, least: number][] = [
    [{ ...EVERY_LAYER, iridescence: 0, transmission: 0, sheenRoughness: 0.1 }, 0.98],
    [EVERY_LAYER, 0.8],
    [{ clearcoat: 1, clearcoatRoughness: 0.7, specularColor: [30, 30, 30] }, 0.98],
    [{ specularGlossiness: [0.9, 0.5, 0.1, 0.4] }, 0.1],
    [{ transmission: 1, doubleSided: true }, 0.98],
  ];
  for (const [options, least] of cases) {
    const note = JSON.stringify(options);
    scene.lights = [];
    for (const [metallic, roughness] of [[0, 0], [0.5, 0.4], [0, 1], [1, 1]]) {
      sphere.material = pg.pbrMaterial({ ...options, metallic, roughness });
      const { floats } = await ofSky.shot();
      assert(floats.every((x) => x < 1.01 && x > least), `${Math.min(...floats)} to ${Math.max(...floats)} in ${note}`);
    }
    scene.lights = lights;
    sphere.material = pg.pbrMaterial({ ...options, metallic: 0.3, roughness: 0.7 });
    const { floats, at } = await ofLights.shot();
    assert(floats.every((x) => x < 1.03) && at(4, 4)[0] > 0.7, `${at(4, 4)[0]} to ${Math.max(...floats)} in ${note}`);
  }
});

const MAPS = [
  "clearcoatMap",
  "clearcoatRoughnessMap",
  "sheenColorMap",
  "sheenRoughnessMap",
  "specularColorMap",
  "specularIntensityMap",
  "iridescenceMap",
  "iridescenceThicknessMap",
  "transmissionMap",
  "thicknessMap",
  "diffuseTransmissionMap",
  "diffuseTransmissionColorMap",
  "colorMap",
  "metallicRoughnessMap",
];

gpuTest("each map scales its factor by its own channel, and maps of one image take one texture", async (device) => {
  using lit = swatch(device, ([x, y, z]) => [1 + x, 1 + y, 1 + z], { background: [1, 2, 3, 1] });
  const bytes = [204, 102, 153, 230], [r, g, b, a] = bytes.map((byte) => byte / 255);
  const color = bytes.slice(0, 3).map(linear), sight = { eye: SLANT, light: unit([-0.5, 0.2, 0.7]) };
  const common = { ...EVERY_LAYER, metallic: 0.5, attenuationColor: [0.2, 0.5, 0.9], attenuationDistance: 0.3 };
  const expected = await lit.of({
    ...common,
    clearcoat: 0.8 * r,
    clearcoatRoughness: 0.6 * g,
    sheenColor: color,
    sheenRoughness: 0.6 * a,
    specularColor: color,
    specularIntensity: 0.9 * a,
    iridescence: 0.7 * r,
    iridescenceThickness: mix(100, 400, g),
    transmission: 0.6 * r,
    thickness: 0.5 * g,
    diffuseTransmission: 0.5 * a,
    diffuseTransmissionColor: color,
    color,
    metallic: 0.5 * b,
    roughness: 0.5 * g,
  }, sight);
  const image = bytesImage(1, ...bytes);
  const shared = Object.fromEntries(MAPS.map((name) => [name, image]));
  assertClose(await lit.of({ ...common, ...shared }, sight), expected);
  const glossy = await lit.of({ specularGlossiness: [...color, 0.9 * a] }, sight);
  assertClose(await lit.of({ specularGlossiness: [1, 1, 1, 0.9], specularGlossinessMap: image }, sight), glossy);

  const apart = Object.fromEntries(MAPS.map((name) => [name, bytesImage(1, ...bytes)]));
  await assertRejects(() => lit.of({ ...common, ...apart }), pg.GraphError, "textures, and the device has 16");
});

gpuTest("outputs have specular-glossiness as the metallic-roughness that looks most like it", async (device) => {
  const [albedo, material] = ["albedo", "material"].map((name) => pg.texture(name, { format: "rgba16float" }));
  const scene = new pg.Scene(),
    quad = scene.add({ mesh: QUAD }),
    depth = pg.texture("depth", { format: "depth32float" });
  const passes = [pg.scenePass({ scene, camera: new pg.Camera(), depth, outputs: { albedo, material } })];
  using graph = new pg.RenderGraph(device, { size: [3, 3], passes, outputs: [albedo, material] });
  const cases: [pg.PbrOptions, number[]][] = [
    [{ color: BLACK, specularGlossiness: [1, 0.7, 0.3, 0.75] }, [1, 0.7, 0.3, 1, 1, 0.25, 1, 1]],
    [{ color: [0.2, 0.4, 0.6], specularGlossiness: [0.04, 0.04, 0.04, 0.5] }, [0.2, 0.4, 0.6, 1, 1, 0.5, 0, 1]],
    [{ ...EVERY_LAYER, color: [0.2, 0.4, 0.6], metallic: 0.25 }, [0.2, 0.4, 0.6, 1, 1, 0.5, 0.25, 1]],
  ];
  for (const [options, expected] of cases) {
    quad.material = pg.pbrMaterial(options);
    graph.execute();
    const images = await Promise.all([graph.read(albedo), graph.read(material)]);
    assertClose(images.flatMap((image) => [...picture(image).at(1, 1)]), expected);
  }
});

gpuTest("a material pays for no extension that changes nothing, and refuses a wrong number", async (device) => {
  const material = pg.pbrMaterial(), scene = new pg.Scene();
  scene.add({ mesh: QUAD, material });
  using graph = stage(device, scene);
  const compiled = () =>
    callsTo(device, "createShaderModule", () => graph.execute()).map(([given]) => JSON.stringify(given));
  const [plain] = compiled();
  assert(!/Fresnel\(|material_values/.test(plain));
  const clearcoatMap = bytesImage(1, 0, 0, 0, 0);
  material.set({ ior: 1.5, clearcoat: 0, clearcoatMap, sheenColor: BLACK, thickness: 1, specularColor: [1, 1, 1] });
  assertEquals([compiled(), graph.plan.order], [[], ["scene:color"]]);
  material.set({ clearcoat: 1 });
  const [coated] = compiled();
  assert(coated.includes("coat_normal") && !/sheen|film|behind_glass/.test(coated));
  material.set({ clearcoat: 0.5, clearcoatRoughness: 0.2 });
  assertEquals(compiled(), []);

  for (
    const wrong of [{ clearcoat: NaN }, { sheenColor: [1] }, { attenuationDistance: 0 }, { ior: "2" }, {
      sheenColor: 1,
    }]
  ) {
    assertThrows(() => material.set(wrong as pg.PbrOptions), pg.GraphError, `its ${Object.keys(wrong)} is wrong`);
  }
  await graph.settled();
});
