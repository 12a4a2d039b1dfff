import { asCoordError } from "../../core/errors.ts";
import { inert, isInert } from "../../core/escape.ts";
import { statTarget } from "../../core/files.ts";
import { required } from "../../core/measured.ts";
import { parseFuture } from "../../core/moment.ts";
import { localTime } from "../../core/time.ts";
import { closeMail } from "../../mail/handle/close.ts";
import { forward } from "../../mail/handle/forward.ts";
import { reopen } from "../../mail/handle/reopen.ts";
import { snooze } from "../../mail/handle/snooze.ts";
import { withBodies } from "../../mail/read/thread.ts";
import { answeredMailbox, replyAsConfirmed } from "../../mail/send/reply.ts";
import { messageId } from "../../mailbox/id.ts";
import { pathOf } from "../../mailbox/message.ts";
import { statusesOf } from "../../questions/from_history.ts";
import { endingClause } from "../../questions/wording.ts";
import type { Workspace } from "../../state/workspace.ts";
import type { Question, TriageQueue } from "../../triage/queue.ts";
import { dropUnsent, unsentPath } from "../../triage/unsent.ts";
import { threadLines } from "../views/message_view.ts";
import { questionLines, TRIAGE_HELP } from "../views/triage_view.ts";
import { composeReply } from "./compose_reply.ts";
import { decideWritten } from "./decide_written.ts";
import { releaseShown } from "./decisions.ts";
import { askKey, type Keyboard } from "./keyboard.ts";
import { ClosedPipe, print, stdoutScreen } from "./output.ts";
import { say } from "./say.ts";

type Choice = "replied" | "done" | "snoozed" | "forwarded" | "acknowledged";

const OFFER = "[r]eply [d]one [z]snooze [f]orward [s]kip [u]ndo [q]uit [?]";

/** A person's way through the owed questions. Each decision takes effect at once. */
export class Triage {
  readonly #history: { at: number; act: Choice }[] = [];
  /** The places of the questions that somebody else has handled meanwhile. */
  readonly #handled = new Set<number>();
  readonly #workspace: Workspace;
  readonly #keyboard: Keyboard;
  readonly #queue: TriageQueue;
  #recalled = 0;

  constructor(workspace: Workspace, keyboard: Keyboard, queue: TriageQueue) {
    this.#workspace = workspace;
    this.#keyboard = keyboard;
    this.#queue = queue;
  }

  #isPending({ message }: Question): boolean {
    return statTarget(pathOf(this.#workspace.root, message)) !== undefined;
  }

  async #reply(question: Question, inEditor: boolean): Promise<Choice | undefined> {
    const workspace = this.#workspace;
    const { message } = question;
    const reference = messageId(message);
    const to = answeredMailbox(workspace, message);
    try {
      const body = await composeReply(workspace, this.#keyboard, { message, to, inEditor });
      if (body === undefined || !this.#isPending(question)) return undefined;
      const sent = await replyAsConfirmed(workspace, { mailbox: message.mailbox }, {
        reference,
        body,
        inPerson: true,
      });
      dropUnsent(workspace, reference);
      say(`Sent to ${to} as ${messageId(sent.reply)}.`, "green");
      return "replied";
    } finally {
      const path = unsentPath(workspace, reference);
      if (statTarget(path)?.size) say(`Your reply was not sent. It is kept in ${path}`, "yellow");
    }
  }

  async #close({ message }: Question): Promise<Choice | undefined> {
    const closing = { references: [messageId(message)] };
    const { archived = [] } = await closeMail(this.#workspace, { mailbox: message.mailbox }, {
      closing,
    });
    if (archived.length === 0) return undefined;
    say("Archived.");
    return "done";
  }

