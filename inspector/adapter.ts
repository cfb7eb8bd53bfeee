function nameOf({ description, vendor, architecture }: GPUAdapterInfo): string {
  return description || `${vendor} ${architecture}`.trim();
}

/**
 * Names a device's adapter. Deno panics on `device.adapterInfo` once the adapter has been garbage-collected, so there
 * it names those that a request gets: two, on a machine with two GPUs.
 */
export async function adapterName(device: GPUDevice): Promise<string> {
  if (!("Deno" in globalThis)) return nameOf(device.adapterInfo);
  const names = new Set<string>();
  for (const powerPreference of ["high-performance", "low-power"] as const) {
    const adapter = await navigator.gpu.requestAdapter({ powerPreference });
    if (adapter) names.add(nameOf(adapter.info));
  }
  return [...names].join(" or ");
}
