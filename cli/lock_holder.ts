/**
 * Describes the process that holds a file lock. That works only on Linux. Of its arguments, only
 * coord's subcommand is shown, since the others may hold mail.
 */
export function processHolding(path: string): string | undefined {
  try {
    const line = new RegExp(`^\\d+: FLOCK .* (\\d+) \\w+:\\w+:${Deno.statSync(path).ino} `, "m");
    const [, pid] = Deno.readTextFileSync("/proc/locks").match(line)!;
    const [, name, state] = Deno.readTextFileSync(`/proc/${pid}/stat`).match(/\((.*)\) (\w)/s)!;
    const [, command] =
      Deno.readTextFileSync(`/proc/${pid}/cmdline`).match(/cli\/main\.[jt]s\0(\w+)/) ?? [];
    return `process ${pid} (${command ? `coord ${command}` : name}${
      state === "T" ? ", which is stopped" : ""
    })`;
  } catch {
    return undefined;
  }
}
