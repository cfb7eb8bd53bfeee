import { texture } from "../../graph/declare.ts";
import { copyPass, type Group, group, type Pass } from "../../graph/passes.ts";
import type { Texture } from "../../graph/resources.ts";
import { Camera, type Vec3 } from "../../scene/camera.ts";
import { GraphError } from "../../gpu/error.ts";
import { CUBE_FACES, type CubeFaceBasis } from "../../shaders/lib/cube.wgsl.ts";
import { type Live, now } from "../live.ts";

/** What the passes of one face draw with. */
export interface CubeFace {
  /** The face's first version. The last one that the passes write becomes the face, in the same memory. */
  readonly target: Texture;
  /** A depth buffer of the face's size. */
  readonly depth: Texture;
  /** A mirrored 90° view. Give it to `context.use`, and a shader's winding follows it. */
  readonly camera: Camera;
  /** Which face: 0 to 5 for +X, -X, +Y, -Y, +Z, -Z. */
  readonly face: number;
}

/** Describes a capture. */
export interface CubeCaptureOptions {
  /** The cube whose first mip is drawn. */
  readonly target: Texture;
  /** Where the views are from. Default: the origin. */
  readonly position?: Live<Vec3>;
  /** Makes the passes of one face. */
  readonly passes: (face: CubeFace) => readonly Pass[];
  /** Objects to leave out, such as the mirror itself. */
  readonly exclude?: readonly object[];
  /** Default 0.1. */
  readonly near?: number;
  /** Default 1000. */
  readonly far?: number;
  /** Default false. */
  readonly reversedDepth?: boolean;
  /** Default `"depth32float"`. */
  readonly depthFormat?: GPUTextureFormat;
  /** 4 antialiases the faces. Default 1. */
  readonly samples?: 1 | 4;
  /** Spreads the work over frames. The target then changes only when a whole cube is ready. Default 6. */
  readonly facesPerFrame?: number;
  /** Default `capture:` and the target's name. */
  readonly name?: string;
}

function faceCamera({ ahead, up }: CubeFaceBasis, options: CubeCaptureOptions): Camera {
  const { position, near = 0.1, far, reversedDepth, exclude = [] } = options;
  const camera = new Camera({ up, fov: 90, near, far, reversedDepth, mirrored: true, capture: true });
  camera.exclude = exclude;
  // Getters make every field of an object slow to read, so a camera that cannot move has none.
  if (!position) return Object.assign(camera, { position: [0, 0, 0], target: [...ahead] });
  return Object.defineProperties(camera, {
    position: { get: () => now(position) },
    target: {
      get() {
        const eye = now(position);
        return [eye[0] + ahead[0], eye[1] + ahead[1], eye[2] + ahead[2]];
      },
    },
  });
}

/**
 * Draws any passes six times, into the faces of a cube, so that sampling it with a world direction gives what lies that
 * way from `position`.
 */
export function cubeCapture(options: CubeCaptureOptions): Group {
  const { target, samples = 1, facesPerFrame = 6, depthFormat = "depth32float", name = `capture:${target.name}` } =
    options;
  const refuse = (why: string) =>
    new GraphError("invalid", `Cannot capture into "${target.name}": ${why}`, {
      passes: [name],
      resource: target.resource.name,
    });
  if (target.dimension !== "cube") throw refuse(`it is not a cube. Declare it with dimension: "cube".`);
  if (![1, 2, 3, 4, 5, 6].includes(facesPerFrame)) throw refuse(`facesPerFrame is ${facesPerFrame}. Use 1 to 6.`);

  const { format } = target;
  const size = target.extent().width;
  const faces = CUBE_FACES.map((side, face) => {
    const layer = target.view({ mip: 0, layer: face });
    // Resolving straight into a layer is broken in some drivers, so a multisampled face is resolved aside and copied.
    const color = samples === 1 ? layer : texture("face", { format, size, samples });
    const depth = texture("face depth", { format: depthFormat, size, samples });
    const passes = options.passes({ target: color.forward(), depth, camera: faceCamera(side, options), face });
    return group(
      side.name,
      samples === 1 ? passes : [...passes, copyPass("resolve", { source: color, target: layer })],
    );
  });
  return group(name, faces, { perFrame: facesPerFrame });
}
