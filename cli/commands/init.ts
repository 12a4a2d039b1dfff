import { asCoordError, CoordError, EXIT, usageError } from "../../core/errors.ts";
import { makeFolder, statTarget } from "../../core/files.ts";
import { mailboxName } from "../../mail/address.ts";
import { findRepository, rivalryText } from "../../mailbox/repository.ts";
import { claimMailbox } from "../../mailbox/write/claim.ts";
import type { Call } from "../arguments/call.ts";
import { rootPlace, typedPath } from "../environment.ts";
import { warn } from "../terminal/output.ts";
import { say, suggest } from "../terminal/say.ts";
import { styleOf } from "../workspace.ts";

function claim(root: string, folder: string): void {
  if (!statTarget(folder)) throw usageError(`${folder} does not exist; give a checkout's path`);
  const found = findRepository(root, folder);
  if (found === undefined) {
    throw usageError(`${folder} is in no git repository; give a checkout's path`);
  }
  const repository = { ...found, name: mailboxName(root, found.name) };
  const rival = claimMailbox(root, repository);
  if (rival) throw new CoordError(`${rivalryText(repository, rival)}; rename one of the folders`);
  say(`Mailbox ${repository.name}: ${repository.path}`);
}

export function run(call: Call): number {
  const root = rootPlace(call).path;
  makeFolder(root, 0o700);
  say(`Mailbox root: ${root}`);
  const here = findRepository(root, Deno.cwd()) ? [Deno.cwd()] : [];
  const folders = call.operands.length > 0 ? call.operands.map((path) => typedPath(path)) : here;
  let exit: number = EXIT.ok;
  for (const folder of folders) {
    try {
      claim(root, folder);
    } catch (thrown) {
      // One wrong folder in "init ~/src/*" should not stop the others.
      const { message, exitCode } = asCoordError(thrown);
      warn(message);
      exit = exitCode;
    }
  }
  const next = folders.length === 0 ? "init PATH/TO/REPOSITORY" : "hook install";
  if (exit === EXIT.ok) suggest(`${styleOf(call).program} ${next}`);
  return exit;
}
