/**
 * Loads a file of `commands/` or `late/` only now. At each start Deno reads everything behind a
 * literal import(), and nothing behind a computed one. The "bundle" task takes both folders whole.
 */
export function loadLate<Module>(path: `${"commands" | "late"}/${string}`): Promise<Module> {
  return import(Deno.mainModule.replace(/[^/]*(?=\.[jt]s$)/, path));
}
