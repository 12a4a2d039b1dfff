// Plays random steps on real mail and on the reference, for tests/slow/model_test.ts.
import assert from "node:assert/strict";
import * as rules from "./reference.ts";
import { CoordError } from "../../core/errors.ts";
import { release } from "../../drafts/decide.ts";
import { waitingDrafts } from "../../drafts/waiting.ts";
import { approve } from "../../mail/handle/approve.ts";
import { closeMail } from "../../mail/handle/close.ts";
import { forward } from "../../mail/handle/forward.ts";
import { advanceOrder } from "../../mail/handle/orders.ts";
import { reopen } from "../../mail/handle/reopen.ts";
import { retract } from "../../mail/handle/retract.ts";
import { snooze } from "../../mail/handle/snooze.ts";
import { retire } from "../../mail/mailboxes/retire.ts";
import { search } from "../../mail/read/search.ts";
import { showMessage } from "../../mail/read/show.ts";
import { reply } from "../../mail/send/reply.ts";
import { send } from "../../mail/send/send.ts";
import { forwardedId } from "../../mailbox/forwards.ts";
import { messageId } from "../../mailbox/id.ts";
import { HUMAN } from "../../mailbox/kinds.ts";
import { readBody, saysFollowUp } from "../../mailbox/message.ts";
import { readRetirement } from "../../mailbox/retirement.ts";
import { cutShort } from "./failing_calls.ts";
import { OpenSession } from "./open_session.ts";
import { inPerson } from "./person.ts";
import { assertViewsAgree, observed } from "./views.ts";
import { DAY } from "./world.ts";

export const NAMES = ["a", "b", "c", "d"];

const ENDING_WORDS = {
  answered: /answered|a reply already/,
  closed: /closed/,
  retracted: /retracted/,
};

/**
 * Each takes the play, a request and the step. It returns the act, its change to the request, and
 * its change to the request that this one asks back about, or to a fourth value. It returns nothing
 * where it does not apply.
 */
