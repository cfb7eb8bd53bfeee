import { BOX } from "../common.ts";
import { filledBuffer } from "./buffers.ts";

interface Shape {
  vertices: number[];
  indices: number[];
}

/** Triangles on the GPU, with `count` 16-bit indices. */
export interface Mesh {
  vertices: GPUBuffer;
  indices: GPUBuffer;
  count: number;
}

/** Positions and normals. */
function boxShape(): Shape {
  const vertices = [], indices = [];
  for (let face = 0; face < 6; face++) {
    const axis = face >> 1, sign = face & 1 ? -1 : 1;
    for (let corner = 0; corner < 4; corner++) {
      const position = [0, 0, 0], normal = [0, 0, 0];
      normal[axis] = position[axis] = sign;
      position[(axis + 1) % 3] = (corner & 1 ? 1 : -1) * sign;
      position[(axis + 2) % 3] = corner & 2 ? 1 : -1;
      vertices.push(...position.map((x) => x * BOX / 2), ...normal);
    }
    indices.push(...[0, 1, 2, 2, 1, 3].map((corner) => face * 4 + corner));
  }
  return { vertices, indices };
}

/** Points on the unit sphere, which are also its normals: 32 rings of 64 segments. */
function ballShape(): Shape {
  const vertices = [], indices = [];
  for (let ring = 0; ring <= 32; ring++) {
    for (let segment = 0; segment <= 64; segment++) {
      const down = ring / 32 * Math.PI, around = segment / 32 * Math.PI, at = ring * 65 + segment;
      vertices.push(Math.sin(down) * Math.cos(around), Math.cos(down), Math.sin(down) * Math.sin(around));
      if (segment < 64 && ring < 32) indices.push(at, at + 1, at + 65, at + 65, at + 1, at + 66);
    }
  }
  return { vertices, indices };
}

/** Uploads both meshes. */
export function createMeshes(device: GPUDevice): { box: Mesh; ball: Mesh } {
  const shapes = [boxShape(), ballShape()];
  const vertices = shapes.map((shape) => filledBuffer(device, new Float32Array(shape.vertices), GPUBufferUsage.VERTEX));
  const [box, ball] = shapes.map(({ indices }, i) => ({
    vertices: vertices[i],
    indices: filledBuffer(device, new Uint16Array(indices), GPUBufferUsage.INDEX),
    count: indices.length,
  }));
  return { box, ball };
}
