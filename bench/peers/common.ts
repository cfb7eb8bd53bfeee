// The scene and the measuring harness that every benchmark shares.
export { args } from "./harness/args.ts";
export { median, now, round, threadMs } from "./harness/clock.ts";
export { countCalls, gpu, idle } from "./harness/device.ts";
export { measure, peakRssMB, report, runMirror, timed } from "./harness/measure.ts";
export { readCanvas, savePng } from "./harness/picture.ts";
export { animate, BOX, COLORS, EYE, FOV, H, lines, pose, RADIUS, SUN, W } from "./harness/scene.ts";
export { skyEquirect, skyFaces } from "./harness/sky.ts";
export { BOX_LIFT, BOX_SCALE, CASE_FOV, type LitCase, ORBIT_STEP, readCase, TRUTH_SIZE } from "./harness/lit_case.ts";
