import { readdirSync } from "node:fs";
import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { assertNear, Gltf, MATTE, UNLIT } from "../assets/models.ts";
import { cliTest, picture, saveSky, type Shell, words } from "./command.ts";

/**
 * A red square of side 1, which "slide" takes from x = -1.5 to 1.5 in three seconds, and "lift" to y = 1. A variant makes
 * it green. The camera "plan" sees x and y from -2 to 2.
 */
async function setUp({ path }: Shell, more = {}): Promise<void> {
  const g = new Gltf();
  const color = (...baseColorFactor: number[]) => ({ ...UNLIT, pbrMetallicRoughness: { baseColorFactor } });
  const move = (name: string, node: number, times: number[], values: number[]) => ({
    name,
    samplers: [{ input: g.accessor(1, times), output: g.accessor(3, values) }],
    channels: [{ sampler: 0, target: { node, path: "translation" } }],
  });
  const mappings = [{ material: 1, variants: [0] }];
  const file = g.glb(g.quad({}, { extensions: { KHR_materials_variants: { mappings } } }), {
    scenes: [{ nodes: [0, 2] }],
    nodes: [{ children: [1] }, { mesh: 0, scale: [0.5, 0.5, 0.5] }, { name: "eye", camera: 0, translation: [0, 0, 5] }],
    cameras: [{ name: "plan", type: "orthographic", orthographic: { xmag: 2, ymag: 2, znear: 1, zfar: 9 } }],
    materials: [color(1, 0, 0, 1), color(0, 1, 0, 1)],
    extensions: { KHR_materials_variants: { variants: [{ name: "green" }] } },
    animations: [move("slide", 0, [0, 3], [-1.5, 0, 0, 1.5, 0, 0]), move("lift", 1, [0], [0, 1, 0])],
    ...more,
  });
  Deno.writeFileSync(path("@m.glb"), file);
  await saveSky(path("@sky.hdr"), () => [0, 0, 0], 8);
}

const RENDER = "render @m.glb --sky @sky.hdr --size 8x8 --light flat";

/** The middle of what is lit in a channel, in pixels from the picture's, and how many pixels' worth that is. */
async function blob(path: string, channel = 0): Promise<number[]> {
  const { at } = await picture(path);
  const pixels = Array.from(
    { length: 64 },
    (_, i) => ({ x: i % 8 - 3.5, y: 3.5 - (i >> 3), light: at(i % 8, i >> 3)[channel] }),
  );
  const sum = (weight: (pixel: typeof pixels[0]) => number) => pixels.reduce((all, p) => all + p.light * weight(p), 0);
  const area = sum(() => 1);
  return area ? [sum(({ x }) => x) / area, sum(({ y }) => y) / area, area] : [0, 0, 0];
}

cliTest("render takes a model's camera, variant and animation by name or number, at a time", async (shell) => {
  await setUp(shell);
  const cases: [string, number[], number?][] = [
    ["--camera plan", [0, 0, 4]],
    ["--camera 0 --time 0.5", [-2, 0, 4]],
    ["--camera eye --animation slide --time 3", [3, 0, 4]],
    ["--camera plan --animation 1 --variant green", [0, 2, 4], 1],
    ["--camera plan --animation all --time 5", [1, 2, 4]],
  ];
  for (const [flags, expected, channel] of cases) {
    assertEquals((await shell.run(...words(`${RENDER} --out @a.hdr ${flags}`))).code, 0);
    assertNear(await blob(shell.path("@a.hdr"), channel), expected, 0.05);
  }
});

cliTest("render says what it does not show, and gives the right names for a wrong one", async (shell) => {
  await setUp(shell, { asset: { version: "2.0", extensions: { ACME_fur: {} } } });
  const said = async (flags: string) => await shell.run(...words(`${RENDER} --out @a.png ${flags}`));
  assertEquals((await said("")).errors, [
    'Not shown: the extension "ACME_fur".',
    'Not shown: animations 0 "slide", 1 "lift". Use --animation.',
    'Not shown: camera 0 "plan". Use --camera.',
    'Not shown: variant 0 "green". Use --variant.',
  ]);
  assertEquals((await said("--time 1 --camera 0 --variant green")).errors, ['Not shown: the extension "ACME_fur".']);
  const mistakes = [
    ["--animation Slide", `the model's are 0 "slide", 1 "lift"`],
    ["--animation 2", `the model's are 0 "slide", 1 "lift"`],
    ["--camera top", `the model's are 0 "plan"`],
    ["--variant red", `the model's are 0 "green"`],
    ["--camera plan --eye 0,0,1", "which --eye cannot change"],
    ["--time -1", "seconds from 0"],
    ["--frames 0", "from 1 to 100000"],
    ["--fps 1e9", "the limit is 100000"],
  ];
  for (const [flags, why] of mistakes) {
    const { code, errors } = await said(flags);
    assertEquals([code, errors.length], [2, 1]);
    assertStringIncludes(errors[0], why);
  }
  await setUp(shell, { animations: undefined });
  assertStringIncludes((await said("--animation 0")).errors[0], "the model has no animations");
  assertStringIncludes((await said("--frames 2")).errors[0], "--turntable");
  assertStringIncludes((await said("--time 1")).errors[0], "--time changes nothing");
});

