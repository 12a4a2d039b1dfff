/**
 * Imports a file of `commands/` or `late/` on demand. The path is computed, since at each start
 * Deno reads every module behind a literal import(). The "bundle" task therefore includes both
 * folders whole.
 */
export function loadLate<Module>(path: `${"commands" | "late"}/${string}`): Promise<Module> {
  return import(Deno.mainModule.replace(/[^/]*(?=\.[jt]s$)/, path));
}
