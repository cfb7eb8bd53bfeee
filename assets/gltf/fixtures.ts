/** A model's lights and cameras. */

import type { GLTF } from "@gltf-transform/core";
import { Camera, type CameraOptions } from "../../scene/camera.ts";
import { type Light, LightTable } from "../../scene/lights.ts";
import { reason } from "../error.ts";
import { extensionOf } from "./check.ts";
import type { ModelCamera } from "./model.ts";
import type { Gltf } from "./read.ts";
import { keyOf, nameOf, type Tree } from "./tree.ts";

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

/** Puts the lights and the cameras on their nodes, and lists the cameras in the file's order. */
export function placeFixtures(gltf: Gltf, { placed, shown }: Tree): ModelCamera[] {
  const { json } = gltf;
  const cameras: (ModelCamera & { index: number })[] = [];
  for (const index of [...shown].sort((a, b) => a - b)) {
    const node = json.nodes![index];
    const { inner } = placed[index];
    const light = lightIndexOf(node);
    if (light !== undefined) {
      gltf.budget.spend("lights", 1);
      inner.light = usable(gltf, `light ${light}`, () => {
        const made = lightOf(lightsIn(json)[light]);
        new LightTable(() => []).update([made], [0, 0, 0]);
        return made;
      });
    }
    if (node.camera === undefined) continue;
    const source = json.cameras![node.camera];
    inner.camera = usable(gltf, `camera ${node.camera}`, () => {
      const lens = lensOf(source);
      new Camera(lens).matrices(1);
      return lens;
    });
    if (inner.camera) cameras.push({ index: node.camera, name: nameOf(source) || nameOf(node), key: keyOf(inner) });
  }
  return cameras.sort((a, b) => a.index - b.index).map(({ name, key }) => ({ name, key }));
}
