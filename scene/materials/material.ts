import { EditLog } from "../../gpu/edit_log.ts";
import { GraphError } from "../../gpu/error.ts";
import { updateImage } from "../../gpu/image_revision.ts";
import type { ShaderInfo } from "../../shaders/shader_info.ts";
import { isGraphResource } from "../graph_resource.ts";
import type { Numbers } from "./parameters.ts";
import type { MaterialProgram } from "./program.ts";
import { type BoundValues, isGpuObject, isImage } from "./values.ts";

/** The fixed-function part of a `ShaderInfo`. */
export type RenderStates = Pick<
  ShaderInfo,
  "rasterizer" | "depth" | "depthWrite" | "depthBias" | "stencil" | "blend" | "colorWrite" | "alphaToCoverage"
>;

/** How a surface looks. Any number of objects and scenes can share one. */
export interface Material<Options = unknown> {
  /** What it was made with, and has been set to since. */
  readonly options: Readonly<Options>;
  /** Changes some of its options, for every object that has it. */
  set(changes: Partial<Options>): void;
}

/** All that a draw takes from a material at one moment. */
export interface MaterialVariant extends BoundValues {
  /** Materials whose variants have one key share draws. Under the same key, only numbers and uniforms can change. */
  readonly key: string;
  /** Whether it has values that are not part of its key, which is then its own. */
  readonly hasOwnValues: boolean;
  /** The same in all the variants of one material. */
  readonly materialId: number;
  readonly program: MaterialProgram;
  readonly states: RenderStates & Pick<ShaderInfo, "topology">;
  readonly numbers: Numbers;
  /** The name of its environment among the pass's `probes`, if it chose one. */
  readonly probe: string | undefined;
  readonly order: number;
}

/** Whether some states blend in any target. */
export function blends({ blend }: RenderStates): boolean {
  return Array.isArray(blend) ? blend.some(Boolean) : !!blend;
}

/** A setting for one colour target, whether it is given for each or once for all. */
export function forTarget<T>(setting: T | readonly T[], location: number): T {
  return Array.isArray(setting) ? setting[location] : setting as T;
}

/** Every edit to a material. */
export const materialEdits: EditLog = /* @__PURE__ */ new EditLog();

function isShader(value: object): boolean {
  return "source" in value && (typeof value.source === "string" || typeof value.source === "function");
}

/**
 * A copy that later changes to the original leave alone. Shaders, handles and GPU objects stay themselves, and so do
 * images, whose pixels may be new each time that they are handed over.
 */
function snapshot(value: unknown): unknown {
  if (typeof value !== "object" || !value) return value;
  if (ArrayBuffer.isView(value)) return (value as Float32Array).slice();
  if (Array.isArray(value)) return Object.freeze(value.map(snapshot));
  if (isImage(value)) updateImage(value);
  if (isImage(value) || isGraphResource(value) || isGpuObject(value) || isShader(value)) return value;
  return snapshotFields(value);
}

function snapshotFields<T extends object>(object: T): T {
  const copy: Record<string, unknown> = {};
  for (const [name, field] of Object.entries(object)) copy[name] = snapshot(field);
  return Object.freeze(copy) as T;
}

/** What one sort of material makes of its options. */
export interface MaterialRecipe<Options> {
  /** `self` tells it from other materials. */
  variantOf(options: Options, self: object): MaterialVariant;
  /** Its options after a `set`. Default: the changes replace those of the same name. */
  merge?(options: Options, changes: Partial<Options>): Options;
}

/** Implements {@linkcode Material}. */
export class MaterialState<Options = unknown> implements Material<Options> {
  /** Another object after every change. */
  variant: MaterialVariant;
  /** The count of {@linkcode materialEdits} after its latest. */
  editedAt = 0;
  readonly #recipe: MaterialRecipe<Options>;
  #options: Readonly<Options>;

  constructor(options: Options & object, recipe: MaterialRecipe<Options>, { isSnapshot = false } = {}) {
    this.#recipe = recipe;
    this.#options = isSnapshot ? options : snapshotFields(options);
    this.variant = recipe.variantOf(this.#options, this);
  }

  get options(): Readonly<Options> {
    return this.#options;
  }

  set(changes: Partial<Options>): void {
    const copied = snapshotFields(changes);
    this.become(Object.freeze(this.#recipe.merge?.(this.#options, copied) ?? { ...this.#options, ...copied }));
  }

  /** Another material with the same options. */
  copy(): MaterialState<Options> {
    return new MaterialState<Options>(this.#options as Options & object, this.#recipe, { isSnapshot: true });
  }

  /** Takes options that nobody will change. Their images are not taken to have new pixels. */
  become(options: Readonly<Options>): void {
    this.variant = this.#recipe.variantOf(options, this);
    this.#options = options;
    materialEdits.add(this);
    this.editedAt = materialEdits.count;
  }
}

/** Checks that something given as a material is one. */
export function materialState(material: Material): MaterialState {
  if (material instanceof MaterialState) return material;
  throw new GraphError("invalid", "Cannot use that as a material. Make one with litMaterial() or its like.");
}
