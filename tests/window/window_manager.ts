// Does to a window what a window manager or a desktop would: `deno run -A window_manager.ts ACTION [WINDOW]`.
const { symbols: x } = Deno.dlopen("libX11.so.6", {
  XOpenDisplay: { parameters: ["pointer"], result: "pointer" },
  XCloseDisplay: { parameters: ["pointer"], result: "i32" },
  XDefaultRootWindow: { parameters: ["pointer"], result: "u64" },
  XInternAtom: { parameters: ["pointer", "buffer", "i32"], result: "u64" },
  XChangeProperty: { parameters: ["pointer", "u64", "u64", "u64", "i32", "i32", "buffer", "i32"], result: "i32" },
  XSendEvent: { parameters: ["pointer", "u64", "i32", "i64", "buffer"], result: "i32" },
});
const display = x.XOpenDisplay(null), encode = (text: string) => new TextEncoder().encode(text);
const atom = (name: string) => x.XInternAtom(display, encode(`${name}\0`), 0);
const [action, id = "0"] = Deno.args, target = BigInt(id);

if (action === "minimise" || action === "restore") {
  const state = new BigUint64Array([action === "minimise" ? 3n : 1n, 0n]);
  x.XChangeProperty(display, target, atom("WM_STATE"), atom("WM_STATE"), 32, 0, state, 2);
} else if (action === "close") {
  const CLIENT_MESSAGE = 33n, event = new BigUint64Array(24);
  event.set([CLIENT_MESSAGE, 0n, 0n, 0n, target, atom("WM_PROTOCOLS"), 32n, atom("WM_DELETE_WINDOW")]);
  x.XSendEvent(display, target, 0, 0n, event);
} else if (action === "double-dpi") {
  const text = encode("Xft.dpi: 192\n"), root = x.XDefaultRootWindow(display);
  x.XChangeProperty(display, root, atom("RESOURCE_MANAGER"), atom("STRING"), 8, 0, text, text.length);
}
x.XCloseDisplay(display);
