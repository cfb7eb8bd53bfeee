/** Where a built-in material's light comes from: the scene's lights and the environment, through the pass's `lighting`. */

import type { LightSources } from "../program.ts";
import type { Module } from "./namespace.ts";
import type { ShaderWriter } from "./writer.ts";

interface SourceOptions {
  readonly hasEnvironment: boolean;
  /** The material's own `shadow`. */
  readonly shadowHook: Module | undefined;
}

/** WGSL for how much of light `i` reaches the point, as factors. */
function shadowsOf(writer: ShaderWriter, hook: Module | undefined): string[] {
  const factors = hook ? [`${writer.use(hook, "shadow")}(i, p)`] : [];
  if (!writer.request.lighting?.steps.has("shadow")) return factors;
  const receives = writer.io.word("objects[mesh.object].receives_shadows");
  return [...factors, `select(1, lighting_shadow(i, p), ${receives} != 0)`];
}

function forEachLight(writer: ShaderWriter, hook: Module | undefined, expression: string): string {
  const { sunOnly, lighting } = writer.request;
  const add = `radiance += ${[`(${expression})`, ...shadowsOf(writer, hook)].join(" * ")};`;
  // A lone directional light needs no loop and no look-up.
  if (lighting) writer.names.constants.LIGHTING_SUN_ONLY = sunOnly;
  if (sunOnly) return `{ let i = 0u; let light = Incoming(view.to_sun, view.sun, view.sun_spread); ${add} }`;
  if (!lighting) return `for (var i = 0u; i < view.light_count; i++) { let light = incoming_at(i, p); ${add} }`;
  return /* wgsl */ `{
      let span = lighting_span(p);
      var k = span.x;
      if (k < span.y) {
        loop { let i = lighting_index(k); let light = incoming_at(i, p); ${add} k++; if (k >= span.y) { break; } }
      }
    }`;
}

/** The sources for the shader that `writer` is writing. */
export function lightSources(writer: ShaderWriter, { hasEnvironment, shadowHook }: SourceOptions): LightSources {
  const { lighting, hasOwnProbe } = writer.request;
  const isChained = !!lighting && !hasOwnProbe;
  return {
    hasEnvironment,
    hasReflections: hasEnvironment || (isChained && lighting.steps.has("indirect_mirror")),
    diffuse(normal) {
      const light = hasEnvironment ? `diffuse_light(${normal})` : "view.ambient";
      return isChained ? `lighting_diffuse(p, ${normal}, ${light})` : light;
    },
    specular(ray, roughness) {
      const light = hasEnvironment ? `specular_light(p, ${ray}, ${roughness})` : "view.ambient";
      return isChained ? `lighting_specular(p, ${ray}, ${roughness}, ${light})` : light;
    },
    mirrored: (ray, light) => isChained ? `lighting_mirror(p, ${ray}, ${light})` : light,
    forEachLight: (expression) => forEachLight(writer, shadowHook, expression),
  };
}
