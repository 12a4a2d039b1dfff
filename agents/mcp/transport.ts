// The MCP server's transport. The SDK's own drops an invalid line without a reply, and stops
// reading after a long one.
import {
  isJSONRPCRequest,
  type JSONRPCMessage,
  parseJSONRPCMessage,
  type Transport,
} from "@modelcontextprotocol/server";
import { readLines } from "../../core/streams.ts";
import { jsonIn } from "../hosts/drafter.ts";

// Enough for the largest message body, even if each of its bytes is escaped.
const LONGEST_LINE = 8 * 1024 * 1024;

const PARSE_ERROR = -32700;
const INVALID_REQUEST = -32600;

/** JSON-RPC with one message on each line. An invalid line gets an error response. */
export class LineTransport implements Transport {
  onmessage?: (message: JSONRPCMessage) => void;
  onclose?: () => void;
  /** The ids of the requests that have been neither answered nor cancelled. */
  readonly #open = new Set<unknown>();

  constructor(
    readonly write: (line: string) => void,
    readonly mend: (request: JSONRPCMessage) => JSONRPCMessage,
  ) {}

  get isIdle(): boolean {
    return this.#open.size === 0;
  }

  start(): Promise<void> {
    return Promise.resolve();
  }

  send(message: JSONRPCMessage): Promise<void> {
    if (!("method" in message)) this.#open.delete(message.id);
    return Promise.try(() => this.write(`${JSON.stringify(message)}\n`));
  }

  close(): Promise<void> {
    return Promise.resolve(this.onclose?.());
  }

  #refuse(code: number, message: string, id: unknown): void {
    const known = typeof id === "string" || typeof id === "number" ? id : null;
    this.write(`${JSON.stringify({ jsonrpc: "2.0", id: known, error: { code, message } })}\n`);
  }

  #receive(line: string): void {
    if (line.length > LONGEST_LINE) {
      // The line is too long to parse, but the SDKs put the id first or last. An error with that id
      // saves the caller from waiting for its timeout.
      const [, id = "null"] = line.match(/^\{[^{]{0,200}?"id":\s*(\d+|"[^"\\]*")/) ??
        line.slice(-200).match(/"id":\s*(\d+|"[^"\\]*")[^{}]*\}\s*$/) ?? [];
      return this.#refuse(
        INVALID_REQUEST,
        "the request is over 8 MiB; send a file's path instead of its text",
        jsonIn(id),
      );
    }
    if (line.trim() === "") return;
    const json = jsonIn(line);
    if (json === undefined) return this.#refuse(PARSE_ERROR, "the line is not JSON", null);
    let message: JSONRPCMessage;
    try {
      message = parseJSONRPCMessage(json);
    } catch {
      return this.#refuse(INVALID_REQUEST, "the line is not one JSON-RPC 2.0 message", json?.id);
    }
    if (isJSONRPCRequest(message)) this.#open.add(message.id);
    if (json.method === "notifications/cancelled") this.#open.delete(json.params?.requestId);
    this.onmessage?.(this.mend(message));
  }

  /** Handles each line of the input, and returns when the input ends. */
  async read(input: ReadableStream<Uint8Array>): Promise<void> {
    for await (const line of readLines(input, { unfinished: true, longest: LONGEST_LINE })) {
      this.#receive(line);
    }
  }
}
