// Soaks a small mirror frame in which everything comes and goes, and prints one line of JSON: for each part, the live
// GPU objects before and after it, and resident memory by tenths. It fails if the objects do not return.
//
//   deno run -A bench/soak.ts [--frames 10000] [--resizes 1000] [--graphs 1000] [--unawaited 3000] [--rich]
//
// --rich adds all the lighting, effects, glass, morph targets and occlusion culling.
import { parseArgs } from "node:util";
import { soak } from "../tests/soak/soak.ts";

const count = (rounds: number) => ({ type: "string", default: String(rounds) }) as const;
const { values: { frames, resizes, graphs, unawaited, rich } } = parseArgs({
  options: {
    frames: count(10_000),
    resizes: count(1000),
    graphs: count(1000),
    unawaited: count(3000),
    rich: { type: "boolean" },
  },
});
const parts = await soak({ frames: +frames, resizes: +resizes, graphs: +graphs, unawaited: +unawaited }, {
  isRich: rich,
});
console.log(JSON.stringify(parts));
if (Object.values(parts).some(({ live }) => live.after !== live.before)) Deno.exit(1);
