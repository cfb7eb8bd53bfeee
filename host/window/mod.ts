/**
 * A live window for Deno, with camera controls and shaders that reload when saved.
 *
 * Importing it needs no permission, and the camera controls also work in a browser. Opening a window needs GLFW 3.3 or
 * later on the system, `--allow-ffi` and `--unstable-webgpu`.
 *
 * ```ts ignore
 * import { RenderGraph, renderPass, requestDevice } from "@passgraph/core";
 * import { openWindow } from "@passgraph/core/window";
 *
 * const device = await requestDevice();
 * using win = await openWindow(device, { title: "red" });
 * const red = renderPass("red", { color: [{ target: win.frame, clear: [1, 0, 0, 1] }], run() {} });
 * using graph = new RenderGraph(device, { size: win.size, passes: [red], outputs: [win.frame] });
 * await win.run(graph);
 * ```
 *
 * @module
 */
export { flyCamera, type Input, orbitCamera } from "./controls.ts";
export { watchShader } from "./watch_shader.ts";
export { type AppWindow, openWindow, type RunOptions, type WindowOptions } from "./window.ts";