export const ACTS = {
  reply(play, one, { pick, by, text, reference }) {
    const { holder, holders, parent } = one;
    const from = parent ? holder : holders[pick % holders.length];
    if (play.successors[from] || (holder === HUMAN && from !== HUMAN) || play.isAskedAgain(one)) {
      return;
    }
    if (one.kind === "order" || (parent && !play.canWriteIn(parent))) return;
    one.answers.push({ text, from });
    const changes = [rules.answeredWith(text), rules.followedUpWith(text)];
    if (from !== holder || from === HUMAN || by % 2) {
      return [() => reply(play.person, { mailbox: from }, { reference, body: text }), ...changes];
    }
    // With nobody to show the thread to, by the id that the views give.
    const { request, lastFollowUp = request } = showMessage(play.person, {}, one.id).thread;
    const byScript = { reference: messageId(lastFollowUp), body: text };
    return [() => reply(play.script, { mailbox: from }, byScript), ...changes];
  },

  repeat(play, one, { pick, reference }) {
    const earlier = one.answers.at(-1 - pick % 2);
    if (earlier?.from !== one.holder || !one.isLiving || one.parent || play.isAskedAgain(one)) {
      return;
    }
    earlier.isRepeated = true;
    return [
      () => reply(play.person, { mailbox: one.holder }, { reference, body: earlier.text }),
      rules.answeredWith(earlier.text),
    ];
  },

  "hold answers"(play, one, { text, reference }) {
    if (!one.isLiving || one.holder === HUMAN || one.state !== "waiting") return;
    if (one.kind === "order" || one.parent) return;
    const holdAndRelease = async () => {
      const ids = [];
      for (const body of [`${text} held`, text]) {
        ids.push(await play.hold(one.holder, reference, body));
      }
      assert.equal(observed(play.world, one.firstId).state, "waiting");
      for (const id of ids) await play.release(id);
    };
    return [
      holdAndRelease,
      (thread) => rules.answeredWith(text)(rules.answeredWith(`${text} held`)(thread)),
    ];
  },

  "hold follow-up"(play, one, { text, reference }) {
    if (!one.isOpen || one.parent || one.holder === HUMAN || !play.canWriteIn(one)) return;
    one.followUps.push(text);
    const holdAndRelease = async () => {
      const id = await play.hold(one.asker, reference, text);
      await assert.rejects(approve(play.person, undefined, { reference: one.id }), /that is held/);
      await assert.rejects(play.close(one.holder, one.id), /that is held/);
      await play.release(id);
    };
    return [holdAndRelease, rules.followedUpWith(text)];
  },

  interim(play, one, { text, reference }) {
    if (!one.isLiving || one.parent) return;
    one.interims.push(text);
    const request = { reference, body: text, keepOpen: true };
    return [() => reply(play.person, { mailbox: one.holder }, request), rules.unchanged];
  },

  "ask back"(play, one, { text, reference }) {
    if (!one.isOpen || one.parent || one.holder === HUMAN || !play.canWriteIn(one)) return;
    const request = { reference, body: text, keepOpen: true, replyExpected: true };
    play.expected = { text, from: one.holder, to: one.asker, parent: one };
    return [() => reply(play.person, { mailbox: one.holder }, request), rules.unchanged];
  },

  "follow-up"(play, one, { pick, by, text, reference }) {
    if (one.parent || !play.canWriteIn(one)) return;
    // An ended request lies within the thread that it asked again. If that has been reopened, the
    // message follows that one up.
    for (let outer = !one.isOpen && one.again; outer; outer = outer.again) {
      if (!outer.isOpen) continue;
      if (!play.canWriteIn(outer)) return;
      outer.followUps.push(text);
      outer.dues.push(undefined);
      const notice = { reference, body: text, replyExpected: false };
      const act = () => reply(play.person, { mailbox: one.asker }, notice);
      return [act, rules.unchanged, rules.followedUpWith(text), outer];
    }
    one.followUps.push(text);
    if (!one.isOpen) {
      const notice = { reference, body: text, replyExpected: false };
      return [() => reply(play.person, { mailbox: one.asker }, notice), rules.followedUpWith(text)];
    }
    // Every second one moves the deadline, into the past or the future.
    const due = pick % 2
      ? undefined
      : Date.parse("2000-01-01") + (by % 2 * 200 * 365 + play.texts) * DAY;
    one.dues.push(due);
    const named = play.idOf(one.interims[by % 3]) ?? reference;
    return [
      () => reply(play.person, { mailbox: one.asker }, { reference: named, body: text, due }),
      rules.followedUpWith(text),
    ];
  },

  "ask again"(play, one, { text, reference }) {
    if (one.isOpen || one.parent || !play.canWriteIn(one)) return;
    const named = one.answer && !one.wasCut ? play.idOf(one.answer) : reference;
    play.expected = { text, from: one.asker, to: one.holder, again: one };
    const act = async () => {
      const say = (more) =>
        reply(play.script, { mailbox: one.asker }, { reference: named, body: text, ...more });
      await assert.rejects(
        say({}),
        (error) => error.input?.name === "meaning" || error.cause !== undefined,
      );
      await say({ replyExpected: true });
    };
    return [act, rules.unchanged];
  },

  forward(play, one, { to: typed }) {
    const to = play.living(typed);
    if (
      to === one.holder || to === one.asker || one.parent || (one.kind === "order" && to === HUMAN)
    ) return;
    return [() => forward(play.person, undefined, { reference: one.id, to }), rules.forwarded(to)];
  },

  snooze: (play, { id }) => [
    () => snooze(play.person, undefined, { references: [id], until: Date.now() + DAY }),
    rules.snoozed,
  ],

  approve: (play, { holder }, { reference }) =>
    holder === HUMAN
      ? undefined
      : [() => approve(play.person, undefined, { reference }), rules.approved],

  done(play, one) {
    // Finishing an interrupted forward can bring a follow-up that has not been seen here.
    const act = async () => {
      const closed = await play.close(one.holder, one.id);
      const isNews = one.wasCut && /just been followed up/.test(play.world.warnings);
      return isNews ? await play.close(one.holder, one.id) : closed;
    };
    return [act, rules.ended("closed")];
  },

  retract: (play, { asker, firstId, folder }) =>
    folder === "orders/claimed"
      ? undefined
      : [() => retract(play.person, { mailbox: asker }, firstId), rules.ended("retracted")],

  reopen: (play, one) =>
    !one.isLiving || play.isAskedAgain(one) || (one.parent && one.answers.length > 0)
      ? undefined
      : [() => reopen(play.person, undefined, [one.id]), rules.reopened],

  work(play, one, { pick }) {
    if (one.kind !== "order" || !one.isOpen || !one.isLiving) return;
    const step = one.folder === "orders" ? "claim" : pick % 2 ? "return" : "done";
    return [
      () => advanceOrder(play.person, { mailbox: one.holder }, { reference: one.id, step }),
      step === "done" ? rules.ended("done") : rules.claimed(step === "claim"),
    ];
  },

  read(play, one, { pick }) {
    const { message } = !one.parent && play.unreadAnswer(one, pick) || {};
    if (message === undefined) return;
    one.wasRead = true;
    return [() => play.close(message.mailbox, messageId(message)), rules.unchanged];
  },

  "take back"(play, one, { pick }) {
    const answer = one.isLiving && !play.isAskedAgain(one) && play.unreadAnswer(one, pick);
    if (!answer) return;
    return [
      () => retract(play.person, { mailbox: answer.from }, answer.id),
      rules.withoutAnswer(answer.text),
      rules.withoutFollowUp(answer.text),
    ];
  },
};

