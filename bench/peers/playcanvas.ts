// The mirror frame on PlayCanvas, with separate meshes.
//
//   deno run -A --config bench/deno.json bench/peers/playcanvas.ts w=1|3 n=1000
import * as pc from "playcanvas";
import { args, BOX, COLORS, EYE, FOV, H, lines, pose, RADIUS, skyFaces, SUN, W } from "./common.ts";
import { now, report, runMirror } from "./common.ts";

const importedMs = now();

// lavapipe rejects unpack2x16float, which the clustered lights use. This stands in for it, for finite values only.
const UNPACK_WGSL = `
fn unpackHalves(v: u32) -> vec2f {
  let h = vec2u(v & 0xffffu, v >> 16u);
  return bitcast<vec2f>(((h & vec2u(0x8000u)) << vec2u(16u)) | ((h & vec2u(0x7fffu)) << vec2u(13u))) * exp2(112.0);
}`;
const createShaderModule = GPUDevice.prototype.createShaderModule;
GPUDevice.prototype.createShaderModule = function (descriptor) {
  if (!descriptor.code.includes("unpack2x16float")) return createShaderModule.call(this, descriptor);
  const code = descriptor.code.replaceAll("unpack2x16float", "unpackHalves") + UNPACK_WGSL;
  return createShaderModule.call(this, { ...descriptor, code });
};

const FACES: { face: number; angles: [number, number, number] }[] = [
  { face: 0, angles: [0, 90, 0] },
  { face: 1, angles: [0, -90, 0] },
  { face: 2, angles: [90, 0, 0] },
  { face: 3, angles: [-90, 0, 0] },
  { face: 5, angles: [0, 0, 0] },
  { face: 4, angles: [0, 180, 0] },
];

const canvas = new OffscreenCanvas(W, H);
const device = await pc.createGraphicsDevice(canvas, { deviceTypes: ["webgpu"], antialias: false });
const app = new pc.AppBase(canvas);
app.init(Object.assign(new pc.AppOptions(), {
  graphicsDevice: device,
  componentSystems: [pc.RenderComponentSystem, pc.CameraComponentSystem, pc.LightComponentSystem],
}));

function addEntity(component: "camera" | "light" | "render", data: object): pc.Entity {
  const entity = new pc.Entity();
  entity.addComponent(component, data);
  app.root.addChild(entity);
  return entity;
}

function createCube(options: object): pc.Texture {
  return new pc.Texture(device, { cubemap: true, width: 256, height: 256, format: pc.PIXELFORMAT_RGBA16F, ...options });
}

function createMaterial(properties: object): pc.StandardMaterial {
  const material = Object.assign(new pc.StandardMaterial(), { useSkybox: false }, properties);
  material.update();
  return material;
}

function addSkyAndSun(): void {
  app.scene.skybox = createCube({ mipmaps: false, levels: [skyFaces(256)] });
  app.scene.ambientLight.set(0.5, 0.5, 0.5);
  const sun = addEntity("light", { type: "directional" });
  sun.lookAt(...SUN);
  sun.rotateLocal(-90, 0, 0);
}

function addBoxes(): pc.Entity[] {
  const halfExtents = new pc.Vec3(BOX / 2, BOX / 2, BOX / 2);
  const mesh = pc.Mesh.fromGeometry(device, new pc.BoxGeometry({ halfExtents }));
  const materials = COLORS.map((color) =>
    createMaterial({ diffuse: new pc.Color(...color).gamma(), specular: new pc.Color(0.2, 0.2, 0.2) })
  );
  return Array.from(
    { length: args.n },
    (_, i) => addEntity("render", { meshInstances: [new pc.MeshInstance(mesh, materials[i % 8])] }),
  );
}

/** Adds six cameras that draw before the main one. Returns the cube that they fill. */
function addProbe(): pc.Texture {
  const colorBuffer = createCube({ mipmaps: true });
  FACES.forEach(({ face, angles }, i) => {
    const camera = addEntity("camera", {
      renderTarget: new pc.RenderTarget({ colorBuffer, face, depth: true }),
      fov: 90,
      farClip: 100,
      priority: i - 6,
      layers: [pc.LAYERID_WORLD, pc.LAYERID_SKYBOX],
      toneMapping: pc.TONEMAP_NONE,
      gammaCorrection: pc.GAMMA_NONE,
    });
    camera.setEulerAngles(...angles);
    if (face === 2 || face === 3) camera.rotateLocal(0, 0, 180);
  });
  return colorBuffer;
}

/** Adds the sphere to a layer of its own, which the probe does not see. Returns that layer. */
function addMirror(cubeMap: pc.Texture): pc.Layer {
  const layer = new pc.Layer({ name: "mirror" });
  app.scene.layers.insertOpaque(layer, 1);
  const geometry = new pc.SphereGeometry({ radius: RADIUS, latitudeBands: 32, longitudeBands: 64 });
  const sphere = new pc.MeshInstance(
    pc.Mesh.fromGeometry(device, geometry),
    createMaterial({ cubeMap, useMetalness: true, metalness: 1, gloss: 1 }),
  );
  addEntity("render", { layers: [layer.id], meshInstances: [sphere] });
  return layer;
}

addSkyAndSun();
const boxes = addBoxes(), mirrorLayer = addMirror(addProbe());
const camera = addEntity("camera", {
  fov: FOV,
  farClip: 100,
  toneMapping: pc.TONEMAP_ACES,
  layers: [pc.LAYERID_WORLD, mirrorLayer.id, pc.LAYERID_SKYBOX, pc.LAYERID_IMMEDIATE],
});
camera.setPosition(...EYE);
camera.lookAt(0, 0, 0);
app.start(); // Without requestAnimationFrame this starts no loop: tick() steps it.

function frame(): void {
  for (let i = 0, at = 0; i < args.n; i++, at += 4) {
    boxes[i].setLocalPosition(pose[at], pose[at + 1], pose[at + 2]);
    boxes[i].setLocalEulerAngles(0, pose[at + 3] * pc.math.RAD_TO_DEG, 0);
  }
  app.drawLineArrays(lines, pc.Color.GREEN);
  app.tick(now());
}

report("playcanvas", await runMirror("playcanvas", canvas, frame, importedMs));
