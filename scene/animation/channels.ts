import { GraphError } from "../../gpu/error.ts";
import { cached } from "../../gpu/memo.ts";
import type { Material } from "../materials/material.ts";
import type { SceneObject } from "../scene_object.ts";
import { type Clip, type Keys, keysIn } from "./clip.ts";
import { objectsFrom, ownMaterial } from "./own_materials.ts";
import { materialProperty, objectProperty, type Property } from "./properties.ts";
import { lerp, sample, slerp } from "./sampling.ts";

/** By width. */
const SCRATCH = /* @__PURE__ */ Array.from({ length: 5 }, (_, width) => new Float64Array(width));

/** Blends what several clips make of one property. The weight that they leave over goes to its rest value. */
export class Channel {
  readonly #property: Property;
  readonly #mix: typeof lerp;
  readonly #value: Float64Array;
  readonly #sample: Float64Array;
  #weight = 0;

  constructor(property: Property, width: number) {
    this.#property = property;
    this.#mix = property.isRotation ? slerp : lerp;
    this.#value = new Float64Array(width);
    this.#sample = new Float64Array(width);
  }

  /** Writes a track's value at a time, with nothing to blend. It leaves the channel's own arrays out of the cache. */
  set(keys: Keys, time: number): void {
    const value = SCRATCH[keys.width] ?? this.#value;
    sample(keys, time, this.#property.isRotation, value);
    this.#property.write(value);
  }

  /** Takes a track's value at a time, with a weight above 0. */
  add(keys: Keys, time: number, weight: number): void {
    const isFirst = this.#weight === 0;
    sample(keys, time, this.#property.isRotation, isFirst ? this.#value : this.#sample);
    this.#weight += weight;
    if (!isFirst) this.#mix(this.#value, this.#sample, 0, weight / this.#weight);
  }

  /** Writes the blend of what it has taken since the last call. */
  write(): void {
    const property = this.#property;
    const weight = this.#weight;
    this.#weight = 0;
    if (weight === 0) return property.restore();
    if (weight < 1 && property.rest) {
      const { rest } = property;
      for (let c = 0; c < this.#value.length; c++) {
        this.#sample[c] = Number.isFinite(rest[c]) ? rest[c] : this.#value[c];
      }
      this.#mix(this.#value, this.#sample, 0, 1 - weight);
    }
    property.write(this.#value);
  }
}

/** A track, and one property that it changes. */
export interface Binding {
  readonly keys: Keys;
  readonly channel: Channel;
}

/** Finds the properties that clips change, among the objects from one root down. */
export class Channels {
  readonly #root: SceneObject;
  /** By owner, and by property and width. */
  readonly #known = new Map<SceneObject | Material, Map<string, Channel>>();
  readonly #bindings = new WeakMap<Clip, readonly Binding[]>();

  constructor(root: SceneObject) {
    this.#root = root;
  }

  /** Throws for a clip that does not fit the objects. */
  bindingsOf(clip: Clip): readonly Binding[] {
    const tracks = keysIn(clip);
    return cached(this.#bindings, clip, () => {
      const findOwners = this.#ownerFinder(clip, tracks);
      return tracks.flatMap((keys) =>
        findOwners(keys).map((owner) => ({ keys, channel: this.#channelOf(owner, keys, clip) }))
      );
    });
  }

  /**
   * A key that no object has is skipped, since parts of a model may have been removed. But a clip none of whose keys is
   * there was made for another model, and goes by the names that its keys describe.
   */
  #ownerFinder(clip: Clip, tracks: readonly Keys[]): (keys: Keys) => readonly (SceneObject | Material)[] {
    const root = this.#root;
    const objects = objectsFrom(root);
    const byName = Map.groupBy(objects, ({ name }) => name);
    const byKey = Map.groupBy(objects, ({ key }) => key);
    const isForeign = !tracks.some(({ target }) => typeof target === "symbol" && byKey.has(target));
    return ({ target }) => {
      if (target === undefined) return [root];
      if (typeof target === "object") return [target];
      if (typeof target === "symbol" && !isForeign) return byKey.get(target) ?? [];
      const name = typeof target === "symbol" ? target.description : target;
      const named = name ? byName.get(name) : undefined;
      if (named) return [named[0]];
      const why = `no object at or below "${root.name}" is named "${name ?? ""}". Animate the object that add() gave.`;
      throw new GraphError("invalid", `Cannot play clip "${clip.name}": ${why}`);
    };
  }

  #channelOf(owner: SceneObject | Material, { property: path, width }: Keys, clip: Clip): Channel {
    return cached(cached(this.#known, owner, () => new Map()), `${path} ${width}`, () => {
      const isObject = "setPosition" in owner;
      const property = isObject
        ? objectProperty(owner, path, width)
        : materialProperty(ownMaterial(this.#root, owner), path);
      if (typeof property !== "string") return new Channel(property, width);
      const what = `the ${path} of ${isObject ? `object "${owner.name}"` : "a material"}`;
      throw new GraphError("invalid", `Cannot play clip "${clip.name}", which changes ${what}: ${property}.`);
    });
  }
}
