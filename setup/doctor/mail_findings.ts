import { TEMPORARY_PREFIX } from "../../core/atomic.ts";
import { SAVE_AS_UTF8 } from "../../core/decode.ts";
import { shellWord } from "../../core/escape.ts";
import { namesIn } from "../../core/files.ts";
import { orNull } from "../../core/measured.ts";
import { didYouMean } from "../../core/nearest.ts";
import { DAY } from "../../core/time.ts";
import { counted, someOf } from "../../core/words.ts";
import { shellEngineDisagrees } from "../../count/shell_engine.ts";
import type { ScanOptions } from "../../mailbox/inboxes.ts";
import { everyMailbox } from "../../mailbox/kinds.ts";
import { readBody, relativePath } from "../../mailbox/message.ts";
import { goneRemedy } from "../../mailbox/presence.ts";
import { isAttended, namesOf } from "../../mailbox/scan.ts";
import { conflictOriginal } from "../../mailbox/sync/copies.ts";
import { type Scan, scan } from "../../questions/from_inboxes.ts";
import { deadLettersIn } from "../../sweeper/digest/build.ts";
import { retireCommandFor } from "../../sweeper/digest/notes.ts";
import type { Settings } from "../../workspace/settings/settings.ts";
import { fault, type Finding, okFinding, warning } from "./finding.ts";

const MOST_COLLISIONS = 10;

/**
 * The temporary files that coord has left behind. Other dot files are ignored, since one may be
 * iCloud's placeholder for a message.
 */
function strayFiles({ root, mailboxes }: Scan): string[] {
  const folders = everyMailbox(mailboxes.map(({ name }) => name))
    .flatMap((name) => [`${name}/inbox`, `${name}/orders`]);
  // A folder that cannot be listed is skipped, since the scan has already reported it.
  return folders.flatMap((folder) =>
    namesIn(`${root}/${folder}`).filter((name) => name.startsWith(TEMPORARY_PREFIX))
      .map((name) => `${folder}/${name}`)
  );
}

export function mailFindings(
  root: string,
  options: ScanOptions & Pick<Settings, "policy" | "hold">,
): Finding[] {
  const mail = scan(root, options);
  const messages = mail.mailboxes.flatMap(({ messages }) => messages);
  const { unreadable = [], collisions = [], copies = [], malformed = [] } = Object.groupBy(
    mail.skipped,
    ({ unreadable, collision, path }) =>
      unreadable
        ? "unreadable"
        : collision
        ? "collisions"
        : conflictOriginal(path)
        ? "copies"
        : "malformed",
  );
  const listed = (items: typeof malformed): string =>
    someOf(items.map(({ path, reason }) => `${path} (${reason})`), 3);
  const disputed = messages.filter((message) => shellEngineDisagrees(root, message)).map(
    relativePath,
  );
  // UTF-16 without a byte order mark is valid as UTF-8, but is full of NULs.
  const garbled = messages.filter((one) => {
    const body = orNull(readBody(root, one));
    return body?.isGarbled || (one.flaw && body?.text.includes("\0"));
  }).map(relativePath);
  const names = namesOf(mail);
  const elsewhere = mail.mailboxes.filter(({ checkout, machine }) =>
    checkout === "unknown" && !machine
  ).map(({ origin }) => origin!);
  const strays = strayFiles(mail);
  const mailboxes = counted(mail.mailboxes.length, "mailbox", "mailboxes");
  return [
    mail.complete &&
    okFinding(
      "root",
      `${root} has ${mailboxes} and ${counted(messages.length, "pending message")}`,
    ),
    ...[...Map.groupBy(unreadable, ({ remedy }) => remedy!)]
      .map(([remedy, items]) => fault("root", `cannot read ${listed(items)}`, remedy)),
    malformed.length > 0 && warning(
      "malformed",
      `${counted(malformed.length, "message")} cannot be measured: ${listed(malformed)}`,
      `mend each, or archive it with "coord done FILE --repo MAILBOX"`,
    ),
    garbled.length > 0 &&
    warning(
      "malformed",
      `these are not valid UTF-8: ${someOf(garbled, 3)}`,
      `for each, ${SAVE_AS_UTF8}`,
    ),
    copies.length > 0 && warning(
      "sync-conflict",
      `a sync tool has left ${counted(copies.length, "conflict copy", "conflict copies")}: ` +
        someOf(copies.map(({ path }) => path), 3),
      `compare each with its original, and archive it with "coord done FILE --repo MAILBOX", or "order done"`,
    ),
    ...collisions.slice(0, MOST_COLLISIONS).map(({ path, reason, remedy }) =>
      warning("sync-conflict", `${path}: ${reason}`, remedy!)
    ),
    collisions.length > MOST_COLLISIONS &&
    warning(
      "sync-conflict",
      `there are ${collisions.length - MOST_COLLISIONS} more`,
      "coord digest --all",
    ),
    ...deadLettersIn(mail.mailboxes, options.policy)
      .map(({ mailbox, count, age_seconds, likely }) =>
        warning(
          "dead-letters",
          `no repository reads ${mailbox}, where ${
            counted(count, "message has", "messages have")
          } ` +
            `waited up to ${counted(Math.floor(age_seconds * 1000 / DAY), "day")}`,
          (likely === null
            ? `run "coord init --as ${shellWord(mailbox)}" in its repository, or`
            : `if ${likely} was meant, run`) +
            ` "${retireCommandFor({ mailbox, likely }, "coord")}"`,
        )
      ),
    ...mail.mailboxes.filter(({ checkout }) => checkout === "gone").map(({ name, origin }) =>
      warning("checkout", `the checkout of ${name} is gone: ${origin}`, goneRemedy(name))
    ),
    elsewhere.length > 0 && warning(
      "checkout",
      `these checkouts are not on this machine, or not mounted: ${someOf(elsewhere, 3)}`,
      `they stay claimed; if one has moved, run "coord init" in it`,
    ),
    ...mail.mailboxes.filter((mailbox) => !isAttended(mailbox) && mailbox.orders?.pending.length)
      .map(({ name }) =>
        warning(
          "dead-letters",
          `orders wait in ${name}, which no repository has claimed`,
          `run "coord init" in that repository, or retract them`,
        )
      ),
    ...Object.entries({ no_drafts: options.policy.noDrafts, hold: options.hold })
      .flatMap(([key, listed]) =>
        listed.filter((name) => name !== "*" && names.find(name) === undefined).map((name) =>
          warning(
            "settings",
            `${key} lists "${name}", which is no mailbox${
              key === "hold" ? ", so all mail is held" : ""
            }`,
            didYouMean(name, names.all, "correct or remove the entry"),
          )
        )
      ),
    disputed.length > 0 && warning(
      "shell-engine",
      `the shell engine and coord disagree on whether these are debt: ${someOf(disputed, 3)}`,
      `save each as UTF-8 with LF line ends, and one plain "reply-expected: no" or "yes" line`,
    ),
    strays.length > 0 && warning(
      "stray-files",
      `coord left temporary files behind: ${someOf(strays, 3)}`,
      "no delivered mail is in them; remove them while nothing is being sent",
    ),
  ].filter((finding) => finding !== false);
}
