import { assert, assertEquals } from "@std/assert";
import * as fc from "fast-check";
import { BOX, layOut } from "../../inspector/layout.ts";
import { arrange, type Arranged, groupsIn } from "../../inspector/page/arrange.ts";
import { compile, group, type Plan, renderPass, texture } from "../../mod.ts";

/** Pass `i` reads the results of the passes that `reads[i]` picks from those before it. */
function planOf(shapes: { reads: number[]; path: number[] }[]): Plan {
  const outputs = shapes.map((_, i) => texture(`t${i}`, { format: "rgba8unorm" }));
  const passes = shapes.map(({ reads, path }, i) => {
    const sources = i ? reads.map((pick) => [`t${pick % i}`, outputs[pick % i]]) : [];
    return { path, pass: renderPass(`p${i}`, { reads: Object.fromEntries(sources), color: [outputs[i]], run() {} }) };
  });
  const nest = (some: typeof passes, depth: number): ReturnType<typeof renderPass>[] =>
    [...Map.groupBy(some, ({ path }) => path[depth])].flatMap(([key, members]) =>
      key === undefined ? members.map(({ pass }) => pass) : group(`g${key}`, nest(members, depth + 1))
    );
  return compile({ size: [1, 1], passes: nest(passes, 0), outputs });
}

/** Checks a level, and returns the passes that it stands for. */
function check({ width, height, placed, paths }: Arranged): number[] {
  for (const { d } of paths) assert(!/NaN|undefined/.test(d), d);
  return placed.flatMap((a, i) => {
    assert(a.x >= 0 && a.y >= 0 && a.x + a.width <= width && a.y + a.height <= height);
    for (const b of placed.slice(i + 1)) {
      assert(a.x + a.width <= b.x || b.x + b.width <= a.x || a.y + a.height <= b.y || b.y + b.height <= a.y);
    }
    return a.inner ? check(a.inner) : a.item.passes;
  });
}

Deno.test("whichever groups are open, each pass is shown once and nothing overlaps", () => {
  const shape = fc.record({ reads: fc.array(fc.nat(), { maxLength: 3 }), path: fc.array(fc.nat(2), { maxLength: 2 }) });
  const frames = fc.array(shape, { minLength: 1, maxLength: 30, size: "max" });
  fc.assert(
    fc.property(frames, fc.nat(), (shapes, mask) => {
      const layout = layOut(planOf(shapes)), open = new Set(groupsIn(layout).filter((_, i) => mask >> i & 1));
      assertEquals(check(arrange(layout, open, BOX)).sort((a, b) => a - b), [...shapes.keys()]);
    }),
    { seed: 6, numRuns: 60 },
  );
});

Deno.test("a long chain that all reads one texture keeps every link, but not a lane for each", () => {
  const layout = layOut(planOf(Array.from({ length: 200 }, (_, i) => ({ reads: [0, Math.max(0, i - 1)], path: [] }))));
  assertEquals(layout.links.length, 199 + 198);
  assert(layout.links.every(({ from, to, via }) => to - from > 1 || via));
  assert(arrange(layout, new Set(), BOX).width < 3 * BOX[0]);
});

Deno.test("200 readers of one texture are stacked, and 3,000 passes in a chain are laid out", () => {
  const shapes = (length: number, read: (i: number) => number) =>
    Array.from({ length }, (_, i) => ({ reads: [read(i)], path: [] }));
  const fan = arrange(layOut(planOf(shapes(201, () => 0))), new Set(), BOX);
  assertEquals(check(fan).length, 201);
  assert(fan.width < 5 * BOX[0]);
  assertEquals(layOut(planOf(shapes(3000, (i) => i - 1))).items.map(({ row }) => row), [...Array(3000).keys()]);
});
