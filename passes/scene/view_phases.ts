/** A whole view as passes in a row, each of which draws on what the one before has left. */

import { group, type Pass, type StorageTarget } from "../../graph/passes.ts";
import type { Handle, Texture } from "../../graph/resources.ts";
import { type Attachments, drawScene } from "./draw_scene.ts";
import type { ScenePassOptions } from "./options.ts";
import { pictureBehindOf, prepassOpeningPasses, type SkyMaker, transmissivePasses } from "./transmission.ts";

/** How a view is put together. */
interface ViewLayout {
  readonly sky?: SkyMaker;
  /** Whether it needs a transmissive phase now. */
  readonly hasGlass: () => boolean;
  /** Whether blended objects get all the outputs, for any of them that write depth, and not just `id`. */
  readonly blendedWritesOutputs?: boolean;
}

function mapValues<From, To>(record: object, change: (value: From) => To): Record<string, To> {
  return Object.fromEntries(Object.entries(record).flatMap(([key, value]) => value ? [[key, change(value)]] : []));
}

/** The same attachments, each in another version. */
function stepped({ target, depth, outputs, writes }: Attachments, step: "forward" | "next"): Attachments {
  const storage = (given: StorageTarget): Handle => ("target" in given ? given.target : given)[step]();
  return {
    target: [target ?? []].flat().map((texture) => texture[step]()),
    depth: depth[step](),
    outputs: mapValues(outputs ?? {}, (output: Texture) => output[step]()),
    writes: writes && mapValues(writes, storage),
  };
}

/** A group that has its passes only while there is glass. They are made when that first happens. */
function glassGroup(name: string, hasGlass: () => boolean, make: () => Pass[]): Pass {
  let made: Pass[] | undefined;
  function passes(): Pass[] {
    if (!hasGlass()) return [];
    made ??= make();
    return made;
  }
  return group(name, passes, { follows: hasGlass });
}

/** The passes `opaque`, `sky`, `transmissive` and `blended`. Together they write the versions that `options` names. */
export function viewPhases(options: ScenePassOptions, { sky, hasGlass, blendedWritesOutputs }: ViewLayout): Pass[] {
  const { only } = options;
  const start = stepped(options, "forward");
  const mayHavePrepass = !start.depth.first && only !== "blended";
  const opaque = mayHavePrepass ? { ...start, depth: start.depth.next().next() } : start;
  const passes = [
    ...mayHavePrepass ? [glassGroup("open prepass", hasGlass, () => prepassOpeningPasses(options, start.depth))] : [],
    // Without opaque objects, it still clears the target, or hands on the version that glass is to show.
    drawScene(options, { ...opaque, name: "opaque", phase: only === "blended" ? "none" : "opaque" }),
  ];
  if (only === "opaque") return passes;

  const skyTarget = [opaque.target!].flat()[0].next();
  const before = sky ? { ...opaque, target: skyTarget } : opaque;
  const glass = stepped(before, "next");
  const blended = stepped(glass, "next");
  const behind = pictureBehindOf(options, { hasSky: !!sky });
  const outputs = blendedWritesOutputs ? blended.outputs : { id: blended.outputs?.id };
  return [
    ...passes,
    ...sky ? [sky(skyTarget, opaque.depth)] : [],
    glassGroup("transmissive", hasGlass, () => transmissivePasses(options, { before, into: glass, behind, sky })),
    drawScene(options, { ...blended, outputs, name: "blended", phase: "blended", behind }),
  ];
}
