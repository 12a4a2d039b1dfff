/**
 * Loads a module only now. At each start Deno reads everything behind a literal import(), and
 * nothing behind a computed one. The "bundle" task must list the module as an entry point.
 */
export function loadLate<Module>(path: string): Promise<Module> {
  return import(Deno.mainModule.replace(/[^/]*\/[^/]*(?=\.[jt]s$)/, path));
}
