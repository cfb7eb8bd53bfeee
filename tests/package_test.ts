import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { join, toFileUrl } from "@std/path";
import { loadTexture, saveHdr } from "../assets/mod.ts";
import { deno, ROOT, run, scratch } from "./process.ts";
import { isFile } from "./programs.ts";

const config = JSON.parse(Deno.readTextFileSync(join(ROOT, "deno.json")));
const entryPoints = Object.values<string>(config.exports);

// A mirror under a sky of 1, so that it shows its own colour: through the tone map, (0.25 / 1.25) ^ (1 / 2.2) is 123.
const MIRROR = `
import * as pg from "@passgraph/core";
const sky = { format: "rgba32float", width: 2, height: 1, data: new Float32Array(8).fill(1) } as const;
const scene = new pg.Scene(), camera = new pg.Camera(), lines = new pg.DebugLines();
const mirror = scene.add({ mesh: pg.sphereMesh(1), material: pg.mirrorMaterial({ color: [0.25, 1, 0] }) });
lines.box({ size: 2 });
const probe = pg.texture("probe", { format: "rgba16float", dimension: "cube", size: 32, mips: "all" });
const color = pg.texture("color", { format: "rgba16float" }), depth = pg.texture("depth", { format: "depth32float" });
const frame = pg.texture("frame", { format: "rgba8unorm" });
using graph = new pg.RenderGraph(await pg.requestDevice(), {
  size: [33, 33],
  outputs: [frame.next()],
  passes: [
    pg.cubeCapture({ target: probe, exclude: [mirror], passes: ({ target, depth, camera }) => [
      pg.scenePass({ target, depth, camera, scene }),
      pg.skybox({ target: target.next(), depth, camera, sky }),
    ] }),
    pg.generateMips(probe),
    pg.scenePass({ target: color, depth, camera, scene, probe }),
    pg.skybox({ target: color.next(), depth, camera, sky }),
    pg.toneMap({ source: color.next(), target: frame }),
    pg.debugLines({ target: frame.next(), camera, lines }),
  ],
});
graph.execute();
const { data } = await graph.read(frame.next());
console.log("middle", data.subarray(4 * (16 * 33 + 16)).slice(0, 4).join());
`;

async function checkInstalled(project: string) {
  Deno.writeTextFileSync(join(project, "mirror.ts"), MIRROR);
  const output = await deno(["run", "--check", "--no-prompt", "mirror.ts"], project);
  assertStringIncludes(output, "middle 123,186,0,255");
  assert(!/warning/i.test(output), output);

  Deno.writeTextFileSync(
    join(project, "cli.ts"),
    `import { main } from "@passgraph/core/cli";\nDeno.exit(await main(Deno.args));`,
  );
  await saveHdr(join(project, "sky.hdr"), {
    format: "rgba32float",
    width: 16,
    height: 8,
    data: new Float32Array(512).fill(0.25),
  });
  const flags = ["--sky", "sky.hdr", "--out", "out/sky.png", "--size", "8x8", "--tone-map", "reinhard"];
  await deno(["run", "--no-prompt", "--allow-read=.", "--allow-write=out", "cli.ts", "render", ...flags], project);
  assertEquals([...(await loadTexture(join(project, "out/sky.png"))).data.subarray(0, 4)], [123, 123, 123, 255]);
}

Deno.test("the package publishes with no slow types, and every export is documented", async () => {
  const listed = await deno(["publish", "--dry-run", "--allow-dirty"], ROOT);
  assert(!/\/(tests|bench|tools|examples)\//.test(listed), listed);
  await deno(["doc", "--lint", ...entryPoints], ROOT);
});

Deno.test("the core imports gl-matrix and nothing else, and no entry point imports from JSR", async () => {
  for (const entry of entryPoints) {
    const { modules } = JSON.parse(await deno(["info", "--quiet", "--json", entry], ROOT));
    const outside: string[] = modules.map(({ specifier }: { specifier: string }) => specifier)
      .filter((specifier: string) => !specifier.startsWith("file:") || specifier.includes(".offline"));
    if (entry === "./mod.ts") assertEquals(outside.map((name) => /gl-matrix/.test(name)), [true]);
    assertEquals(outside.filter((name) => !/^(npm|node):/.test(name)), []);
  }
});

Deno.test("the tarball installs with npm, and renders through the library and the command line", async () => {
  using project = scratch();
  await deno(["pack", "--allow-dirty", "--no-source-maps", "--output", join(project.path, "passgraph.tgz")], ROOT);
  Deno.writeTextFileSync(join(project.path, "package.json"), `{ "type": "module" }`);
  await run("npm", ["install", "--ignore-scripts", "./passgraph.tgz"], project.path);
  await checkInstalled(project.path);

  const installed = join(project.path, "node_modules/@passgraph/core");
  const links = [...Deno.readTextFileSync(join(installed, "README.md")).matchAll(/\]\((?!https?:)([^)#]+)/g)];
  assert(links.length > 20);
  assertEquals(links.map(([, path]) => path).filter((path) => !isFile(join(installed, path))), []);
});

Deno.test("a linked clone renders through the library and the command line", async () => {
  using folder = scratch();
  await run("git", ["clone", "--quiet", toFileUrl(ROOT).href, "passgraph"], folder.path);
  const project = join(folder.path, "project");
  Deno.mkdirSync(project);
  Deno.writeTextFileSync(join(project, "deno.json"), `{ "links": ["../passgraph"] }`);
  await checkInstalled(project);
});

Deno.test("the inspector, testing and in-memory assets need no permission", async () => {
  using project = scratch();
  Deno.writeTextFileSync(join(project.path, "deno.json"), JSON.stringify({ links: [ROOT] }));
  Deno.writeTextFileSync(
    join(project.path, "main.ts"),
    `${MIRROR}
    import { encodeHdr, encodePng, loadSky } from "@passgraph/core/assets";
    import { inspect } from "@passgraph/core/inspector";
    import { assertImage, testDevice } from "@passgraph/core/testing";
    import "@passgraph/core/window";
    await using gpu = await testDevice();
    const image = await graph.read(frame.next());
    assertImage(image, image);
    const sizes = [(await inspect(graph)).length, (await encodePng(image)).length, (await loadSky(await encodeHdr(sky))).width];
    console.log("all", sizes.every(Boolean), gpu.live);`,
  );
  assertStringIncludes(await deno(["run", "--no-prompt", "main.ts"], project.path), "all true 0");
});
