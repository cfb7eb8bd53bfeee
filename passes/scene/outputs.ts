import { GraphError } from "../../gpu/error.ts";
import { formatInfo } from "../../gpu/formats.ts";
import type { Texture } from "../../graph/resources.ts";
import type { SceneOutputs, ScenePassSetup } from "./options.ts";

type Outputs = ScenePassSetup["outputs"];

const NAMES: readonly (keyof SceneOutputs)[] = [
  "albedo",
  "normal",
  "faceNormal",
  "material",
  "emissive",
  "velocity",
  "id",
];

/** WebGPU's default limits on the colour attachments of a pass. */
const MOST_ATTACHMENTS = 8;
const MOST_BYTES = 32;

function mistakeIn(name: keyof SceneOutputs, texture: Texture, depth: Texture): string | undefined {
  if (!NAMES.includes(name)) return `there is no such output. Use ${NAMES.join(", ")}.`;
  if (texture.kind !== "texture") return "it is no texture. Declare one with texture().";
  const { format } = texture;
  if (name === "id" && depth.resource.samples > 1) {
    return "ids cannot be multisampled. Draw them in a scenePass of their own, with a depth that has one sample.";
  }
  if (name === "id") return format === "r32uint" ? undefined : `it is ${format}. Use r32uint.`;
  if (name === "velocity" && !/^rg(ba)?\d+float$/.test(format)) return `it is ${format}. Use rg16float.`;
  if (formatInfo(format).integer) return `it is ${format}. Use a unorm or float format.`;
}

/** The outputs that are given, checked. */
export function outputsOf(given: SceneOutputs | undefined, depth: Texture, pass: string): Outputs {
  const outputs = Object.entries(given ?? {}).filter(([, texture]) => texture) as [keyof SceneOutputs, Texture][];
  for (const [name, texture] of outputs) {
    const mistake = mistakeIn(name, texture, depth);
    if (!mistake) continue;
    const details = { passes: [pass], resource: texture.resource?.name };
    throw new GraphError("invalid", `Cannot write the output "${name}" of "${pass}": ${mistake}`, details);
  }
  return outputs.sort(([a], [b]) => NAMES.indexOf(a) - NAMES.indexOf(b));
}

/** What an attachment counts toward the limit, rounded up to any alignment. Some formats count double. */
function bytesOf({ format }: Texture): number {
  if (/^(rgba8unorm|bgra8|rgb10|rg11)/.test(format)) return 8;
  return Math.ceil(formatInfo(format).bytes / 4) * 4;
}

/** Shares out the outputs among as many passes as the limits take. The first also has the targets. */
export function splitOutputs(targets: readonly Texture[], outputs: Outputs): Outputs[] {
  const passes: Outputs[number][][] = [[]];
  let attached = [...targets];
  for (const output of outputs) {
    attached.push(output[1]);
    const bytes = attached.reduce((sum, texture) => sum + bytesOf(texture), 0);
    if (attached.length > MOST_ATTACHMENTS || bytes > MOST_BYTES) {
      attached = [output[1]];
      passes.push([]);
    }
    passes.at(-1)!.push(output);
  }
  return passes;
}
