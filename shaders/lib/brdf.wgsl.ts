import { type ShaderInfo, shaderInfo } from "../shader_info.ts";
import { sceneLights } from "./lights.wgsl.ts";

/** The terms of the model, which lights and the environment share. */
export const microfacets: ShaderInfo = /* @__PURE__ */ shaderInfo({
  name: "microfacets",
  source: /* wgsl */ `
const DIELECTRIC_F0 = 0.04;

// The distribution of normals: alpha^2 / (pi ((n.h)^2 (alpha^2 - 1) + 1)^2). Walter et al., 2007.
fn D_GGX(n_dot_h: f32, alpha: f32) -> f32 {
  let a2 = alpha * alpha;
  let d = max(n_dot_h * n_dot_h * (a2 - 1) + 1, a2);
  return a2 / (3.14159265 * d * d);
}

// Height-correlated masking and shadowing, over 4 (n.l) (n.v). Heitz, 2014.
fn V_SmithGGXCorrelated(n_dot_v: f32, n_dot_l: f32, alpha: f32) -> f32 {
  let a2 = alpha * alpha;
  let view_term = n_dot_l * sqrt(n_dot_v * n_dot_v * (1 - a2) + a2);
  let light_term = n_dot_v * sqrt(n_dot_l * n_dot_l * (1 - a2) + a2);
  return 0.5 / (view_term + light_term);
}

// f0 + (1 - f0) (1 - v.h)^5. Schlick, 1994.
fn F_Schlick(f0: vec3f, v_dot_h: f32) -> vec3f {
  let x = saturate(1 - v_dot_h);
  return mix(f0, vec3f(1), x * x * x * x * x);
}

// The share of light from all around that one bounce reflects is f0 * dfg.x + dfg.y. Karis, 2013.
fn single_scattering(f0: vec3f, dfg: vec2f) -> vec3f { return f0 * dfg.x + dfg.y; }

// What further bounces among the facets multiply that by. Fdez-Aguera, 2019.
fn multiple_scattering_gain(f0: vec3f, dfg: vec2f) -> vec3f {
  let mean_fresnel = f0 + (1 - f0) * (1.0 / 21);
  return 1 / (1 - mean_fresnel * (1 - dfg.x - dfg.y));
}

// What lies under the dielectric's coat gets the light that the coat does not reflect.
fn diffuse_albedo(albedo: vec3f, dfg: vec2f) -> vec3f {
  let f0 = vec3f(DIELECTRIC_F0);
  return albedo * (1 - single_scattering(f0, dfg) * multiple_scattering_gain(f0, dfg));
}`,
});

/**
 * The BRDF of `pbrMaterial`: `pbr_direct(point, light)` is what a `Point` sends to the eye of one light's `Incoming`. It
 * is glTF's GGX over a Lambertian base, made to keep energy. Its terms are `D_GGX`, `V_SmithGGXCorrelated` and `F_Schlick`.
 */
