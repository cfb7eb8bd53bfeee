const RUN = "deno run -A cli/main.ts";

const SKY = `SKY is a path or a URL: a panorama, cross or strip (.hdr, .exr, .png, .jpg,
.webp), a cube (.ktx2, .dds), or a folder of six faces.`;

const LAYOUT = `--layout KIND       panorama or cube: what a sky of one image holds
                      (default: told from its shape)`;

/** What `--help` prints. */
export const HELP = {
  main: `Pictures and cube maps from skies and glTF models.

Commands:
  render   draw a sky, with or without a model lit by it
  bake     write a cube map, plain or prefiltered, or a whole lighting set

Examples:
  ${RUN} render model.glb --sky sky.hdr --out model.png
  ${RUN} bake sky.hdr --out sky.ktx2
  ${RUN} render --help

Exit codes: 0 done, 1 a file or the GPU failed, 2 wrong arguments.`,

  render: `Usage: render [MODEL] --sky SKY --out FILE.png|FILE.hdr [OPTIONS]

Draws a sky, and a .gltf or .glb model lit by it.
${SKY}

Options:
  ${LAYOUT}
  --size WxH          in pixels (default 1280x720)
  --eye X,Y,Z         where the camera is (default: where the model fits)
  --look-at X,Y,Z     what it looks at (default: the model's centre, or -Z)
  --fov DEGREES       vertical field of view (default 45)
  --camera NAME|N     one of the model's cameras, in place of those three
  --variant NAME      one of the model's sets of materials
  --animation NAME|N  one of the model's animations, or "all" at once
  --time SECONDS      in the animation (default 0); alone, in the first one
  --frames N          writes FILE_0000.png and on, evenly through the animation;
                      #### or %04d in FILE says where the number goes
  --fps N             the same, at N frames a second
  --turntable         the same, once round the model (default 36 frames)
  --rotate DEGREES    turns the sky about +Y; 90 brings a panorama's centre to -Z
  --exposure FACTOR   multiplies the light (default 1)
  --tone-map CURVE    reinhard, neutral, aces or none (default reinhard, or none
                      for an 8-bit sky); .hdr output is never tone-mapped
  --light KIND        flat: the sky alone; shadows: its sun casts them, and
                      corners are shaded; bounce: and light bounces (default)
  --transparent       leaves the sky out of a .png, but not its light
  --floor             puts the model on a floor that shows only its shadow
  --wireframe         draws the model's edges only
  --bounds            draws the model's bounding box
  --report FILE.html  also writes a page about the frame's passes

Examples:
  ${RUN} render --sky sky.hdr --out sky.png --fov 90
  ${RUN} render car.glb --sky sky.exr --out car.png --eye -4,1,5
  ${RUN} render fox.glb --sky sky.hdr --out run/fox.png --animation Run --fps 24`,

  bake: `Usage: bake SKY --out DIR|FILE.ktx2|FILE.hdr|FILE.png [OPTIONS]

Writes a cube map: px nx py ny pz nz in a folder, one KTX2 file with mips, or
one picture. With its options, it writes the rest of a lighting set.
${SKY}

Options:
  ${LAYOUT}
  --as panorama|cross one picture, in place of faces; needs .hdr or .png
  --size N            of a face, in pixels (default: as sharp as the sky;
                      256 for ggx, 32 for lambert)
  --format png|hdr    8-bit sRGB, clamped, or linear light (default: as the sky)
  --rotate DEGREES    turns the sky about +Y; 90 brings a panorama's centre to pz
  --filter ggx        glossy light: mip m has roughness m / (mips - 1);
                      in a folder, mips go to mip1, mip2 and so on, and
                      beside a picture to NAME_mip1 and so on
  --filter lambert    diffuse light: irradiance over pi
  --sh FILE.json      nine spherical harmonics of the light; needs no --out
  --brdf FILE         the BRDF table, as .ktx2, .hdr or .png; needs no sky
  --scene MODEL       captures a .gltf or .glb model under the sky,
  --at X,Y,Z          from this point
  --variant NAME      one of the model's sets of materials
  --animation NAME|N  one of the model's animations, or "all" at once
  --time SECONDS      in the animation (default 0); alone, in the first one
  --light LEVEL       of the scene: flat (the sky alone), shadows, or bounce
                      (shadows and bounced light; the default)
  --report FILE.html  also writes a page about the frame's passes

Examples:
  ${RUN} bake sky.hdr --out faces --size 1024
  ${RUN} bake sky.exr --out specular.ktx2 --filter ggx
  ${RUN} bake sky.exr --sh sh.json --brdf brdf.ktx2
  ${RUN} bake faces --out sky.hdr --as panorama
  ${RUN} bake sky.hdr --out probe.ktx2 --scene room.glb --at 0,1.5,0`,
};