/** These check their own steps, which a cut would upset. */
export const NEVER_CUT = ["hold answers", "hold follow-up"];

export class Play {
  /**
   * Each has `maybe`: the values that the reference allows, since an act that was cut short may
   * have happened.
   */
  requests = [];
  successors = {};
  texts = 0;

  constructor(world, tally) {
    Object.assign(this, { world, tally, person: inPerson(world), script: world.workspace });
    this.sessions = NAMES.flatMap((mailbox) =>
      [1, 2].map((n) => new OpenSession(world, mailbox, n))
    );
  }

  living(name) {
    return this.successors[name] ? this.living(this.successors[name]) : name;
  }

  /** Whether a request's asker can still write to its holder. */
  canWriteIn({ isLiving, holders, asker }) {
    return isLiving && !holders.includes(asker);
  }

  isAskedAgain(request) {
    return this.requests.some((one) => one.again === request && one.isOpen);
  }

  /** The first id of the message with this text. */
  idOf(text) {
    if (text === undefined) return undefined;
    const { messages } = search(this.world.root, { now: Date.now(), words: [text] });
    return messages.filter((one) =>
      !forwardedId(one) && readBody(this.world.root, one).value.text === `${text}\n`
    )
      .map(messageId)[0];
  }

  close(mailbox, id) {
    return closeMail(this.person, { mailbox }, { closing: { references: [id] } });
  }

  async hold(mailbox, reference, body) {
    return messageId(
      (await reply(this.person, { mailbox }, { reference, body, draft: true })).reply,
    );
  }

  release(id) {
    return release(this.person, waitingDrafts(this.person, { references: [id] }));
  }

  /** One of a request's first or last answers, if that lies in an inbox. */
  unreadAnswer({ answers }, pick) {
    const answer = answers.filter(({ isRepeated }) => !isRepeated)
      .map((one) => ({ ...one, id: this.idOf(one.text) })).filter(({ id }) => id).at(pick % 2 - 1);
    const { message } = answer
      ? showMessage(this.person, {}, observed(this.world, answer.id).id)
      : {};
    return message?.folder === "inbox" ? { ...answer, message } : undefined;
  }

  /** Takes up a request that an act was to send, if it has arrived. */
  track({ text, to, kind = "question", byPerson, ...more }) {
    const firstId = this.idOf(text);
    if (firstId === undefined) return;
    const said = { answers: [], followUps: [], interims: [], dues: [], holders: [] };
    this.requests.push({
      firstId,
      kind,
      ...said,
      ...more,
      maybe: [rules.requested(kind, to, { byPerson })],
    });
  }

  async perform(cut, act, changeOf) {
    this.world.warnings.length = 0;
    const outcome = await cutShort(cut, act);
    if (outcome.error && !outcome.wasCut) {
      assert.ok(outcome.error instanceof CoordError, outcome.error);
    }
    for (const request of this.requests) {
      const change = changeOf(request);
      if (change === undefined) continue;
      request.wasCut ||= outcome.wasCut;
      // An ending that got as far as the log has ended the snooze and the approval, if nothing
      // else.
      const undone = outcome.wasCut
        ? request.maybe.flatMap((one) => [one, rules.undecided(one)])
        : [];
      request.maybe = [...request.maybe.map(change), ...undone];
    }
    return outcome;
  }

  async send({ kind: step, to: typed, from: sender, by, cut }) {
    const [from, to] = [sender, typed].map((name) => this.living(name));
    const text = `text-${this.texts++}.`;
    const kind = step === "order" && to !== HUMAN ? "order" : "question";
    const byPerson = kind === "order" && by % 2 === 0;
    if (from === to) return;
    const request = { to, subject: text, body: text, kind };
    await cutShort(
      cut,
      () => send(byPerson ? this.person : this.script, { mailbox: from }, request),
    );
    this.track({ text, from, to, kind, byPerson });
  }

  async retire({ from: mailbox, to, cut }) {
    if (mailbox === to || to === HUMAN || this.successors[mailbox] || this.successors[to]) return;
    const act = () => retire(this.person, { mailbox, to });
    const changeOf = ({ from, kind }) => (thread) => {
      const wouldOweItself = kind === "question" && [mailbox, to].includes(this.living(from));
      const change = wouldOweItself ? rules.ended("closed") : rules.forwarded(to);
      return thread.holder === mailbox ? change(thread) : thread;
    };
    const { wasCut } = await this.perform(cut, act, changeOf);
    if (wasCut) {
      if (readRetirement(this.world.root, mailbox)) this.successors[mailbox] = to;
      await this.check();
      await this.perform(Infinity, act, changeOf);
    }
    this.successors[mailbox] = to;
  }

