import { assert, assertThrows } from "@std/assert";
import * as pg from "../../mod.ts";
import { gpuTest } from "../../testing/mod.ts";
import { assertClose, cubeOf } from "../scene/stage.ts";

const SOURCE = /* wgsl */ `@fragment fn main(in: Pixel) -> @location(0) vec4f {
  let at = vec2u(in.position.xy);
  let numbers = textureLoad(material, at, 0);
  let p = lighting_prepare(g_buffer_point(in.position.xy, textureLoad(depth, at, 0), textureLoad(albedo, at, 0),
    textureLoad(normal, at, 0).xyz, numbers, vec3f()));
  let ray = specular_ray(p);
  let specular = lighting_specular(p, ray, p.roughness, specular_light(p, ray, p.roughness));
  var radiance = pbr_indirect(p, specular, lighting_diffuse(p, p.normal, diffuse_light(p.normal))) * p.occlusion;
  let span = lighting_span(p);
  for (var k = span.x; k < span.y; k++) {
    let i = lighting_index(k);
    radiance += pbr_direct(p, incoming_at(i, p)) * lighting_shadow(i, p);
  }
  return select(vec4f(), vec4f(radiance, 1), numbers.a > 0);
}`;

gpuTest("a deferred pass takes the lighting of a scene pass, and gives its picture", async (device) => {
  const scene = new pg.Scene({ lights: [{ kind: "directional", direction: [-1, -2, -1] }] });
  const camera = new pg.Camera({ position: [-2, 3, 4], near: 1 });
  const floor = scene.add({ mesh: pg.planeMesh(6), material: pg.pbrMaterial({ roughness: 0.3, metallic: 0 }) });
  scene.add({ mesh: pg.boxMesh(), material: floor.material, position: [0, 0.6, 0] });
  const environment = pg.skyLight({ source: cubeOf(8, ([, y]) => [1 + y, 1, 1]), size: 8 });
  const shadows = pg.shadowMaps({ scene, size: 256 });
  const room = {
    position: [0, 1, 0],
    source: cubeOf(8, ([x]) => [0, 4 + 4 * x, 0]),
    box: { min: [-3, 0, -3], max: [3, 3, 3] },
  };
  const probes = pg.reflectionProbes({ probes: [room], size: 8 });
  const lighting = [shadows, pg.lightClusters({ scene }), probes];

  const [forward, deferred, albedo, normal, material] = [..."fdanm"].map((name) =>
    pg.texture(name, { format: "rgba16float" })
  );
  const [depth, forwardDepth] = ["z", "fz"].map((name) => pg.texture(name, { format: "depth32float" }));
  const image = { texture: "2d" } as const;
  const light = () =>
    pg.fullscreenPass("light", {
      target: deferred,
      include: [pg.gBuffer, pg.pbrBrdf, pg.environmentLight, pg.lightingChain(lighting.map(({ piece }) => piece))],
      bindings: { albedo: image, normal: image, material: image, depth: { ...image, sample: "depth" } },
      values: { ...pg.lightingValues({ scene, camera, environment, lighting }), albedo, normal, material, depth },
      dependsOn: () => [],
      source: SOURCE,
    });
  const passes = [
    environment,
    ...lighting,
    pg.scenePass({ scene, camera, environment, lighting, target: forward, depth: forwardDepth }),
    pg.scenePass({ scene, camera, depth, outputs: { albedo, normal, material } }),
    pg.group("deferred", () => [light()], { follows: shadows.follows }),
  ];
  using graph = new pg.RenderGraph(device, { size: [32, 32], passes, outputs: [forward, deferred] });
  const edits = [
    () => {},
    () => room.box.max[0] = 0,
    () => scene.lights.push({ kind: "point", position: [-1, 2, -1], intensity: 4, range: 9 }),
    () => scene.lights.pop(),
  ];
  let last = "";
  for (const edit of edits) {
    edit();
    graph.execute();
    const [a, b] = (await Promise.all([graph.read(forward), graph.read(deferred)])).map((image) => pg.toFloats(image));
    a.forEach((x, i) => assertClose([b[i]], [x], 0.02, `number ${i}:`));
    assert(a.join() !== last);
    last = a.join();
  }

  const other = pg.ambientOcclusion({ scene, camera: new pg.Camera() });
  assertThrows(() => pg.lightingValues({ scene, camera, lighting: [other] }), pg.GraphError, "another camera");
});
