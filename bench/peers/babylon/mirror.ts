import { Constants } from "@babylonjs/core/Engines/constants.js";
import { DirectionalLight } from "@babylonjs/core/Lights/directionalLight.js";
import { HemisphericLight } from "@babylonjs/core/Lights/hemisphericLight.js";
import { StandardMaterial } from "@babylonjs/core/Materials/standardMaterial.js";
import { RawCubeTexture } from "@babylonjs/core/Materials/Textures/rawCubeTexture.js";
import { Color3, Vector3 } from "@babylonjs/core/Maths/math.js";
import type { AbstractMesh } from "@babylonjs/core/Meshes/abstractMesh.js";
import { CreateBox } from "@babylonjs/core/Meshes/Builders/boxBuilder.js";
import { CreateSphere } from "@babylonjs/core/Meshes/Builders/sphereBuilder.js";
import "@babylonjs/core/Meshes/instancedMesh.js";
import { LinesMesh } from "@babylonjs/core/Meshes/linesMesh.js";
import type { Mesh } from "@babylonjs/core/Meshes/mesh.js";
import { ReflectionProbe } from "@babylonjs/core/Probes/reflectionProbe.js";
import type { Scene } from "@babylonjs/core/scene.js";
import { args, BOX, COLORS, lines, pose, RADIUS, runMirror, skyFaces, SUN } from "../common.ts";
import { addSkybox, load, reflective, type Stage } from "./stage.ts";

/** Adds clones of one box or, with `variant=instanced`, instances of the first eight. */
function addBoxes(scene: Scene): AbstractMesh[] {
  const materials = COLORS.map((color) =>
    Object.assign(new StandardMaterial("box", scene), { diffuseColor: new Color3(...color).toGammaSpace() })
  );
  const first = CreateBox("box", { size: BOX }, scene), instanced = args.variant === "instanced";
  const boxes: AbstractMesh[] = [first];
  for (let i = 1; i < args.n; i++) {
    boxes.push(instanced && i >= 8 ? (boxes[i % 8] as Mesh).createInstance("box") : first.clone("box", null, true));
  }
  boxes.forEach((box, i) => {
    if (!box.isAnInstance) box.material = materials[i % 8];
    if (instanced && i < 8) (box as Mesh).makeGeometryUnique();
  });
  return boxes;
}

/** By default a probe draws its whole render list to every face. cull=0 leaves it so. */
async function cullEachFace({ scene, camera }: Stage, probe: ReflectionProbe, sky: Mesh): Promise<void> {
  const { Frustum } = await load("Maths/math.frustum");
  const planes = Frustum.GetPlanes(scene.getTransformMatrix() ?? camera.getViewMatrix());
  probe.cubeTexture.getCustomRenderList = (_face, list) => {
    Frustum.GetPlanesToRef(scene.getTransformMatrix(), planes);
    return list!.filter((mesh) => mesh === sky || mesh.isInFrustum(planes));
  };
}

/** Workloads 1 and 3: the mirror frame. */
export async function mirror(stage: Stage, importedMs: number): Promise<object> {
  const { canvas, engine, scene, render } = stage;
  const { TEXTUREFORMAT_RGBA, TEXTURETYPE_HALF_FLOAT } = Constants;
  const cube = new RawCubeTexture(scene, skyFaces(256), 256, TEXTUREFORMAT_RGBA, TEXTURETYPE_HALF_FLOAT);
  const sky = addSkybox(scene, cube);
  new DirectionalLight("sun", new Vector3(...SUN).negate(), scene);
  new HemisphericLight("ambient", Vector3.Up(), scene).intensity = 0.4;
  const boxes = addBoxes(scene);

  const probe = new ReflectionProbe("probe", 256, scene, true, true, true); // Mips, half float, linear.
  probe.renderList = [sky, ...boxes];
  const sphere = CreateSphere("mirror", { diameter: RADIUS * 2, segments: 30 }, scene);
  sphere.material = Object.assign(reflective(scene, probe.cubeTexture), { backFaceCulling: true });
  if (args.cull !== 0) await cullEachFace(stage, probe, sky);

  const segments = new LinesMesh("lines", scene);
  Object.assign(segments, { color: Color3.Green(), alwaysSelectAsActiveMesh: true });
  segments.setVerticesData("position", lines, true);
  segments.setIndices(Uint32Array.from({ length: args.n * 24 }, (_, i) => i));
  if (args.compat === 0) engine.compatibilityMode = false; // Caches a render bundle for each draw.
  await scene.whenReadyAsync(true);

  function frame(): void {
    for (let i = 0, at = 0; i < args.n; i++, at += 4) {
      boxes[i].position.set(pose[at], pose[at + 1], pose[at + 2]);
      boxes[i].rotation.y = pose[at + 3];
    }
    segments.updateVerticesData("position", lines);
    render();
  }
  return runMirror("babylon", canvas, frame, importedMs);
}
