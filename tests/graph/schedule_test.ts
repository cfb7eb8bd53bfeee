import { compile, type GraphOptions } from "@passgraph/core";
import { assert, assertEquals } from "@std/assert";
import * as fc from "fast-check";
import { color, size, stub } from "./fixtures.ts";

const SIDES = [16, 16, 16, 32, 32, 64];

/** Pass i draws texture i, of `side` pixels, from some earlier ones. What nothing reads is an output. */
type Dag = { side: number; reads: number[]; name: string }[];

async function dags(least: number, most: number, count: number): Promise<Dag[]> {
  const node = fc.tuple(fc.constantFrom(...SIDES), fc.array(fc.nat(), { maxLength: 3 }), fc.nat());
  const nodes = fc.noBias(fc.array(node, { minLength: least, maxLength: most, size: "max" }));
  return (await fc.sample(nodes, { seed: 1, numRuns: count })).map((list) =>
    list.map(([side, picks, name], i) => (
      { side, reads: i ? [...new Set(picks.map((pick) => pick % i))] : [], name: `${name} ${i}` }
    ))
  );
}

function optionsOf(dag: Dag): GraphOptions {
  const targets = dag.map(({ side }, i) => color(`t${i}`, { size: side }));
  return {
    size,
    passes: dag.map(({ name, reads }, i) => stub(name, reads.map((j) => targets[j]), [targets[i]])),
    outputs: targets.filter((_, i) => !dag.some(({ reads }) => reads.includes(i))),
  };
}

/** Tries every legal order. Each size of texture costs its bytes times the most that are needed at once. */
function leastBytes(dag: Dag): number {
  const sides = [...new Set(SIDES)], all = (1 << dag.length) - 1;
  const readers = dag.map((_, i) => dag.reduce((mask, { reads }, j) => mask | Number(reads.includes(i)) << j, 0));
  const known = new Map<string, number>();
  function from(done: number, peaks: number[]): number {
    if (done === all) return sides.reduce((sum, side, s) => sum + side * side * 4 * peaks[s], 0);
    const key = `${done} ${peaks}`;
    if (known.has(key)) return known.get(key)!;
    const alive = dag.filter((_, i) => done >> i & 1 && (!readers[i] || readers[i] & ~done));
    const costs = dag.map((pass, i) => {
      if (done >> i & 1 || !pass.reads.every((j) => done >> j & 1)) return Infinity;
      const now = sides.map((side) => [...alive, pass].filter((other) => other.side === side).length);
      return from(done | 1 << i, peaks.map((peak, s) => Math.max(peak, now[s])));
    });
    known.set(key, Math.min(...costs));
    return known.get(key)!;
  }
  return from(0, sides.map(() => 0));
}

function allocated(dag: Dag, schedule: boolean): number {
  return compile({ ...optionsOf(dag), optimize: { schedule } }).memory.allocated;
}

const mean = (values: number[]) => values.reduce((sum, value) => sum + value) / values.length;

Deno.test("on graphs of up to 10 passes, every allocation is that of an exhaustive search", async () => {
  const graphs = await dags(4, 10, 500), least = graphs.map(leastBytes);
  const [scheduled, plain] = [true, false].map((on) => graphs.map((dag, i) => allocated(dag, on) / least[i]));
  assertEquals(new Set(scheduled), new Set([1]));
  assert(mean(plain) > 1.02, "these graphs are too easy to tell");
  if (Deno.args.includes("--figures")) console.log(mean(plain));
});

Deno.test("large graphs never allocate more than in the plain order, and mostly less", async () => {
  const ratios = (await dags(20, 200, 60)).map((dag) => allocated(dag, true) / allocated(dag, false));
  assert(Math.max(...ratios) <= 1 && mean(ratios) < 0.97, `${ratios}`);
  if (Deno.args.includes("--figures")) console.log(mean(ratios), Math.max(...ratios));
});

Deno.test("among orders that allocate the same, one that merges is taken", () => {
  const a = color("a"), b = color("b"), c = color("c");
  const passes = [stub("1", [], [a]), stub("2", [], [b]), stub("3", [b], [a.next()]), stub("4", [a.next()], [c])];
  const steps = (schedule: boolean) => compile({ size, passes, outputs: [c], optimize: { schedule } }).steps;
  assertEquals(steps(false).length, 4);
  assertEquals(steps(true).map(({ passes }) => passes), [["2"], ["1", "3"], ["4"]]);
});

Deno.test("the plan is the same however the list is shuffled", async () => {
  for (const dag of [...await dags(2, 12, 40), ...await dags(20, 60, 10)]) {
    const options = optionsOf(dag), plan = compile(options), { length } = dag;
    const shuffles = fc.shuffledSubarray([...options.passes], { minLength: length });
    for (const passes of await fc.sample(shuffles, { seed: 1, numRuns: 4 })) {
      assertEquals(compile({ ...options, passes }), plan);
    }
  }
});
