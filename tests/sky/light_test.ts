import { assert, assertAlmostEquals, assertEquals, assertThrows } from "@std/assert";
import { loadSky } from "../../assets/mod.ts";
import { brdfTable, cubeCapture, diffuseIrradiance, GraphError, prefilterGgx, RenderGraph } from "../../mod.ts";
import { panoramaToCube, skybox, skyLight, texture, toFloats } from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { hasSamples, sample } from "../samples.ts";
import { assertDirections, assertEnergy } from "./checks.ts";
import { cube, cubeImage, DIRECTIONS, dot, filterError, meanLight, panorama, render, texelsOf } from "./reference.ts";
import { type Triple, turnedBack } from "./reference.ts";

const samples = { ignore: !hasSamples };

/** The cosine lobe keeps two thirds of a sky that is linear in direction. */
const IRRADIANCE = ([x, y, z]: Triple): Triple => [1 + x * 2 / 3, 1 + y * 2 / 3, 1 + z * 2 / 3];

async function filtered(device: GPUDevice, file: string) {
  const source = await loadSky(sample(file)), sky = cube("sky", 256);
  const specular = cube("specular", 256, "all"), diffuse = cube("diffuse", 32);
  const images = await render(device, [
    panoramaToCube({ source, target: sky }),
    prefilterGgx({ source: sky, target: specular }),
    diffuseIrradiance({ source: sky, target: diffuse }),
  ], [specular, diffuse]);
  return [source, ...images];
}

gpuTest("a uniform sky stays uniform, at any size and mip count", async (device) => {
  const source = cubeImage(8, () => [0.5, 1, 2]);
  for (const [size, mips] of [[1, 1], [2, 2], [37, 6], [64, 2], [64, 7]]) {
    const target = cube("specular", size, mips);
    const [image] = await render(device, [prefilterGgx({ source, target })], [target]);
    for (let mip = 0; mip < mips; mip++) assertDirections(image, () => [0.5, 1, 2], 0.015, mip);
  }
});

gpuTest("irradiance is the cosine-weighted mean, over pi", async (device) => {
  for (const size of [4, 16, 40]) {
    const target = cube("diffuse", size);
    const [image] = await render(device, [diffuseIrradiance({ source: cubeImage(32, DIRECTIONS), target })], [target]);
    assertDirections(image, IRRADIANCE, 0.015);
  }
});

gpuTest("every mip is within 3% of brute-force integration of a real sky", async (device) => {
  const [source, specular, diffuse] = await filtered(device, "hdr/dresden_square_1k.hdr"), texels = texelsOf(source);
  for (let mip = 1; mip <= 8; mip++) {
    const { mean } = filterError(texels, specular, mip, mip / 8, 24);
    assert(mean < 0.03, `mip ${mip} is off by ${mean}`);
  }
  assert(filterError(texels, diffuse, 0, 1, 24).mean < 0.03);
}, samples);

gpuTest(
  "P8: the sunrise's energy is in every prefiltered mip and in the irradiance, without speckle",
  async (device) => {
    const [source, specular, diffuse] = await filtered(device, "hdr/spruit_sunrise_1k.hdr"),
      expected = meanLight(source);
    for (let mip = 0; mip <= 8; mip++) assertEnergy(specular, expected, mip);
    assertEnergy(diffuse, expected);

    // Wherever the sun outshines the sky, the light rises to one peak.
    for (let mip = 1; mip <= 5; mip++) {
      const size = 256 >> mip, face = toFloats(specular, { mip, layer: 0 }), red = (i: number) => face[i * 4];
      let peaks = 0;
      for (let y = 1; y < size - 1; y++) {
        for (let i = y * size + 1; i < (y + 1) * size - 1; i++) {
          const around = [1, size - 1, size, size + 1];
          if (red(i) > 5 && around.every((step) => red(i) > red(i - step) && red(i) >= red(i + step))) peaks++;
        }
      }
      assertEquals(peaks, 1, `mip ${mip}`);
    }
  },
  samples,
);

gpuTest("P8: a sun keeps its energy at a face's centre, edge and corner, in small cubes too", async (device) => {
  for (const [sx, sy] of [[128, 64], [160, 64], [160, 39], [40, 1]]) {
    const source = panorama(256, (_, x, y) => x === sx && y === sy ? [3e5, 2e5, 1e5] : [0.01, 0.01, 0.01]);
    const lights = [8, 50].map((size) => skyLight({ source, size, name: `light ${size}` }));
    const sky = cube("sky", 32), full = cube("full", 32, "all");
    const passes = [...lights, panoramaToCube({ source, target: sky }), prefilterGgx({ source: sky, target: full })];
    for (const image of await render(device, passes, [full, ...lights.flatMap((l) => [l.specular, l.irradiance])])) {
      for (let mip = 0; mip <= (image.mips?.length ?? 0); mip++) assertEnergy(image, meanLight(source), mip);
    }
  }
});

