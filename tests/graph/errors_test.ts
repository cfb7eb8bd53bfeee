import { buffer, compile, computePass, copyPass, dataTexture, group, importTexture } from "@passgraph/core";
import { type Handle, importBuffer, type Pass, renderPass } from "@passgraph/core";
import { assertThrows } from "@std/assert";
import { assertError, color, depth, type Expected, size, stub } from "./fixtures.ts";

const [a, b, c] = ["a", "b", "c"].map((name) => color(name)), z = depth("z"), words = buffer("words", { size: 4 });
const mips = color("mips", { mips: "all" }), cube = color("cube", { dimension: "cube", size: 4 });
const pixel = { format: "rgba8unorm", width: 1, height: 1, data: new Uint8Array(4) } as const;
const source = () => undefined as never;
const imported = (name: string) => importTexture(name, source, { format: "r8unorm" });
const p = ["p"], pq = ["p", "q"];

function refuses(what: string, passes: Pass[], expected: Expected, outputs: Handle[] = []): void {
  Deno.test(what, () => assertError(assertThrows(() => compile({ size, passes, outputs })), expected));
}

refuses("G15: a cycle", [stub("p", [a], [b]), stub("q", [b], [a])], {
  code: "cycle",
  passes: pq,
  resource: "a",
  says: [`"p" needs "a" from "q"`, "previous()"],
}, [b]);
refuses("G15: a cycle that nothing needs", [stub("p", [a], [b]), stub("q", [b], [a])], {
  code: "cycle",
  passes: pq,
  resource: "a",
  says: ["previous()"],
});
refuses(
  "G15: a cycle through drawing over",
  [stub("o", [], [a]), stub("p", [], [a.next(), b]), stub("q", [a, b], [c])],
  { code: "cycle", passes: pq, resource: "b", says: [`"p" writes over "a" after "q" has used it`] },
  [c],
);
refuses("G15: two writers", [stub("p", [], [a]), stub("q", [], [a])], {
  code: "two-writers",
  passes: pq,
  resource: "a",
  says: [`both write "a" (mip 0, layer 0)`, "write a.next()"],
});
refuses("G15: a writer of a version and one who forwards to it", [stub("p", [], [a]), stub("q", [], [a.forward()])], {
  code: "two-writers",
  passes: pq,
  resource: "a",
  says: [".next()"],
});
refuses("G15: a read that nobody writes", [stub("p", [a], [b])], {
  code: "no-writer",
  passes: p,
  resource: "a",
  says: ["Add what writes it to passes, or import it"],
});
refuses("G15: a read of a version that nobody writes", [stub("q", [], [a]), stub("p", [a.next("late")], [b])], {
  code: "no-writer",
  passes: p,
  resource: "a",
  says: [`"a.late"`, "Add what writes it"],
});
refuses("G15: a read of mips that nobody writes", [stub("q", [], [mips]), stub("p", [mips], [b])], {
  code: "no-writer",
  passes: p,
  resource: "mips",
  says: ["mip 1", "generateMips(mips)"],
});
refuses("G15: history that nobody writes", [stub("p", [a.previous()], [b])], {
  code: "no-writer",
  passes: p,
  resource: "a",
  says: [`"a.previous"`, "Add what writes it to passes"],
});
refuses("G15: drawing on top of nothing", [stub("p", [], [a.next()])], {
  code: "no-writer",
  passes: p,
  resource: "a",
  says: ["write the first version"],
});
refuses("G15: an output that nobody writes", [], { code: "no-writer", resource: "a", says: ["Add what writes it"] }, [
  a,
]);
refuses("G15: sampling a bound attachment", [stub("q", [], [a]), stub("p", [a], [a.next()])], {
  code: "feedback",
  passes: p,
  resource: "a",
  says: ["Write another resource"],
});
refuses("G15: attachments of unequal size", [stub("p", [], [a], { depth: depth("z", { size: 2 }) })], {
  code: "attachments",
  passes: p,
  resource: "z",
  says: [`(2x2) beside "a" (4x4)`, "the same size"],
});
refuses("G15: a repeated pass name", [stub("p", [], [a]), stub("p", [], [b])], {
  code: "duplicate-name",
  passes: p,
  says: ["another name"],
});
refuses("G15: a repeated resource name", [stub("p", [], [a]), stub("q", [], [color("a")])], {
  code: "duplicate-name",
  passes: pq,
  resource: "a",
  says: ["another name"],
});
refuses("one object imported twice", [stub("p", [imported("one")], [imported("two")])], {
  code: "duplicate-name",
  resource: "two",
  says: [`"one"`, "Import it once"],
});
refuses("an output that is drawn over", [stub("q", [], [a]), stub("p", [], [a.next()])], {
  code: "invalid",
  passes: p,
  resource: "a",
  says: ["copyPass"],
}, [a, a.next()]);
refuses("history as an output", [stub("p", [], [a])], { code: "invalid", resource: "a", says: ["copyPass"] }, [
  a.previous(),
]);

