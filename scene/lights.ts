import { vec3 } from "gl-matrix";
import { cannot } from "../gpu/cannot.ts";
import { GraphError } from "../gpu/error.ts";
import { LIGHT } from "../shaders/lib/lights.wgsl.ts";
import type { Value } from "../shaders/struct.ts";
import type { Vec3 } from "./camera.ts";
import { ChangeWatch } from "./change_watch.ts";
import { RowTable } from "./row_table.ts";

/**
 * A light. It is a plain object: change its fields at will. An intensity of 1 makes a white matte surface that faces it
 * show 1; for a point or a spot, at a distance of 1.
 */
export type Light =
  & {
    /** Linear. Default white. */
    color?: Vec3;
    /** Default 1. */
    intensity?: number;
    /** Whether `shadowMaps` gives it one. Default true. */
    castsShadows?: boolean;
  }
  & (
    | {
      kind: "directional";
      /** The way that the light travels. */
      direction: Vec3;
      /** How wide it looks, in degrees, which softens its shadows and its highlights. The sun is 0.53. Default 0. */
      angularDiameter?: number;
    }
    | { kind: "point"; position: Vec3; /** Where it has faded to nothing. Default: nowhere. */ range?: number }
    | {
      kind: "spot";
      position: Vec3;
      direction: Vec3;
      range?: number;
      /** From the axis to where it starts to fade, in degrees. Default 0. */
      innerAngle?: number;
      /** From the axis to its edge, in degrees. Default 45. */
      outerAngle?: number;
    }
  );

const WHITE = [1, 1, 1];
const ORIGIN = [0, 0, 0];

type LightRow = Value<typeof LIGHT>;

/** Every field that any kind of light has. */
type AnyLight = Partial<Omit<Extract<Light, { kind: "spot" }>, "kind">> & { kind: string; angularDiameter?: number };

function three(vector: Vec3, factor = 1): [number, number, number] {
  return [vector[0] * factor, vector[1] * factor, vector[2] * factor];
}

function areFinite(numbers: ArrayLike<number>): boolean {
  for (let i = 0; i < numbers.length; i++) if (!Number.isFinite(Math.fround(numbers[i]))) return false;
  return true;
}

/** A spot's edge, as the scale and offset that take the cosine from its axis to 0 outside and 1 inside. */
function coneOf({ innerAngle = 0, outerAngle = 45 }: AnyLight): [number, number] {
  const [inner, outer] = [innerAngle, outerAngle].map((degrees) => Math.cos(degrees * Math.PI / 180));
  const scale = 1 / Math.max(1e-4, inner - outer);
  return [scale, -outer * scale];
}

/** All kinds take one form, so that shaders need no branch: a directional light lies at infinity. */
function rowOf(light: AnyLight, index: number | string): LightRow {
  const { kind, color = WHITE, intensity = 1, range = Infinity, angularDiameter = 0 } = light;
  const isDirectional = kind === "directional";
  const position = isDirectional ? ORIGIN : light.position;
  const axis = kind === "point" ? WHITE : light.direction;
  if (!position || !axis || !["directional", "point", "spot"].includes(kind)) {
    const why = `a "directional" needs a direction, a "point" a position, and a "spot" both.`;
    throw new GraphError("invalid", `Cannot use light ${index} of kind "${kind}": ${why}`);
  }
  const direction = three(axis, 1 / Math.hypot(axis[0], axis[1], axis[2]));
  const row: LightRow = {
    position: isDirectional ? [...three(direction, -1), 0] : [...three(position), 1],
    remainder: three(position).map((x) => x - Math.fround(x)),
    direction,
    inverse_range_squared: isDirectional ? 0 : range ** -2,
    color: three(color, intensity),
    spread: isDirectional ? Math.tan(angularDiameter * Math.PI / 360) : 0,
    cone: kind === "spot" ? coneOf(light) : [0, 1],
  };
  if (!(angularDiameter >= 0 && angularDiameter <= 90)) {
    throw new GraphError(
      "invalid",
      `Cannot use light ${index}: its angularDiameter is ${angularDiameter}. Use 0 to 90.`,
    );
  }
  if ([row.position, direction, row.color, row.cone, [row.inverse_range_squared]].every(areFinite)) return row;
  const why = "its numbers must be finite, and neither its direction nor its range may be zero.";
  throw new GraphError("invalid", `Cannot use light ${index}: ${why}`);
}

