// A volume: a compute pass fills a 3D texture with a cloud, and a fullscreen pass marches rays through it. Shadows come
// from its mips. The march is the costly part, so it runs at a dynamic scale, which R changes.
import * as pg from "@passgraph/core";
import { example } from "./harness.ts";

const SIDE = 64;
const app = await example("volume");
const camera = new pg.Camera({ position: [0, 2.1, 2.1], target: [0, -0.1, 0], fov: 35 });
const state = { seconds: 0, scale: 0.75 };

const cloud = pg.volume("cloud", { format: "rgba16float", size: SIDE, mips: "all" });
const color = pg.texture("color", { format: "rgba16float", dynamicScale: pg.dynamicScale(() => state.scale) });

const billows = pg.shaderInfo({
  bindings: { cloud: { storageTexture: "rgba16float", dimension: "3d" }, params: { uniform: { seconds: "f32" } } },
  source: /* wgsl */ `@compute @workgroup_size(4, 4, 4) fn main(@builtin(global_invocation_id) id: vec3u) {
    var p = (vec3f(id) + 0.5) / ${SIDE} * 2 - 1;
    for (var octave = 1.0; octave < 5; octave *= 2) { p += 0.09 / octave * sin(5 * octave * p.yzx + params.seconds); }
    let toRing = length(vec2f(length(p.xz) - 0.55, p.y));
    let density = 24 * (1 - smoothstep(0.16, 0.28, toRing));
    textureStore(cloud, id, vec4f(mix(vec3f(1, 0.45, 0.25), vec3f(0.5, 0.75, 1), saturate(p.x + 0.5)), density));
  }`,
});

const fill = pg.computePass("fill", {
  writes: { cloud: { target: cloud, overwrite: true } },
  dependsOn: () => [state.seconds],
  run(pass, { cloud }, context) {
    context.use(billows, { cloud, params: state });
    pass.dispatchWorkgroups(SIDE / 4, SIDE / 4, SIDE / 4);
  },
});

const march = pg.fullscreenPass("march", {
  target: color,
  bindings: {
    cloud: { texture: "3d" },
    linear: { sampler: "linear" },
    eye: { uniform: { position: "vec3f", rays: "mat3x3f" } },
  },
  values: { cloud, eye: (size) => ({ position: camera.position, rays: camera.view(size).skyRays }) },
  source: /* wgsl */ `
    const STEP = 0.02;
    const TO_SUN = vec3f(0.48, 0.8, 0.36);
    fn at(p: vec3f, mip: f32) -> vec4f { return textureSampleLevel(cloud, linear, p / 2 + 0.5, mip); }

    // Each step toward the sun is twice as long as the last, and reads a mip that is twice as coarse.
    fn sunlight(p: vec3f) -> f32 {
      var depth = 0.0;
      for (var mip = 0.0; mip < 4; mip += 1) { depth += at(p + TO_SUN * 0.045 * exp2(mip), mip).a * 0.03 * exp2(mip); }
      return exp(-depth);
    }

    @fragment fn main(in: Pixel) -> @location(0) vec4f {
      let ray = normalize(eye.rays * vec3f(in.uv.x * 2 - 1, 1 - in.uv.y * 2, 1));
      let low = (-1 - eye.position) / ray;
      let high = (1 - eye.position) / ray;
      let entry = min(low, high);
      let leave = max(low, high);
      var light = vec3f();
      var clear = 1.0;
      let end = min(leave.x, min(leave.y, leave.z));
      for (var t = max(max(entry.x, entry.y), max(entry.z, 0)); t < end && clear > 0.01; t += STEP) {
        let p = eye.position + t * ray;
        let here = at(p, 0);
        let hidden = 1 - exp(-here.a * STEP);
        if (hidden > 0) { light += clear * hidden * here.rgb * (0.04 + 2 * sunlight(p)); }
        clear *= 1 - hidden;
      }
      return vec4f(light + clear * vec3f(0.01, 0.014, 0.024), 1);
    }`,
});

await app.run({
  passes: [fill, pg.generateMips(cloud), march, pg.toneMap({ source: color, target: app.frame })],
  output: app.frame,
  camera,
  update(seconds) {
    state.seconds = seconds;
  },
  keys: {
    r: {
      label: "resolution",
      press() {
        state.scale = state.scale % 1 + 0.25;
      },
    },
  },
});
