/**
 * Finds the objects in a frustum without looking at the others.
 *
 * It is a k-d tree over the centres of their spheres, with a box around the spheres at each node. An object that moves
 * within its leaf's box costs one test. One that leaves it is put in again from the root, and boxes grow on the way. When
 * a leaf overflows, the highest lopsided node above it is built again, as in a scapegoat tree.
 */

import { LARGE } from "../../scene/large.ts";
import type { Transforms } from "../../scene/transforms.ts";
import { appendInside, PLANES } from "./frustum.ts";

/** A node is lopsided when one child has more than this share of its objects. */
const LOPSIDED = 0.8;

/** An object that has left its leaf gets so many of its radii as room in the next, since it will likely move again. */
const MOVERS_ROOM = 3;

/** For so many objects that have moved, it keeps a copy of the leaf's box. */
const MOST_MOVERS = 8192;

/** From how many objects the place of a split is estimated. */
const SAMPLES = 31;

class Node {
  /** Its least corner and then its greatest. */
  readonly box = Float64Array.of(Infinity, Infinity, Infinity, -Infinity, -Infinity, -Infinity);
  readonly parent: Node | undefined;
  /** How many objects lie in it or below it. */
  count = 0;
  /** Of a leaf: the first `count` are its objects. */
  slots: Uint32Array | undefined;
  /** Of any other node: those whose centres lie below and above `split` on `axis`. */
  children: readonly [Node, Node] | undefined;
  axis = 0;
  split = 0;

  constructor(parent: Node | undefined) {
    this.parent = parent;
  }
}

function encloseSphere(box: Float64Array, spheres: Float64Array, at: number, radii = 1): void {
  const reach = radii * spheres[at + 3];
  for (let c = 0; c < 3; c++) {
    box[c] = Math.min(box[c], spheres[at + c] - reach);
    box[3 + c] = Math.max(box[3 + c], spheres[at + c] + reach);
  }
}

function encloseBox(box: Float64Array, other: Float64Array): void {
  for (let c = 0; c < 3; c++) {
    box[c] = Math.min(box[c], other[c]);
    box[3 + c] = Math.max(box[3 + c], other[3 + c]);
  }
}

/** Where a box lies. One whose numbers have overflowed counts as lying across. */
function sideOf(box: Float64Array, planes: Float64Array): "outside" | "inside" | "across" {
  let isInside = true;
  for (let at = 0; at < PLANES; at += 4) {
    let least = planes[at + 3];
    let most = least;
    for (let c = 0; c < 3; c++) {
      const low = planes[at + c] * box[c];
      const high = planes[at + c] * box[3 + c];
      least += Math.min(low, high);
      most += Math.max(low, high);
    }
    if (most < 0) return "outside";
    isInside &&= least >= 0;
  }
  return isInside ? "inside" : "across";
}

/** Appends the slots in a node or below it. */
function appendAll({ children, slots, count }: Node, out: Uint32Array, end: number): number {
  if (children) return appendAll(children[1], out, appendAll(children[0], out, end));
  for (let i = 0; i < count; i++) out[end + i] = slots![i];
  return end + count;
}

/** Objects that are being sorted into nodes. Their spheres are copied, so that each step reads memory in order. */
class Pile {
  readonly slots: Uint32Array;
  readonly spheres: Float64Array;

  constructor(slots: Uint32Array, spheres: Float64Array) {
    this.slots = slots;
    this.spheres = new Float64Array(4 * slots.length);
    for (let i = 0; i < slots.length; i++) {
      for (let c = 0; c < 4; c++) this.spheres[4 * i + c] = spheres[4 * slots[i] + c];
    }
  }

  /** About the median of a range, on the axis along which that is widest. */
  medianOf(start: number, end: number): { axis: number; split: number } {
    const samples = new Float64Array(SAMPLES);
    let best = { axis: 0, split: 0, width: -1 };
    for (let axis = 0; axis < 3; axis++) {
      for (let i = 0; i < SAMPLES; i++) {
        samples[i] = this.spheres[4 * Math.floor(start + (end - start) * i / SAMPLES) + axis];
      }
      samples.sort();
      const width = samples[SAMPLES - 1] - samples[0];
      if (width > best.width) best = { axis, split: samples[SAMPLES >> 1], width };
    }
    return best;
  }

  /** Puts those below a split first, and says where the others start. Ties go to both sides, and neither is empty. */
  partition(start: number, end: number, { axis, split }: Node): number {
    const { spheres } = this;
    let low = start;
    let high = end - 1;
    while (true) {
      while (low < high && spheres[4 * low + axis] < split) low++;
      while (low < high && spheres[4 * high + axis] > split) high--;
      if (low >= high) break;
      this.#swap(low, high);
      low++;
      high--;
    }
    if (low === high && spheres[4 * low + axis] < split) low++;
    return Math.min(Math.max(low, start + 1), end - 1);
  }

  #swap(a: number, b: number): void {
    const { slots, spheres } = this;
    const slot = slots[a];
    slots[a] = slots[b];
    slots[b] = slot;
    for (let c = 0; c < 4; c++) {
      const number = spheres[4 * a + c];
      spheres[4 * a + c] = spheres[4 * b + c];
      spheres[4 * b + c] = number;
    }
  }
}

