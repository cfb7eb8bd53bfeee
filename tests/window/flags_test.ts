import { assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { launch } from "./launch.ts";

Deno.test("an example refuses a bad flag in one line", async () => {
  const cases = {
    "--colour": "--colour",
    "--frames 0": "whole number from 1",
    "--frames -1": "--frames",
    "--size 12": "1280x720",
    "--size 999999x1": "this GPU stops at",
    "--out a.jpg": "must end in .png",
    "--sky a.hdr": "takes no --sky",
    "--window --report a.html": "drop --window",
  };
  for (const [args, cause] of Object.entries(cases)) {
    const { code, stderr } = await launch("subject.ts", args.split(" ")).ended;
    assertEquals(code, 2, stderr);
    assertMatch(stderr, /^Cannot run subject: .*\n$/);
    assertStringIncludes(stderr, cause);
  }
});
