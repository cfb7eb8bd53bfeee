import { assert, assertEquals, assertMatch } from "@std/assert";
import { assertNear, Gltf } from "../assets/models.ts";
import { cliTest, picture, saveSky, words } from "./command.ts";

const ALBEDO = 0.5;
const SKY = 0.25;
const SUN = 200;
/** The sun fills the top four rows of a panorama of 128. */
const SUN_RADIUS = Math.PI / 32;

/** A matte floor of 8 by 8, and one unit above it a black roof over its -X half. */
function roofedFloor(): Uint8Array {
  const g = new Gltf();
  const quad = g.quad();
  const matte = (albedo: number) => ({
    doubleSided: true,
    pbrMetallicRoughness: { metallicFactor: 0, baseColorFactor: [albedo, albedo, albedo, 1] },
  });
  const rotation = [-Math.SQRT1_2, 0, 0, Math.SQRT1_2];
  return g.glb(quad, {
    scenes: [{ nodes: [0, 1] }],
    nodes: [{ mesh: 0, rotation, scale: [4, 4, 4] }, { mesh: 1, rotation, scale: [2, 4, 1], translation: [-2, 1, 0] }],
    meshes: [{ primitives: [quad] }, { primitives: [{ ...quad, material: 1 }] }],
    materials: [matte(ALBEDO), matte(0)],
  });
}

cliTest("a captured scene has shadows and the sky's shade, under a sky that keeps its sun", async ({ run, path }) => {
  await saveSky(path("@sky.hdr"), (_x, y) => Array(3).fill(y > Math.cos(SUN_RADIUS) ? SUN : SKY), 256);
  Deno.writeFileSync(path("@yard.glb"), roofedFloor());
  async function bake(flags: string): Promise<{ open: number; roofed: number; zenith: number; terminal: string }> {
    const line = `bake @sky.hdr --scene @yard.glb --at 1,0.75,0 --size 32 --out @probe ${flags}`;
    const { errors, terminal } = await run(...words(line));
    assertEquals(errors, []);
    const [below, left, above] = await Promise.all(["ny", "nx", "py"].map((n) => picture(path(`@probe/${n}.hdr`))));
    // Row 20 of nx sees the floor at x = 1 - 0.75 / (4.5 / 16), which is 1.67 under the roof.
    return { open: below.at(16, 16)[0], roofed: left.at(16, 20)[0], zenith: above.at(16, 16)[0], terminal };
  }
  const flat = await bake("--light flat");
  const shadows = await bake("--light shadows");
  const bounce = await bake("");

  const sunLight = (SUN - SKY) * Math.sin(SUN_RADIUS) ** 2;
  for (const { open, zenith } of [flat, shadows, bounce]) {
    assertNear([open], [ALBEDO * (SKY + sunLight)], 0.06);
    assertNear([zenith], [SUN], 4);
  }
  assertNear([flat.roofed], [flat.open], 0.08);
  assertNear([shadows.roofed], [ALBEDO * SKY], 0.02);
  // From there, the roof hides nearly nine tenths of the sky's light.
  assert(bounce.roofed > 0.05 * shadows.roofed && bounce.roofed < 0.45 * shadows.roofed, `${bounce.roofed}`);

  const shares = [...bounce.terminal.matchAll(/(\d+)%/g)].map(([, percent]) => Number(percent));
  assertEquals(shares, shares.toSorted((a, b) => a - b));
  assert(bounce.terminal.split("bouncing light").length > 10);
  assertMatch((await run(...words("bake @sky.hdr --out @a --light flat"))).errors[0], /--light needs --scene/);
});

