import { exactDuration } from "../../core/duration.ts";
import { inert } from "../../core/escape.ts";
import { fold, pad, widthOf } from "../../core/layout.ts";
import { paint } from "../../core/screen.ts";
import { duration, timeout } from "../../settings/readers.ts";
import { KEYS, loadSettings, type Settings } from "../../settings/settings.ts";
import type { Call } from "../arguments/call.ts";
import { print, printJson, stdoutScreen } from "../terminal/output.ts";
import { placesOf } from "../workspace.ts";

type Value = string | number | string[] | null;

function valueOf(key: string, settings: Settings): Value {
  // Not even the host: some services put the token there.
  if (key === "healthcheck") return settings.healthcheck ? "********" : null;
  if (key === "healthcheck_kind") {
    return settings.healthcheck?.kind ?? settings.healthcheckKind ?? null;
  }
  const [field, reader] = KEYS.get(key)!;
  const value = settings[field]!;
  return reader === duration || reader === timeout ? exactDuration(value as number) : value;
}

export function run(call: Call): void {
  const settings = loadSettings(call);
  const places = placesOf(call);
  const sourceOf = (key: string): string => {
    const source = settings.sources.get(key);
    if (source === undefined) {
      return key === "healthcheck_kind" && settings.healthcheck ? "the URL" : "default";
    }
    return source === places.config.path ? "file" : source;
  };
  const rows: [string, { value: Value; source: string }][] = [
    ...Object.entries(places).map(([key, { path, source }]) => [key, { value: path, source }]),
    ...[...KEYS.keys()].map((
      key,
    ) => [key, { value: valueOf(key, settings), source: sourceOf(key) }]),
  ] as typeof rows;
  if (call.switches.json) return printJson(Object.fromEntries(rows));
  const screen = stdoutScreen();
  const keyWidth = Math.max(...rows.map(([key]) => key.length)) + 2;
  const sourceWidth = Math.max(...rows.map(([, { source }]) => source.length)) + 2;
  print(rows.flatMap(([key, { value, source }]) => {
    const text = inert(Array.isArray(value) ? `[${value.join(", ")}]` : `${value ?? "none"}`);
    const label = pad(key, keyWidth) + paint(screen, "dim", pad(source, sourceWidth));
    // A path is worth nothing once cut, so one that does not fit gets lines of its own.
    return keyWidth + sourceWidth + widthOf(text) <= screen.width
      ? [label + text]
      : [label.trimEnd(), ...fold(text, screen.width - 2).map((piece) => `  ${piece}`)];
  }));
}
