import { toFileUrl } from "@std/path";
import { requestDevice } from "../../mod.ts";
import { assertNear } from "../assets/models.ts";
import { cliTest, saveSky, words } from "./command.ts";
import { irradianceAt, loadFaces, loadPanorama, skyViewer } from "./three_views.js";

cliTest("three.js shows faces turned by 180°, and right with what the manual says to pass", async ({ ok, path }) => {
  const light = ([x, y, z]: number[]) => [x, y, z].map((c) => 0.5 + 0.4 * c);
  await saveSky(path("@sky.hdr"), (...direction) => light(direction), 128);
  await ok(...words("bake @sky.hdr --out @faces --sh @sh.json"));
  await ok(...words("bake @sky.hdr --out @turned --rotate 180"));
  await ok(...words("bake @sky.hdr --out @panorama.hdr --as panorama"));
  const url = (name: string) => toFileUrl(path(name)).href;
  const faces = await loadFaces(url("@faces"));
  const cases = [
    { sky: faces, rotation: 0, isTurned: true },
    { sky: faces, rotation: Math.PI },
    { sky: await loadFaces(url("@turned")), rotation: 0 },
    { sky: await loadPanorama(url("@panorama.hdr")), rotation: 0 },
  ];
  const { radiance } = JSON.parse(Deno.readTextFileSync(path("@sh.json")));

  // three.js starts an animation loop, and Deno has none.
  Object.assign(globalThis, { requestAnimationFrame: () => 1, cancelAnimationFrame() {} });
  using cleanup = new DisposableStack();
  const viewer = cleanup.use(await skyViewer(cleanup.adopt(await requestDevice(), (device) => device.destroy())));
  for (const [x, y, z] of [[6 / 7, 2 / 7, 3 / 7], [-3 / 7, 6 / 7, 2 / 7], [2 / 7, -3 / 7, -6 / 7]]) {
    for (const { sky, rotation, isTurned } of cases) {
      const { background, reflection } = await viewer.see(sky, [x, y, z], rotation);
      const expected = light(isTurned ? [-x, y, -z] : [x, y, z]);
      assertNear(background, expected, 0.02);
      assertNear(reflection, expected, 0.03);
    }
    // The cosine lobe keeps 2/3 of light that is linear in direction.
    const irradiance = light([x, y, z].map((c) => c * 2 / 3)).map((value) => value * Math.PI);
    assertNear(irradianceAt(radiance, [x, y, z]), irradiance, 0.01);
  }
});
