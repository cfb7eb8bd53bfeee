import type { Contents } from "./contents.ts";
import { LARGE } from "./large.ts";
import type { Bounds } from "./mesh.ts";

/** A box is six numbers: its least corner and then its greatest. */
const EMPTY = [Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity];

/** How many slots, or boxes of the level below, one box of a {@linkcode BoxPyramid} is around. */
const FAN = 8;

/** Grows a box until it holds a slot's object, if that is shown. */
function encloseShown({ entries, transforms }: Contents, slot: number, box: Float64Array): void {
  const entry = entries[slot];
  if (entry?.mesh && entry.shown) transforms.enclose(slot, box);
}

/** The box around all that is shown, from a look at every object. */
function boxAroundAll(contents: Contents): Float64Array {
  const box = Float64Array.from(EMPTY);
  for (let slot = 0; slot < contents.entries.length; slot++) {
    // Most objects lie within what is there already, and their spheres show that cheaply.
    if (!contents.transforms.isWithin(slot, box)) encloseShown(contents, slot, box);
  }
  return box;
}

/** Boxes around runs of slots, boxes around runs of those, and so on up to one. A move changes one box a level at most. */
class BoxPyramid {
  /** How many slots it has room for. */
  readonly capacity: number;
  readonly #contents: Contents;
  readonly #levels: Float64Array[] = [];
  readonly #box = new Float64Array(6);

  constructor(contents: Contents) {
    this.#contents = contents;
    this.capacity = contents.transforms.capacity;
    for (let count = this.capacity; count > 1;) {
      count = Math.ceil(count / FAN);
      this.#levels.push(new Float64Array(6 * count));
      for (let index = 0; index < count; index++) this.#refit(this.#levels.length - 1, index);
    }
  }

  get top(): Float64Array {
    return this.#levels.at(-1)!;
  }

  takeMove(slot: number): void {
    let index = slot;
    for (let level = 0; level < this.#levels.length; level++) {
      index = Math.floor(index / FAN);
      if (!this.#refit(level, index)) return;
    }
  }

  /** Works out one box again, and says whether it has changed. */
  #refit(level: number, index: number): boolean {
    const box = this.#box;
    for (let c = 0; c < 6; c++) box[c] = EMPTY[c];
    for (let part = FAN * index; part < FAN * (index + 1); part++) {
      if (level === 0) encloseShown(this.#contents, part, box);
      else this.#encloseBox(this.#levels[level - 1], 6 * part);
    }
    const boxes = this.#levels[level];
    let isChanged = false;
    for (let c = 0; c < 6; c++) {
      isChanged ||= boxes[6 * index + c] !== box[c];
      boxes[6 * index + c] = box[c];
    }
    return isChanged;
  }

  #encloseBox(boxes: Float64Array, at: number): void {
    if (at >= boxes.length) return;
    const box = this.#box;
    for (let c = 0; c < 3; c++) {
      box[c] = Math.min(box[c], boxes[at + c]);
      box[3 + c] = Math.max(box[3 + c], boxes[at + 3 + c]);
    }
  }
}

/** The box around all that a scene shows. It is worked out only when it is asked for after an edit. */
export class SceneBounds {
  readonly #contents: Contents;
  #revision = -1;
  #bounds: Bounds | undefined;
  /** Set while a large scene changes little at a time. */
  #pyramid: BoxPyramid | undefined;

  constructor(contents: Contents) {
    this.#contents = contents;
  }

  get current(): Bounds | undefined {
    const contents = this.#contents;
    contents.update();
    if (contents.revision === this.#revision) return this.#bounds;
    const box = this.#boxNow();
    this.#revision = contents.revision;

    const known = this.#bounds && [...this.#bounds.min, ...this.#bounds.max];
    if (box[0] > box[3]) this.#bounds = undefined;
    else if (box.some((x, i) => x !== known?.[i])) {
      this.#bounds = { min: [box[0], box[1], box[2]], max: [box[3], box[4], box[5]] };
    }
    return this.#bounds;
  }

  #boxNow(): Float64Array {
    const contents = this.#contents;
    const { size, transforms } = contents;
    const moved = size >= LARGE.objects && contents.logMoves().since(this.#revision, LARGE.share * size);
    if (!moved) {
      this.#pyramid = undefined;
      return boxAroundAll(contents);
    }
    if (this.#pyramid?.capacity !== transforms.capacity) this.#pyramid = new BoxPyramid(contents);
    else for (let i = 0; i < moved.length; i++) this.#pyramid.takeMove(moved[i]);
    return this.#pyramid.top;
  }
}