/** The table's two integrals, by quadrature over the hemisphere of half vectors. */
function reflectance(nv: number, roughness: number): [number, number] {
  const a2 = roughness ** 4, view = [Math.sqrt(1 - nv * nv), 0, nv], RINGS = 1500, STEPS = 100;
  let scale = 0, bias = 0;
  for (let i = 0; i < RINGS; i++) {
    const t = (i + 0.5) / RINGS, polar = t * t * Math.PI / 2, nh = Math.cos(polar), sin = Math.sin(polar);
    const d = a2 / (Math.PI * (nh * nh * (a2 - 1) + 1) ** 2),
      area = sin * (t * Math.PI / RINGS) * (2 * Math.PI / STEPS);
    for (let j = 0; j < STEPS; j++) {
      const vh = dot(view, [sin * Math.cos((j + 0.5) / STEPS * Math.PI), 0, nh]), nl = 2 * vh * nh - nv;
      if (nl <= 0) continue;
      const visibility = 0.5 / (nl * Math.sqrt(nv * nv * (1 - a2) + a2) + nv * Math.sqrt(nl * nl * (1 - a2) + a2));
      const light = d * visibility * nl * 4 * vh * area, fresnel = (1 - vh) ** 5;
      scale += light * (1 - fresnel), bias += light * fresnel;
    }
  }
  return [scale, bias];
}

gpuTest("the BRDF table matches quadrature of GGX with height-correlated Smith", async (device) => {
  const target = texture("brdf", { format: "rgba16float", size: 8 });
  const table = toFloats((await render(device, [brdfTable({ target })], [target]))[0]);
  for (let i = 0; i < 64; i++) {
    reflectance((i % 8 + 0.5) / 8, ((i >> 3) + 0.5) / 8).forEach((value, c) =>
      assertAlmostEquals(table[i * 4 + c], value, 0.008, `texel ${i}`)
    );
  }
});

gpuTest("skyLight follows rotation and intensity", async (device) => {
  const light = skyLight({ source: panorama(128, DIRECTIONS), size: 32, rotation: 50, intensity: 3 });
  const [specular, irradiance] = await render(device, [light], [light.specular, light.irradiance]);
  const seen = (sky: typeof DIRECTIONS) => (d: Triple) => sky(turnedBack(d, 50)).map((value) => value * 3) as Triple;
  assertDirections(specular, seen(DIRECTIONS), 0.03);
  assertDirections(specular, seen(IRRADIANCE), 0.05, specular.mips!.length);
  assertDirections(irradiance, seen(IRRADIANCE), 0.05);
});

gpuTest("the light of a probe is worked out once, and again when the probe changes", async (device) => {
  for (const optimize of [true, false]) {
    let rotation = 0;
    const probe = cube("probe", 32, "all"),
      sky = panorama(64, DIRECTIONS),
      light = skyLight({ source: probe, size: 32 });
    const capture = cubeCapture({
      target: probe,
      passes: ({ target, camera }) => [skybox({ target, camera, sky, rotation: () => rotation })],
    });
    const outputs = [light.specular, light.irradiance, light.brdf];
    using graph = new RenderGraph(device, { size: [1, 1], passes: [light, capture], outputs, optimize });
    const ran = () => (graph.execute(), graph.lastFrame.filter(({ ran }) => ran).map(({ name }) => name));
    ran();
    if (optimize) assertEquals(ran(), []);
    rotation = 120;
    assertEquals(ran().includes(`${light.name}/brdf`), !optimize);
    assertDirections(await graph.read(light.irradiance), (d) => IRRADIANCE(turnedBack(d, 120)), 0.02);
  }
});

Deno.test("P15: a 2D texture where a cube is wanted names panoramaToCube", () => {
  const flat = texture("flat", { format: "rgba16float", size: [8, 4] }), box = cube("box", 8);
  for (const filter of [prefilterGgx, diffuseIrradiance]) {
    for (const [source, target] of [[flat, box], [panorama(8, DIRECTIONS), box], [box, flat]] as const) {
      assertThrows(() => filter({ source, target }), GraphError, "panoramaToCube");
    }
  }
});
