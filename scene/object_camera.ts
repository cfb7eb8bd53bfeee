import { vec3 } from "gl-matrix";
import { GraphError } from "../gpu/error.ts";
import { Camera, type CameraOptions } from "./camera.ts";
import type { SceneObject } from "./scene_object.ts";

type Placement = Record<"position" | "target" | "up", readonly number[]>;

/** Takes a camera's placement from an object's space to the world. The object's scale stretches no view. */
function placementIn(world: number[], { position, target, up }: Placement): Placement {
  const linear = [...world.slice(0, 12), 0, 0, 0, 1];
  function turned(direction: number[]): number[] {
    const result = vec3.transformMat4([], direction, linear);
    return vec3.normalize([], vec3.length(result) ? result : direction) as number[];
  }
  const eye = vec3.transformMat4([], [...position], world) as number[];
  const ahead = vec3.subtract([], [...target], [...position]) as number[];
  return {
    position: eye,
    target: vec3.scaleAndAdd([], eye, turned(ahead), vec3.length(ahead)) as number[],
    up: turned([...up]),
  };
}

/** A camera that goes with an object. By default it stands at the object's origin, and looks along its -Z. */
export function cameraOn(object: SceneObject, options: CameraOptions): Camera {
  const { position = [0, 0, 0], target = [0, 0, -1], up = [0, 1, 0] } = options;
  const local = { position: Array.from(position), target: Array.from(target), up: Array.from(up) };
  let placement: Placement = local;
  let revision = NaN;

  function now(): Placement {
    if (object.removed || object.revision === revision) return placement;
    revision = object.revision;
    placement = placementIn([...object.worldMatrix(new Float64Array(16))], local);
    return placement;
  }

  const camera = new Camera(options);
  for (const field of ["position", "target", "up"] as const) {
    Object.defineProperty(camera, field, {
      get: () => now()[field],
      set() {
        const why = `it follows object "${object.name}". Move that, or make a camera of your own.`;
        throw new GraphError("invalid", `Cannot set the camera's ${field}: ${why}`);
      },
    });
  }
  return camera;
}
