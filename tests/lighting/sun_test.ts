import { assert, assertAlmostEquals, assertEquals, assertStrictEquals, assertThrows } from "@std/assert";
import { loadSky } from "../../assets/mod.ts";
import { GraphError, litMaterial, Scene, separateSun, skyLight, sphereMesh, texture, updateImage } from "../../mod.ts";
import type { SeparatedSky, TextureData } from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { hasSamples, sample } from "../samples.ts";
import { assertClose, shoot, stage } from "../scene/stage.ts";
import { cubeImage, dot, panorama, texelsOf, type Triple, unit } from "../sky/reference.ts";

type Radiance = (direction: Triple) => Triple;

const degreesBetween = (a: ArrayLike<number>, b: ArrayLike<number>) =>
  Math.acos(Math.min(1, dot(a, b))) * 180 / Math.PI;
const toward = ({ sun }: SeparatedSky) => Array.from(sun!.direction, (x) => -x);
const scaled = (color: Triple, factor: number) => color.map((value) => value * factor) as Triple;
const sum = (...parts: Radiance[]): Radiance => (d) =>
  parts.map((part) => part(d)).reduce((a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]]);

const BLUE: Radiance = ([, y]) => y > 0 ? [0.3, 0.5, 1 - 0.3 * y] : [0.1, 0.08, 0.05];
const HIGH = unit([0.5, 0.6, -0.4]);

function disc(centre: Triple, diameter: number, brightness: number): Radiance {
  return (d) => scaled([1, 0.8, 0.5], degreesBetween(d, centre) < diameter / 2 ? brightness : 0);
}

/** What a white matte surface shows under some texels. */
function matte(texels: Float64Array, normal: Triple): Triple {
  const light: Triple = [0, 0, 0];
  for (let at = 0; at < texels.length; at += 7) {
    const cosine = normal[0] * texels[at] + normal[1] * texels[at + 1] + normal[2] * texels[at + 2];
    if (cosine <= 0) continue;
    for (let c = 0; c < 3; c++) light[c] += texels[at + 4 + c] * cosine * texels[at + 3] / Math.PI;
  }
  return light;
}

/** `span` is how far the sun reaches from side to side, in degrees. */
function assertKeepsEnergy(sky: TextureData, parts: SeparatedSky, span = parts.sun!.angularDiameter!): void {
  const [whole, rest] = [sky, parts.rest].map((image) => texelsOf(image));
  const { color, intensity } = parts.sun!;
  const normals: Triple[] = [toward(parts) as Triple, [0, 1, 0], [0, -1, 0], [1, 0, 0], [0, 0, -1], unit([-1, 1, 1])];
  for (const normal of normals) {
    const cosine = dot(normal, toward(parts));
    // On its terminator a disc gives 2 / 3π of its radius, and a light from one direction nothing.
    const isOnTerminator = Math.abs(cosine) < Math.sin(span * Math.PI / 180);
    const slack = isOnTerminator ? intensity! * span * 0.002 : 0;
    const lit = matte(rest, normal).map((value, c) => value + Math.max(0, cosine) * intensity! * color![c]);
    matte(whole, normal).forEach((value, c) => assertAlmostEquals(lit[c], value, 0.005 * value + slack, `${normal}`));
  }
}

function brightest(image: TextureData): number {
  return texelsOf(image).reduce((most, value, at) => at % 7 > 3 ? Math.max(most, value) : most, 0);
}

Deno.test("a sun is found whole wherever it lies, and the parts light as the sky did", () => {
  const places: Triple[] = [HIGH, [-1, 0.3, 0], [0, 1, 0], [0.02, 1, 0], [0, -1, 0], [1, 1, 1], [0, 1, -1]];
  for (const place of places.map(unit)) {
    const light = sum(BLUE, disc(place, 8, 1000));
    for (const sky of [panorama(270, light), cubeImage(70, light)]) {
      const parts = separateSun(sky);
      assert(degreesBetween(toward(parts), place) < 0.4, `${place}`);
      assertAlmostEquals(parts.sun!.angularDiameter!, 8, 0.8);
      assertClose(parts.sun!.color!, [1, 0.8, 0.5]);
      assert(brightest(parts.rest) <= 1);
      assertKeepsEnergy(sky, parts);
    }
  }
});

