import { GraphError } from "../../../gpu/error.ts";
import { dataBuffer } from "../../../graph/declare.ts";
import { type Group, group } from "../../../graph/passes.ts";
import type { Buffer } from "../../../graph/resources.ts";
import type { Camera } from "../../../scene/camera.ts";
import { ChangeWatch } from "../../../scene/change_watch.ts";
import type { Bounds } from "../../../scene/mesh.ts";
import { RowTable } from "../../../scene/row_table.ts";
import { dataOf, type Scene } from "../../../scene/scene.ts";
import { type Live, now } from "../../live.ts";
import type { Lighting, LightingValues } from "../../scene/lighting.ts";
import type { ScenePassOptions } from "../../scene/options.ts";
import { NO_SHADOW, type ShadowRow } from "./light_space.ts";
import { ShadowAtlas } from "./shadow_atlas.ts";
import { MOST_CASCADES, MOST_SUNS, SHADOW_ROW, shadowPiece } from "./shadows.wgsl.ts";

/** Describes the shadows of a scene's lights. */
export interface ShadowOptions {
  /** Its lights cast the shadows, and so do its objects. */
  readonly scene: Scene;
  /** A directional light's shadows are finest near this. Without it, one map holds the whole scene. */
  readonly camera?: Camera;
  /** The side of a directional light's map, in texels. A lamp's tiles have a quarter of it. Default 2048. */
  readonly size?: number;
  /** With a camera: how many maps a directional light has, up to 8. Each is a quarter as wide as the next. Default 4. */
  readonly cascades?: number;
  /** What the maps must hold. Default `scene.bounds`, which knows nothing of what the GPU moves. */
  readonly bounds?: Live<Bounds>;
  /** As for the scene pass, if `displace` or `surface` pieces take values from it. */
  readonly values?: ScenePassOptions["values"];
  /** Default `"shadows"`. */
  readonly name?: string;
}

/** WebGPU's default limit on the layers of a texture. */
const MOST_LAMPS = 256;

const UNIT_BOX: Bounds = { min: [-1, -1, -1], max: [1, 1, 1] };

function mistakeIn({ scene, size = 2048, cascades = 1 }: ShadowOptions): string | undefined {
  if (!scene) return "they have no scene. Give them one";
  if (!(Number.isInteger(size) && size >= 64)) return `their size is ${size}. Use whole texels, from 64`;
  const isCount = Number.isInteger(cascades) && cascades >= 1 && cascades <= MOST_CASCADES;
  if (!isCount) return `they have ${cascades} cascades. Use 1 to ${MOST_CASCADES}`;
}

/** A table of rows, and the buffer that holds it. */
class Rows {
  readonly table = new RowTable(SHADOW_ROW);
  readonly buffer: Buffer;
  /** Each row as it was last written. */
  readonly #written: string[] = [];

  constructor(name: string) {
    const { table } = this;
    table.reserve(MOST_SUNS);
    this.buffer = dataBuffer(name, {
      bytes: () => table.bytes,
      revision: () => table.revision,
      changes: (since) => table.changes(since),
    });
  }

  /** A row that is as it was is left alone, so that its readers can rest. */
  write(index: number, row: ShadowRow): void {
    const text = row === NO_SHADOW ? "none" : JSON.stringify(row);
    if (text !== this.#written[index]) this.table.write(index, row);
    this.#written[index] = text;
  }
}

/** Keeps the maps and their rows in step with a scene's lights. */
class Shadows {
  /** How many suns and lamps there are maps for. */
  shape = "";
  atlas!: ShadowAtlas;
  values!: LightingValues;
  readonly #options: ShadowOptions;
  readonly #name: string;
  readonly #lightsWatch = new ChangeWatch();
  readonly #placesWatch = new ChangeWatch();
  /** The indices of the lights that cast. */
  #suns: number[] = [];
  #lamps: number[] = [];
  readonly #byLight: Rows;
  readonly #bySun: Rows;

  constructor(name: string, options: ShadowOptions) {
    this.#name = name;
    this.#options = options;
    this.#byLight = new Rows(`${name} rows`);
    this.#bySun = new Rows(`${name} suns`);
  }

  /** Follows the lights alone, which is enough to know the textures. */
  followLights(): this {
    const { scene } = this.#options;
    const { lights } = dataOf(scene);
    lights.update(scene.lights, scene.ambient);
    this.#lightsWatch.begin();
    this.#lightsWatch.see(lights.revision);
    this.#lightsWatch.end(this.#takeLights);
    return this;
  }

