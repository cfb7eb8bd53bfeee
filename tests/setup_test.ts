import { assert, assertEquals, assertMatch, assertNotEquals, assertRejects, assertThrows } from "@std/assert";
import { dirname, join } from "@std/path";
import { ROOT, scratch } from "./process.ts";

const ignore = Deno.build.os !== "linux";
const BASIC_TOOLS = "awk cat chmod cp dirname env find grep ln mkdir rm sed touch uname".split(" ");

// Setup probes with Deno. This one answers from marker files, and logs everything else that it is asked to do.
const DENO = `case "$*" in
  --version) echo "deno VERSION (stable)" ;;
  *check_adapter*) [ -e "$STATE/driver" ] || { echo "no adapter" && exit 1; } ;;
  cache*) [ -e "$STATE/jsr" ] ;;
  eval*glfw*) [ -e "$STATE/glfw" ] ;;
  eval*validation*) [ -e "$STATE/layer" ] ;;
  *) echo "deno in $PWD from $(command -v deno): $(printf '[%s]' "$@")" >>"$STATE/log" ;;
esac`;

/** A copy of `dev` on a pretend machine that lacks nothing, and whose PATH holds only mocks and basic tools. */
function machine() {
  const folder = scratch(), home = folder.path;
  const project = join(home, "my project");
  const write = (file: string, text: string) => {
    Deno.mkdirSync(dirname(join(home, file)), { recursive: true });
    Deno.writeTextFileSync(join(home, file), text, { mode: 0o755 });
  };
  const mock = (name: string, body: string) => write(`bin/${name}`, `#!/bin/sh\n${body}\n`);
  for (const file of ["dev", "deno.json"]) write(`my project/${file}`, Deno.readTextFileSync(join(ROOT, file)));
  for (const file of ["driver", "jsr", "glfw", "layer", "log"]) write(file, "");
  for (const tool of BASIC_TOOLS) mock(tool, `PATH=/usr/bin:/bin exec ${tool} "$@"`);
  for (const tool of ["Xvfb", "xdotool", "xwd", "chromium"]) mock(tool, "");
  // These two run other commands, which must be found among the mocks.
  mock("env", `exec /usr/bin/env "$@"`);
  mock("sudo", `printf 'sudo ' >>"$STATE/log"; exec "$@"`);
  mock("id", "echo 0");
  mock("deno", DENO.replace("VERSION", "2.10.0"));
  write("packaged", `#!/bin/sh\n${DENO.replace("VERSION", "2.9.6")}\n`);
  mock("apt-get", `echo "apt-get $*" >>"$STATE/log"; case "$*" in *vulkan*) touch "$STATE/driver" ;; esac`);
  mock(
    "npm",
    `echo "npm $*" >>"$STATE/log"; mkdir -p "$3/node_modules/@deno/any"
    cp "$STATE/packaged" "$3/node_modules/@deno/any/deno"`,
  );
  return {
    home,
    project,
    mock,
    remove: (...files: string[]) => files.forEach((file) => Deno.removeSync(join(home, file))),
    dev(...args: string[]) {
      write("log", "");
      const env = { PATH: join(home, "bin"), STATE: home };
      const { code, stdout, stderr } = new Deno.Command(join(project, "dev"), { args, env, clearEnv: true, cwd: home })
        .outputSync();
      const said = new TextDecoder().decode(stdout) + new TextDecoder().decode(stderr);
      return { code, said, log: Deno.readTextFileSync(join(home, "log")) };
    },
    [Symbol.dispose]: folder[Symbol.dispose],
  };
}

const NOTHING = { code: 0, said: "", log: "" };

Deno.test("setup says and does nothing on a machine that lacks nothing", { ignore }, () => {
  using m = machine();
  assertEquals(m.dev("setup"), NOTHING);
  assertThrows(() => Deno.statSync(join(m.project, ".offline")), Deno.errors.NotFound);
});

Deno.test("setup gets Deno once if it is missing or too old, and puts it on PATH", { ignore }, () => {
  for (const version of [undefined, "2.9.5", "1.46.3"]) {
    using m = machine();
    if (version) m.mock("deno", DENO.replace("VERSION", version));
    else m.remove("bin/deno");
    const { said, log } = m.dev("demo");
    assertMatch(said, /Installing Deno 2\.9\.6/);
    assertMatch(log, /^npm install .* deno@2\.9\.6\ndeno in .* from .*my project\/\.tools\/bin\/deno: \[run\]/);
    assertEquals(m.dev("setup"), NOTHING);
  }
});

