import { requestDevice } from "@passgraph/core";
import { prove } from "../graph/proof/prove.ts";

/** The graph's proof, for the `runs` and the `seed` in the page's address. */
export async function runProof() {
  const query = new URL(location.href).searchParams, device = await requestDevice({ minimal: true });
  try {
    return await prove(device, { runs: Number(query.get("runs")), seed: Number(query.get("seed")) });
  } catch (error) {
    throw new Error(`${error.message}\n${error.cause?.message}\n${error.cause?.cause?.message}`);
  }
}