Deno.test("a sun is as wide as it is in the picture: one texel, hazy, clipped or half set", () => {
  const point = panorama(512, (d, x, y) => x === 100 && y === 127 ? [1e5, 1e5, 1e5] : BLUE(d));
  assertAlmostEquals(separateSun(point).sun!.angularDiameter!, 360 / 512 * 2 / Math.sqrt(Math.PI), 0.01);

  const haze = (sigma: number): Radiance => (d) =>
    scaled([1, 1, 1], 500 * Math.exp(-0.5 * (degreesBetween(d, HIGH) / sigma) ** 2));
  const clipped: Radiance = (d) => scaled([1, 1, 1], Math.min(50, haze(2)(d)[0]));
  const setting: Radiance = (d) => d[1] > 0 ? disc([1, 0, 0], 12, 500)(d) : [0, 0, 0];
  for (const [sun, width] of [[haze(1.5), 6], [haze(3), 12], [clipped, 10.4], [setting, 12 / Math.SQRT2]] as const) {
    const sky = panorama(256, sum(BLUE, sun));
    const parts = separateSun(sky);
    assertAlmostEquals(parts.sun!.angularDiameter!, width, 0.1 * width);
    assert(brightest(parts.rest) < 3);
    assertKeepsEnergy(sky, parts, sun === setting ? 12 : width);
  }
});

Deno.test("of several lamps the strongest is the sun, not the brightest, and its neighbour stays", () => {
  const [wide, beside] = [unit([1, 0.5, 0]), unit([1, 0.5, 0.25])];
  const sky = panorama(256, sum(BLUE, disc(wide, 10, 300), disc(beside, 6, 400), disc(HIGH, 2, 3000)));
  const parts = separateSun(sky);
  assert(degreesBetween(toward(parts), wide) < 0.3);
  assert(brightest(parts.rest) > 3000);
  assertKeepsEnergy(sky, parts);
});

Deno.test("a sky without a sun is its own rest", () => {
  const overcast: Radiance = ([, y]) => scaled([1, 1, 1], y > 0 ? 1e4 * (1 + 2 * y) : 100);
  const strip: Radiance = ([, y]) => scaled([1, 1, 1], Math.abs(y - 0.5) < 0.02 ? 500 : 0.1);
  const lights = [overcast, strip, disc(HIGH, 50, 100), sum(BLUE, disc(HIGH, 3, 20)), disc(HIGH, 5, 0)];
  const skies: TextureData[] = [
    ...lights.map((light) => panorama(128, light)),
    panorama(2, () => [5, 5, 5]),
    cubeImage(1, ([x]) => [x > 0.5 ? 100 : 0, 0, 0]),
    { format: "rgba8unorm", width: 64, height: 32, data: new Uint8Array(8192).fill(255, 4000, 4004) },
    { format: "bc6h-rgb-ufloat", width: 8, height: 4, data: new Uint8Array(32) },
  ];
  for (const sky of skies) {
    const { sun, rest } = separateSun(sky);
    assertEquals(sun, undefined);
    assertStrictEquals(rest, sky);
  }
});

Deno.test("exposure, format and damaged texels do not change the sun", () => {
  const sky = panorama(128, sum(BLUE, disc(HIGH, 9, 1000)));
  const floats = sky.data as Float32Array;
  const expected = separateSun(sky);
  const pack = (word: (rgb: number[], exponent: number) => number) =>
    Uint32Array.from({ length: floats.length / 4 }, (_, i) => {
      const rgb = [...floats.subarray(4 * i, 4 * i + 3)];
      return word(rgb, Math.floor(Math.log2(Math.max(...rgb) * 1.01)) + 1);
    });
  const mantissas = (rgb: number[], exponent: number, bits: number) =>
    rgb.reduce((word, value, c) => word | Math.round(value * 2 ** (bits - exponent)) << bits * c, 0);
  const rgbe = new Uint8Array(pack((rgb, e) => mantissas(rgb, e, 8) | (e + 128) << 24).buffer);
  const unaligned = Uint8Array.of(0, ...rgbe).subarray(1);
  const damaged = floats.map((value, i) => value < 2 && i % 37 === 0 ? [NaN, -5][i % 2] : value);
  const variants: [Partial<TextureData>, number][] = [
    [{ data: floats.map((value) => value * 1e-6) }, 1e-6],
    [{ data: floats.map((value) => value * 1e9) }, 1e9],
    [{ data: damaged }, 1],
    [{ format: "rgba16float", data: new Float16Array(damaged) }, 1],
    [{ format: "rg32float", data: floats.filter((_, i) => i % 4 < 2) }, 1],
    [{ format: "rgb9e5ufloat", data: pack((rgb, e) => mantissas(rgb, e, 9) | (e + 15) << 27) }, 1],
    [{ format: "rgbe", data: rgbe }, 1],
    [{ format: "rgbe", data: unaligned }, 1],
  ];
  for (const [change, gain] of variants) {
    const { sun, rest } = separateSun({ ...sky, ...change });
    assertClose(sun!.direction, expected.sun!.direction);
    assertClose([sun!.intensity! / gain, sun!.angularDiameter!], [expected.sun!.intensity!, 9], 0.05);
    assertEquals([rest.format, rest.data.constructor], [change.format ?? sky.format, change.data!.constructor]);
    assert(!texelsOf(rest).some((value, at) => at % 7 > 3 && value > 1.1 * gain));
  }
  const infinite = separateSun({ ...sky, data: floats.map((value) => value > 2 ? Infinity : value) });
  assertClose(infinite.sun!.direction, expected.sun!.direction);
  assert(Number.isFinite(infinite.sun!.intensity));
});

