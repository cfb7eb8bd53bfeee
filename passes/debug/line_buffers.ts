import type { KeptList } from "./kept_segments.ts";
import { contentsOf, type DebugLines } from "./shape_set.ts";
import { capacityFor, type SegmentList, ShrinkTimer } from "./segment_list.ts";

/** Bytes a segment. */
const POINTS = 24;
const STYLES = 8;

/** A buffer of points has a spare one at each end, so that every point has two neighbours to be read with. */
const SPARE = /* @__PURE__ */ (() => POINTS / 2)();

/** Where a vertex finds its own point, the one before and the one after. */
const POINT_OFFSETS = /* @__PURE__ */ (() => [SPARE, 0, 2 * SPARE])();

/** Past this many writes, changes this few segments apart go up together: a call costs more than the bytes between. */
const FEW_WRITES = 32;
const SMALL_GAP = 256;

/** One kind of lines on the GPU: the points of kept segments, then of per-frame ones. */
export class LineBuffer {
  buffer: GPUBuffer | undefined;
  /** The low parts of the points, laid out as they are. It exists only once a list has some. */
  lows: GPUBuffer | undefined;
  /** The style of each point. It exists only once they have been mixed. */
  styles: GPUBuffer | undefined;
  /** In segments. */
  #capacity = 0;
  /** How many segments are kept. */
  kept = 0;
  /** How many there are in all. */
  count = 0;
  /** The style of all of them, unless they are `mixed`. */
  packed = 0;
  mixed = false;
  /** Counts the changes to its buffers and its style: to all that a draw goes by, but for the counts. */
  revision = 0;
  readonly #device: GPUDevice;
  readonly #queue: GPUQueue;
  readonly #shrink = new ShrinkTimer();
  /** The kept list that the buffer has, as of which change, and for how many of its segments it has styles. */
  #list: SegmentList | undefined;
  #changed = 0;
  #styled = 0;

  constructor(device: GPUDevice) {
    this.#device = device;
    this.#queue = device.queue;
  }

  /** Whether its points have low parts. */
  get precise(): boolean {
    return this.lows !== undefined;
  }

  /** Sets the vertex buffers that `lineShader` lists. */
  bind(pass: GPURenderPassEncoder, { biased }: { readonly biased: boolean }): void {
    const count = biased ? POINT_OFFSETS.length : 1;
    const firstLow = count + Number(this.mixed);
    for (let i = 0; i < count; i++) {
      pass.setVertexBuffer(i, this.buffer!, POINT_OFFSETS[i]);
      if (this.lows) pass.setVertexBuffer(firstLow + i, this.lows, POINT_OFFSETS[i]);
    }
    if (this.mixed) pass.setVertexBuffer(count, this.styles!);
  }

  #create(size: number): GPUBuffer {
    this.revision++;
    const usage = GPUBufferUsage.VERTEX | GPUBufferUsage.COPY_DST;
    return this.#device.createBuffer({ label: "debug lines", size, usage });
  }

  #fit(count: number): void {
    const capacity = this.#capacity;
    if (!this.#shrink.isDue(count, capacity) && count <= capacity) return;
    const wanted = count && capacityFor(count);
    this.buffer?.destroy();
    this.lows?.destroy();
    this.styles?.destroy();
    this.lows = undefined;
    this.styles = undefined;
    this.buffer = wanted ? this.#create(wanted * POINTS + 2 * SPARE) : undefined;
    this.#capacity = wanted;
    this.revision++;
    this.#list = undefined;
  }

  #writePoints(list: SegmentList, first: number, end: number, at: number): void {
    if (end <= first) return;
    const queue = this.#queue;
    const length = (end - first) * 6;
    queue.writeBuffer(this.buffer!, SPARE + at * POINTS, list.points, first * 6, length);
    if (!this.lows) return;
    if (list.lows) queue.writeBuffer(this.lows, SPARE + at * POINTS, list.lows, first * 6, length);
    else queue.writeBuffer(this.lows, SPARE + at * POINTS, new Float32Array(length), 0, length);
  }

  #writeStyles(list: SegmentList, first: number, at: number): void {
    const points = (list.count - first) * 2;
    if (points) {
      this.#queue.writeBuffer(this.styles!, at * STYLES, list.styles(), first * 2, points);
    }
  }

  #writeChanges({ list, parts }: KeptList): void {
    let first = 0;
    let end = 0;
    let writes = 0;
    for (let i = 0; i < parts.length; i++) {
      const part = parts[i];
      if (part.changed <= this.#changed) continue;
      if (part.first - end > (writes < FEW_WRITES ? 0 : SMALL_GAP)) {
        this.#writePoints(list, first, end, first);
        writes++;
        first = part.first;
      }
      end = part.first + part.count;
    }
    this.#writePoints(list, first, end, first);
  }

  /** Uploads what has changed in `source`, and all of `perFrame`. */
  upload(source: KeptList, perFrame: SegmentList): void {
    const { list } = source;
    const kept = list.count;
    const count = kept + perFrame.count;
    this.#fit(count);
    this.kept = kept;
    this.count = count;
    if (!count) return;
    const packed = kept ? list.packed : perFrame.packed;
    const mixed = list.mixed || perFrame.mixed || (count > kept && perFrame.packed !== packed);
    if (packed !== this.packed || mixed !== this.mixed) this.revision++;
    this.packed = packed;
    this.mixed = mixed;
    // A new buffer is all zeros, which is right for every point that went up before it was needed.
    if (list.lows || perFrame.lows) this.lows ??= this.#create(this.buffer!.size);

    if (list !== this.#list) {
      this.#writePoints(list, 0, kept, 0);
      this.#styled = 0;
    } else if (source.changed !== this.#changed) this.#writeChanges(source);
    this.#list = list;
    this.#changed = source.changed;
    this.#writePoints(perFrame, 0, perFrame.count, kept);
    if (!this.mixed) return;
    this.styles ??= this.#create(this.#capacity * STYLES);
    this.#writeStyles(list, this.#styled, this.#styled);
    this.#styled = kept;
    this.#writeStyles(perFrame, 0, kept);
  }
}

/** One graph's copy of a `DebugLines`, shared by all its passes that draw them. */
export class LineBuffers implements Disposable {
  readonly #contents: ReturnType<typeof contentsOf>;
  readonly #byKind: readonly LineBuffer[];
  #frame = -1;

  constructor(device: GPUDevice, lines: DebugLines) {
    this.#contents = contentsOf(lines);
    this.#byKind = this.#contents.perFrame.lists.map(() => new LineBuffer(device));
  }

  /** The buffers by kind, brought up to date by the first call in a frame. */
  inFrame(frame: number): readonly LineBuffer[] {
    if (frame === this.#frame) return this.#byKind;
    const { perFrame, kept } = this.#contents;
    kept.update();
    for (let kind = 0; kind < this.#byKind.length; kind++) {
      const isUnused = !this.#byKind[kind].buffer && !kept.byKind[kind].list.count && !perFrame.lists[kind].count;
      if (!isUnused) this.#byKind[kind].upload(kept.byKind[kind], perFrame.lists[kind]);
    }
    this.#frame = frame;
    return this.#byKind;
  }

  /** All that it holds on the GPU. */
  get gpuObjects(): (GPUBuffer | undefined)[] {
    return this.#byKind.flatMap(({ buffer, lows, styles }) => [buffer, lows, styles]);
  }

  [Symbol.dispose](): void {
    for (const buffer of this.gpuObjects) buffer?.destroy();
  }
}