  readonly #takeLights = (): void => {
    const { scene, camera, size = 2048, cascades = 4 } = this.#options;
    const { rows, lights } = dataOf(scene).lights;
    const casting = [...rows.keys()].filter((i) => lights[i].castsShadows !== false);
    const suns = casting.filter((i) => rows[i].position[3] === 0);
    const lamps = casting.filter((i) => rows[i].position[3] !== 0);
    if (suns.length > MOST_SUNS || lamps.length > MOST_LAMPS) {
      const why = `${suns.length} directional lights and ${lamps.length} others cast them, and there is room for ` +
        `${MOST_SUNS} and ${MOST_LAMPS}. Give the rest castsShadows: false.`;
      throw new GraphError("limit", `Cannot draw shadows: ${why}`, { passes: [this.#name] });
    }
    this.#suns = suns;
    this.#lamps = lamps;
    this.#byLight.table.reserve(rows.length);
    if (!suns.length) this.#bySun.write(0, NO_SHADOW);
    for (let i = 0; i < rows.length; i++) if (lights[i].castsShadows === false) this.#byLight.write(i, NO_SHADOW);

    const shape = `${suns.length} ${lamps.length}`;
    if (shape === this.shape) return;
    const counts = { suns: suns.length, lamps: lamps.length, cascades: camera ? cascades : 1, size };
    this.shape = shape;
    this.atlas = new ShadowAtlas(this.#name, counts, this.#options);
    this.values = {
      rows: this.#byLight.buffer,
      suns: this.#bySun.buffer.as("uniform"),
      sun_maps: this.atlas.sunMaps,
      lamp_maps: this.atlas.lampMaps,
    };
  };

  /** Follows all else too, and aims the maps. */
  followScene(): this {
    const { scene } = this.followLights().#options;
    const camera = this.#viewer;
    const { lights, contents } = dataOf(scene);
    const { min, max } = this.#bounds;
    const watch = this.#placesWatch;
    watch.begin();
    watch.see(lights.revision);
    watch.see(contents.shadowless);
    watch.seeAll(min);
    watch.seeAll(max);
    watch.seeAll(camera?.position);
    watch.seeAll(camera?.target);
    watch.end(this.#aim);
    return this;
  }

  /** The camera that the maps follow. A single cascade follows none. */
  get #viewer(): Camera | undefined {
    return this.#options.cascades === 1 ? undefined : this.#options.camera;
  }

  get #bounds(): Bounds {
    const { scene, bounds } = this.#options;
    return now(bounds) ?? scene.bounds ?? UNIT_BOX;
  }

  readonly #aim = (): void => {
    const { scene } = this.#options;
    const viewer = this.#viewer;
    const { lights: { rows }, contents } = dataOf(scene);
    const bounds = this.#bounds;
    viewer?.matrices(1); // so that a wrong camera is refused as such
    for (const camera of this.atlas.cameras) camera.exclude = contents.shadowless;
    this.#suns.forEach((light, i) => {
      const { direction, spread } = rows[light];
      const row = this.atlas.suns[i].fit({ direction, spread, bounds, viewer });
      this.#byLight.write(light, row);
      this.#bySun.write(i, row);
    });
    this.#lamps.forEach((light, i) => {
      const { position, direction, cone, inverse_range_squared } = rows[light];
      const setting = {
        position: Array.from(position).slice(0, 3),
        direction,
        cosine: cone[0] ? -cone[1] / cone[0] : -1,
        range: inverse_range_squared ** -0.5,
        bounds,
      };
      this.#byLight.write(light, this.atlas.lamps[i].fit(setting));
    });
  };
}

/**
 * Shadows for a scene's lights. List it among the passes, and in the `lighting` of every scene pass that should show them.
 * Each map is drawn again only when its light, or something that it sees, has changed.
 *
 * @example
 * ```ts
 * import { Camera, Scene, scenePass, shadowMaps, texture } from "@passgraph/core";
 *
 * const scene = new Scene({ lights: [{ kind: "directional", direction: [-1, -2, -1], angularDiameter: 0.53 }] });
 * const camera = new Camera();
 * const target = texture("color", { format: "rgba16float" });
 * const depth = texture("depth", { format: "depth32float" });
 * const shadows = shadowMaps({ scene, camera });
 * const passes = [shadows, scenePass({ scene, camera, target, depth, lighting: [shadows] })];
 * ```
 */
export function shadowMaps(options: ShadowOptions): Group & Lighting {
  const mistake = mistakeIn(options);
  if (mistake) throw new GraphError("invalid", `Cannot make shadow maps: ${mistake}.`);
  const { name = "shadows" } = options;
  const shadows = new Shadows(name, options);
  return {
    ...group(name, () => shadows.atlas.passes, { follows: () => shadows.followScene().shape }),
    piece: shadowPiece({ isCascaded: options.cascades !== 1 }),
    values: () => shadows.followLights().values,
  };
}
