// Makes one call to the file system fail, in this process, with the error that Deno would give.
export const ERRORS = {
  ENOSPC: "No space left on device (os error 28)",
  EIO: "Input/output error (os error 5)",
  EACCES: "Permission denied (os error 13)",
};

const BY_PATH =
  "chmod link lstat mkdir open readDir readFile readLink readTextFile realPath remove " +
  "rename stat utime writeTextFile";
const ON_A_FILE = "lock read seek sync tryLock truncate write";

/** Runs `work` with its Nth call failing. `call` is absent if it made fewer. */
export async function withFailingCall(n, code, work) {
  const originals = [];
  const outcome = {};
  for (const [owner, names] of [[Deno, BY_PATH], [Deno.FsFile.prototype, ON_A_FILE]]) {
    for (const name of names.split(" ")) {
      const original = owner[`${name}Sync`];
      originals.push([owner, `${name}Sync`, original]);
      owner[`${name}Sync`] = function (...args) {
        if (--n !== 0) return original.apply(this, args);
        // A disk fills up in the middle of a write.
        if (name === "write") original.call(this, args[0].subarray(0, args[0].length / 2));
        outcome.call = owner === Deno ? `${name} '${args[0]}'` : name;
        const Kind = code === "EACCES" ? Deno.errors.PermissionDenied : Error;
        throw Object.assign(new Kind(ERRORS[code] + (owner === Deno ? `: ${outcome.call}` : "")), {
          code,
        });
      };
    }
  }
  try {
    await work();
  } catch (error) {
    outcome.error = error;
  } finally {
    for (const [owner, name, original] of originals) owner[name] = original;
  }
  return outcome;
}

/** Runs `work` as if killed at its Nth change to a file: that one and all later ones fail. */
export async function cutShort(n, work) {
  const changes = [[Deno, "linkSync"], [Deno, "removeSync"], [Deno, "renameSync"], [
    Deno.FsFile.prototype,
    "writeSync",
  ]];
  const originals = changes.map(([owner, name]) => owner[name]);
  for (const [i, [owner, name]] of changes.entries()) {
    owner[name] = function (...args) {
      if (--n > 0) return originals[i].apply(this, args);
      throw Object.assign(new Error(ERRORS.EIO), { code: "EIO" });
    };
  }
  const outcome = {};
  try {
    outcome.result = await work();
  } catch (error) {
    outcome.error = error;
  } finally {
    changes.forEach(([owner, name], i) => owner[name] = originals[i]);
  }
  return { ...outcome, wasCut: n <= 0 };
}
