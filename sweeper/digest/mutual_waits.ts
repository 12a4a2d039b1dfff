/** For each mailbox, the senders that wait for a reply from it. */
export type WaitedOnBy = Map<string, Set<string>>;

/** The pairs of mailboxes that wait on each other. */
export function mutualWaits(graph: WaitedOnBy): [string, string][] {
  return [...graph].flatMap(([name, senders]) =>
    [...senders].filter((other) => name < other && graph.get(other)?.has(name))
      .map((other): [string, string] => [name, other])
  );
}

/** The same graph with indexes instead of names: for each mailbox, those that wait on it. */
type Numbered = number[][];

/**
 * Removes the mailboxes that cannot be in a cycle: those that wait on nobody, then those that wait
 * only on removed ones, and so on.
 */
function withoutChains(senders: Numbered): Numbered {
  const waits = senders.map(() => 0);
  for (const list of senders) for (const sender of list) waits[sender]++;
  const free = [...waits.keys()].filter((i) => waits[i] === 0);
  for (const i of free) {
    for (const sender of senders[i]) if (--waits[sender] === 0) free.push(sender);
  }
  return senders.map((list, i) => waits[i] > 0 ? list : []);
}

/**
 * The shortest cycle of three or more mailboxes through `start`, in which each waits on the next.
 * Empty if there is none. A mailbox that waits on `start` while `start` also waits on it is
 * skipped, since `mutualWaits` reports that pair.
 */
function ringThrough(start: number, senders: Numbered): number[] {
  const waitsOn = new Int32Array(senders.length).fill(-1);
  const queue = senders[start].filter((sender) => !senders[sender].includes(start));
  for (const sender of queue) waitsOn[sender] = start;
  for (let i = 0; i < queue.length && waitsOn[start] < 0; i++) {
    for (const sender of senders[queue[i]]) {
      if (waitsOn[sender] >= 0) continue;
      waitsOn[sender] = queue[i];
      queue.push(sender);
    }
  }
  if (waitsOn[start] < 0) return [];
  const ring = [start];
  for (let next = waitsOn[start]; next !== start; next = waitsOn[next]) ring.push(next);
  return ring;
}

/**
 * Cycles of mailboxes that wait on each other. With the pairs of `mutualWaits`, it returns enough
 * to name every mailbox that is in one, since listing all cycles could take very long.
 */
export function waitRings(graph: WaitedOnBy): string[][] {
  const names = [...graph.keys()];
  const numbers = new Map(names.map((name, i) => [name, i]));
  const senders = withoutChains(
    [...graph.values()].map((list) =>
      [...list].map((name) => numbers.get(name) ?? -1).filter((i) => i >= 0)
    ),
  );
  const named = new Set<number>();
  return names.flatMap((_, start) => {
    const ring = named.has(start) ? [] : ringThrough(start, senders);
    for (const member of ring) named.add(member);
    return ring.length > 0 ? [ring.map((i) => names[i])] : [];
  });
}
