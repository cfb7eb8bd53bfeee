// PROOF_RUNS=500 PROOF_SEED=2 deno test -A tests/browser/proof_test.ts
import { assert } from "@std/assert";
import { browserTest, call } from "./page.ts";

const RUNS = Number(Deno.env.get("PROOF_RUNS") ?? 25), SEED = Number(Deno.env.get("PROOF_SEED") ?? 1);

browserTest(
  `no optimisation changes a byte of ${RUNS} random graphs in Chromium`,
  "proof_page.js",
  async (page, url) => {
    await page.goto(`${url}?runs=${RUNS}&seed=${SEED}`);
    const counts = await call<Record<string, number>>(page, "runProof");
    assert(counts.skipped > 0 && counts.merged > 0, JSON.stringify(counts));
  },
);