/** A tree of some of a scene's objects. */
export class CullingTree {
  readonly #transforms: Transforms;
  readonly #root = new Node(undefined);
  readonly #leafSize = LARGE.leaf;
  /** By slot. */
  readonly #leaves: (Node | undefined)[] = [];
  /**
   * By the slot of an object that has moved: a box that its leaf's holds. The copies lie together in memory, where each
   * leaf of a large tree is several cache misses away.
   */
  readonly #rooms = new Map<number, Float64Array>();

  /** It takes `slots` over. */
  constructor(transforms: Transforms, slots: Uint32Array) {
    this.#transforms = transforms;
    this.#reserve(slots.reduce((most, slot) => Math.max(most, slot), 0));
    this.#build(this.#root, new Pile(slots, transforms.spheres), 0, slots.length);
  }

  /** An array with gaps would be slow. */
  #reserve(slot: number): void {
    while (this.#leaves.length <= slot) this.#leaves.push(undefined);
  }

  /** Makes a node that of a range of a pile. Leaves are left with room to spare. */
  #build(node: Node, pile: Pile, start: number, end: number): void {
    const { box } = node;
    node.count = end - start;
    if (node.count <= 0.75 * this.#leafSize) {
      node.children = undefined;
      node.slots = new Uint32Array(this.#leafSize);
      box.fill(Infinity, 0, 3).fill(-Infinity, 3);
      for (let i = start; i < end; i++) {
        node.slots[i - start] = pile.slots[i];
        this.#leaves[pile.slots[i]] = node;
        encloseSphere(box, pile.spheres, 4 * i);
      }
      return;
    }
    const { axis, split } = pile.medianOf(start, end);
    const below = new Node(node);
    const above = new Node(node);
    node.axis = axis;
    node.split = split;
    node.slots = undefined;
    node.children = [below, above];
    const middle = pile.partition(start, end, node);
    this.#build(below, pile, start, middle);
    this.#build(above, pile, middle, end);
    box.set(below.box);
    encloseBox(box, above.box);
  }

  /** Whether it has an object, and is quick to tell that its move needs no `put`. */
  hasRoomFor(slot: number): boolean {
    const room = this.#rooms.get(slot);
    return !!room && this.#transforms.isWithin(slot, room);
  }

  /** Takes in an object, or its move. */
  put(slot: number): void {
    this.#reserve(slot);
    const leaf = this.#leaves[slot];
    if (leaf && this.#transforms.isWithin(slot, leaf.box)) {
      if (this.#rooms.size < MOST_MOVERS) this.#rooms.set(slot, leaf.box.slice());
      return;
    }
    this.delete(slot);

    const { spheres } = this.#transforms;
    let node = this.#root;
    while (true) {
      encloseSphere(node.box, spheres, 4 * slot, leaf ? MOVERS_ROOM : 1);
      node.count++;
      if (!node.children) break;
      const { 0: below, 1: above } = node.children;
      const centre = spheres[4 * slot + node.axis];
      const goesBelow = centre === node.split ? below.count < above.count : centre < node.split;
      node = goesBelow ? below : above;
    }
    node.slots![node.count - 1] = slot;
    this.#leaves[slot] = node;
    if (node.count === this.#leafSize) this.#makeRoom(node);
  }

  #makeRoom(leaf: Node): void {
    this.#rooms.clear(); // boxes shrink only here
    let top = leaf;
    for (let node = leaf; node.parent; node = node.parent) {
      if (node.count > LOPSIDED * node.parent.count) top = node.parent;
    }
    const slots = new Uint32Array(top.count);
    appendAll(top, slots, 0);
    this.#build(top, new Pile(slots, this.#transforms.spheres), 0, slots.length);
    // Some may have moved, and not yet been put. They now lie within their leaves, so `put` will grow nothing for them.
    for (let node = top; node.parent; node = node.parent) encloseBox(node.parent.box, node.box);
  }

  /** Takes out an object, if it is there. */
  delete(slot: number): void {
    const leaf = this.#leaves[slot];
    if (!leaf) return;
    this.#rooms.delete(slot);
    const slots = leaf.slots!;
    slots[slots.indexOf(slot)] = slots[leaf.count - 1];
    this.#leaves[slot] = undefined;
    for (let node: Node | undefined = leaf; node; node = node.parent) node.count--;
  }

  /** Writes the slots whose spheres touch a frustum, in no order, and says how many. Unset if `out` may be too short. */
  find(planes: Float64Array, out: Uint32Array): number | undefined {
    const { spheres } = this.#transforms;
    const stack = [this.#root];
    let end = 0;
    while (stack.length) {
      const node = stack.pop()!;
      const side = node.count ? sideOf(node.box, planes) : "outside";
      if (side === "outside") continue;
      if (side === "across" && node.children) stack.push(node.children[0], node.children[1]);
      else if (end + node.count > out.length) return undefined;
      else if (side === "inside") end = appendAll(node, out, end);
      else end = appendInside(node as { slots: Uint32Array; count: number }, spheres, planes, out, end);
    }
    return end;
  }
}
