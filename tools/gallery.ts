// Renders every example into docs/images/, and writes docs/gallery.md. Arguments pick examples by name.
import { dirname, fromFileUrl, join } from "@std/path";
import { EXAMPLES } from "./examples.ts";

const root = dirname(dirname(fromFileUrl(import.meta.url)));

function deno(...args: string[]): void {
  const { code } = new Deno.Command(Deno.execPath(), { args, cwd: root, stdout: "inherit", stderr: "inherit" })
    .outputSync();
  if (code) Deno.exit(code);
}

let page =
  "# Gallery\n\n`./dev gallery` renders these, under the sky that the examples generate. Each example also takes " +
  "`--window`, `--report FILE.html` and `--help`.\n";
for (const [name, caption] of Object.entries(EXAMPLES)) {
  const size = name === "mirror" ? "1280x720" : "960x540";
  if (!Deno.args.length || Deno.args.includes(name)) {
    deno("run", "-A", `examples/${name}.ts`, "--size", size, "--out", `docs/images/${name}.png`);
  }
  page += `\n## [${name}.ts](../examples/${name}.ts)\n\n${caption}\n\n![What ${name}.ts draws](images/${name}.png)\n`;
}
Deno.writeTextFileSync(join(root, "docs/gallery.md"), page);
deno("fmt", "--quiet", "docs/gallery.md");
