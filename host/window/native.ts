import { cannotOpen, cString, type Glfw } from "./glfw.ts";

/** What `Deno.UnsafeWindowSurface` needs to find a window. */
export interface NativeHandles {
  readonly system: "cocoa" | "win32" | "x11" | "wayland";
  readonly windowHandle: Deno.PointerValue;
  readonly displayHandle: Deno.PointerValue;
}

const GWLP_HINSTANCE = -6;

function instanceOf(hwnd: Deno.PointerObject): Deno.PointerValue {
  const user32 = Deno.dlopen("user32.dll", {
    GetWindowLongPtrW: { parameters: ["pointer", "i32"], result: "pointer" },
  });
  const instance = user32.symbols.GetWindowLongPtrW(hwnd, GWLP_HINSTANCE);
  user32.close();
  return instance;
}

// GLFW 3.3 gives only the NSWindow.
function contentViewOf(nsWindow: Deno.PointerObject): Deno.PointerValue {
  const objc = Deno.dlopen("/usr/lib/libobjc.A.dylib", {
    sel_registerName: { parameters: ["buffer"], result: "pointer" },
    objc_msgSend: { parameters: ["pointer", "pointer"], result: "pointer" },
  });
  const view = objc.symbols.objc_msgSend(nsWindow, objc.symbols.sel_registerName(cString("contentView")));
  objc.close();
  return view;
}

/** Asks each window system in turn. GLFW 3.4 can hold several, and gives null for those that it is not using. */
export function nativeHandles(glfw: Glfw, window: Deno.PointerObject): NativeHandles {
  const wayland = glfw.glfwGetWaylandWindow?.(window);
  if (wayland) return { system: "wayland", windowHandle: wayland, displayHandle: glfw.glfwGetWaylandDisplay!() };
  const x11 = glfw.glfwGetX11Window?.(window);
  if (x11) return { system: "x11", windowHandle: x11, displayHandle: glfw.glfwGetX11Display!() };
  const hwnd = glfw.glfwGetWin32Window?.(window);
  if (hwnd) return { system: "win32", windowHandle: hwnd, displayHandle: instanceOf(hwnd) };
  // Deno draws on the NSView in `displayHandle`, but refuses a null `windowHandle`.
  const nsWindow = glfw.glfwGetCocoaWindow?.(window);
  if (nsWindow) return { system: "cocoa", windowHandle: nsWindow, displayHandle: contentViewOf(nsWindow) };
  throw cannotOpen("this GLFW uses none of X11, Wayland, Windows and macOS. Install your system's own build.");
}
