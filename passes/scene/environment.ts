import { GraphError } from "../../gpu/error.ts";
import { fixedValues } from "../../graph/custom/fixed_values.ts";
import type { Texture } from "../../graph/resources.ts";
import { ChangeWatch } from "../../scene/change_watch.ts";
import type { Vec3 } from "../../scene/camera.ts";
import type { View } from "../../scene/view.ts";
import { type Live, now } from "../live.ts";

/** Light from all around, which also shows in surfaces. What `skyLight` returns is one. Change its fields at will. */
export interface Environment {
  /** The cube that surfaces reflect. For a `pbrMaterial`, its mips are prefiltered by roughness. */
  readonly specular: Texture;
  /** The cube of diffuse light. With `brdf`, it lets it light materials other than mirrors. */
  readonly irradiance?: Texture;
  /** The table from `brdfTable`. */
  readonly brdf?: Texture;
  /** Turns it about +Y, in degrees, as `skybox` does the sky. Default 0. */
  readonly rotation?: Live<number>;
  /** Multiplies its light. Default 1. */
  readonly intensity?: Live<number>;
  /** The room that the cube shows and the `position` it was captured from, so that surfaces inside reflect it in place. */
  readonly box?: { readonly min: Vec3; readonly max: Vec3; readonly position: Vec3 };
}

const ofCubes = new WeakMap<Texture, Environment>();

/** An environment, or the one that a cube stands for. */
export function environmentOf(given: Texture | Environment): Environment {
  if ("specular" in given) return given;
  if (!ofCubes.has(given)) ofCubes.set(given, { specular: given });
  return ofCubes.get(given)!;
}

/** Throws unless its cubes are cubes. */
export function checkEnvironment({ specular, irradiance }: Environment, pass: string): void {
  for (const cube of [specular, irradiance]) {
    if (!cube || (cube.kind === "texture" && cube.dimension === "cube")) continue;
    const why = "it is not a cube texture. Convert a panorama with panoramaToCube(), or give it to skyLight().";
    throw new GraphError("invalid", `Cannot light "${pass}" with "${cube.name ?? "an image"}": ${why}`, {
      passes: [pass],
      resource: cube.resource?.name,
    });
  }
}

/** Adds to a `dependsOn` list all of an environment that is no texture. */
export function addSettings(list: unknown[], { rotation, intensity, box }: Environment): void {
  list.push(now(rotation), now(intensity));
  if (box) list.push(...Array.from(box.min), ...Array.from(box.max), ...Array.from(box.position));
}

const NOWHERE = { min: [0, 0, 0], max: [0, 0, 0], position: [0, 0, 0] };

/** The uniform of `environmentLight`, for one view. */
export function environmentUniform({ rotation = 0, intensity = 1, box }: Environment, { origin }: View): object {
  const angle = now(rotation) * Math.PI / 180;
  const { min, max, position } = box ?? NOWHERE;
  const relative = (point: Vec3) => [point[0] - origin[0], point[1] - origin[1], point[2] - origin[2]];
  return {
    rotation: [Math.cos(angle), Math.sin(angle)],
    intensity: now(intensity),
    margin: 1e-3 * (max[0] - min[0] + max[1] - min[1] + max[2] - min[2]),
    box_min: relative(min),
    box_max: relative(max),
    position: relative(position),
  };
}

/** The textures of `environmentLight`. */
export function environmentTextures({ specular, irradiance, brdf }: Environment): Record<string, Texture | undefined> {
  return { environment_specular: specular, environment_irradiance: irradiance, environment_brdf: brdf };
}

/** The values of all its bindings, which are the same object for as long as they hold, and so cost little to bind again. */
export class EnvironmentValues {
  readonly #watch = new ChangeWatch();
  #values: object = {};

  of(environment: Environment, view: View): object {
    const seen: unknown[] = [view, environment.specular, environment.irradiance, environment.brdf];
    addSettings(seen, environment);
    this.#watch.begin();
    this.#watch.seeAll(seen);
    this.#watch.end(() => {
      const uniform = environmentUniform(environment, view);
      this.#values = fixedValues({ ...environmentTextures(environment), environment: uniform });
    });
    return this.#values;
  }
}
