import { cannot } from "../../gpu/cannot.ts";
import type { GraphErrorCode } from "../../gpu/error.ts";
import { formatInfo, isDepthOrStencil, mipSide } from "../../gpu/formats.ts";
import type { TextureData } from "../../gpu/texture_data.ts";
import type { CompiledGraph } from "../compile/compile.ts";
import { cellsOf, rangeOf } from "../compile/memories.ts";
import { type Memory, mipOf, type Range, type Shape } from "../compile/model.ts";
import { isCount } from "../handles.ts";
import type { Handle, Region, Size, Texture } from "../resources.ts";
import { contains, sameVersion } from "./declared.ts";
import type { Executor } from "./executor.ts";
import { codeOf, scoped } from "./faults.ts";
import { fillArrays, readFormat, recordRead, type Selection } from "./read.ts";

function refuse(handle: Handle, why: string, code?: GraphErrorCode): Error {
  return cannot(`read "${handle.name}": ${why}`, handle.resource.name, code);
}

/** The part of an output that `handle` names. One that does not choose its mips gets those that are written. */
function locate({ end }: CompiledGraph, handle: Handle): { memory: Memory; range: Range } {
  for (const { handle: output, memory, range: listed } of end.task.accesses) {
    if (!sameVersion(output, handle)) continue;
    const range = rangeOf(handle, memory.shape, false);
    const whole = (mip: number) => {
      const cells = end.inputs.filter((state) => state.memory === memory && mipOf(state) === mip).map(({ cell }) =>
        cell
      );
      const part = { ...range, mip, mips: 1 };
      const hasSlices = !memory.shape.dimension || mip === range.mip || (handle as Texture).dimension === "3d";
      return hasSlices && contains(listed, part) && cellsOf(memory, part).every((cell) => cells.includes(cell));
    };
    let mips = 0;
    while (whole(range.mip + mips)) mips++;
    if (mips < range.mips) continue;
    return { memory, range: handle.kind === "texture" && handle.range.mips === undefined ? { ...range, mips } : range };
  }
  throw refuse(
    handle,
    "it is not an output, so its memory may be reused. Read a version that is one, or add it to the graph's outputs.",
  );
}

/** A region with its defaults, checked. */
function rectangleOf(
  region: Region,
  { handle, shape, size }: { handle: Handle; shape: Shape; size: Size },
): Required<Region> {
  const { x, y, width = 1, height = 1 } = region;
  if (!shape.format || formatInfo(shape.format).block[0] > 1) {
    throw refuse(handle, "only an uncompressed texture has regions. Read all of it.");
  }
  const [right, bottom] = size;
  const isWhole = isCount(x, 0) && isCount(y, 0) && isCount(width) && isCount(height);
  if (isWhole && x + width <= right && y + height <= bottom) return { x, y, width, height };
  throw refuse(
    handle,
    `${width}x${height} at ${x}, ${y} is no region of its ${right}x${bottom}. Use whole pixels inside it.`,
  );
}

/** What a read takes, checked. */
function select({ finished, services }: Executor, handle: Handle, region: Region | undefined): Selection {
  const { memory, memory: { shape }, range } = locate(finished!.compiled, handle);
  const scaled = services.scales?.sizeIn(memory, range);
  const size: Size = scaled ?? [mipSide(shape.width, range.mip), mipSide(shape.height, range.mip)];
  const rectangle = region && rectangleOf(region, { handle, shape, size });
  const isColor = handle.kind === "texture" && !isDepthOrStencil(handle.format);
  if (isColor && (handle.unresolved || shape.samples > 1)) {
    throw refuse(handle, "single samples cannot be read back. Use a texture of the graph's own, without samples().");
  }
  return { memory, range: region ? { ...range, mips: 1 } : range, rectangle, size, isPart: !!(region ?? scaled) };
}

/** After a failed wait on the GPU. If a lost device is the cause, WebGPU reports that a moment later. */
async function lossOrMoment(device: GPUDevice): Promise<void> {
  const { promise, resolve } = Promise.withResolvers<void>();
  const timer = setTimeout(resolve, 100);
  await Promise.race([device.lost, promise]);
  clearTimeout(timer);
}

/** Reads an output of the latest frame. */
export async function readOutput(
  executor: Executor,
  handle: Handle,
  region?: Region,
): Promise<TextureData | ArrayBuffer> {
  const { device, faults, finished } = executor;
  if (!finished) {
    await faults.settle();
    throw refuse(handle, "no frame has finished, or the last one failed. Call execute() first.");
  }
  const selection = select(executor, handle, region);
  using owner = new DisposableStack();
  const reading = { device, encoder: device.createCommandEncoder(), objects: finished.objects, owner, bands: [] };
  let levels: ArrayBuffer[] = [];
  const copied = scoped(device, () => {
    levels = recordRead(reading, selection).map(({ buffer }) => buffer);
    device.queue.submit([reading.encoder.finish()]);
  });
  const [, failure] = await Promise.all([faults.settle(), copied]);
  if (failure) throw refuse(handle, failure.message.trim(), codeOf(failure));
  try {
    await fillArrays(reading);
  } catch (error) {
    await lossOrMoment(device);
    faults.raise();
    throw refuse(handle, String(error), "gpu");
  }
  return handle.kind === "buffer" ? levels[0] : imageOf(handle, selection, levels);
}

function imageOf(handle: Texture, selection: Selection, levels: readonly ArrayBuffer[]): TextureData {
  const { range, rectangle, size } = selection;
  const format = readFormat(selection);
  const { dimension } = handle;
  const [data, ...mips] = levels.map((bytes) => new (formatInfo(format).array)(bytes));
  const fixed = handle.resource.data;
  const premultiplied = fixed ? fixed.premultiplied : /^(rgba|bgra|rgb10a2)/.test(format);
  return {
    format,
    width: rectangle?.width ?? size[0],
    height: rectangle?.height ?? size[1],
    dimension,
    layers: range.layers,
    data,
    mips,
    ...premultiplied && { premultiplied },
  };
}
