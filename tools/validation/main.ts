// Runs every example, both commands and the property tests under Vulkan's validation layer: `./dev validate [TEXT]`.
// With TEXT, it runs only the jobs whose name contains it.
import { join } from "@std/path";
import { attempt, ROOT, scratch } from "../../tests/process.ts";
import { lacks } from "../../tests/programs.ts";
import { startX } from "../../tests/window/x_server.ts";
import { EXAMPLES } from "../examples.ts";
import { twoAtOnce } from "../two_at_once.ts";
import { writeInputs } from "./inputs.ts";
import { problemsOf, UNDER_LAYER } from "./layer.ts";

/** One Deno process. */
interface Job {
  readonly name: string;
  readonly args: string[];
  readonly env?: Record<string, string>;
}

function script(path: string, flags: string, env?: Job["env"]): Job {
  return { name: `${path} ${flags}`, args: ["run", "-A", join(ROOT, path), ...flags.split(" ")], env };
}

function propertyTest(path: string, runs: number): Job {
  const args = ["test", "-A", "--no-check", "--config", join(ROOT, "deno.json"), join(ROOT, path)];
  return { name: path, args, env: { PROOF_RUNS: String(runs) } };
}

// The longest come first. Three frames reach a first frame, one that uses history, and the inspector's.
const jobs: Job[] = [
  propertyTest("tests/graph/proof_test.ts", 300),
  propertyTest("tests/scene/proof_test.ts", 20),
  propertyTest("tests/post", 12),
  propertyTest("tests/scene/open_test.ts", 0),
  propertyTest("tests/scene/large_test.ts", 0),
  propertyTest("tests/scene/occlusion_culling_test.ts", 0),
  propertyTest("tests/scene/many_vertices_test.ts", 0),
  propertyTest("tests/graph/hold_test.ts", 0),
  propertyTest("tests/assets/basis_test.ts", 0),
  propertyTest("tests/lighting/shadows_test.ts", 0),
  propertyTest("tests/lighting/occlusion_test.ts", 0),
  ...Object.keys(EXAMPLES).map((name) =>
    script(`examples/${name}.ts`, `--size 160x90 --frames 3 --report ${name}.html`)
  ),
  script("cli/main.ts", "render model.glb --sky sky.hdr --size 96x64 --floor --bounds --out model.png"),
  script("cli/main.ts", "render model.glb --sky sky.png --size 96x64 --wireframe --out wires.hdr"),
  script("cli/main.ts", "bake sky.hdr --size 100 --out plain.ktx2"),
  script("cli/main.ts", "bake sky.hdr --size 16 --as panorama --out flat.hdr --sh sh.json --brdf brdf.ktx2"),
  script("cli/main.ts", "bake sky.hdr --size 32 --filter ggx --out ggx"),
  script("cli/main.ts", "bake sky.png --filter lambert --scene model.glb --at 0.5,0.5,3 --out lambert.ktx2"),
];

await using x = lacks("Xvfb") ? undefined : await startX();
if (x) jobs.push(script("examples/mirror.ts", "--window --size 160x90 --frames 3", x.env));

const chosen = jobs.filter(({ name }) => name.includes(Deno.args[0] ?? ""));
const total = chosen.length;
let failed = 0;
using folder = scratch();
await writeInputs(folder.path);

await twoAtOnce(chosen, async ({ name, args, env }) => {
  const { code, out, errors } = await attempt(Deno.execPath(), args, {
    cwd: folder.path,
    env: { ...UNDER_LAYER, ...env },
  });
  const problems = problemsOf({ code, output: out + errors });
  if (problems.length) failed++;
  console.log([`${problems.length ? "FAILED" : "clean "} ${name}`, ...problems].join("\n  "));
});
console.log(`${failed} of ${total} fail under the validation layer`);
if (failed || !total) Deno.exitCode = 1;
