// A mirror sphere among orbiting shapes and their colliders. The frame itself is in mirror_frame.ts.
//   deno run -A examples/mirror.ts [--sky FILE] [--out FILE.png] [--frames N] [--window] [--report FILE.html]
import { example } from "./harness.ts";
import { mirrorFrame } from "./mirror_frame.ts";

const app = await example("mirror", { size: [1280, 720], sky: true });
await app.run({
  ...mirrorFrame(app),
  start({ plan: { order, steps, memory } }) {
    const mib = (bytes: number) => `${(bytes / 2 ** 20).toFixed(2)} MiB`;
    console.log(`${order.length} passes run as ${steps.length} GPU passes, in this order:`);
    for (const step of steps) console.log(`  ${step.passes.join(" + ")}`);
    console.log(`Textures take ${mib(memory.allocated)}; sharing them saved ${mib(memory.saved)}.`);
  },
});
