// Renders every example into docs/images/, and writes docs/gallery.md. Arguments pick examples by name.
// The courtyard stands under a real sky, so it is rendered only if `--sky FILE` gives that.
import { parseArgs } from "node:util";
import { dirname, fromFileUrl, join, resolve } from "@std/path";
import { EXAMPLES } from "./examples.ts";

const root = dirname(dirname(fromFileUrl(import.meta.url)));

const { values: { sky }, positionals } = parseArgs({ options: { sky: { type: "string" } }, allowPositionals: true });

function deno(...args: string[]): void {
  const { code } = new Deno.Command(Deno.execPath(), { args, cwd: root, stdout: "inherit", stderr: "inherit" })
    .outputSync();
  if (code) Deno.exit(code);
}

let page =
  "# Gallery\n\n`./dev gallery` renders these, under the sky that the examples generate; the first needs `--sky FILE`. Each example also takes " +
  "`--window`, `--report FILE.html` and `--help`.\n";
for (const [name, caption] of Object.entries(EXAMPLES)) {
  const size = name === "mirror" || name === "courtyard" ? "1280x720" : "960x540";
  const isPicked = !positionals.length || positionals.includes(name);
  const skyFlags = name === "courtyard" ? sky && ["--sky", resolve(sky)] : [];
  if (isPicked && skyFlags) {
    deno("run", "-A", `examples/${name}.ts`, "--size", size, "--out", `docs/images/${name}.png`, ...skyFlags);
  }
  page += `\n## [${name}.ts](../examples/${name}.ts)\n\n${caption}\n\n![What ${name}.ts draws](images/${name}.png)\n`;
}
Deno.writeTextFileSync(join(root, "docs/gallery.md"), page);
deno("fmt", "--quiet", "docs/gallery.md");
