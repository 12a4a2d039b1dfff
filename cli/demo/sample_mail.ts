import { createFile } from "../../core/atomic.ts";
import { makeFolder } from "../../core/files.ts";
import { parentOf } from "../../core/paths.ts";
import { HOUR, isoTime } from "../../core/time.ts";
import { messageId } from "../../mailbox/id.ts";
import { BROADCAST, HUMAN } from "../../mailbox/kinds.ts";
import { type Folder, pathOf } from "../../mailbox/message.ts";
import { stampOf } from "../../mailbox/names.ts";
import { renderMessage } from "../../mailbox/render.ts";
import { addressName } from "../../mailbox/root.ts";

const STATUSES = { api: "in-progress", web: "blocked", billing: "planned", docs: "done" };

const ORDERS_CODE = `export function listOrders({ cursor, limit = 50 }) {
  const orders = store.after(cursor).take(limit);
  return { orders, next_cursor: orders.at(-1)?.id };
}
`;

const WEBHOOKS_CODE = `export function send(event) {
  return post(event, { "Idempotency-Key": event.id });
}

export function retry(event) {
  return post(event, { "Idempotency-Key": crypto.randomUUID() });
}
`;

interface SampleMessage {
  from: string;
  to: string;
  hoursAgo: number;
  subject: string;
  body: string;
  folder?: Folder;
  notice?: boolean;
  options?: string[];
  dueInHours?: number;
  answer?: { hoursAgo: number; body: string; folder: Folder };
}

const SAMPLES: SampleMessage[] = [{
  from: "billing",
  to: HUMAN,
  hoursAgo: 2,
  subject: "Refund the test customer who was charged twice?",
  body: "It is a real card, and the amount is 12.00.",
  options: ["Refund it now", "Leave it to support"],
}, {
  from: "web",
  to: "api",
  hoursAgo: 220,
  subject: "Is /v2/orders paginated by cursor or by page?",
  body: "The order history view is blocked on this. The spec shows both.",
}, {
  from: "billing",
  to: "api",
  hoursAgo: 52,
  subject: "Can webhooks carry an idempotency key?",
  body: "We charged one test customer twice after a retry.",
}, {
  from: "billing",
  to: "api",
  hoursAgo: 20,
  subject: "Please add a CSV export of orders",
  body: "The accountants copy them by hand each month.",
}, {
  from: "api",
  to: "web",
  hoursAgo: 99,
  subject: "When can we drop the v1 session cookie?",
  body: "It is the last thing that keeps the old auth service running.",
}, {
  from: "web",
  to: "biling",
  hoursAgo: 125,
  subject: "Which currencies does checkout support?",
  body: "The picker needs the list.",
}, {
  from: "docs",
  to: "billing",
  hoursAgo: 5,
  subject: "Is the refund window 14 or 30 days?",
  body: "The FAQ and the terms disagree.",
  dueInHours: 3.5,
}, {
  from: "docs",
  to: "api",
  hoursAgo: 30,
  subject: "Which port does staging use?",
  body: "The quick start still says 8080.",
  folder: "archive",
  answer: { hoursAgo: 3, body: "8443, with TLS.", folder: "inbox" },
}, {
  from: "billing",
  to: "web",
  hoursAgo: 400,
  subject: "Where do invoices link to?",
  body: "We need a stable URL for the e-mails.",
  folder: "archive",
  answer: { hoursAgo: 330, body: "/account/invoices/ID", folder: "archive" },
}, {
  from: "billing",
  to: "api",
  hoursAgo: 1000,
  subject: "Any plans for bulk export?",
  body: "Not urgent.",
}, {
  from: "api",
  to: "docs",
  hoursAgo: 380,
  subject: "2.3.0 is released",
  body: "Nothing to do; the reference is generated.",
  notice: true,
}, {
  from: "api",
  to: BROADCAST,
  hoursAgo: 28,
  subject: "Staging restarts on Friday",
  body: "Expect ten minutes of errors around noon.",
  notice: true,
}, {
  from: "web",
  to: "billing",
  hoursAgo: 117,
  subject: "Add VAT numbers to invoices",
  body: "Take the number from the account settings.",
  folder: "orders/claimed",
}];

function writeSample(root: string, sample: SampleMessage, now: number, inReplyTo?: string): void {
  const {
    from,
    to,
    hoursAgo,
    subject,
    body,
    folder = "inbox",
    notice,
    answer,
    options = [],
    dueInHours,
  } = sample;
  const sent = now - hoursAgo * HOUR;
  const address = { mailbox: to, folder, file: `${stampOf(sent)}-from-${from}.md` };
  const fields = {
    from,
    to: addressName(root, to),
    subject,
    date: isoTime(sent),
    "in-reply-to": inReplyTo,
    due: dueInHours === undefined ? undefined : isoTime(now + dueInHours * HOUR),
    ...Object.fromEntries(options.map((option, i) => [`option-${i + 1}`, option])),
  };
  const path = pathOf(root, address);
  makeFolder(parentOf(path));
  createFile(path, renderMessage({ ...fields, "reply-expected": notice ? "no" : "yes" }, body));
  Deno.utimeSync(path, new Date(sent), new Date(sent));
  if (answer === undefined) return;
  const reply = { from: to, to: from, subject: `Re: ${subject}`, notice: true, ...answer };
  writeSample(root, reply, now, messageId(address));
}

/** Writes mail for four repositories, with an example of most things that a digest can show. */
export function writeSampleMail(
  root: string,
  { checkouts, now }: { checkouts: string; now: number },
): void {
  for (const [name, status] of Object.entries(STATUSES)) {
    makeFolder(`${root}/${name}/inbox`);
    makeFolder(`${checkouts}/${name}`);
    createFile(`${root}/${name}/.origin`, `${checkouts}/${name}\n`);
    createFile(`${checkouts}/${name}/STATE.md`, `---\nstatus: ${status}\n---\n`);
  }
  createFile(`${checkouts}/api/orders.ts`, ORDERS_CODE);
  createFile(`${checkouts}/api/webhooks.ts`, WEBHOOKS_CODE);
  for (const sample of SAMPLES) writeSample(root, sample, now);
}
