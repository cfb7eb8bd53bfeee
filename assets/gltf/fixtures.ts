/** A model's lights and cameras. */

import type { GLTF } from "@gltf-transform/core";
import { cached } from "../../gpu/memo.ts";
import { Camera, type CameraOptions } from "../../scene/camera.ts";
import { type Light, LightTable } from "../../scene/lights.ts";
import { reason } from "../error.ts";
import { extensionOf } from "./check.ts";
import type { ModelCamera } from "./model.ts";
import type { Gltf } from "./read.ts";
import { type Draft, keyOf, nameOf, type Tree } from "./tree.ts";

/** A light of `KHR_lights_punctual`. */
export interface PunctualLight {
  readonly type: Light["kind"];
  readonly color?: number[];
  readonly intensity?: number;
  readonly range?: number;
  readonly spot?: { readonly innerConeAngle?: number; readonly outerConeAngle?: number };
}

const DEGREES = 180 / Math.PI;

/** The file's lights. */
export function lightsIn(json: GLTF.IGLTF): readonly PunctualLight[] {
  return extensionOf<{ lights?: PunctualLight[] }>(json, "KHR_lights_punctual")?.lights ?? [];
}

/** Which of them a node has. */
export function lightIndexOf(node: GLTF.INode): number | undefined {
  return extensionOf<{ light?: number }>(node, "KHR_lights_punctual")?.light;
}

/** glTF's lux and candelas leave out the π that a matte surface divides by, and our intensity has it in. */
export function lightOf({ type, color = [1, 1, 1], intensity = 1, range, spot }: PunctualLight): Light {
  const { innerConeAngle = 0, outerConeAngle = Math.PI / 4 } = spot ?? {};
  return {
    kind: type,
    color,
    intensity: intensity / Math.PI,
    ...type !== "point" && { direction: [0, 0, -1] },
    // Exporters write a range of 0 for none.
    ...type !== "directional" && { position: [0, 0, 0], range: range || undefined },
    ...type === "spot" && { innerAngle: innerConeAngle * DEGREES, outerAngle: outerConeAngle * DEGREES },
  } as Light;
}

/** A camera's lens. Its width follows from the picture's. */
export function lensOf({ type, perspective, orthographic }: GLTF.ICamera): CameraOptions {
  if (type === "orthographic") {
    const { ymag, znear, zfar } = orthographic!;
    return { height: 2 * Math.abs(ymag), near: znear, far: zfar };
  }
  const { yfov, znear, zfar = Infinity } = perspective!;
  return { fov: yfov * DEGREES, near: znear, far: zfar };
}

function aspectRatioOf({ type, perspective, orthographic }: GLTF.ICamera): number | undefined {
  const ratio = type === "orthographic" ? Math.abs(orthographic!.xmag / orthographic!.ymag) : perspective!.aspectRatio;
  return Number.isFinite(ratio) && ratio! > 0 ? ratio : undefined;
}

/** Gives what `make` does, or notes why the file's numbers make nothing. */
function usable<T>(gltf: Gltf, what: string, make: () => T): T | undefined {
  try {
    return make();
  } catch (error) {
    const why = error instanceof TypeError
      ? "it is incomplete"
      : reason(error).replace(/^Cannot [^:]*: |\.( .*)?$/g, "");
    gltf.omitted.add(`${what}: ${why}`);
  }
}

function usableLight(gltf: Gltf, index: number): Light | undefined {
  return usable(gltf, `light ${index}`, () => {
    const light = lightOf(lightsIn(gltf.json)[index]);
    new LightTable(() => []).update([light], [0, 0, 0]);
    return light;
  });
}

function usableLens(gltf: Gltf, index: number): CameraOptions | undefined {
  return usable(gltf, `camera ${index}`, () => {
    const lens = lensOf(gltf.json.cameras![index]);
    new Camera(lens).matrices(1);
    return lens;
  });
}

/** Where a model's lights and cameras are. */
export interface Fixtures {
  /** In the file's order. */
  readonly cameras: readonly ModelCamera[];
  /** The objects that have each, by its list and its index, such as `"lights 0"`. */
  readonly carriers: ReadonlyMap<string, readonly Draft[]>;
}

/** Puts the lights and the cameras on their nodes. */
export function placeFixtures(gltf: Gltf, { placed, shown }: Tree): Fixtures {
  const { nodes = [], cameras = [] } = gltf.json;
  const carriers = new Map<string, Draft[]>();
  const nodeNames = new Map<Draft, string>();
  for (const index of [...shown].sort((a, b) => a - b)) {
    const { inner } = placed[index];
    const light = lightIndexOf(nodes[index]);
    if (light !== undefined) {
      gltf.budget.spend("lights", 1);
      inner.light = usableLight(gltf, light);
      if (inner.light) cached(carriers, `lights ${light}`, () => []).push(inner);
    }
    const { camera } = nodes[index];
    if (camera !== undefined) {
      inner.camera = usableLens(gltf, camera);
      if (inner.camera) cached(carriers, `cameras ${camera}`, () => []).push(inner);
      nodeNames.set(inner, nameOf(nodes[index]));
    }
  }
  const listed = cameras.flatMap((camera, index) =>
    (carriers.get(`cameras ${index}`) ?? []).map((object) => ({
      name: nameOf(camera) || nodeNames.get(object)!,
      key: keyOf(object),
      aspectRatio: aspectRatioOf(camera),
    }))
  );
  return { cameras: listed, carriers };
}
