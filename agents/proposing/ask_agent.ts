import { relative } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { exactDuration } from "../../core/duration.ts";
import { CoordError, failure } from "../../core/errors.ts";
import { lastWords, shortened } from "../../core/words.ts";
import { mayCite } from "../../drafts/code/citations.ts";
import { maskSecrets } from "../../drafts/code/mask_secrets.ts";
import { PROPOSING } from "../../mail/send/hold.ts";
import type { AgentRun, Cost, Launch } from "../hosts/drafter.ts";
import type { Agent } from "./choose_agent.ts";
import { runGroup } from "./process_group.ts";
import { scratchFolder } from "./scratch.ts";
import type { Source } from "./source.ts";

// Runs an agent once, and turns its output into an answer or an error.

export const MAX_ANSWER_BYTES = 16 * 1024;

/**
 * A failure that would stop every other question on the same account too, such as a missing login.
 */
export class CommonFailure extends CoordError {}

export interface AskOptions extends Pick<AgentRun, "top" | "folder" | "prompt" | "budget"> {
  isSecondReader?: boolean;
  source: Source;
  signal: AbortSignal;
  /** Called with the run's cost, even if the run then fails. */
  onSpent(spent: Cost & { time: number; hasReachedModel: boolean }): void;
}

const USED_UP =
  /you.ve (hit|reached) your|(usage|hour|weekly|daily|session|spending) limit|credit balance|insufficient.quota|(exceeded|exhausted) your|out of (extra )?(usage|credits)/i;
const RATE_LIMIT = /\b429\b|rate.?limit|quota|too many requests/i;
const NO_LOGIN =
  /not logged in|\/login|\b401\b|unauthori[sz]ed|api[ _-]?key|auth(entication| method)|missing environment variable|token.{0,12}(revoked|expired)|credentials/i;
const NO_MODEL = /selected model|model.{0,60}(not found|not exist|not supported)|model_not_found/i;
const UNKNOWN_FLAG = /unknown (option|argument)|unexpected argument|unrecognized|invalid value/i;
// Matches a client's error message. A wrapper script can print one as if it were the answer, and
// exit 0.
const COMPLAINT =
  /^(?:.*\n){0,3}((?:you.ve (?:hit|reached) your .*limit|[\w -]{0,20}limit reached ?[·∙|]|credit balance is too low|api error: \d|not logged in ·|invalid api key ·|oauth token (?:revoked|has expired)|there.s an issue with the selected model).*)$/i;
