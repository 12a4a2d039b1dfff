// Preloaded into a command: signals it at its Nth change to the disk, half way if a write.
let left = Number(Deno.env.get("KILL_AT"));
const signal = Deno.env.get("KILL_WITH") ?? "SIGKILL";

function countCalls(owner, name, lastAct = () => {}) {
  const original = owner[name];
  owner[name] = function (...args) {
    if (--left === 0) {
      if (signal === "SIGKILL") lastAct(original.bind(this), ...args);
      Deno.kill(Deno.pid, signal);
    }
    return original.apply(this, args);
  };
}

for (const name of ["linkSync", "renameSync", "removeSync"]) countCalls(Deno, name);
countCalls(Deno.FsFile.prototype, "syncSync");
countCalls(
  Deno.FsFile.prototype,
  "writeSync",
  (write, bytes) => write(bytes.subarray(0, bytes.length / 2)),
);