  async step(step) {
    const { kind, by } = step;
    if (kind === "send" || kind === "order" || this.requests.length === 0) return this.send(step);
    if (kind === "retire") return this.retire(step);
    const request = this.requests[step.on % this.requests.length];
    const nameable = [
      request.firstId,
      request.id,
      ...request.followUps.map((text) => this.idOf(text)),
    ]
      .filter(Boolean);
    const details = {
      ...step,
      text: `text-${this.texts++}.`,
      reference: nameable[by % nameable.length],
    };
    this.expected = undefined;
    const [act, change, ofParent, parent = request.parent] = ACTS[kind](this, request, details) ??
      [];
    if (act === undefined) return;
    const changeOf = (one) => one === request ? change : one === parent ? ofParent : undefined;
    const cut = NEVER_CUT.includes(kind) ? Infinity : step.cut;
    const { wasCut, error, result } = await this.perform(cut, act, changeOf);
    if (this.expected) this.track(this.expected);
    const name = wasCut ? `${kind}, cut short` : kind;
    this.tally[name] = (this.tally[name] ?? 0) + 1;
    // Until it is run again, only the views that read archives see that answer: docs/formats.md.
    if (
      wasCut && kind === "reopen" &&
      (request.wasRead || this.requests.some(({ again }) => again === request))
    ) {
      await this.perform(Infinity, act, changeOf);
    }
    if (wasCut) return;
    const told = [
      error?.message,
      ...this.world.warnings,
      ...[result?.archivedAlready, result?.finished].flat().map((status) => status?.state),
      /another|same text/.test(result?.outcome) && "a reply already",
      kind === "retract" && !error && request.wasCut && "retracted",
    ].join();
    if (kind === "follow-up" && request.state === "approved") {
      assert.match(told, /has ended the approval/);
    }
    const saysNothing = ["reopen", "read", "take back", "follow-up", "ask again"].includes(kind);
    if (request.kind === "order" || request.parent || !ENDING_WORDS[request.state] || saysNothing) {
      return;
    }
    assert.match(told, ENDING_WORDS[request.state], `${kind} says how it had ended`);
  }

  /**
   * Narrows a request's possible values to those that fit what `show` says, and takes up its new
   * facts.
   */
  checkState(request) {
    const seen = observed(this.world, request.firstId);
    const fitting = request.maybe.filter((one) =>
      one.holder === seen.holder && rules.stateOf(one) === seen.state &&
      rules.isAuthorised(one) === seen.isAuthorised &&
      (seen.state !== "answered" || seen.answer === one.answers.at(-1)) &&
      (!rules.isOpen(one) || `${one.followUps.toSorted()}` === `${seen.followUpTexts.toSorted()}`)
    );
    assert.ok(
      fitting.length > 0,
      `${JSON.stringify(seen)} is none of ${JSON.stringify(request.maybe)}`,
    );
    Object.assign(request, seen, {
      maybe: [...new Map(fitting.map((one) => [JSON.stringify(one), one])).values()],
      holders: [...new Set([...request.holders, seen.holder])],
      asker: this.living(request.from),
      isLiving: !this.successors[seen.holder],
      isOpen: rules.isOpen(fitting[0]),
    });
  }

  async check(turn = 0) {
    for (const request of this.requests) this.checkState(request);
    for (const request of this.requests) {
      const isAskedBack = this.requests.some((one) => one.parent === request && one.isOpen);
      assert.equal(request.waitsOn, rules.waitsOn(request.maybe[0], isAskedBack), "waits_on");
      if (request.wasCut || !request.isOpen) continue;
      const { followUps, due } = showMessage(this.person, {}, request.id).thread;
      assert.equal(due, request.dues.findLast(Boolean), "the last deadline holds");
      const own = followUps.filter((one) => saysFollowUp(one));
      assert.deepEqual(
        own.map(({ mailbox, folder }) => `${mailbox}/${folder}`),
        own.map(() => `${request.holder}/inbox`),
        "follow-ups lie with their request",
      );
    }
    await assertViewsAgree(this.world, this.requests, [...NAMES, HUMAN]);
    // A session looks only now and then, so that several acts fall between two of its looks.
    for (const [i, session] of this.sessions.entries()) {
      if ((turn + i) % 3 === 0) session.assertTold(this.requests);
    }
  }
}
