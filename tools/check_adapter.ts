// For `./dev setup`: exits with 0 if there is a sound GPU adapter, and otherwise says why not.
import { requestDevice } from "../host/device.ts";

try {
  (await requestDevice({ minimal: true })).destroy();
} catch (error) {
  console.error(error instanceof Error ? error.message : error);
  Deno.exitCode = 1;
}
