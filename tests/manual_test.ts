import { assert, assertEquals } from "@std/assert";
import { dirname, join } from "@std/path";
import { deno, ROOT, scratch } from "./process.ts";

const docs = [...Deno.readDirSync(join(ROOT, "docs"))].map(({ name }) => `docs/${name}`);
const pages = ["README.md", "CHANGELOG.md", ...docs.filter((path) => path.endsWith(".md")).sort()]
  .map((path) => ({ path, text: Deno.readTextFileSync(join(ROOT, path)) }));

Deno.test("the manual's programs type-check and run, in a project that links the checkout", async (test) => {
  using project = scratch();
  const { imports } = JSON.parse(Deno.readTextFileSync(join(ROOT, "deno.json")));
  const config = {
    links: [ROOT],
    imports: { "@std/assert": imports["@std/assert"], "gl-matrix": imports["gl-matrix"] },
  };
  Deno.writeTextFileSync(join(project.path, "deno.json"), JSON.stringify(config));

  // One marked `ignore` needs a window or the reader's own file, so it is only checked.
  const programs = pages.flatMap(({ path, text }) =>
    [...text.matchAll(/^```ts( ignore)?\n([^]*?)^```/gm)].map(([, ignore, code], i) => ({
      file: `${path.replace(/\W/g, "_")}_${i}.ts`,
      ignore,
      code,
    }))
  );
  assert(programs.length > 10);
  for (const { file, code } of programs) Deno.writeTextFileSync(join(project.path, file), code);
  await deno(["check", ...programs.map(({ file }) => file)], project.path);
  for (const { file, code } of programs.filter(({ ignore }) => !ignore)) {
    await test.step(file, async () => {
      const output = await deno(
        [/^(gpuTest|Deno\.test)\(/m.test(code) ? "test" : "run", "-A", "--no-check", file],
        project.path,
      );
      assert(!output.includes("passgraph: "), output);
    });
  }
});

Deno.test("the manual's links lead somewhere", () => {
  for (const { path, text } of pages) {
    for (const [, file, anchor] of text.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
      const target = Deno.realPathSync(join(ROOT, file ? join(dirname(path), file) : path));
      if (!anchor) continue;
      const headings = Deno.readTextFileSync(target).match(/(?<=^#+ ).*/gm)!;
      assert(
        headings.some((h) => h.toLowerCase().replace(/[^\w -]/g, "").replaceAll(" ", "-") === anchor),
        `${path}: ${file}#${anchor}`,
      );
    }
  }
});

Deno.test("the manual names every function and class that an entry point exports", async () => {
  const { exports } = JSON.parse(Deno.readTextFileSync(join(ROOT, "deno.json")));
  const words = new Set(pages.flatMap(({ text }) => text.match(/\w+/g) ?? []));
  for (const entry of Object.values<string>(exports)) {
    const names = Object.keys(await import(`../${entry}`));
    assertEquals(names.filter((name) => !words.has(name)), [], entry);
  }
});
