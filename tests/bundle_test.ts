import { assert, assertEquals } from "@std/assert";
import { join } from "@std/path";
import { deno, ROOT, scratch } from "./process.ts";

const PROGRAM = `
import { fullscreenPass, RenderGraph, requestDevice, texture } from "${new URL("../mod.ts", import.meta.url)}";
const frame = texture("frame", { format: "rgba8unorm" });
const red = fullscreenPass("red", { target: frame, source: "@fragment fn f() -> @location(0) vec4f { return vec4f(1); }" });
const graph = new RenderGraph(await requestDevice(), { size: [4, 4], passes: [red], outputs: [frame] });
graph.execute();
console.log((await graph.read(frame)).data[0]);`;

Deno.test("a program with one fullscreen pass bundles to 95 kB at most, with no feature that it does not import", async () => {
  using folder = scratch();
  const [entry, out] = ["main.ts", "out.js"].map((name) => join(folder.path, name));
  Deno.writeTextFileSync(entry, PROGRAM);
  const flags = ["bundle", "--quiet", "--config", join(ROOT, "deno.json"), "--minify", "--sourcemap=external"];
  await deno([...flags, "-o", out, entry], folder.path);
  assertEquals((await deno(["run", "-A", out], folder.path)).trim(), "255");

  const { size } = Deno.statSync(out);
  assert(size <= 95_000, `it has grown to ${size} bytes: have the function that declares the new feature bring it`);

  const { sources } = JSON.parse(Deno.readTextFileSync(`${out}.map`));
  assert(sources.some((path: string) => path.endsWith("graph/render_graph.ts")));
  const optional =
    /\/(scene|passes|custom|replay|groups|sources|timing|scaling|scaled|shaders\/lib|gl-matrix)\/|\/(backdrop|external_texture|image_texture|resolved_depth|texels|volumes)\.ts$/;
  const strays = sources.filter((path: string) => optional.test(path.replace(/.*\/(?=\w+\/(\w+\/)?[\w.]+$)/, "/")));
  assertEquals(strays.filter((path: string) => !/\/fullscreen(\.wgsl)?\.ts$/.test(path)), []);
});