Deno.test("a field of the sun that is set stays set, and mistakes are named", () => {
  const sky = panorama(64, sum(BLUE, disc(HIGH, 12, 1000)));
  const { sun } = separateSun(sky);
  sun!.angularDiameter = 1;
  updateImage(sky);
  assertEquals(sun!.angularDiameter, 1);

  const handle = texture("sky", { format: "rgba16float" }) as unknown as TextureData;
  assertThrows(() => separateSun(handle), GraphError, "Give its pixels");
  assertThrows(() => separateSun(undefined!), GraphError, "loadSky()");
  assertThrows(() => separateSun({ ...sky, width: 65 }), GraphError, "bytes");
  assertThrows(() => separateSun(sky, { rotation: NaN }).sun!.direction, GraphError, "rotation is NaN");
  assertThrows(() => separateSun(sky, { intensity: -1 }).sun!.intensity, GraphError, "intensity is -1");
});

gpuTest("sun and rest light a ball as the whole sky does, through rotation, intensity and edits", async (device) => {
  const skyAt = (place: Triple, brightness: number) => cubeImage(32, sum(BLUE, disc(place, 6, brightness)));
  const sky = { ...skyAt(HIGH, 600), leftHanded: true };
  const settings = { rotation: 0, intensity: 1 };
  const live = { rotation: () => settings.rotation, intensity: () => settings.intensity };
  const ballUnder = (scene: Scene) => {
    scene.add({ mesh: sphereMesh(), material: litMaterial({ specular: [0, 0, 0] }), scale: 1.8 });
    return scene;
  };
  const { sun, rest } = separateSun(sky, live);
  const environment = skyLight({ source: rest, size: 16, ...live });
  using graph = stage(device, ballUnder(new Scene({ lights: [sun!] })), { environment, before: [environment] });

  function repaint(image: TextureData): void {
    sky.data.set(image.data);
    updateImage(sky);
  }
  const edits = [
    () => Object.assign(settings, { rotation: 70, intensity: 0.5 }),
    () => repaint(skyAt(unit([-1, 0.2, -0.3]), 900)),
    () => repaint(cubeImage(32, () => [0.9, 0.2, 0.1])),
  ];
  await graph.shot();
  for (const edit of edits) {
    edit();
    const parts = await graph.shot();
    const whole = skyLight({ source: { ...sky }, size: 16, ...settings });
    const expected = await shoot(device, ballUnder(new Scene()), { environment: whole, before: [whole] });
    assertClose(parts.floats, expected.floats, 0.03);
  }
});

Deno.test(
  "a real sunrise has a sun of its true width, and an overcast square none",
  { ignore: !hasSamples },
  async () => {
    const sunrise = await loadSky(sample("hdr/spruit_sunrise_1k.hdr"));
    const parts = separateSun(sunrise);
    assertAlmostEquals(parts.sun!.angularDiameter!, 0.53, 0.2);
    assertKeepsEnergy(sunrise, parts);
    assertEquals(separateSun(await loadSky(sample("hdr/dresden_square_1k.hdr"))).sun, undefined);
  },
);
