/** The examples that can be run, each with a line for the gallery. */
export const EXAMPLES: Readonly<Record<string, string>> = {
  courtyard: "Shadows from the sky's sun, bounced light, ambient occlusion and a planar mirror, under Spruit Sunrise " +
    "from HDRI Haven (CC0).",
  mirror: "A mirror sphere with a live probe, among orbiting shapes and their colliders.",
  deferred: "A shadow map, a G-buffer, lighting, temporal accumulation, bloom and auto-exposure.",
  split_screen: "Two views of a monitor and a waving flag. What lies under the mouse is picked, and glows.",
  bloom: "A chain of effects: fog, an outline, TAA, auto-exposure, bloom, a tone map, a vignette and dither.",
  mirrors: "A polished floor and water as planar mirrors, and balls that reflect the probe of their bay.",
  many_lights: "A thousand moving lights, culled into clusters.",
  roughness: "Metal and plastic from smooth to rough, lit by the sky alone.",
  skybox: "A normal-mapped cube under a panorama.",
  animation: "Three copies of one skinned mesh, each at its own time. One morphs, and one fades between two clips.",
  colliders: "Colliders that follow their objects, and other debug shapes.",
  occlusion: "Occlusion queries find the balls that the wall hides wholly, and a later pass draws their ghosts.",
  shader_states: "Above: cull-back, cull-front, cull-none and wireframe. Below: less, less-equal, greater, " +
    "greater-equal, equal, always and off, for strips in front of, on and behind a card.",
  volume: "A cloud in a 3D texture, shadowed through its mips, and marched at a dynamic resolution.",
  transparency: "Order-independent transparency: panes that cut through one another, sorted in each pixel.",
  custom_pass: "A post effect of your own, whose WGSL reloads when you save it.",
};
