export { type Canvas, type CanvasOptions, canvasTarget } from "./canvas.ts";
export { type DeviceOptions, requestDevice } from "./device.ts";
