import { buffer, compile, computePass, group, importTexture, renderPass, texture } from "@passgraph/core";
import type { Pass, Texture } from "@passgraph/core";
import { assert, assertEquals, assertStringIncludes } from "@std/assert";
import { color, depth, named, ops, size, stub } from "./fixtures.ts";

const [a, b, c, d] = ["a", "b", "c", "d"].map((name) => color(name)), z = depth("z");
const screen = importTexture("screen", () => undefined as never, { format: "rgba8unorm" });
const plan = (passes: Pass[], ...outputs: Texture[]) => compile({ size, passes, outputs });
const steps = (passes: Pass[], ...outputs: Texture[]) => plan(passes, ...outputs).steps.map(({ passes }) => passes);

Deno.test("passes are ordered by their resources, and culled, without a device", () => {
  const a = texture("a", { format: "rgba8unorm", size: [256, 256] });
  const b = texture("b", { format: "rgba8unorm", size: [256, 256] });
  const passes = [
    renderPass("blur", { reads: { source: a }, color: [b], run(_pass, { source: _source }) {} }),
    renderPass("draw", { color: [a], run(_pass) {} }),
    renderPass("overlay", { color: [b.next("overlay")], run(_pass) {} }),
  ];
  const plan = compile({ size: [1280, 720], passes, outputs: [b] });
  assertEquals([plan.order, plan.culled, plan.memory.allocated], [["draw", "blur"], ["overlay"], 2 * 256 * 256 * 4]);
});

Deno.test("G2: a dead chain is culled, with reasons, and its textures never exist", () => {
  const { order, culled, resources, memory, passes } = plan(
    [stub("live", [], [a]), stub("dead 1", [a], [b]), stub("dead 2", [b], [c]), stub("end", [a], [d])],
    d,
  );
  assertEquals([order, culled], [["live", "end"], ["dead 1", "dead 2"]]);
  assertEquals([resources.map(({ name }) => name).sort(), memory.textures], [["a", "d"], 2]);
  assertEquals(named(passes, "dead 1").reason, `"b" is needed only by "dead 2", which is culled`);
  assertEquals(named(passes, "dead 2").reason, `no pass reads "c", and it is not an output`);
});

Deno.test("G3: a side effect or a write to an import keeps a pass, with all that it reads", () => {
  const chain = [stub("1", [], [a]), stub("2", [a], [b])];
  assertEquals(plan([...chain, stub("3", [b], [c])]).order, []);
  assertEquals(plan([...chain, stub("3", [b], [c], { sideEffect: true })]).order, ["1", "2", "3"]);
  assertEquals(plan([...chain, stub("3", [b], [screen])]).order, ["1", "2", "3"]);
});

Deno.test("G4: of two colour outputs, the unread one is discarded", () => {
  assertEquals(ops(plan([stub("both", [], [a, b])], a)), [["a clear store", "b clear discard"]]);
});

Deno.test("G5: a reader of a version runs before the next one's writer, which does not keep it alive", () => {
  const passes = [stub("a: over", [], [a.next()]), stub("m: draw", [], [a]), stub("z: reader", [a], [b])];
  assertEquals(plan(passes, a.next(), b).order, ["m: draw", "z: reader", "a: over"]);
  assertEquals(plan(passes, a.next()).culled, ["z: reader"]);
});

Deno.test("G6: depth that is written, tested and then sampled is never discarded", () => {
  const passes = [stub("1", [], [], { depth: z }), stub("2", [], [a], { depth: { test: z } }), stub("3", [a, z], [b])];
  assertEquals(ops(plan(passes, b)), [["z clear store"], ["a clear store", "z read-only read-only"], [
    "b clear store",
  ]]);
});

Deno.test("G7: a colour whose only reader is culled is discarded, and cannot be sampled", () => {
  const compiled = plan([stub("both", [], [a, b]), stub("dead", [b], [c])], a);
  assertEquals(ops(compiled), [["a clear store", "b clear discard"]]);
  assertEquals(named(compiled.resources, "b").usage, ["attachment"]);
});

Deno.test("G9: mips feed mips and layers have their own writers, and a reader of the whole waits for all", () => {
  const cube = color("cube", { dimension: "cube", size: 4, mips: "all" }), passes = [stub("a reader", [cube], [a])];
  for (let layer = 0; layer < 6; layer++) {
    for (let mip = 0; mip < 3; mip++) {
      const above = mip ? [cube.view({ mip: mip - 1, layer })] : [];
      passes.push(stub(`${layer} ${2 - mip}`, above, [cube.view({ mip, layer })]));
    }
  }
  const { order, passes: planned } = plan(passes, a);
  assertEquals([order.length, order.at(-1), named(planned, "a reader").needs.length], [19, "a reader", 18]);
  for (let layer = 0; layer < 6; layer++) {
    assertEquals(order.filter((name) => name.startsWith(`${layer} `)), [2, 1, 0].map((i) => `${layer} ${i}`));
  }
});

function chain(length: number): [Pass[], Texture] {
  const targets = Array.from({ length }, (_, i) => color(`t${i}`));
  return [targets.map((target, i) => stub(`p${i}`, i ? [targets[i - 1]] : [], [target])), targets.at(-1)!];
}

