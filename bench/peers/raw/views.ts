import { mat4 } from "gl-matrix";
import { EYE, FOV, H, W } from "../common.ts";
import { filledBuffer } from "./buffers.ts";
import { colorTarget, depthTarget, faceView, SIZE } from "./textures.ts";

/** A camera with its pass. */
export interface View {
  /** The four side planes of the frustum. */
  planes: Float32Array;
  /** Where this view's boxes start in the list of visible ones. */
  first: number;
  /** How many boxes it sees. */
  count: number;
  group: GPUBindGroup;
  pass: GPURenderPassDescriptor;
}

/** What every view binds. */
export interface Shared {
  layout: GPUBindGroupLayout;
  modelBuffer: GPUBuffer;
  sampler: GPUSampler;
  sky: GPUTexture;
  probe: GPUTexture;
}

const FACES = [
  { forward: [1, 0, 0], up: [0, -1, 0] },
  { forward: [-1, 0, 0], up: [0, -1, 0] },
  { forward: [0, 1, 0], up: [0, 0, 1] },
  { forward: [0, -1, 0], up: [0, 0, -1] },
  { forward: [0, 0, 1], up: [0, -1, 0] },
  { forward: [0, 0, -1], up: [0, -1, 0] },
];

/** The camera of a cube face, or without one, of the screen. */
function camera(face?: typeof FACES[number]): { uniforms: Float32Array<ArrayBuffer>; planes: Float32Array } {
  const look: number[] = [], projection: number[] = [], clip: number[] = [], unclip: number[] = [];
  const eye = face ? [0, 0, 0] : EYE;
  mat4.lookAt(look, eye, face?.forward ?? [0, 0, 0], face?.up ?? [0, 1, 0]);
  mat4.perspectiveZO(projection, face ? Math.PI / 2 : FOV * Math.PI / 180, face ? 1 : W / H, 0.1, 100);
  if (face) projection[5] *= -1; // A cube face is a mirrored view.
  mat4.multiply(clip, projection, look);
  mat4.invert(unclip, mat4.multiply([], projection, look.fill(0, 12, 15))); // The sky ignores the eye's position.
  const planes = [[0, 1], [0, -1], [1, 1], [1, -1]].flatMap(([row, sign]) => {
    const plane = [0, 4, 8, 12].map((column) => clip[column + 3] + sign * clip[column + row]);
    return plane.map((x) => x / Math.hypot(plane[0], plane[1], plane[2]));
  });
  return { uniforms: new Float32Array([...clip, ...unclip, ...eye, 1]), planes: Float32Array.from(planes) };
}

/** The six faces of the probe, then the screen, whose colour view each frame must set. */
export function createViews(device: GPUDevice, { layout, modelBuffer, sampler, sky, probe }: Shared): View[] {
  const faceDepth = depthTarget(device, [SIZE, SIZE]);
  return [...FACES, undefined].map((face, layer) => {
    const { uniforms, planes } = camera(face);
    const resources = [
      { buffer: filledBuffer(device, uniforms, GPUBufferUsage.UNIFORM) },
      { buffer: modelBuffer },
      sampler,
      sky.createView({ dimension: "cube" }),
      (face ? sky : probe).createView({ dimension: "cube" }), // A pass cannot bind what it draws to.
    ];
    const entries = resources.map((resource, binding) => ({ binding, resource }));
    const group = device.createBindGroup({ layout, entries });
    const pass = face
      ? { colorAttachments: colorTarget(faceView(probe, 0, layer)), depthStencilAttachment: faceDepth }
      : { colorAttachments: colorTarget(null!), depthStencilAttachment: depthTarget(device, [W, H]) };
    return { planes, first: 0, count: 0, group, pass };
  });
}