/** A light of an object that is shown. */
export interface CarriedLight {
  readonly light: Light;
  readonly object: { readonly name: string; readonly revision: number; worldMatrix(out: Float64Array): Float64Array };
}

/** An object's scale moves and turns its light, and changes nothing else. A scale of zero leaves no way to point. */
function carriedRowOf({ light, object }: CarriedLight): LightRow {
  const label = `of object "${object.name}"`;
  const { position, direction }: AnyLight = light;
  const world = [...object.worldMatrix(new Float64Array(16))];
  const linear = [...world.slice(0, 12), 0, 0, 0, 1];
  const turned = direction && vec3.transformMat4([], three(direction), linear);
  const placed = { ...light, position: position && vec3.transformMat4([], three(position), world) };
  const isFlattened = turned && light.kind !== "point" && !vec3.length(turned);
  return rowOf(isFlattened ? { ...placed, intensity: 0 } : { ...placed, direction: turned }, label);
}

function watchLight(watch: ChangeWatch, light: AnyLight): void {
  watch.see(light);
  watch.see(light.kind);
  watch.see(light.intensity);
  watch.see(light.range);
  watch.see(light.angularDiameter);
  watch.see(light.castsShadows);
  watch.see(light.innerAngle);
  watch.see(light.outerAngle);
  watch.seeAll(light.color);
  watch.seeAll(light.position);
  watch.seeAll(light.direction);
}

/** A scene's lights as shaders read them. They are plain objects that may change at any time, so it has to look. */
export class LightTable {
  /** Counts changes. */
  revision = 0;
  readonly table: RowTable<typeof LIGHT> = new RowTable(LIGHT);
  /** In the world: those of `scene.lights`, and then those of its objects. */
  rows: readonly LightRow[] = [];
  /** The light of each row. Take positions and directions from the row: a light's own may be relative to an object. */
  lights: readonly Light[] = [];
  ambient: [number, number, number] = [0, 0, 0];
  readonly #watch = new ChangeWatch();
  readonly #carried: () => readonly CarriedLight[];

  constructor(carried: () => readonly CarriedLight[]) {
    this.#carried = carried;
  }

  /** Whether its only light, if any, is directional. */
  get sunOnly(): boolean {
    return this.rows.length === 0 || (this.rows.length === 1 && this.rows[0].position[3] === 0);
  }

  /** Takes up changes, and throws for a light that makes no sense. */
  update(lights: readonly Light[], ambient: Vec3): void {
    const watch = this.#watch;
    watch.begin();
    watch.seeAll(ambient);
    for (let i = 0; i < lights.length; i++) {
      if (!lights[i]) {
        const why = `it is ${lights[i]}, as the sun of a sky that has none is. Leave it out of scene.lights.`;
        throw cannot(`use light ${i}: ${why}`);
      }
      watchLight(watch, lights[i]);
    }
    const carried = this.#carried();
    for (let i = 0; i < carried.length; i++) {
      watchLight(watch, carried[i].light);
      watch.see(carried[i].object);
      watch.see(carried[i].object.revision);
    }
    watch.end(() => this.#pack(lights, carried, ambient));
  }

  #pack(lights: readonly Light[], carried: readonly CarriedLight[], ambient: Vec3): void {
    if (!areFinite(three(ambient))) {
      throw new GraphError("invalid", "Cannot use the ambient light: it needs three finite numbers.");
    }
    this.rows = [...lights.map(rowOf), ...carried.map(carriedRowOf)];
    this.lights = [...lights, ...carried.map(({ light }) => light)];
    this.rows.forEach((row, i) => this.table.write(i, row));
    this.ambient = three(ambient);
    this.revision++;
  }
}
