/** The sweep workers that work on this world, found by their arguments. */
export async function workersOf(world) {
  const { out } = await world.exec(["ps", "-axww", "-o", "pid=,args="]);
  return out.split("\n").filter((line) => line.includes("worker.js") && line.includes(world.top))
    .map((line) => ({ pid: parseInt(line), line }));
}

/** Holds one of the state's locks until it is disposed. */
export function holdLock(world, name) {
  const file = Deno.openSync(`${world.state}/locks/${name}`);
  file.lockSync(true);
  return file;
}
