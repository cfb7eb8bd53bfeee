// Random graphs give the same bytes with every optimisation as with none, and both agree with a model on the CPU.
//   PROOF_RUNS=10000 PROOF_SEED=2 deno test -A tests/graph/proof_test.ts
import { gpuTest } from "@passgraph/core/testing";
import { assert } from "@std/assert";
import { COVERAGE, prove } from "./proof/prove.ts";

const RUNS = Number(Deno.env.get("PROOF_RUNS") ?? 300), SEED = Number(Deno.env.get("PROOF_SEED") ?? 1);

gpuTest(`no optimisation changes a byte of ${RUNS} random graphs, and a model on the CPU agrees`, async (device) => {
  const counts = await prove(device, { runs: RUNS, seed: SEED, shrink: Deno.env.has("PROOF_SHRINK") });
  if (Deno.env.has("PROOF_RUNS")) console.log(counts);
  for (const [feature, least] of Object.entries(COVERAGE)) {
    const count = counts[feature] ?? 0;
    assert(count >= RUNS * least / 100, `only ${count} of ${RUNS} graphs were ${feature}`);
  }
});
