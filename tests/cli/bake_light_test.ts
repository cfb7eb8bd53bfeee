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