Deno.test("setup installs the Vulkan driver, with sudo unless it is root", { ignore }, () => {
  for (const [user, sudo] of [[0, ""], [1000, "sudo "]]) {
    using m = machine();
    m.remove("driver");
    m.mock("id", `echo ${user}`);
    const { code, said, log } = m.dev("setup");
    assertEquals(code, 0);
    assertMatch(said, /Installing the software Vulkan driver.*mesa-vulkan-drivers libvulkan1/);
    assertMatch(log, new RegExp(`^${sudo}apt-get update\n${sudo}apt-get install .* mesa-vulkan-drivers libvulkan1\n$`));
  }
});

Deno.test("setup stops with the fix when it cannot get what it needs", { ignore }, () => {
  const cases: [string[], string | undefined, RegExp][] = [
    [["bin/deno", "bin/npm"], undefined, /npm is missing\. Install Deno/],
    [["driver", "bin/apt-get"], undefined, /your system's equivalents: mesa-vulkan-drivers/],
    [["driver"], "echo disk full; exit 100", /disk full\n.*apt-get failed/],
    [["driver"], "exit 0", /no adapter\n.*installed but not used/],
  ];
  for (const [missing, apt, message] of cases) {
    using m = machine();
    m.remove(...missing);
    if (apt) m.mock("apt-get", apt);
    const { code, said, log } = m.dev("demo");
    assertEquals([code, log], [1, ""]);
    assertMatch(said, message);
  }
});

Deno.test("without JSR, setup says so once and links stand-ins of the imported versions", { ignore }, () => {
  using m = machine();
  m.remove("jsr");
  assertMatch(m.dev("setup").said, /JSR cannot be reached/);
  const json = (file: string) => JSON.parse(Deno.readTextFileSync(join(m.project, file)));
  for (const folder of ["assert", "path"]) {
    const { name, version } = json(`.offline/${folder}/deno.json`);
    assertEquals(`jsr:${name}@${version}`, json("deno.json").imports[`@std/${folder}`]);
  }
  assertEquals(m.dev("setup"), NOTHING);
});

Deno.test("demo keeps the caller's directory and arguments, and only test gets the test tools", { ignore }, () => {
  using m = machine();
  m.remove("bin/Xvfb", "bin/chromium", "glfw", "layer");
  const demo = m.dev("demo", "--sky", "my sky.hdr");
  assert(demo.log.startsWith(`deno in ${m.home} from`), demo.log);
  assert(demo.log.endsWith(`[${m.project}/examples/mirror.ts][--sky][my sky.hdr]\n`), demo.log);
  const test = m.dev("test", "--filter", "a b");
  assertMatch(test.said, /Installing what the window, browser and validation tests need.*: xvfb libglfw3 chromium/);
  assertMatch(
    test.log,
    /xvfb libglfw3 chromium vulkan-validationlayers\ndeno in .*my project from .*\[--filter\]\[a b\]\n$/,
  );
});

Deno.test("dev fails when the tests do, and on an unknown command", { ignore }, () => {
  using m = machine();
  m.mock("deno", `case "$*" in *tools/test.ts) exit 1 ;; esac\n${DENO.replace("VERSION", "2.9.6")}`);
  assertEquals(m.dev("test").code, 1);
  assertEquals(m.dev("dmeo").code, 2);
});

// Where JSR can be reached this runs against the real package, which keeps the stand-in's rules honest.
Deno.test("the assertions in use are as strict as the standard library's", async () => {
  const different: [unknown, unknown][] = [
    [1, "1"],
    [{ a: undefined }, {}],
    [[1], [1, undefined]],
    [Uint8Array.of(1), [1]],
    [Uint8Array.of(1), Uint16Array.of(1)],
    [Uint8Array.of(1), Uint8Array.of(2)],
    [new Set([1]), new Set([1, 2])],
    [new Map([[1, 2]]), new Map([[1, 3]])],
    [new Date(1), new Date(2)],
    [new URL("file:///a"), new URL("file:///b")],
    [/a/, /b/],
  ];
  for (const [a, b] of different) assertThrows(() => assertEquals(a, b));
  const same = () => ({ a: [NaN, new Map([[{}, new Set([1])]])], b: Float32Array.of(NaN), c: new URL("file:///a") });
  assertThrows(() => assertNotEquals(same(), same()));
  assertThrows(() => assertNotEquals(0, -0));
  const fail = () => {
    throw new TypeError("one");
  };
  assertThrows(() => assertThrows(fail, RangeError));
  assertThrows(() => assertThrows(fail, TypeError, "two"));
  await assertRejects(() => assertRejects(fail));
  await assertRejects(() => assertRejects(() => Promise.resolve()));
});
