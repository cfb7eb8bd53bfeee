import { compile, group, RenderGraph, renderPass } from "@passgraph/core";
import { gpuTest } from "@passgraph/core/testing";
import { assertEquals, assertThrows } from "@std/assert";
import { add, color, red, size } from "./fixtures.ts";

const frame = color("frame");
const one = { name: "bit" }, two = { name: "bit" };

function sumOf(switches: Record<string, { name: string }>, onBuild = () => {}) {
  return group("sum", (_, off) => {
    onBuild();
    const worths = Object.entries(switches).map(([key, bit]) => off.has(key) ? 0 : bit === one ? 1 : 2);
    return [add("add", frame, worths.reduce((sum: number, worth) => sum + worth, 0))];
  }, { switches });
}

gpuTest("a group follows its switches, given as objects or by name, and its plans are kept", async (device) => {
  let builds = 0;
  const passes = [sumOf({ a: one, b: two }, () => builds++)];
  using graph = new RenderGraph(device, { size, passes, outputs: [frame], off: ["sum/a"] });
  const changes = [[one, false, 2], [one, true, 3], ["sum/b", false, 1], [two, true, 3], [one, false, 2]] as const;
  for (const [which, on, sum] of changes) {
    graph.setEnabled(which, on);
    graph.execute();
    assertEquals(await red(graph, frame), sum);
  }
  assertEquals(builds, 3);

  // A switch stays with its object, whatever its name becomes.
  graph.setPasses([sumOf({ a: two, b: one })]);
  graph.execute();
  assertEquals(await red(graph, frame), 2);
  assertThrows(() => graph.setEnabled({ name: "sum" }, false), Error, "it is not in the graph");
  assertEquals(compile({ size, passes, outputs: [frame], off: [two] }).order, ["sum/add"]);
});

gpuTest("a group that stands in for a pass keeps its side effect and its afterFrame", (device) => {
  const calls: string[] = [];
  const target = color("target");
  const draw = (name: string, to: typeof target) => renderPass(name, { color: [to], run: () => void calls.push(name) });
  const parts = group("parts", [group("inner", [draw("first", target)]), draw("second", target.next())]);
  const afterFrame = () => void calls.push("after");
  const pass = { ...draw("whole", target), replacedBy: () => parts, sideEffect: true, afterFrame };
  using graph = new RenderGraph(device, { size, passes: [pass] });
  graph.execute();
  assertEquals(calls, ["first", "second", "after"]);
});
