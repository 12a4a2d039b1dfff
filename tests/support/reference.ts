// The four rules of a thread, as a reference that knows nothing of files. tests/slow/model_test.ts
// holds coord to it. A thread is a plain value, and each act is a function from one value to the
// next.

/** `approvedOver` and `snoozedOver` list the follow-ups that the person had seen. */
export const requested = (kind, holder, { byPerson = false } = {}) => (
  { kind, holder, byPerson, answers: [], followUps: [] }
);

const covers = (seen, { followUps }) =>
  seen !== undefined && followUps.every((one) => seen.includes(one));
const isSnoozed = (thread) => covers(thread.snoozedOver, thread);
const isApproved = (thread) => !isSnoozed(thread) && covers(thread.approvedOver, thread);

export function stateOf(thread) {
  const { kind, ending, answers, claimed } = thread;
  if (ending === "retracted" || (kind === "order" && ending)) return ending;
  if (kind === "question" && answers.length > 0) return "answered";
  if (ending) return ending;
  return isSnoozed(thread)
    ? "snoozed"
    : claimed
    ? "claimed"
    : isApproved(thread)
    ? "approved"
    : "waiting";
}

export const isOpen = (thread) =>
  ["waiting", "snoozed", "approved", "claimed"].includes(stateOf(thread));

/** Whether an agent is told to carry it out. */
export const isAuthorised = (thread) =>
  isOpen(thread) && !isSnoozed(thread) &&
  (isApproved(thread) || (thread.byPerson && thread.followUps.length === 0));

export function waitsOn(thread, isAskedBack) {
  if (!isOpen(thread) || isSnoozed(thread)) return "nobody";
  return isAskedBack ? "asker" : isAuthorised(thread) ? "agent" : "person";
}

const UNDECIDED = { snoozedOver: undefined, approvedOver: undefined };
const ifOpen = (change) => (thread) => isOpen(thread) ? { ...thread, ...change(thread) } : thread;

export const unchanged = (thread) => thread;
export const undecided = (thread) => ({ ...thread, ...UNDECIDED });
export const ended = (ending) => ifOpen(() => ({ ...UNDECIDED, ending, claimed: false }));
export const forwarded = (holder) =>
  ifOpen(() => ({ ...UNDECIDED, holder, byPerson: false, claimed: false }));
export const snoozed = ifOpen(({ followUps }) => ({ snoozedOver: followUps }));
export const approved = ifOpen(({ followUps }) => ({
  snoozedOver: undefined,
  approvedOver: followUps,
}));
export const claimed = (isClaimed) => ifOpen(() => ({ claimed: isClaimed }));
export const reopened = (thread) =>
  isOpen(thread) ? thread : { ...undecided(thread), ending: undefined, answers: [] };
export const answeredWith = (text) => (thread) => ({
  ...thread,
  answers: [...thread.answers, text],
});

/** Whatever the asker writes, whichever message it replies to. */
export const followedUpWith = (text) => (thread) => ({
  ...thread,
  followUps: [...thread.followUps, text],
});

export const withoutFollowUp = (text) => (thread) => (
  { ...thread, followUps: thread.followUps.filter((one) => one !== text) }
);

export const withoutAnswer = (text) => (thread) => {
  const answers = thread.answers.filter((one) => one !== text);
  const wasLast = stateOf(thread) === "answered" && answers.length === 0;
  return wasLast ? reopened(thread) : { ...thread, answers };
};