  async #snooze({ message }: Question): Promise<Choice | undefined> {
    const { text, entered } = await this.#keyboard.line(
      "Snooze for days, a duration, or to a date [1]: ",
    );
    if (!entered) return undefined;
    const when = /^\d*$/.test(text) ? `${text || 1}d` : text.replace(/^[dw]$/, "1$&");
    const until = required(parseFuture(when, this.#workspace.clock()), "nothing was snoozed");
    await snooze(this.#workspace, undefined, { references: [messageId(message)], until });
    say(`Snoozed until ${localTime(until)}.`);
    return "snoozed";
  }

  async #forward({ message, likely }: Question): Promise<Choice | undefined> {
    const prompt = likely ? `Forward to [${inert(likely)}]: ` : "Forward to: ";
    const { text, entered } = await this.#keyboard.line(prompt, {
      words: this.#queue.mailboxes.filter(isInert),
    });
    const to = text || likely;
    if (!entered || to === undefined) return undefined;
    const { copy } = await forward(this.#workspace, undefined, {
      reference: messageId(message),
      to,
    });
    say(`Forwarded to ${copy.mailbox} as ${messageId(copy)}.`, "green");
    return "forwarded";
  }

  async #release(question: Question): Promise<Choice | undefined> {
    const { draft } = question;
    if (draft === undefined) return void say("This question has no draft.");
    question.draft = undefined;
    const released = await releaseShown(this.#workspace, [draft]);
    return released > 0 ? "acknowledged" : undefined;
  }

  /** Takes back the last act if it can. Returns the place of the question that is owed again. */
  async #undo(): Promise<number | undefined> {
    const last = this.#history.at(-1 - this.#recalled);
    if (last === undefined) return void say("There is nothing to undo.");
    const references = [messageId(this.#queue.questions[last.at].message)];
    if (last.act === "done") await reopen(this.#workspace, undefined, references);
    else if (last.act === "snoozed") await snooze(this.#workspace, undefined, { references });
    else {
      this.#recalled++;
      return void say(
        "Sent mail cannot be recalled. Another u undoes what came before it.",
        "yellow",
      );
    }
    this.#history.splice(-1 - this.#recalled, 1);
    say(`Undone: ${references[0]} is no longer ${last.act}.`);
    return last.at;
  }

  #isDecided(at: number): boolean {
    return this.#handled.has(at) || this.#history.some((entry) => entry.at === at);
  }

  #act(key: string, question: Question): Promise<Choice | undefined> {
    if (key === "d") return this.#close(question);
    if (key === "z") return this.#snooze(question);
    if (key === "f") return this.#forward(question);
    return key === "a" ? this.#release(question) : this.#reply(question, key === "e");
  }

  /** Asks until something is decided. Returns the place to go on from; undefined to quit. */
  async #visit(at: number): Promise<number | undefined> {
    const { root } = this.#workspace;
    const { questions } = this.#queue;
    const question = questions[at];
    for (let isShown = false; !this.#keyboard.ended; isShown = true) {
      if (!this.#isPending(question)) {
        const [status] = statusesOf(this.#workspace, [question.message]);
        say(
          `${messageId(question.message)} was handled meanwhile${endingClause(status)}.`,
          "yellow",
        );
        this.#handled.add(at);
        return at + 1;
      }
      const { written } = question;
      if (written) {
        question.written = undefined;
        const outcome = await decideWritten(
          this.#workspace,
          this.#keyboard,
          written,
          `(${at + 1}/${questions.length}) `,
        );
        if (outcome === "q") break;
        if (outcome === "released") {
          this.#history.push({ at, act: "replied" });
          return at + 1;
        }
      }
      await this.#keyboard.drain();
      if (!isShown) {
        print([
          "",
          ...questionLines(root, question, `(${at + 1}/${questions.length})`, stdoutScreen()),
        ]);
      }
      const offer = question.draft ? OFFER.replace("[s]", "[a]cknowledge [s]") : OFFER;
      const key = await askKey(this.#keyboard, offer, "redzfausqv?", "rzf");
      if (this.#keyboard.ended || key === "q") break;
      if (key === "s") return at + 1;
      try {
        if (key === "?") print(TRIAGE_HELP);
        else if (key === "v") {
          print(
            threadLines(
              withBodies(root, { messages: question.thread, statusOf: this.#queue.statusOf }),
              stdoutScreen(),
            ),
          );
        } else if (key === "u") {
          const back = await this.#undo();
          if (back !== undefined) return back;
        } else {
          const act = await this.#act(key, question);
          if (act === undefined) continue;
          this.#history.push({ at, act });
          this.#recalled = 0;
          return at + 1;
        }
      } catch (thrown) {
        if (thrown instanceof ClosedPipe) throw thrown;
        this.#workspace.warn(asCoordError(thrown));
      }
    }
    return undefined;
  }

  /** Returns how many questions were acted on. */
  async run(): Promise<number> {
    const { length } = this.#queue.questions;
    for (let at: number | undefined = 0; at !== undefined && at < length;) {
      at = this.#isDecided(at) ? at + 1 : await this.#visit(at);
    }
    return this.#history.length;
  }

  /** What was done, and how to undo a last `d`, for which there is no prompt left. */
  summary(): string {
    const { questions } = this.#queue;
    const counts = [...Map.groupBy(this.#history, ({ act }) => act)].map(([act, { length }]) =>
      `${length} ${act}`
    );
    const cleared = this.#history.filter(({ act }) => act !== "acknowledged").length +
      this.#handled.size;
    const last = this.#history.at(-1);
    const undo = last?.act === "done" && last.at === questions.length - 1
      ? ` "coord reopen ${messageId(questions[last.at].message)}" undoes the last.`
      : "";
    return `${[...counts, `${questions.length - cleared} left`].join(", ")}.${undo}`;
  }
}