cliTest("a run of frames is numbered and loops, and each is the picture of its time alone", async (shell) => {
  await setUp(shell);
  const { path, run } = shell;
  const { out } = await run(...words(`${RENDER} --camera plan --frames 3 --out @run/a.hdr`));
  assertEquals(out, [`Wrote ${path("@run/a_0000.hdr")} to a_0002.hdr (8x8)`]);
  for (const [i, x] of [-3, -1, 1].entries()) assertNear(await blob(path(`@run/a_000${i}.hdr`)), [x, 0, 4], 0.05);
  const { errors } = await run(...words(`${RENDER} --frames 2 --out @run/a.hdr`));
  assertStringIncludes(errors.at(-1)!, "a_0002.hdr was there before");

  await run(...words(`${RENDER} --fps 0.5 --time 0.5 --bounds --out @fps/%02d.png`));
  await run(...words(`${RENDER} --time 2.5 --bounds --out @alone.png`));
  assertEquals(readdirSync(path("@fps")).sort(), ["00.png", "01.png"]);
  assertEquals(Deno.readFileSync(path("@fps/01.png")), Deno.readFileSync(path("@alone.png")));
});

cliTest("a turntable goes once round the point that it looks at", async (shell) => {
  await setUp(shell);
  await shell.run(...words(`${RENDER} --turntable --frames 4 --eye 0,0,2 --look-at 1,0,0 --fov 90 --out @t#.hdr`));
  await shell.run(...words(`${RENDER} --eye 3,0,1 --look-at 1,0,0 --fov 90 --out @quarter.hdr`));
  const [quarter, behind] = await Promise.all([1, 2].map((i) => blob(shell.path(`@t${i}.hdr`))));
  assert(quarter[2] > 0);
  assertNear(quarter, await blob(shell.path("@quarter.hdr")), 1e-3);
  assertEquals(behind, [0, 0, 0]);
});

cliTest("bake takes a scene's variant and pose too, and says which it leaves out", async (shell) => {
  await setUp(shell);
  async function baked(flags: string) {
    const bake = "bake @sky.hdr --scene @m.glb --at 0,0,2 --size 8 --light flat --out @faces";
    const { errors } = await shell.run(...words(`${bake} ${flags}`.trim()));
    return { errors, green: await blob(shell.path("@faces/pz.hdr"), 1) };
  }
  assertEquals(await baked(""), {
    errors: [
      'Not shown: animations 0 "slide", 1 "lift". Use --animation.',
      'Not shown: variant 0 "green". Use --variant.',
    ],
    green: [0, 0, 0],
  });
  const { errors, green } = await baked("--variant green --time 0.5");
  assertEquals(errors, []);
  assertNear(green, [-2, 0, 4], 0.05);
});

cliTest("all of a model's lights shine, also where there are too many for all to cast shadows", async (shell) => {
  const g = new Gltf();
  const suns = Array(10).fill({ extensions: { KHR_lights_punctual: { light: 0 } } });
  const extensions = { KHR_lights_punctual: { lights: [{ type: "directional", intensity: 0.1 * Math.PI }] } };
  const file = g.glb(g.quad(), { scenes: undefined, nodes: [{ mesh: 0 }, ...suns], materials: [MATTE], extensions });
  Deno.writeFileSync(shell.path("@m.glb"), file);
  await saveSky(shell.path("@sky.hdr"), () => [0, 0, 0], 8);
  const { errors } = await shell.run(...words(`${RENDER} --light shadows --eye 0,0,2 --out @a.hdr`));
  assertEquals(errors, ["Not shown: the shadows of the model's weakest lights, 7 in all."]);
  assertNear((await picture(shell.path("@a.hdr"))).at(4, 4), [1, 1, 1], 0.02);
});
