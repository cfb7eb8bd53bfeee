import { GraphError } from "../../gpu/error.ts";
import { updateImage } from "../../gpu/image_revision.ts";
import type { Writes } from "../../graph/passes.ts";
import type { Handle, Texture } from "../../graph/resources.ts";
import type { Camera } from "../../scene/camera.ts";
import type { Material, RenderStates } from "../../scene/materials/material.ts";
import { isImage } from "../../scene/materials/values.ts";
import type { Scene } from "../../scene/scene.ts";
import type { SceneObject } from "../../scene/scene_object.ts";
import type { View } from "../../scene/view.ts";
import type { Sampler } from "../../shaders/bindings.ts";
import type { Live } from "../live.ts";
import type { Environment } from "./environment.ts";
import type { Lighting } from "./lighting.ts";

/** What a scene pass can write about the surface that its depth holds. All are zero where there is none. */
export interface SceneOutputs {
  /** Its linear colour and its alpha. */
  readonly albedo?: Texture;
  /** Its unit normal in the world; in a unorm format, `normal * 0.5 + 0.5`. */
  readonly normal?: Texture;
  /** The same of its triangle, on the camera's side. */
  readonly faceNormal?: Texture;
  /**
   * Its occlusion, roughness and metallic. Alpha is 0 if it shows its albedo whatever the light, and else above 0.5: 1
   * where it is flat, and less the more it curves within the pixel.
   */
  readonly material?: Texture;
  /** The light that it gives off. */
  readonly emissive?: Texture;
  /** Its UV in the target now, less that in the last frame, without jitter. It needs a float format. */
  readonly velocity?: Texture;
  /** Its `object.id`, in an `r32uint`. Blended objects write this too. */
  readonly id?: Texture;
}

/** Describes a pass that draws a scene. */
export interface ScenePassOptions {
  /** What to draw. */
  readonly scene: Scene;
  /** From where. */
  readonly camera: Camera;
  /** Gets linear light. Several suit a `customMaterial` that writes several; none lights nothing. */
  readonly target?: Texture | readonly Texture[];
  /** The depth buffer. A first version is cleared to the far plane. */
  readonly depth: Texture;
  /** What to write about each surface, beside or instead of its light. */
  readonly outputs?: SceneOutputs;
  /** What a first version of the target is cleared to. Default: transparent black. */
  readonly background?: readonly [number, number, number, number];
  /** The cube that mirrors show. Default: the environment's. */
  readonly probe?: Texture | Environment;
  /** What lights materials from all around, in place of the scene's ambient light. */
  readonly environment?: Environment;
  /** Shadows, bounced light, occlusion and their like. List them among the passes too. */
  readonly lighting?: readonly Lighting[];
  /** More environments, for materials that choose theirs by name. */
  readonly probes?: Readonly<Record<string, Texture | Environment>>;
  /**
   * States for every object, such as `{ rasterizer: "wireframe" }`, or a material to draw every object with. Objects keep
   * their own displacement, holes and two sides.
   */
  readonly override?: Live<RenderStates | Material | undefined>;
  /** Draws just these objects and their children, such as a selection to outline. Default: all. */
  readonly objects?: Live<readonly SceneObject[]>;
  /**
   * Draws one kind of object, so that other passes can come between the two. Glass counts as blended. Default: both.
   * `"casters"` is for a shadow map: opaque objects, and blended ones where their alpha passes their `alphaCutoff`.
   */
  readonly only?: "opaque" | "blended" | "casters";
  /** Values for the bindings that materials declare and leave without one. The pass reads the handles among them. */
  readonly values?: Readonly<Record<string, Handle | Sampler | Live<object>>>;
  /** Storage that materials write, by the names of their bindings. In passes without it, what they write is lost. */
  readonly writes?: Writes;
  /**
   * Draws these in place of the camera's own view, each in its viewport. They take the camera's `exclude`, and must have
   * its direction of depth. Give another list when one changes.
   */
  readonly views?: Live<readonly View[]>;
  /**
   * What makes the pass run again: any change to the `"scene"`, or only one to what is `"in view"`, which takes a
   * culling to find out. Default `"scene"`, with which a pass of few draws may still be skipped for moves out of view.
   */
  readonly redrawFor?: "scene" | "in view";
  /**
   * Also leaves out the opaque objects that others hide, to the same picture. It pays where most are hidden, and a small
   * scene goes without. Default false.
   */
  readonly occlusionCulling?: Live<boolean>;
  /** False draws every object, each with a draw of its own, to the same picture. Default true. */
  readonly optimize?: boolean;
  /** Default `scene:` and the target's name. */
  readonly name?: string;
}

/** Refuses options that no frame could use. Images that are handed over among them may have new pixels. */
export function takeOptions(options: ScenePassOptions): void {
  const missing = (["scene", "camera", "depth"] as const).find((name) => !options[name]);
  if (missing) throw new GraphError("invalid", `Cannot make a scene pass: it has no ${missing}. Give it one.`);
  if (options.views && options.outputs?.velocity) {
    throw new GraphError("invalid", "Cannot make a scene pass: views have no velocity. Give each a camera and a pass.");
  }
  if (options.views && options.occlusionCulling) {
    const why = "views have no occlusion culling. Give each a camera and a pass.";
    throw new GraphError("invalid", `Cannot make a scene pass: ${why}`);
  }
  if (![undefined, "opaque", "blended", "casters"].includes(options.only)) {
    const why = `only is "${options.only}". Use "opaque", "blended" or "casters".`;
    throw new GraphError("invalid", `Cannot make a scene pass: ${why}`);
  }
  for (const value of Object.values(options.values ?? {})) if (isImage(value)) updateImage(value);
}

/** Which objects a render pass draws. `phases.ts` says what each means. */
export type Phase =
  | "all"
  | "none"
  | "opaque"
  | "casters"
  | "not opaque"
  | "blended"
  | "transmissive"
  | "prepass glass"
  | "nearest glass"
  | "behind glass";

/** What lies behind a view's glass. */
export interface PictureBehind {
  /** As large as the view's target, with mips. */
  readonly picture: Texture;
  /** Whether it is known to lack a sky that the target may have. */
  readonly lacksSky: boolean;
}

/** One render pass that draws a scene. */
export interface ScenePassSetup {
  readonly name: string;
  /** As the user gave them, who may go on changing what they hold. */
  readonly options: ScenePassOptions;
  readonly targets: readonly Texture[];
  readonly outputs: readonly (readonly [keyof SceneOutputs, Texture])[];
  readonly depth: Texture;
  /** Set if it only tests a depth that another pass has filled from the same objects. */
  readonly testsDepth: boolean;
  readonly phase: Phase;
  readonly writes: Writes | undefined;
  /** The picture that its glass shows. */
  readonly behind?: PictureBehind;
  /** A depth to test beside its own. */
  readonly opaqueDepth?: Texture;
}
