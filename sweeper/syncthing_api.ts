import { DOMParser } from "@xmldom/xmldom";
import { X509Certificate } from "node:crypto";
import { once } from "node:events";
import { Agent, type IncomingMessage, request, type RequestOptions } from "node:http";
import type { Socket } from "node:net";
import { json } from "node:stream/consumers";
import { attemptRead, CoordError, failure } from "../core/errors.ts";
import { exists } from "../core/files.ts";
import { SECOND } from "../core/time.ts";
import tls from "node:tls";

// A client for the local Syncthing's REST API. The API key is read from Syncthing's own settings at
// each run, and is sent only to Syncthing.

const PATIENCE = 10 * SECOND;
// Options for a direct request. Unlike fetch, it uses no proxy from the environment and follows no
// redirect, either of which would get the key.
const DIRECT = { keepAlive: false, proxyEnv: {} };
// The folders in which Syncthing keeps config.xml: on Linux since 1.27, on Linux before that, and
// on macOS.
const USUAL_HOMES = [
  ".local/state/syncthing",
  ".config/syncthing",
  "Library/Application Support/Syncthing",
];
const NAME_ITS_HOME =
  `set syncthing_home to the folder of its config.xml, which "syncthing paths" shows, or before version 2 "syncthing serve --paths"`;

/** Sends a GET for a path below `/rest/`, and returns the parsed JSON. */
export type AskSyncthing = <Answer>(path: string) => Promise<Answer>;

function readGui(
  path: string,
): { address: string; key: string; isSecure: boolean; isOff: boolean } {
  const text = attemptRead(path, () => Deno.readTextFileSync(path));
  try {
    // The parser's own errors are silenced, since they quote the file, which holds the key.
    const [gui] = new DOMParser({ onError() {} }).parseFromString(text, "text/xml")
      .getElementsByTagName("gui");
    const [address, key] = ["address", "apikey"].map((tag) =>
      gui.getElementsByTagName(tag)[0].textContent!.trim()
    );
    return {
      address,
      key,
      isSecure: gui.getAttribute("tls") === "true",
      isOff: gui.getAttribute("enabled") === "false",
    };
  } catch {
    throw failure(`${path} names no address and key`, NAME_ITS_HOME);
  }
}

function placeOf(address: string): RequestOptions {
  const socketPath = address.match(/^(?:unixs?:\/\/)?(\/.*)/)?.[1];
  const [, host, port] = address.match(/^\[?(.*?)\]?:(\d+)$/) ?? [];
  return socketPath
    ? { socketPath }
    : { host: /^(0\.0\.0\.0|::|)$/.test(host) ? "127.0.0.1" : host, port };
}

/**
 * Opens a TLS connection that accepts only the certificate in Syncthing's folder. The usual checks
 * cannot work, since that certificate may be self-signed and have any name.
 */
async function pinnedSocket(
  folder: string,
  { socketPath: path, host, port }: RequestOptions,
  signal: AbortSignal,
): Promise<Socket> {
  const { raw } = new X509Certificate(Deno.readTextFileSync(`${folder}/https-cert.pem`));
  const socket = tls.connect({
    ...path ? { path } : { host: host!, port: Number(port) },
    rejectUnauthorized: false,
  });
  signal.onabort = () => socket.destroy();
  await once(socket, "secureConnect", { signal });
  if (raw.equals(socket.getPeerCertificate().raw)) return socket;
  socket.destroy();
  throw notSyncthing(folder, "another certificate");
}

function notSyncthing(folder: string, why: string | number): CoordError {
  return failure(
    `what answers is not the Syncthing of ${folder}/config.xml (${why})`,
    NAME_ITS_HOME,
  );
}

function askerFor(folder: string): AskSyncthing {
  const config = `${folder}/config.xml`;
  const { address, key, isSecure, isOff } = readGui(config);
  return async <Answer>(path: string): Promise<Answer> => {
    const signal = AbortSignal.timeout(PATIENCE);
    try {
      const socket = isSecure && await pinnedSocket(folder, placeOf(address), signal);
      const agent = Object.assign(new Agent(DIRECT), socket && { createConnection: () => socket });
      const options = {
        ...placeOf(address),
        agent,
        path: `/rest/${path}`,
        headers: { "X-API-Key": key },
        signal,
      };
      const response = await new Promise<IncomingMessage>((resolve, reject) =>
        request(options, resolve).on("error", reject).end()
      );
      if (response.statusCode === 200) return await json(response) as Answer;
      response.destroy();
      throw notSyncthing(folder, response.statusCode!);
    } catch (thrown) {
      // Neither the error nor the response is quoted, since either might repeat the key.
      if (thrown instanceof CoordError) throw thrown;
      throw isOff
        ? failure(
          "its GUI, which serves its API, is off",
          `set enabled="true" on <gui> in ${config}, and restart it`,
        )
        : failure(
          `it does not answer at ${address}`,
          `start it, or if it is started with another address, put that under <gui> in ${config}`,
        );
    }
  };
}

/**
 * Finds the running Syncthing. Each usual folder is tried, since an upgrade leaves an old
 * config.xml behind. Only the settings can name another folder, since the job has no environment.
 */
export async function connectToSyncthing(
  named: string | undefined,
  home: string | undefined,
): Promise<AskSyncthing> {
  const folders = (named ? [named] : USUAL_HOMES.map((path) => `${home}/${path}`))
    .filter((folder) => exists(`${folder}/config.xml`));
  const none = failure(`its config.xml was not found${named ? ` in ${named}` : ""}`, NAME_ITS_HOME);
  return await Promise.any(folders.map(async (folder) => {
    const ask = askerFor(folder);
    await ask("system/ping");
    return ask;
  })).catch(({ errors: [first = none] }) => Promise.reject(first));
}
