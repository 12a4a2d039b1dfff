// Reads jobs back the way each scheduler is documented to, without coord's code.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { list, read } from "./world.ts";

export const SCHEDULERS = ["launchd", "cron", "systemd"];

/** The definitions that the stand-in for a scheduler has loaded. */
export function loadedJobs(world, scheduler) {
  const folder = `${world.home}/stand-ins/${scheduler}`;
  if (scheduler !== "cron") {
    return list(folder).filter((name) => name.endsWith(".loaded")).map((name) =>
      read(`${folder}/${name}`)
    );
  }
  const table = `${world.home}/stand-ins/crontab`;
  return existsSync(table)
    ? read(table).split("\n").filter((line) => line.includes("coord-sweep"))
    : [];
}

export async function parsePlists(world, texts) {
  const script =
    "import json,plistlib,sys; print(json.dumps([plistlib.loads(t.encode()) for t in json.load(sys.stdin)]))";
  const { out, err } = await world.exec(["python3", "-c", script], {
    input: JSON.stringify(texts),
  });
  assert.equal(err, "");
  return JSON.parse(out);
}

/** The program and arguments that the scheduler would start. */
export async function argumentsOf(world, scheduler) {
  const [text] = loadedJobs(world, scheduler);
  if (scheduler === "launchd") return (await parsePlists(world, [text]))[0].ProgramArguments;
  if (scheduler === "cron") {
    const [command] = text.replace(/^(\S+ ){5}/, "").split(/(?<!\\)%/);
    return ["/bin/sh", "-c", command.replaceAll("\\%", "%")];
  }
  return text.match(/^ExecStart=(.*)$/m)[1].match(/"(\\.|[^"\\])*"|\S+/g).map((word) =>
    word.replace(/^"(.*)"$/, "$1").replace(/\\(.)/g, "$1")
      .replace(/%(.)/g, (_, next) => next === "%" ? "%" : "<specifier>")
      .replace(/\$(\$|\{\w+\})/g, (_, next) => next === "$" ? "$" : "")
  );
}

/** Starts a job from / with an empty environment. */
export function runJob(world, words) {
  const env = Object.fromEntries(Object.keys(world.env).map((name) => [name, null]));
  return world.exec(words, { cwd: "/", env });
}
