import { DAY, HOUR } from "./world.ts";

const WORDS = [
  "api",
  "web",
  "billing",
  "docs",
  "auth",
  "search",
  "mobile",
  "infra",
  "design-system",
  "数据平台",
];

/** Mailboxes that all owe something, with one of every other topic of the digest. */
export function busyRoot(world, size) {
  const names = Array.from(
    { length: size },
    (_, i) => WORDS[i % 10] + (i < 10 ? "" : `-${Math.floor(i / 10)}`),
  );
  world.claim(...names);
  for (const [i, name] of names.entries()) {
    for (let n = 1; n <= 1 + i % 3; n++) {
      const from = names[(i + n * n + size - 2) % size];
      const subject = `Question ${i}.${n} about ${
        "the migration plan and ".repeat(i % 4)
      }the schema`;
      world.mail(name, { from, subject, age: ((i * 37 + n * 11) % 300 + 2) * HOUR });
    }
  }
  if (size === 0) return names;
  world.mail(names[0], { from: names[1], age: 20 * DAY, subject: "The oldest question" });
  world.mail(names[1], { from: names[0], age: 3 * DAY });
  world.mail(names[0], { from: names[2], age: 45 * DAY });
  world.mail(names[1], { from: names[2], subject: "Re: port", "reply-expected": "no", age: HOUR });
  world.mail(names[2], { "reply-expected": "no" });
  world.mail(names[2], { text: "no front matter" });
  world.mail("biling", { age: 5 * DAY });
  return names;
}
