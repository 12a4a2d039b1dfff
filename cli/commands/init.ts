import { CoordError, EXIT, usageError } from "../../core/errors.ts";
import { shellCommand } from "../../core/escape.ts";
import { exists } from "../../core/files.ts";
import { baseName, realPath } from "../../core/paths.ts";
import { someOf } from "../../core/words.ts";
import { assignOrders } from "../../mail/handle/order_machine.ts";
import { chooseBranch } from "../../mail/mailboxes/choose_branch.ts";
import { aboutLine, type Claimed, initialise, initialiseAs } from "../../mail/mailboxes/init.ts";
import { repositoriesUnder } from "../../mail/mailboxes/repositories_under.ts";
import { refuseOthersMailbox } from "../../mail/who/identify.ts";
import type { Repository } from "../../mailbox/repository.ts";
import { hasOrigin } from "../../mailbox/root.ts";
import { setAbout } from "../../mailbox/write/origin.ts";
import { retireCommandFor } from "../../sweeper/digest/notes.ts";
import { statePaths } from "../../workspace/state/state_paths.ts";
import type { Workspace } from "../../workspace/workspace.ts";
import type { Call, Exit } from "../arguments/call.ts";
import { needs } from "../arguments/values.ts";
import { typedPath } from "../environment.ts";
import { styleOf, workingFolder, workspaceOf } from "../from_call.ts";
import { reportAct, say, suggest } from "../terminal/say.ts";

/** Applies --branch, --about and --orders-on to a mailbox. */
async function applyMailboxFlags(
  call: Call,
  workspace: Workspace,
  repository: Repository,
  about?: string,
): Promise<void> {
  const { name: mailbox } = repository;
  const { branch } = call.values;
  if (branch !== undefined) {
    await chooseBranch(workspace, repository, branch);
    say(`${mailbox} answers from ${branch || "its default branch"}.`);
  }
  const to = call.values["orders-on"]?.toLowerCase();
  if (about !== undefined) refuseOthersMailbox(workspace, { folder: workingFolder() }, mailbox);
  if (about !== undefined) setAbout(workspace.root, mailbox, about);
  if (to === undefined) return;
  await assignOrders(workspace, { mailbox, to, force: call.switches.force });
  say(`The orders of ${mailbox} are taken on ${to}.`);
}

async function nameOne(
  call: Call,
  workspace: Workspace,
  name: string,
  about?: string,
): Promise<void> {
  const [folder = ".", second] = call.operands;
  if (second !== undefined) {
    throw usageError("--as names one folder", "give one FOLDER, or none for this folder");
  }
  const named = await initialiseAs(workspace, {
    folder: typedPath(folder),
    name,
    here: workingFolder(),
  });
  const fact = `Mailbox ${named.name}: ${named.path}`;
  reportAct(fact, () => {
    say(fact);
    if (named.joinsHold) say(`Its mail is still held: hold now lists ${named.name} too.`);
    if (named.former === undefined) return;
    say(`It was ${named.former}, which no repository has now.`);
    suggest(retireCommandFor({ mailbox: named.former, likely: named.name }, styleOf(call).program));
  });
  await applyMailboxFlags(call, workspace, named, about);
}

/**
 * Explains that a monorepo's packages share one mailbox, since a person who names them probably
 * expects one each.
 */
function explainSharing(call: Call, { root }: Workspace, { name, path, folders }: Claimed): void {
  const inner = folders.filter((folder) => realPath(folder).startsWith(`${path}/`));
  if (inner.length === 0 || call.operands.every((operand) => operand === ".")) return;
  say(`That is also the mailbox of ${someOf(inner.map(baseName), 5)}, inside ${name}.`);
  const own = baseName(inner[0]);
  const free = hasOrigin(root, own) ? `${name}-${own}` : own;
  suggest(
    `${styleOf(call).program} ${shellCommand(["init", "--as", free, inner[0]])}`,
    "To give a folder its own",
  );
}

export async function run(call: Call): Promise<Exit> {
  needs(call, "--force", "--orders-on");
  const workspace = workspaceOf(call);
  const about = call.values.about && aboutLine(call.values.about);
  if (call.values.as !== undefined) return await nameOne(call, workspace, call.values.as, about);
  const single = ["about", "branch"].find((flag) => call.values[flag] !== undefined);
  if (single && call.operands.length > 1) {
    throw usageError(
      `--${single} describes one repository`,
      "give one FOLDER, or none for this one",
    );
  }
  const isAboutOne = single !== undefined || call.values["orders-on"] !== undefined;
  const given = isAboutOne && call.operands.length === 0 ? ["."] : call.operands;
  const folders = given.map((path) => typedPath(path));
  if (single && repositoriesUnder(workspace, folders[0]).length > 0) {
    throw usageError(`--${single} describes one repository`, "give its own path");
  }
  const results = initialise(workspace, { folders, here: Deno.cwd() });
  say(`Mailbox root: ${workspace.root}`);
  let exit: number = EXIT.ok;
  for (const result of results) {
    if (result instanceof CoordError) {
      workspace.warn(result);
      exit = result.exitCode;
      continue;
    }
    say(`Mailbox ${result.name}: ${result.path}`);
    explainSharing(call, workspace, result);
    await applyMailboxFlags(call, workspace, result, about);
  }
  const next = results.length === 0 ? "init PATH/TO/REPOSITORY" : "setup";
  const isSetUp = results.length > 0 && exists(statePaths(workspace.state).job);
  if (exit === EXIT.ok && !isAboutOne && !isSetUp) suggest(`${styleOf(call).program} ${next}`);
  return exit;
}
