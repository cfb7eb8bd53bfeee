import * as pg from "@passgraph/core";

/** What the GPU reads from the first mip of each image, as RGBA bytes. */
export async function readImages(images) {
  const device = await pg.requestDevice();
  const results = [];
  for (const { data, ...image } of images) {
    const target = pg.texture("target", { format: "rgba8unorm" });
    const pass = pg.fullscreenPass("read", {
      target,
      bindings: { source: { texture: "2d" } },
      values: { source: pg.dataTexture("source", { ...image, data: Uint8Array.from(data) }) },
      source: `@fragment fn main(in: Pixel) -> @location(0) vec4f {
        return textureLoad(source, vec2u(in.position.xy), 0);
      }`,
    });
    const graph = new pg.RenderGraph(device, { size: [image.width, image.height], passes: [pass], outputs: [target] });
    graph.execute();
    results.push([...(await graph.read(target)).data]);
    graph[Symbol.dispose]();
  }
  return results;
}
