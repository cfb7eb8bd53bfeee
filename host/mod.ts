export { type DeviceOptions, requestDevice } from "./device.ts";
