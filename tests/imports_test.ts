import { assert, assertEquals } from "@std/assert";
import { dirname, join } from "@std/path";
import { ROOT, sources } from "./process.ts";

const PUBLIC_GRAPH = /^graph\/(context|declare|passes|render_graph|resources|version)\.ts$/;

/** What each folder may import from outside itself. */
const ALLOWED: Record<string, RegExp[]> = {
  gpu: [],
  shaders: [/^gpu\//],
  graph: [/^(gpu|shaders)\//],
  scene: [/^(gpu|shaders)\//, /^gl-matrix$/],
  passes: [/^(gpu|shaders|graph|scene)\//, /^gl-matrix$/],
  host: [PUBLIC_GRAPH, /^(gpu|shaders)\//, /^scene\/camera\.ts$/, /^gl-matrix$/, /^node:/],
  assets: [/^(gpu|shaders|scene)\//, /^(?!graph\/|passes\/|host\/|cli\/|mod\.ts|@std|@passgraph)/],
  inspector: [/^(gpu|graph|shaders)\//, /^(@dagrejs\/dagre|upng-js)$/],
  testing: [/^(gpu|host|shaders)\//, /^fast-png$/, /^node:/],
  cli: [/^((assets|inspector)\/)?mod\.ts$/, /^gl-matrix$/, /^node:/],
  examples: [/^@passgraph\/core/, /^gl-matrix$/, /^@std\/path$/],
};

/** Every import and re-export of a file, with the names that it takes. */
function importsOf(file: string): { target: string; names: string[] }[] {
  const code = Deno.readTextFileSync(join(ROOT, file)).replace(/\/\*\*[^]*?\*\//g, "");
  const statement = /(?:\b(?:import|export) (?:type )?([^;"=]*?) from |\bimport ?\(?)"([^"]+)"[;)]/g;
  return [...code.matchAll(statement)].map(([, clause = "*", specifier]) => ({
    target: specifier.startsWith(".") ? join(dirname(file), specifier).replaceAll("\\", "/") : specifier,
    names: clause.replace(/[{}]|\btype | as \w+/g, "").split(",").map((name) => name.trim()).filter(Boolean),
  }));
}

/** What a module exports, as `file#name` of where each is declared. */
function exportsOf(file: string): string[] {
  const code = Deno.readTextFileSync(join(ROOT, file));
  const own = code.matchAll(/^export (?:async |abstract )?(?:function\*?|class|const|let|interface|type) (\w+)/gm);
  const passedOn = importsOf(file).filter(({ target }) =>
    new RegExp(`^export [^;]* from "[^"]*${target.split("/").at(-1)}";`, "m").test(code)
  ).flatMap(({ target, names }) =>
    exportsOf(target).filter((entry) => names.includes("*") || names.includes(entry.split("#")[1]))
  );
  return [...[...own].map(([, name]) => `${file}#${name}`), ...passedOn];
}

const exported = new Map<string, string[]>();

/** Where a name that a module exports is declared, as `file#name`. */
function declarationOf(file: string, name: string): string {
  if (!exported.has(file)) exported.set(file, exportsOf(file));
  return exported.get(file)!.find((entry) => entry.endsWith(`#${name}`)) ?? `${file}#${name}`;
}

Deno.test("each folder imports only what the architecture allows", () => {
  const strays = [];
  let count = 0;
  for (const [folder, allowed] of Object.entries(ALLOWED)) {
    for (const file of sources(folder)) {
      for (const { target } of importsOf(file)) {
        const fine = target.startsWith(`${folder}/`) || (folder === "examples" && target === "node:util");
        if (!fine && !allowed.some((pattern) => pattern.test(target))) strays.push(`${file}: ${target}`);
        count++;
      }
    }
  }
  assert(count > 500);
  assertEquals(strays, []);
});

Deno.test("built-in passes take from the graph, the shaders and the GPU only names that mod.ts exports", () => {
  const published = new Set(exportsOf("mod.ts"));
  assert(published.has("graph/passes.ts#renderPass") && !published.has("gpu/memo.ts#cached"));
  const taken = [...sources("passes")].flatMap((file) =>
    importsOf(file).filter(({ target }) => /^(gpu|shaders|graph)\//.test(target))
      .flatMap(({ target, names }) => names.map((name) => ({ file, entry: declarationOf(target, name) })))
  );
  assert(taken.length > 100);
  assertEquals(taken.filter(({ entry }) => !published.has(entry)).map(({ file, entry }) => `${file}: ${entry}`), []);
});

Deno.test("no module imports itself by way of others, not even for types", () => {
  const done = new Set<string>(), cycles: string[] = [];
  const visit = (file: string, path: string[]) => {
    if (path.includes(file)) cycles.push([...path.slice(path.indexOf(file)), file].join(" > "));
    if (path.includes(file) || done.has(file) || !file.endsWith(".ts") || file.includes(":")) return;
    for (const { target } of importsOf(file)) visit(target, [...path, file]);
    done.add(file);
  };
  for (const folder of Object.keys(ALLOWED)) for (const file of sources(folder)) visit(file, []);
  assert(done.size > 200);
  assertEquals(cycles, []);
});