const inOnePass: [string, Pass, Expected["code"], string | undefined, string][] = [
  ["no attachment", stub("p", [], []), "attachments", undefined, "Give it color or depth"],
  ["unequal samples", stub("p", [], [a, color("ms", { samples: 4 })]), "attachments", "ms", "the same samples"],
  ["depth as colour", stub("p", [], [z]), "attachments", "z", "a color format"],
  ["colour as depth", stub("p", [], [], { depth: a }), "attachments", "a", "a depth format"],
  ["a buffer as colour", stub("p", [], [words as never]), "attachments", "words", "Use a texture"],
  ["a whole cube attached", stub("p", [], [cube]), "attachments", "cube", "layer()"],
  ["one target twice", stub("p", [], [a, a]), "feedback", "a", "List it once"],
  ["writing history", stub("p", [], [a.previous()]), "invalid", "a", "a texture of its own"],
  ["writing fixed pixels", stub("p", [], [dataTexture("lut", pixel)]), "invalid", "lut", "a texture of its own"],
  ["a mip past the last", stub("p", [], [mips.mip(3)]), "invalid", "mips", "it has 3 mips"],
  ["an undefined read", stub("p", [undefined as never], [a]), "invalid", undefined, "Use texture()"],
  ["an undefined target", stub("p", [], [undefined as never]), "invalid", undefined, "Use texture()"],
  ["a name for a target", stub("p", [], ["a" as never]), "invalid", undefined, "Use texture()"],
  ["a target outside a list", stub("p", [], a as never), "invalid", undefined, "color: [target]"],
  ["a NaN clear", stub("p", [], [{ target: a, clear: [NaN, 0, 0, 1] }]), "invalid", "a", "four finite numbers"],
  ["a depth clear of 2", stub("p", [], [], { depth: { target: z, clear: 2 } }), "invalid", "z", "from 0 to 1"],
  ["no run", renderPass("p", { color: [a] } as never), "invalid", undefined, "Give it one"],
  ["an unequal copy", copyPass("p", { source: a, target: z }), "invalid", "z", "fullscreenPass"],
  ["depth as storage", computePass("p", { writes: { z }, run() {} }), "invalid", "z", "as an attachment"],
  ["one name in reads and writes", stub("p", [b], [a], { writes: { 0: words } }), "invalid", "words", "Rename one"],
  ["a bypass with no target", computePass("p", { bypass: a, run() {} }), "invalid", "a", "Remove the bypass"],
];
for (const [what, pass, code, resource, fix] of inOnePass) {
  refuses(`a pass with ${what} is refused`, [pass], { code, passes: p, resource, says: [fix] });
}

refuses("an array among the passes", [group("g", [[] as never])], { code: "invalid", says: [`"g/"`, "an array"] });

const byHand: Pass[] = [
  { kind: "group", name: "p", passes: [] },
  { kind: "render", name: "p", color: [a], run() {} },
  { kind: "compute", name: "p", writes: { a }, run() {} },
];
for (const pass of byHand) {
  refuses(`a ${pass.kind} pass written out by hand`, [pass], { code: "invalid", says: [`"p"`, "renderPass()"] });
}

Deno.test("a size that is zero, fractional or missing is refused", () => {
  for (const size of [[0, 4], [4, -1], [1.5, 2], [NaN, 1], undefined]) {
    assertError(assertThrows(() => compile({ size: size as never, passes: [] })), { code: "invalid", says: ["1x1"] });
  }
});

Deno.test("a switch for a pass that is not there is refused", () => {
  const error = assertThrows(() => compile({ size, passes: [], off: ["p"] }));
  assertError(error, { code: "invalid", passes: p, says: ["group/pass"] });
});

Deno.test("a resource that cannot exist is refused where it is declared", () => {
  const cases: [() => unknown, string][] = [
    [() => color("x", { size: 0 }), "from 1"],
    [() => color("x", { size: 4, scale: 2 }), "not both"],
    [() => color("x", { format: "rgb8" as never }), "such as"],
    [() => color("x", { size: 4, mips: 4 }), `mips: "all"`],
    [() => color("x", { dimension: "cube" }), "square size"],
    [() => color("x", { dimension: "2d", layers: 2 }), `"2d-array"`],
    [() => color("x", { samples: 4, mips: 2 }), "copyPass"],
    [() => color("x").layer(1), "it has 1"],
    [() => color("x").mip(1), "it has 1"],
    [() => color("x").previous().next(), "only be read"],
    [() => color("x").previous().previous(), "one frame deep"],
    [() => color("x").extent(), "Pass that size"],
    [() => buffer("x", { size: 6 }), "multiple of 4"],
    [() => buffer("x", { size: 4 }).as("texel" as never), "use storage"],
    [() => importBuffer("x", source), "size"],
    [() => importTexture("x", source), "needs its format"],
    [() => dataTexture("x", { ...pixel, width: 2 }), "needs 8 bytes"],
  ];
  for (const [make, fix] of cases) assertError(assertThrows(make), { code: "invalid", resource: "x", says: [fix] });
});