cliTest("render lights a model in three ways, with real progress", async ({ run, path }) => {
  await saveSky(path("@sky.hdr"), (_x, y) => Array(3).fill(y > Math.cos(SUN_RADIUS) ? SUN : SKY), 256);
  Deno.writeFileSync(path("@yard.glb"), roofedFloor());
  async function roofed(flags: string): Promise<[number, string]> {
    const view = "--eye 1,0.75,0 --look-at -1.67,0,0 --size 9x9 --fov 10";
    const { errors, terminal } = await run(...words(`render @yard.glb --sky @sky.hdr ${view} --out @a.hdr ${flags}`));
    assertEquals(errors, []);
    return [(await picture(path("@a.hdr"))).at(4, 4)[0], terminal];
  }
  const [[flat], [shadows], [bounce, terminal]] = [
    await roofed("--light flat"),
    await roofed("--light shadows"),
    await roofed(""),
  ];
  assertNear([flat], [ALBEDO * (SKY + (SUN - SKY) * Math.sin(SUN_RADIUS) ** 2)], 0.1);
  assertNear([shadows], [ALBEDO * SKY], 0.03);
  assert(bounce > 0.05 * shadows && bounce < 0.6 * shadows, `${bounce}`);
  assert(new Set(terminal.match(/\d+% bouncing light/g)).size > 10);
});

cliTest("on a transparent background, a floor shows only as the shadow on it", async ({ ok, run, path }) => {
  await saveSky(path("@sky.hdr"), (_x, y) => Array(3).fill(y > Math.cos(SUN_RADIUS) ? SUN : SKY), 256);
  const g = new Gltf();
  const quad = g.quad();
  const flat = { mesh: 0, rotation: [-Math.SQRT1_2, 0, 0, Math.SQRT1_2] };
  // A roof two units up, and far from it a speck that says where the floor is.
  const nodes = [{ ...flat, translation: [0, 2, 0] }, { ...flat, scale: [0.01, 0.01, 0.01], translation: [0, 0, -3] }];
  Deno.writeFileSync(path("@roof.glb"), g.glb(quad, { scenes: [{ nodes: [0, 1] }], nodes }));
  const line = "render @roof.glb --sky @sky.hdr --eye 0,1,0 --look-at 0,0,0 --fov 140 --size 33x33 --light shadows";
  async function alphas(): Promise<number[]> {
    const { data } = await picture(path("@a.png"));
    return [16, 0].map((x) => data[4 * (16 * 33 + x) + 3]);
  }
  await ok(...words(`${line} --out @a.png --transparent`));
  assertEquals(await alphas(), [0, 0]);
  await ok(...words(`${line} --out @a.png --transparent --floor`));
  const sunLight = (SUN - SKY) * Math.sin(SUN_RADIUS) ** 2;
  assertNear(await alphas(), [255 * sunLight / (sunLight + SKY), 0], 3);

  assertMatch((await run(...words(`${line} --out @a.hdr --transparent`))).errors[0], /needs a .png/);
  assertMatch((await run(...words(`${line} --out @a.png --floor --wireframe`))).errors[0], /shows only shadows/);
});

cliTest("a light shines out of its own bulb", async ({ ok, path }) => {
  await saveSky(path("@sky.hdr"), () => [0, 0, 0]);
  const g = new Gltf();
  const quad = g.quad();
  // The bulb is a triangle that leans, so that its box holds the light, and it stands between that and the wall.
  const position = g.accessor(3, [-1, -1, -0.3, 1, -1, -0.3, 0, 1, 0.1]);
  Deno.writeFileSync(
    path("@lamp.glb"),
    g.glb(quad, {
      extensionsUsed: ["KHR_lights_punctual"],
      extensions: { KHR_lights_punctual: { lights: [{ type: "point", intensity: 4 * Math.PI }] } },
      scenes: [{ nodes: [0, 1, 2] }],
      nodes: [
        { mesh: 0 },
        { mesh: 1, translation: [0, 0, 2] },
        { translation: [0, 0, 2], extensions: { KHR_lights_punctual: { light: 0 } } },
      ],
      meshes: [{ primitives: [{ ...quad, material: 0 }] }, {
        primitives: [{ attributes: { POSITION: position }, material: 1 }],
      }],
      materials: [{ pbrMetallicRoughness: { metallicFactor: 0 } }, { emissiveFactor: [1, 1, 1] }],
    }),
  );
  await ok(
    ...words(
      "render @lamp.glb --sky @sky.hdr --eye 0,0,1 --look-at 0,0,0 --size 3x3 --fov 5 --light shadows --out @a.hdr",
    ),
  );
  assertNear([(await picture(path("@a.hdr"))).at(1, 1)[0]], [1], 0.05);
});
