import { assertEquals } from "@std/assert";
import { join } from "@std/path";
import { loadTexture } from "../assets/mod.ts";
import type { Outcome } from "../bench/suite/jobs.ts";
import { atMost, field } from "../bench/suite/rows.ts";
import { hasFailed } from "../bench/suite/table.ts";
import { assertImage } from "../testing/mod.ts";
import { deno, ROOT, scratch } from "./process.ts";

// The benchmarks' harness reads Linux's clocks.
Deno.test("the mirror benchmark draws the picture of bare WebGPU", { ignore: Deno.build.os !== "linux" }, async () => {
  using folder = scratch();
  for (const script of ["mirror.ts", "peers/raw.ts"]) {
    const args = ["n=1000", "warm=1", "frames=1", "curve=reinhard", `out=${folder.path}`];
    await deno(["run", "-A", `bench/${script}`, ...args], ROOT);
  }
  const [ours, bare] = ["passgraph", "raw"].map((peer) => loadTexture(join(folder.path, `${peer}-mesh-1000.png`)));
  assertImage(await ours, await bare, { tolerance: 3, maxDifferent: 100 });
});

Deno.test("the benchmarks fail for a missed must or a failed job, but not for a missed aim or a skipped job", () => {
  const ours = { script: "ours.ts", args: [] }, peer = { script: "peer.ts", args: [] };
  const target = (limit: number) => atMost(limit, "the peer", field(peer, "ms"));
  const row = { measure: "Time", unit: "ms", cells: { ours: field(ours, "ms") }, must: target(1.5), aim: target(1) };
  const took = (ms: number) => ({ runs: [[{ ms }]] });
  const fails = (ourOutcome: Outcome, peerOutcome: Outcome) =>
    hasFailed([row], new Map([[ours, ourOutcome], [peer, peerOutcome]]));
  assertEquals(fails(took(3), took(2)), false);
  assertEquals(fails(took(3.1), took(2)), true);
  assertEquals(fails(took(3.1), { problem: "skipped", reason: "no files" }), false);
  assertEquals(fails(took(1), { problem: "failed", reason: "it threw" }), true);
});