Deno.test("G10: a chain of 1,000 textures takes two, the output among them", () => {
  assertEquals(plan(...chain(1000)).memory, { allocated: 2 * 64, saved: 998 * 64, textures: 2, buffers: 0 });
});

Deno.test("10,000 passes compile in a chain, side by side, and on one texture", () => {
  assertEquals(plan(...chain(10_000)).order.length, 10_000);
  const many = Array.from({ length: 10_000 }, (_, i) => color(`t${i}`));
  const wide = [...many.map((target, i) => stub(`p${i}`, [], [target])), stub("gather", many, [a])];
  assertEquals(plan(wide, a).order.length, 10_001);
  let last = a;
  const versions = many.map((_, i) => stub(`p${i}`, [], [last = i ? last.next() : a]));
  assertEquals(steps(versions, last).map(({ length }) => length), [10_000]);
});

Deno.test("G11: neighbours on the same attachments are one GPU pass, though a culled pass reads between them", () => {
  const passes = [
    stub("scene", [], [a], { depth: z }),
    stub("dead", [a], [b]),
    stub("sky", [], [a.next()], { depth: { test: z } }),
  ];
  assertEquals(steps(passes, a.next()), [["scene", "sky"]]);
  assertEquals(ops(plan(passes, a.next())), [["a clear store", "z clear discard"]]);
});

Deno.test("G12: the plan says why a pass is not merged", () => {
  const why = (second: Pass, output = a.next()) =>
    plan([stub("1", [], [a], { depth: z }), second], output).steps[1].notMerged!;
  const test = { test: z }, words = buffer("words", { size: 4 }), next = [a.next()];
  assertStringIncludes(why(stub("2", [a], [b]), b), `uses "a", which "1" writes, in a shader`);
  assertStringIncludes(why(stub("2", [z], next, { depth: test })), `uses "z", which "1" writes, in a shader`);
  assertStringIncludes(why(stub("2", [], next, { depth: depth("other") })), "another depth attachment");
  assertStringIncludes(why(stub("2", [], [b], { depth: test }), b), "other colour attachments");
  assertStringIncludes(why(stub("2", [], next, { depth: { target: z.next(), clear: 1 } })), `clears "z"`);
  assertStringIncludes(why(stub("2", [], next, { depth: test, writes: { words } })), `"words" as storage`);
  assertStringIncludes(why(stub("2", [], next, { depth: test, when: () => true })), "same frames");
});

Deno.test("a pass that samples depth is not merged with a later one that writes it", () => {
  const passes = [
    stub("1", [], [], { depth: z }),
    stub("2", [z], [a], { depth: { test: z } }),
    stub("3", [], [a.next()], { depth: z.next() }),
  ];
  assertEquals(steps(passes, a.next()), [["1"], ["2"], ["3"]]);
});

Deno.test("multisampled passes merge, and resolve once, after the last", () => {
  const ms = color("ms", { samples: 4 });
  const compiled = plan([stub("1", [], [ms]), stub("2", [], [ms.next()]), stub("3", [ms.next()], [a])], a);
  const { passes, attachments: [{ store, resolve }] } = compiled.steps[0];
  assertEquals([passes, store, resolve], [["1", "2"], "discard", "ms (resolved)"]);
});

Deno.test("a group forwards its last version, and its private textures may repeat names", () => {
  const part = (name: string, target: Texture) => {
    const inner = target.forward(), own = depth("depth");
    return group(name, [
      stub("2", [], [inner.next()], { depth: { test: own } }),
      stub("1", [], [inner], { depth: own }),
    ]);
  };
  const { order, resources } = plan([stub("end", [a, b], [c]), part("x", a), part("y", b)], c);
  assertEquals(order, ["x/1", "x/2", "y/1", "y/2", "end"]);
  assertEquals(resources.map(({ name }) => name).sort(), ["a", "b", "c", "x/depth", "y/depth"]);
});

Deno.test("the plan says how often each pass runs and why, and survives JSON", () => {
  const still = { dependsOn: () => [] }, words = buffer("words", { size: 16 }), e = color("e", { samples: 4 });
  const compiled = compile({
    size,
    off: ["off"],
    outputs: [d, words],
    passes: [
      stub("still", [], [a], still),
      stub("busy", [a], [b]),
      stub("downstream", [b], [c], still),
      stub("gated", [], [a.next()], { when: () => true }),
      stub("off", [], [e]),
      stub("past", [c, a.next(), e, d.previous()], [d], still),
      computePass("words", { writes: { words }, run() {} }),
      computePass("idle", { run() {} }),
    ],
  });
  const told = (name: string) => `${named(compiled.passes, name).runs}: ${named(compiled.passes, name).reason}`;
  assertEquals(["still", "busy", "downstream", "gated", "off", "idle"].map(told), [
    "on-change: every change to it can be seen",
    "every-frame: it declares no dependsOn",
    `every-frame: "busy" writes its input "b" every frame`,
    "when-allowed: it has a when()",
    "off: it is switched off",
    "culled: it writes nothing, and declares no sideEffect",
  ]);
  assert(told("past").endsWith("where change cannot be seen"));
  assertEquals(JSON.parse(JSON.stringify(compiled)), compiled);
  assertEquals(new Set(compiled.resources.map(({ name }) => name)).size, compiled.resources.length);
});
