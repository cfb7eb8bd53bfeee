/**
 * A declarative render graph for WebGPU. List passes in any order; the graph orders them by the resources that they
 * read and write, allocates their targets and compiles their pipelines. It needs no permission, and runs in a browser.
 *
 * @module
 */

export { type BundleOptions, drawBundle } from "./graph/bundle/draw_bundle.ts";
export type { DrawEncoder } from "./graph/bundle/command_list.ts";
export { compile } from "./graph/dry_run.ts";
export { backdropPass } from "./graph/backdrop_pass.ts";
export type * from "./graph/context.ts";
export { fixedValues } from "./graph/custom/fixed_values.ts";
export { buffer, dataBuffer, dataTexture, importBuffer, importTexture, texture, volume } from "./graph/declare.ts";
export type { ImportOptions, Persistence, TextureOptions, VolumeOptions } from "./graph/declare.ts";
export * from "./graph/external_texture.ts";
export { heldMemory } from "./graph/held_memory.ts";
export type * from "./graph/options.ts";
export { computePass, copyPass, encoderPass, externalPass, group, renderPass } from "./graph/passes.ts";
export type {
  ClearColor,
  ColorTarget,
  ComputePassOptions,
  CopyPassOptions,
  Coverage,
  DepthTarget,
  EncoderPassOptions,
  ExternalPassOptions,
  Gate,
  Group,
  GroupOptions,
  Located,
  Pass,
  PassOptions,
  PassTiming,
  Reads,
  RenderPassOptions,
  Replaceable,
  Resolved,
  Settle,
  StorageTarget,
  Switch,
  TextureLocation,
  Writes,
} from "./graph/passes.ts";
export type * from "./graph/plan.ts";
export { dynamicScale } from "./graph/scaling/dynamic_scale.ts";
export { RenderGraph } from "./graph/render_graph.ts";
export { bufferTexels } from "./graph/sources/buffer_texels.ts";
export { resolvedDepth } from "./graph/resolved_depth.ts";
export type {
  Buffer,
  BufferData,
  BufferResource,
  BufferUse,
  DynamicScale,
  Extent,
  Handle,
  Imported,
  Region,
  Size,
  Texture,
  TextureResource,
  Versioned,
  ViewOptions,
} from "./graph/resources.ts";
export type { FrameTimes, GpuTime } from "./graph/timing/frame_times.ts";
export { GpuTimer, type GpuTimerOptions } from "./graph/timing/gpu_timer.ts";
export { imageView } from "./graph/run/image_texture.ts";
export type { Version } from "./graph/version.ts";

export * from "./host/mod.ts";

export * from "./passes/debug/mod.ts";
export * from "./passes/readback/readback.ts";
export * from "./passes/reflections/cube_capture.ts";
export * from "./passes/reflections/planar_mirror.ts";
export type { ReflectedScene, ReflectedView } from "./passes/reflections/reflected_scene.ts";
export * from "./passes/reflections/reflection_probes.ts";
export { drawMesh, type MeshDraw } from "./passes/scene/draw_mesh.ts";
export type { Live } from "./passes/live.ts";
export * from "./passes/mips/generate_mips.ts";
export * from "./passes/post/mod.ts";
export type { Environment } from "./passes/scene/environment.ts";
export type { Lighting, LightingValues } from "./passes/scene/lighting.ts";
export { meshBuffer, meshVertex } from "./passes/scene/mesh_buffers.ts";
export type { SceneOutputs, ScenePassOptions } from "./passes/scene/options.ts";
export { scenePass } from "./passes/scene/scene_pass.ts";
export * from "./passes/scene/scene_passes.ts";
export { type SceneBuffers, sceneBuffers } from "./passes/scene/scene_tables.ts";
export * from "./passes/lighting/clusters/light_clusters.ts";
export * from "./passes/lighting/g_buffer.wgsl.ts";
export * from "./passes/lighting/lighting_values.ts";
export * from "./passes/lighting/occlusion/ambient_occlusion.ts";
export * from "./passes/lighting/sun.ts";
export * from "./passes/lighting/bounce/bounce_light.ts";
export * from "./passes/lighting/shadows/shadow_maps.ts";
export * from "./passes/sky/mod.ts";

