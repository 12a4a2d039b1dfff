/** Each mailbox, with the senders that wait on it. */
export type WaitedOnBy = Map<string, Set<string>>;

export function mutualWaits(graph: WaitedOnBy): [string, string][] {
  return [...graph].flatMap(([name, senders]) =>
    [...senders].filter((other) => name < other && graph.get(other)?.has(name))
      .map((other): [string, string] => [name, other])
  );
}

/** The shortest ring through a mailbox that is more than a pair, with each waiting on the next. */
function ringThrough(start: string, graph: WaitedOnBy): string[] | undefined {
  const waitsOn = new Map<string, string>();
  for (const sender of graph.get(start)!) {
    if (graph.get(sender)?.has(start) === false) waitsOn.set(sender, start);
  }
  for (const name of waitsOn.keys()) {
    for (const sender of graph.get(name) ?? []) {
      if (!waitsOn.has(sender)) waitsOn.set(sender, name);
    }
    if (!waitsOn.has(start)) continue;
    const ring = [start];
    for (let next = waitsOn.get(start)!; next !== start; next = waitsOn.get(next)!) ring.push(next);
    return ring;
  }
  return undefined;
}

/** Enough rings that every mailbox which is in one is named. All of them could be too many to count. */
export function waitRings(graph: WaitedOnBy): string[][] {
  const named = new Set<string>();
  return [...graph.keys()].flatMap((name) => {
    const ring = named.has(name) ? undefined : ringThrough(name, graph);
    ring?.forEach((member) => named.add(member));
    return ring ? [ring] : [];
  });
}
