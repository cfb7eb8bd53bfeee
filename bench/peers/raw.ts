// The mirror frame on bare WebGPU, specialised to this one scene: the floor for any framework.
//
//   deno run -A bench/peers/raw.ts w=1|3 n=1000 mips=compute|render
import { args, BOX, H, lines, now, pose, report, runMirror, W } from "./common.ts";
import { createBuffer } from "./raw/buffers.ts";
import { createMeshes } from "./raw/meshes.ts";
import { computeMips, renderMips } from "./raw/mips.ts";
import { createPipelines } from "./raw/pipelines.ts";
import { createProbe, createSky } from "./raw/textures.ts";
import { createViews, type View } from "./raw/views.ts";

const importedMs = now(), N = args.n;
const device = await (await navigator.gpu.requestAdapter())!.requestDevice(), { queue } = device;
const canvas = new OffscreenCanvas(W, H), context = canvas.getContext("webgpu") as unknown as GPUCanvasContext;
const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
context.configure({ device, format: "rgba8unorm", usage });

const sky = createSky(device), probe = createProbe(device);
const sampler = device.createSampler({ minFilter: "linear", magFilter: "linear", mipmapFilter: "linear" });
const pipelines = createPipelines(device), { box, ball } = createMeshes(device);

/** Three rows of each box's matrix. */
const models = new Float32Array(N * 12);
/** The indices of the boxes that each of the seven views sees, one view after another. */
const visible = new Uint32Array(N * 7);
const modelBuffer = createBuffer(device, models.byteLength, GPUBufferUsage.STORAGE);
const visibleBuffer = createBuffer(device, visible.byteLength, GPUBufferUsage.VERTEX);
const lineBuffer = createBuffer(device, lines.byteLength, GPUBufferUsage.VERTEX);

const views = createViews(device, { layout: pipelines.layout, modelBuffer, sampler, sky, probe }), screen = views[6];
const encodeMips = args.mips === "render" ? renderMips(device, probe, sampler) : computeMips(device, probe);

function moveBoxes(): void {
  for (let i = 0, at = 0; i < N * 4; i += 4, at += 12) {
    const cos = Math.cos(pose[i + 3]), sin = Math.sin(pose[i + 3]);
    models[at] = cos;
    models[at + 2] = sin;
    models[at + 3] = pose[i];
    models[at + 5] = 1;
    models[at + 7] = pose[i + 1];
    models[at + 8] = -sin;
    models[at + 10] = cos;
    models[at + 11] = pose[i + 2];
  }
}

/** Tests each box's bounding sphere against each view. Returns how much of `visible` is filled. */
function cull(): number {
  let used = 0;
  for (const view of views) {
    const p = view.planes, limit = -BOX * 0.87;
    view.first = used;
    for (let i = 0; i < N; i++) {
      const x = pose[i * 4], y = pose[i * 4 + 1], z = pose[i * 4 + 2];
      if (
        p[0] * x + p[1] * y + p[2] * z + p[3] > limit &&
        p[4] * x + p[5] * y + p[6] * z + p[7] > limit &&
        p[8] * x + p[9] * y + p[10] * z + p[11] > limit &&
        p[12] * x + p[13] * y + p[14] * z + p[15] > limit
      ) visible[used++] = i;
    }
    view.count = used - view.first;
  }
  return used;
}

function encodeView(encoder: GPUCommandEncoder, view: View, onScreen: boolean): void {
  const pass = encoder.beginRenderPass(view.pass);
  pass.setBindGroup(0, view.group);
  pass.setPipeline(pipelines.box[+onScreen]);
  pass.setVertexBuffer(0, box.vertices);
  pass.setVertexBuffer(1, visibleBuffer);
  pass.setIndexBuffer(box.indices, "uint16");
  pass.drawIndexed(box.count, view.count, 0, 0, view.first);
  if (onScreen) {
    pass.setPipeline(pipelines.mirror);
    pass.setVertexBuffer(0, ball.vertices);
    pass.setIndexBuffer(ball.indices, "uint16");
    pass.drawIndexed(ball.count);
  }
  pass.setPipeline(pipelines.sky[+onScreen]);
  pass.draw(3);
  if (onScreen) {
    pass.setPipeline(pipelines.line);
    pass.setVertexBuffer(0, lineBuffer);
    pass.draw(N * 24);
  }
  pass.end();
}

function frame(): void {
  moveBoxes();
  const used = cull();
  queue.writeBuffer(modelBuffer, 0, models);
  queue.writeBuffer(visibleBuffer, 0, visible, 0, used);
  queue.writeBuffer(lineBuffer, 0, lines);
  const encoder = device.createCommandEncoder();
  for (let face = 0; face < 6; face++) encodeView(encoder, views[face], false);
  encodeMips(encoder);
  screen.pass.colorAttachments[0]!.view = context.getCurrentTexture().createView();
  encodeView(encoder, screen, true);
  queue.submit([encoder.finish()]);
}

report("raw", await runMirror("raw", canvas, frame, importedMs));
