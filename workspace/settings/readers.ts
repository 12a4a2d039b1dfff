// A parser for each type of setting. Each returns the value, or what is wrong and how to fix it.
import { parseCalendar } from "../../core/calendar.ts";
import { CLIENT_NAMES, type ClientName } from "../../core/clients.ts";
import { parseDuration } from "../../core/duration.ts";
import { known, type Measured, unknown } from "../../core/measured.ts";
import { didYouMean } from "../../core/nearest.ts";
import { DAY } from "../../core/time.ts";
import { shortened } from "../../core/words.ts";
import { unquote } from "../../mailbox/front_matter.ts";
import { nameFault } from "../../mailbox/names.ts";
import { isMachineName } from "../../mailbox/sync/machines.ts";
import { HEALTHCHECK_KINDS, type HealthcheckKind } from "./healthcheck.ts";

export type Reader<T> = (value: unknown) => Measured<T>;

function single<T>(read: (text: string) => Measured<T>): Reader<T> {
  return (value) =>
    typeof value === "string"
      ? read(unquote(value.trim()))
      : unknown("it takes one value, not a list or keys", "write one");
}

export const duration: Reader<number> = single(parseDuration);

export const timeout: Reader<number> = single((text) => {
  const ms = parseDuration(text);
  return ms.known && (ms.value === 0 || ms.value > DAY)
    ? unknown(`${text} is out of range`, "write more than 0s and at most 1d")
    : ms;
});

export const wholeNumber: Reader<number> = single((text) =>
  /^\d{1,6}$/.test(text)
    ? known(Number(text))
    : unknown(`"${shortened(text, 20)}" is not a whole number`, "write one from 0 to 999999")
);

export const cronExpression: Reader<string> = single((text) => {
  const calendar = parseCalendar(text);
  return calendar.known ? known(text.replace(/\s+/g, " ")) : calendar;
});

/** A URL with its password escaped, where a #, / or ? in that would end the host's part. */
function withPasswordEscaped(url: string): string {
  return url.replace(
    /^(https?:\/\/[^:/@]*:)(?!\d+\/)(.*)(?=@[^@/]+\/[^@]*$)/i,
    (_, lead, password) => lead + password.replace(/[#/?\\]/g, encodeURIComponent),
  );
}

/** Parses a healthcheck's ping URL. Its errors never repeat the value, which is a secret. */
export const pingUrl: Reader<string> = single((typed) => {
  const text = withPasswordEscaped(typed);
  const url = /^https?:\/\/\S+$/i.test(text) ? URL.parse(text) : null;
  if (url === null) return unknown("it is not an http or https URL", "paste the whole ping URL");
  return /\/(start|fail)\/?$/.test(url.pathname)
    ? unknown("it ends in /start or /fail, which coord adds itself", "leave that part out")
    : known(text);
});

/**
 * Parses an ntfy topic's URL, which is a secret too. The https:// may be missing, since the app
 * shows it without.
 */
export const topicUrl: Reader<string> = single((text) => {
  const url = /^\S+$/.test(text)
    ? URL.parse(withPasswordEscaped(text.includes("://") ? text : `https://${text}`))
    : null;
  if (url?.pathname.includes("@")) {
    return unknown("a / in its password cannot be told from the path", "write that / as %2F");
  }
  return url && /^https?:$/.test(url.protocol) && /\/[\w-]{1,64}\/?$/.test(url.pathname)
    ? known(Object.assign(url, { pathname: url.pathname.replace(/\/$/, "") }).href)
    : unknown(
      "it is not the URL of an ntfy topic",
      "write it as ntfy.sh/YOUR-TOPIC, with letters, digits, - and _ in the topic",
    );
});

function oneOf<Word extends string>(words: readonly Word[], what: string): Reader<Word> {
  return single((text) => {
    const word = words.find((one) => one === text.toLowerCase());
    if (word) return known(word);
    return unknown(
      `it is not a known ${what}`,
      didYouMean(text, words, `write one of ${words.join(", ")}`),
    );
  });
}

export const healthcheckKind: Reader<HealthcheckKind> = oneOf(HEALTHCHECK_KINDS, "kind");

export const agentName: Reader<ClientName> = oneOf(CLIENT_NAMES, "agent");

export const modelName: Reader<string> = single((text) =>
  /^[^\s-]\S*$/.test(text)
    ? known(text)
    : unknown(`"${shortened(text, 40)}" is no model's name`, "write it as your agent's client does")
);

export const dollars: Reader<number> = single((text) => {
  const amount = Number(
    text.match(/^\$? ?(\d{1,4}(?:\.\d{1,2})?|\.\d{1,2})(?: ?(?:\$|usd|dollars?))?$/i)?.[1],
  );
  return amount > 0 ? known(amount) : unknown(
    `"${shortened(text, 20)}" is no amount of dollars`,
    "write one above 0, such as 2 or 0.50",
  );
});

/**
 * Parses a command as a list of words. A whole command line in one string is refused, since no
 * shell splits it.
 */
export const commandWords: Reader<string[]> = (value) => {
  const words = [value].flat();
  const isList = words.every((word) => typeof word === "string") && Boolean(words[0]) &&
    (Array.isArray(value) || !/\s/.test(words[0]));
  return isList
    ? known(words as string[])
    : unknown("it takes a program and its arguments as a list", "write it as [my-agent, run]");
};

export const textList: Reader<string[]> = (value) => {
  // "a, b" without brackets is one YAML string. It is refused, since it would match nothing.
  if (typeof value === "string" && /,|\s-\s|^-\S/.test(value)) {
    return unknown("it reads as one entry", "write a list in brackets, such as [one, two]");
  }
  const entries = [value].flat();
  return entries.every((entry) => typeof entry === "string" && entry !== "")
    ? known((entries as string[]).map(unquote))
    : unknown("it takes a list of plain entries", "write it as [one, two]");
};

export const mailboxList: Reader<string[]> = (value) => {
  const names = textList(value);
  const wrong = names.known ? names.value.find(nameFault) : undefined;
  return wrong === undefined
    ? names
    : unknown(`an entry cannot be a mailbox, since ${nameFault(wrong)}`, "write mailbox names");
};

export const yesOrNo: Reader<boolean> = single((text) =>
  /^(true|yes|on|false|no|off)$/i.test(text)
    ? known(/^(true|yes|on)$/i.test(text))
    : unknown(`"${shortened(text, 20)}" is neither true nor false`, "write one of the two")
);

export const machineName: Reader<string> = single((text) =>
  isMachineName(text.toLowerCase()) ? known(text.toLowerCase()) : unknown(
    `"${shortened(text, 50)}" cannot be a machine's name`,
    "write up to 40 letters, digits, dots and hyphens, such as laptop",
  )
);

export const syncTool: Reader<"syncthing"> = oneOf(["syncthing"], "sync tool");

export const folderPath: Reader<string> = single(known);