export * from "./scene/animation/animator.ts";
export { type Clip, clip, type ClipOptions, type Track } from "./scene/animation/clip.ts";
export * from "./scene/camera.ts";
export * from "./scene/deform/deformable_mesh.ts";
export { leastBounds } from "./scene/deform/least_bounds.ts";
export type { MorphTarget, RigOptions } from "./scene/deform/rig_data.ts";
export * from "./scene/framing.ts";
export type { Light } from "./scene/lights.ts";
export type { GraphBuffer, GraphTexture } from "./scene/graph_resource.ts";
export type { MirrorOptions, ShadedOptions, UnlitOptions } from "./scene/materials/built_in.ts";
export * from "./scene/materials/custom.ts";
export type { PbrExtensionOptions } from "./scene/materials/extended_pbr.ts";
export type { AnisotropyOptions } from "./scene/materials/extensions/anisotropy.ts";
export type { ClearcoatOptions } from "./scene/materials/extensions/clearcoat.ts";
export type { DiffuseTransmissionOptions } from "./scene/materials/extensions/diffuse_transmission.ts";
export type { DispersionOptions } from "./scene/materials/extensions/dispersion.ts";
export type { IorOptions } from "./scene/materials/extensions/ior.ts";
export type { IridescenceOptions } from "./scene/materials/extensions/iridescence.ts";
export type { SheenOptions } from "./scene/materials/extensions/sheen.ts";
export type { SpecularOptions } from "./scene/materials/extensions/specular.ts";
export type { SpecularGlossinessOptions } from "./scene/materials/extensions/specular_glossiness.ts";
export type { TransmissionOptions } from "./scene/materials/extensions/transmission.ts";
export type { ThicknessOptions } from "./scene/materials/extensions/volume.ts";
export * from "./scene/materials/lit.ts";
export type { MaterialMap } from "./scene/materials/maps.ts";
export type { Material, RenderStates } from "./scene/materials/material.ts";
export * from "./scene/materials/mirror.ts";
export * from "./scene/materials/pbr.ts";
export { meshAttributes, sceneData, sceneVertex } from "./scene/materials/scene_data.wgsl.ts";
export * from "./scene/materials/shadow_catcher.ts";
export * from "./scene/materials/unlit.ts";
export { type Bounds, type Mesh, mesh, type MeshOptions } from "./scene/mesh.ts";
export { type ObjectOptions, Scene } from "./scene/scene.ts";
export type { ObjectKey, SceneObject, Skin } from "./scene/scene_object.ts";
export * from "./scene/shapes.ts";
export type { CameraMatrices, View } from "./scene/view.ts";

export type { Binding, Bindings, BindingValues, Sampler } from "./shaders/bindings.ts";
export * from "./gpu/error.ts";
export * from "./shaders/lib/cube.wgsl.ts";
export { srgb } from "./shaders/lib/color.wgsl.ts";
export * from "./shaders/lib/fullscreen.wgsl.ts";
export { prefixed } from "./shaders/prefixed.ts";
export { pbrBrdf } from "./shaders/lib/brdf.wgsl.ts";
export { environmentLight } from "./shaders/lib/environment.wgsl.ts";
export { type LightingChain, lightingChain } from "./shaders/lib/lighting_chain.ts";
export { mipFilter, type MipFilterOptions, volumeMipFilter } from "./shaders/lib/mips.wgsl.ts";
export { sceneLights } from "./shaders/lib/lights.wgsl.ts";
export { viewData } from "./shaders/lib/view.wgsl.ts";
export {
  bindingsOf,
  type Blend,
  type ColorWrite,
  type EntryPoints,
  type ShaderInfo,
  shaderInfo,
  type Stencil,
  type VertexBuffer,
} from "./shaders/shader_info.ts";
export type { Orientation, Targets } from "./shaders/states.ts";
export type { DataType, Struct, Value, Vector } from "./shaders/struct.ts";
export type { ExternalImage, Video } from "./gpu/external_image.ts";
export { type FormatInfo, formatInfo } from "./gpu/formats.ts";
export { imageRevision, updateImage } from "./gpu/image_revision.ts";
export { toFloats } from "./gpu/texels.ts";
export type * from "./gpu/texture_data.ts";