export const pbrBrdf: ShaderInfo = /* @__PURE__ */ shaderInfo({
  name: "pbrBrdf",
  include: [sceneLights, microfacets],
  source: /* wgsl */ `
// The table of brdfTable() without a texture: bicubic least-squares fits to the integrals, within 0.01 of them.
fn fitted_dfg(n_dot_v: f32, roughness: f32) -> vec2f {
  let alpha = max(roughness * roughness, 0.002);
  let s = alpha / (alpha + n_dot_v);
  let x = vec4f(1, s, s * s, s * s * s);
  let y = vec4f(1, roughness, roughness * roughness, roughness * roughness * roughness);
  let lost = mat4x4f(
    -0.2103, 3.2262, -5.8185, 2.9387, 1.5803, -10.2597, 13.6112, -5.0763,
    -8.0234, 40.67, -55.1316, 22.3601, 13.852, -54.545, 70.8931, -30.0579);
  let grazing = mat4x4f(
    0.9904, 0.0231, -0.7066, 1.0269, 0.3606, -4.9033, 5.5198, -5.4197,
    0.6107, -12.8132, 25.0829, -7.5678, 3.9935, -0.5541, -11.2532, 5.65);
  let reflected = 1 - saturate(s * dot(x, lost * y));
  let bias = F_Schlick(vec3f(), n_dot_v).x * saturate(dot(x, grazing * y));
  return vec2f(reflected - bias, bias);
}

// D_GGX, averaged over a disc of normals. Near its peak GGX is the kernel of a form factor, with alpha as the height, so
// this is the form factor of a disc, over its area. With a radius of 0 it is D_GGX itself.
fn D_GGX_disc(sin2: f32, a2: f32, radius2: f32) -> f32 {
  let r2 = radius2 * (1 - a2);
  let a = a2 + sin2 * (1 - a2) - r2;
  let q = sqrt(a * a + 4 * r2 * a2);
  // The same fraction in two forms, each of which is free of cancellation on its side of the rim.
  let fraction = select(vec2f(q - a, 2 * r2), vec2f(2 * a2, q + a), a > 0);
  return fraction.x / (3.14159265 * q * fraction.y);
}

// A disc of normals whose rim falls off as a Gaussian does. While it is narrow it integrates to 1. The last factor
// keeps a wide one from gathering too much where a surface turns away, and its normal steps further.
fn D_soft_disc(sin2: f32, blur2: f32, radius2: f32) -> f32 {
  let area = radius2 + blur2;
  let rim = min(blur2 + sqrt(radius2 * blur2), area);
  return exp(min(area - rim - sin2, 0) / rim) / (3.14159265 * area) * (1 - sin2);
}

// pi D V (n.l), averaged over the pixel and over the light's disc. A wider GGX would keep the energy too, but its long
// tail would put a halo around the highlight. So it gets only the share that gives the surface's own tail, and a soft
// disc gets the rest.
fn ggx_lobe(p: Point, normal: vec3f, roughness: f32, light: Incoming) -> f32 {
  let disc = disc_blur(light);
  let radius = sqrt(disc);
  // A light without a width needs a little roughness to show at all, and one with a width a soft rim.
  let alpha = max(roughness * roughness, max(0.002 - radius, 1e-5));
  let a2 = min(alpha * alpha + pixel_blur(p) + min(0.1 * disc, 1e-6), 1);

  // At an oblique angle, normals see the disc stretched across the plane of incidence, by 1 / (v.h).
  let halfway = safe_normalize(light.to_light + p.to_eye);
  let cos2 = max(0.5 + 0.5 * dot(light.to_light, p.to_eye), 1e-4);
  let wide = a2 + disc / cos2;
  let sideways = dot(normal, cross(light.to_light, p.to_eye)) / (2 * cos2);
  let off_peak = cross(normal, halfway);
  let sin2 = select(1, max(dot(off_peak, off_peak) - sideways * sideways * disc / wide, 0), dot(normal, halfway) > 0);
  let tail = saturate(alpha * alpha / a2);
  let D = (D_soft_disc(sin2, a2, disc) * (1 - tail) + D_GGX_disc(sin2, a2, disc) * tail) * sqrt((a2 + disc) / wide);

  let n_dot_v = clamp(dot(normal, p.to_eye), 1e-4, 1);
  let n_dot_l = saturate(dot(normal, light.to_light));
  return 3.14159265 * D * V_SmithGGXCorrelated(n_dot_v, n_dot_l, sqrt(a2)) * n_dot_l;
}

// A light's colour has pi in it: 1 makes a white matte surface that faces it show 1.
fn pbr_direct(p: Point, light: Incoming) -> vec3f {
  let n_dot_l = saturate(dot(p.normal, light.to_light));
  let v_dot_h = dot(p.to_eye, safe_normalize(light.to_light + p.to_eye));
  let dfg = fitted_dfg(clamp(dot(p.normal, p.to_eye), 1e-4, 1), p.roughness);

  let lobe = ggx_lobe(p, p.normal, p.roughness, light);
  let f0 = vec3f(DIELECTRIC_F0);
  let diffuse = diffuse_albedo(p.albedo, dfg) * n_dot_l;
  let dielectric = lobe * F_Schlick(f0, v_dot_h) * multiple_scattering_gain(f0, dfg) + diffuse;
  let metal = lobe * F_Schlick(p.albedo, v_dot_h) * multiple_scattering_gain(saturate(p.albedo), dfg);
  return light.color * mix(dielectric, metal, p.metallic);
}`,
});
