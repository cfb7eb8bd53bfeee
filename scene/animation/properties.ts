/** What a track can change, and how each is read and written. */

import { isGraphResource } from "../graph_resource.ts";
import type { MaterialState } from "../materials/material.ts";
import { isImage } from "../materials/values.ts";
import type { SceneObject } from "../scene_object.ts";

/** One property of one object or material. */
export interface Property {
  readonly isRotation: boolean;
  /** What it held when it was looked up. Unset if it was left at its default. */
  readonly rest: ArrayLike<number> | undefined;
  write(value: Float64Array): void;
  /** Puts back what it held. */
  restore(): void;
}

/** A field of a light or a camera. Its numbers are kept within bounds, which a spline may overshoot between its keys. */
interface Field {
  /** Default 1. */
  readonly width?: number;
  readonly least: number;
  readonly most?: number;
}

/** Stands in for a length or an angle that may not be zero. */
const TINY = 1e-6;

/** Those that can be animated. */
const FIELDS: Readonly<Record<string, Readonly<Record<string, Field>>>> = {
  light: {
    color: { width: 3, least: 0 },
    intensity: { least: 0 },
    range: { least: TINY },
    innerAngle: { least: 0 },
    outerAngle: { least: 0 },
    angularDiameter: { least: 0, most: 90 },
  },
  camera: {
    fov: { least: TINY, most: 179.9 },
    height: { least: TINY },
    near: { least: -Infinity },
    far: { least: TINY },
  },
};

/** An object's position, rotation or scale. A crowd has thousands of these, so each is one small object. */
class TransformProperty implements Property {
  readonly isRotation: boolean;
  readonly rest: Float64Array;
  readonly #object: SceneObject;
  readonly #isPosition: boolean;

  constructor(object: SceneObject, name: "position" | "rotation" | "scale") {
    const held = object[name];
    this.isRotation = name === "rotation";
    this.rest = Float64Array.from(held, (x) => this.isRotation ? x / Math.hypot(...held) : x);
    this.#object = object;
    this.#isPosition = name === "position";
  }

  write(value: Float64Array): void {
    const object = this.#object;
    if (object.removed) return;
    if (this.isRotation) object.setRotation(value[0], value[1], value[2], value[3]);
    else if (this.#isPosition) object.setPosition(value[0], value[1], value[2]);
    else object.setScale(value[0], value[1], value[2]);
  }

  restore(): void {
    this.write(this.rest);
  }
}

/** A property that takes a number or a list of them. A list that is too short leaves the rest as it was. */
function plainProperty(held: unknown, set: (value: unknown) => void): Property {
  const isList = typeof held === "object";
  const rest = isList ? Array.from(held as ArrayLike<number>) : [Number(held)];
  return {
    isRotation: false,
    rest: held === undefined ? undefined : rest,
    write: (value) => set(value.length === 1 && !isList ? value[0] : [...value, ...rest.slice(value.length)]),
    restore: () => set(held),
  };
}

function morphProperty(object: SceneObject, index: string | undefined, width: number): Property | string {
  const weights = object.morphWeights;
  const needed = index === undefined ? width : Number(index) + 1;
  if (needed > weights.length) return `its mesh has ${weights.length} morph targets`;
  if (index !== undefined && width !== 1) return "one weight takes one number";
  return plainProperty(index === undefined ? weights : weights[needed - 1], (value) => {
    if (object.removed) return;
    if (index === undefined) object.morphWeights = value as number[];
    else object.morphWeights = object.morphWeights.with(needed - 1, value as number);
  });
}

/** Looks up the property of an object that is to take values of `width` numbers, or says why it cannot. */
export function objectProperty(object: SceneObject, path: string, width: number): Property | string {
  if (path === "position" || path === "rotation" || path === "scale") return new TransformProperty(object, path);
  if (path === "visible") {
    return plainProperty(object.visible, (value) => {
      if (!object.removed) object.visible = Number(value) >= 0.5;
    });
  }
  const [part, field] = path.split(".");
  if (/^morphWeights(\.\d+)?$/.test(path)) return morphProperty(object, field, width);
  if ((part !== "light" && part !== "camera") || !Object.hasOwn(FIELDS[part], field)) {
    const fields = Object.entries(FIELDS).flatMap(([part, all]) => Object.keys(all).map((name) => `${part}.${name}`));
    return `a track can change its position, rotation, scale, visible, morphWeights, ${fields.join(", ")}`;
  }
  const owner = object[part];
  if (!owner) return `it has no ${part}`;
  const { width: wanted = 1, least, most = Infinity } = FIELDS[part][field];
  if (width !== wanted) return `that takes ${wanted} numbers, and the track has ${width}`;
  const property = plainProperty(Reflect.get(owner, field), (value) => Reflect.set(owner, field, value));
  return { ...property, write: (value) => property.write(value.map((x) => Math.min(Math.max(x, least), most))) };
}

function optionAt(options: unknown, names: readonly string[]): unknown {
  return names.reduce((holder, name) => Object(holder)[name], options);
}

/** A copy of some options with one replaced, however deep. A map that is a bare image takes its long form. */
function withOption(options: unknown, [name, ...deeper]: readonly string[], value: unknown): object {
  const fields = (isImage(options) || isGraphResource(options) ? { image: options } : options) as object;
  const field = deeper.length ? withOption(Reflect.get(fields, name), deeper, value) : value;
  return Object.freeze({ ...fields, [name]: field });
}

/** Looks up an option of a material, or says why it cannot. */
export function materialProperty(material: MaterialState, path: string): Property | string {
  const names = path.split(".");
  const holder = () => optionAt(material.options, names.slice(0, -1));
  if (typeof holder() !== "object") return `it has no ${names.slice(0, -1).join(".")}`;
  const held = optionAt(material.options, names);
  const isNumbers = held === undefined || typeof held === "number" || Array.isArray(held) || ArrayBuffer.isView(held);
  if (!isNumbers) return "that is no number, and no list of numbers";
  return plainProperty(held, (value) => {
    // An edit has passes drawn again, so a value that holds makes none. Nor does one for a map that has been taken away.
    if (!holder() || String(optionAt(material.options, names)) === String(value)) return;
    material.become(withOption(material.options, names, value));
  });
}
