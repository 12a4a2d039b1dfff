// Real mounts that behave as other machines' volumes do, through FUSE.
import { CHECKOUT, keepsCaseApart, until, World } from "./world.ts";

const PYTHON = "/usr/bin/python3";

function canMount() {
  try {
    const check = "import fusepy; open('/dev/fuse', 'r+b', 0)";
    return new Deno.Command(PYTHON, { args: ["-c", check] }).outputSync().success;
  } catch {
    return false;
  }
}

export const withFuse = { ignore: !canMount() };
export const withFoldedCase = { ignore: withFuse.ignore && keepsCaseApart() };

/** A world whose whole home is on a volume with this trait; see volume.py. */
export async function worldOn(trait) {
  const world = new World();
  const dispose = world[Symbol.dispose].bind(world);
  if (trait === "apfs" && !keepsCaseApart()) return world;
  const backing = `${world.top}/backing`;
  Deno.renameSync(world.home, backing);
  Deno.mkdirSync(world.home);
  const script = `${CHECKOUT}/tests/support/volume.py`;
  const server = world.spawn([PYTHON, script, backing, world.home, trait], {
    cwd: "/",
    stdout: "null",
    stderr: "inherit",
  });
  await until("the mount", () => Deno.statSync(world.home).dev !== Deno.statSync(backing).dev);
  world[Symbol.asyncDispose] = async () => {
    await world.exec(["fusermount", "-uz", world.home], { cwd: "/" });
    await server.status;
    dispose();
  };
  return world;
}
