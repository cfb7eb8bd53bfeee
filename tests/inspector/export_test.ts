import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { planToDot, planToJson, planToMermaid } from "../../inspector/mod.ts";
import { compile, group, renderPass, texture } from "../../mod.ts";
import { HOSTILE } from "./frames.ts";

function planNamed(first: string, scope: string, resource: string) {
  const a = texture(resource, { format: "rgba8unorm" }), b = texture("b", { format: "rgba8unorm" }), run = () => {};
  const inner = [renderPass(first, { color: [a], run }), renderPass("blur", { reads: { a }, color: [b], run })];
  const passes = [group(scope, inner), renderPass("spare", { color: [b.next()], run })];
  return compile({ size: [4, 4], passes, outputs: [b] });
}

Deno.test("DOT and Mermaid hold every pass, group and edge", () => {
  const plan = planNamed("draw", "post", "a");
  assertEquals(planToDot(plan).split("\n").map((line) => line.trim()), [
    "digraph frame {",
    "node [shape=box, style=rounded];",
    "subgraph cluster_0 {",
    'label="post";',
    'p0 [label="draw"];',
    'p1 [label="blur"];',
    "}",
    'p2 [label="spare\\n(culled)", style="rounded,dashed"];',
    'p0 -> p1 [label="a"];',
    'p1 -> p2 [label="b"];',
    "}",
    "",
  ]);
  for (const line of ['subgraph g0["post"]', 'p0["draw"]', 'p0 -->|"a"| p1', '#40;culled#41;"]:::idle']) {
    assertStringIncludes(planToMermaid(plan), line);
  }
});

Deno.test("names stay text in JSON", () => {
  const plan = planNamed(HOSTILE, HOSTILE, HOSTILE), json = planToJson(plan);
  assertEquals(JSON.parse(json), plan);
  assert(!json.includes("<"));
});

const FORMATS = [{
  name: "DOT",
  write: planToDot,
  quoted: /"((?:[^"\\\n]|\\.)*)"/g,
  read: (text: string) => text.replace(/\\(.)/g, (_, c) => c === "n" ? "\n" : c).replaceAll("&amp;", "&"),
}, {
  name: "Mermaid",
  write: planToMermaid,
  quoted: /"((?:[\w ,]|#\d+;|<br>)*)"/g,
  read: (text: string) => text.replaceAll("<br>", "\n").replace(/#(\d+);/g, (_, code) => String.fromCharCode(code)),
}];

for (const { name, write, quoted, read } of FORMATS) {
  Deno.test(`names of passes, groups and resources stay text in ${name}`, () => {
    for (const text of [HOSTILE, "ends in \\"]) {
      const written = write(planNamed(text, text, text));
      assertEquals(written.replace(quoted, ""), write(planNamed("x", "y", "z")).replace(quoted, ""));
      assertEquals([...written.matchAll(quoted)].filter(([, label]) => read(label) === text).length, 3);
    }
  });
}