// deno-lint-ignore no-control-regex
const COLOUR = /\x1b\[[\d;]*m/g;

export function commonFailure(problem: string, remedy: string): CommonFailure {
  return new CommonFailure({ kind: "failed", problem, remedy });
}

function failureOf({ name, isConfined }: Agent, said: string): CoordError {
  if (USED_UP.test(said)) {
    return commonFailure(`${name} has used up its allowance: ${said}`, "try later");
  }
  if (RATE_LIMIT.test(said)) {
    return failure(`${name} has met a rate limit: ${said}`, "try later, or with fewer at once");
  }
  if (NO_LOGIN.test(said)) {
    return commonFailure(`${name} is not logged in: ${said}`, `start ${name} yourself, and log in`);
  }
  if (NO_MODEL.test(said)) {
    return commonFailure(`${name} cannot use its model: ${said}`, "name another");
  }
  if (isConfined && UNKNOWN_FLAG.test(said)) {
    return commonFailure(
      `${name} rejects the flags that keep it read-only: ${said}`,
      `upgrade ${name}, or use another agent`,
    );
  }
  return failure(`${name} failed: ${said}`, "");
}

function inALine(text: string): string {
  return shortened(stripVTControlCharacters(text.slice(0, 4000)).replace(/\s+/g, " ").trim(), 300);
}

/**
 * Throws if the client is too old to confine. An older one can accept every flag and still not obey
 * them.
 */
export async function checkVersion(
  { name, program, drafter: { leastVersion } }: Agent,
  ask: AgentRun["ask"],
): Promise<void> {
  if (leastVersion === undefined) return;
  const { stdout, stderr } = await ask([program!, "--version"]);
  // The pattern skips the "v22.1.0" that a Node version manager may print.
  const version = stripVTControlCharacters(stdout).match(/(?<=^|cli )\d+\.\d+\.\d+/gim)?.at(-1);
  if (version && version.localeCompare(leastVersion, "en", { numeric: true }) >= 0) return;
  throw commonFailure(
    version
      ? `${name} is ${version}, and coord can confine only ${leastVersion} and later`
      : `${name} does not say its version: ${inALine(stdout + stderr) || "it printed nothing"}`,
    `upgrade ${name}, or use another agent`,
  );
}

const versionChecks = new WeakMap<Agent, Promise<void>>();

/**
 * Runs the client and returns its answer. A complete answer counts even if the client then exits
 * with an error.
 */
async function runAgent(agent: Agent, options: AskOptions): Promise<string> {
  const { name, program, drafter, timeout } = agent;
  const { top, folder, prompt, budget, source: { setup, checkout, account } } = options;
  if (program === undefined) {
    throw commonFailure(`${name} was not found`, "install it, or choose another agent");
  }
  await using cleanUp = new AsyncDisposableStack();
  const late = new AbortController();
  const tooLate = failure(
    `${name} did not finish within ${exactDuration(timeout)}`,
    "raise agent_timeout",
  );
  cleanUp.adopt(setTimeout(() => late.abort(tooLate), timeout), clearTimeout);
  const scratch = scratchFolder(cleanUp);

  const signal = AbortSignal.any([options.signal, late.signal]);
  const run = ({ command, env, ...more }: Launch): ReturnType<typeof runGroup> => {
    // CLAUDECODE is unset, since IDE terminals set it, and Claude Code then behaves as if it were
    // nested in another session.
    const all = {
      ...account.env,
      CLAUDECODE: undefined,
      PWD: folder,
      [PROPOSING]: checkout,
      COORD_SECOND_READER: options.isSecondReader ? "1" : undefined,
      ...env,
    };
    const set = Object.entries(all).flatMap(([name, value]) =>
      value === undefined ? [] : [[name, value]]
    );
    return runGroup(command, { cwd: folder, env: Object.fromEntries(set), signal, ...more });
  };
  const ask: AgentRun["ask"] = (command, more) =>
    run({ command, ...more }).finally(() => signal.throwIfAborted());
  if (!versionChecks.has(agent)) versionChecks.set(agent, checkVersion(agent, ask));
  await versionChecks.get(agent);
  const launch = await setup.launch({ program, top, folder, scratch, prompt, budget, ask });

  const started = performance.now();
  const output = await run({ input: prompt, ...launch });
  const { code, stdout, stderr, stoppedBy } = output;
  // A client that prints nothing until it ends may have spent money before it was stopped.
  const { answer, error, usd, tokens, hasReceived = stoppedBy !== undefined } = drafter.parseOutput(
    output,
  );
  const hasReachedModel = Boolean(usd || tokens || answer || hasReceived);
  options.onSpent({ usd, tokens, hasReachedModel, time: performance.now() - started });
  if (answer !== undefined && (agent.isConfined || stoppedBy === undefined)) return answer;
  if (stoppedBy) throw stoppedBy;
  if (error !== undefined) throw failureOf(agent, inALine(error));
  if (code !== 0) {
    const said = [lastWords(stderr), lastWords(stdout)].filter(Boolean).join("; ");
    throw failureOf(agent, inALine(said) || `it exited ${code}`);
  }
  throw failure(
    `the answer of ${name} is not in the form that coord knows: ${
      inALine(stdout + stderr) || "it printed nothing"
    }`,
    "",
  );
}

/** The agent's last message, with its secrets masked. It throws if there is none. */
export async function askAgent(
  agent: Agent,
  options: AskOptions,
): Promise<string> {
  const answer = await runAgent(agent, options);
  const flawed = (what: string): CoordError => failure(`the answer of ${agent.name} ${what}`, "");
  // U+FFFD means invalid UTF-8 only from agent_command. In a known client's JSON, the model has
  // quoted it.
  if ((agent.isConfined ? /\0/ : /[\0\ufffd]/).test(answer)) throw flawed("is not text");
  // Some models print their reasoning first, which is dropped. Paths are made relative, since the
  // snapshot's location means nothing to the asker.
  const body = answer.replace(COLOUR, "").replace(/^\s*<(think|thinking)>[^]*?<\/\1>/, "").replace(
    /^\s*\n/,
    "",
  )
    .trimEnd()
    .replaceAll(`${options.folder}/`, "").replaceAll(
      `${options.top}/`,
      `${relative(options.folder, options.top)}/`,
    );
  if (new TextEncoder().encode(body).length > MAX_ANSWER_BYTES) throw flawed("is over 16 KiB");
  if (body === "") throw flawed("is empty");
  const [, complaint] = body.match(COMPLAINT) ?? [];
  if (complaint && !mayCite(body)) throw failureOf(agent, inALine(complaint));
  return maskSecrets(body);
}
