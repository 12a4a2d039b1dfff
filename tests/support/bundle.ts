// The bundle that the tests run. It is what users install, and it starts in half the time of the
// source.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";

function newestIn(path) {
  const { isDirectory, mtime } = Deno.statSync(path);
  const inside = isDirectory
    ? [...Deno.readDirSync(path)].map(({ name }) => newestIn(`${path}/${name}`))
    : [];
  return Math.max(mtime.getTime(), ...inside);
}

/**
 * Builds the bundle unless it is up to date, and returns its folder. Test files that start at once
 * take turns.
 */
export function bundleOf(checkout) {
  const folder = `${checkout}/.bundle`;
  const sources = [...Deno.readDirSync(checkout)].map(({ name }) => name)
    .filter((name) => !/^(\..*|tests|bench|docs|dist|node_modules|.*\.(md|tgz))$/.test(name));
  const version = `${Math.max(...sources.map((name) => newestIn(`${checkout}/${name}`)))}`;
  using lock = Deno.openSync(`${checkout}/deno.json`);
  lock.lockSync(true);
  const stamp = `${folder}/version`;
  if (existsSync(stamp) && Deno.readTextFileSync(stamp) === version) return folder;
  if (existsSync(folder)) Deno.removeSync(folder, { recursive: true });
  const { success, stderr } = new Deno.Command(Deno.execPath(), {
    args: ["task", "--quiet", "bundle:to", folder],
    cwd: checkout,
  }).outputSync();
  assert.ok(success, new TextDecoder().decode(stderr));
  Deno.writeTextFileSync(stamp, version);
  return folder;
}
