// Random chains, switched, retuned and resized at random. PROOF_RUNS and PROOF_SEED choose how many, and which.
import * as pg from "@passgraph/core";
import { gpuTest } from "@passgraph/core/testing";
import { assert, assertEquals } from "@std/assert";
import { random } from "../arithmetic.ts";
import { assertClose } from "../shaders/render.ts";
import { affine, applied, noise, painted, picture, run, shift } from "./pictures.ts";

const RUNS = Number(Deno.env.get("PROOF_RUNS") ?? 12), SEED = Number(Deno.env.get("PROOF_SEED") ?? 1);

const KINDS: readonly ((level: () => number) => pg.Effect)[] = [
  (level) => affine(level, 0.1),
  shift,
  (level) => pg.blur({ radius: () => 3 * level() }),
  (level) => pg.bloom({ threshold: level }),
  (level) => pg.autoExposure({ key: level, frames: 2 }),
  (level) => pg.vignette({ strength: level }),
  (level) => pg.toneMap({ exposure: level }),
  (level) => pg.effect({ name: "both", steps: [shift(), affine(level)] }),
  () => pg.dither(),
  () => pg.fxaa(),
];

gpuTest("a long-lived graph gives the bytes of a new one that has only the effects that are on", async (device) => {
  for (let i = 0; i < RUNS; i++) {
    const next = random(SEED * 1e4 + i), pick = <T>(list: readonly T[]) => list[Math.floor(next() * list.length)];
    const shape = pick([{}, {}, { samples: 4 }, { scale: 2 }, { size: [9, 5] }, { format: "rgba8unorm" }] as const);
    const { source, paint } = painted("vec4f(f32((x * 7 + i) % 5), f32(y % 3) / 2, 0.3, 1) / f32(1 + x % 2)", shape);
    const other = pg.texture("frame", { format: pick(["rgba8unorm", "bgra8unorm-srgb", "rgba16float"] as const) });
    const target = "samples" in shape || next() < 0.8 ? other : source.next();
    const levels = Array.from({ length: 1 + Math.floor(next() * 6) }, () => 0.5);
    const effects = levels.map((_, at) => pick(KINDS)(() => levels[at])), on = new Set(effects);
    const passes = [paint, pg.post({ source, target, effects })];
    using graph = new pg.RenderGraph(device, { size: [16, 16], passes, outputs: [target] });
    const reads = [];
    for (let step = 0; step < 6; step++) {
      const effect = pick(effects), dice = next();
      if (dice < 0.5) graph.setEnabled(effect, !on.delete(effect) && !!on.add(effect));
      else if (dice < 0.75) levels[effects.indexOf(effect)] = 0.1 + 0.9 * next();
      else graph.resize([1 + Math.floor(next() * 40), 1 + Math.floor(next() * 40)]);
      run(graph, 3);
      const chain = pg.post({ source, target, effects: effects.filter((effect) => on.has(effect)) });
      using fresh = new pg.RenderGraph(device, {
        size: graph.size,
        passes: [paint, chain],
        outputs: [target],
        optimize: false,
      });
      fresh.execute();
      reads.push(Promise.all([graph.read(target), fresh.read(target)]));
      assert(
        pg.heldMemory(graph).filter(({ name, holder }) => holder === "plan" && /picture \d/.test(name)).length <= 2,
      );
    }
    for (const [step, [actual, expected]] of (await Promise.all(reads)).entries()) {
      assertEquals(actual.data, expected.data, `run ${i}, step ${step}: ${effects.map(({ name }) => name)}`);
    }
  }
});

gpuTest("a chain gives the picture of its effects applied one by one", async (device) => {
  for (let i = 0; i < RUNS / 3; i++) {
    const next = random(SEED * 2e4 + i), size = [17, 16] as const;
    // Dither and FXAA would learn of a tone map before them only in a chain.
    const effects = Array.from({ length: 5 }, () => KINDS[Math.floor(next() * 8)](() => 0.7));
    let expected = await applied(device, picture(size, noise(i, 3)), []);
    for (const effect of effects) {
      expected = await applied(device, picture(size, (x, y) => expected.slice(4 * (17 * y + x)).slice(0, 4)), [effect]);
    }
    assertClose(await applied(device, picture(size, noise(i, 3)), effects), expected, 1e-4, `run ${i}`);
  }
});
