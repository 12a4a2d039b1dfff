// Reading many of git's blobs through one process.
import { Buffer } from "node:buffer";
import { decodeText } from "../../core/decode.ts";
import { PIPED, start } from "../../core/process.ts";
import { type Git, gitCommand, gitFailure } from "../../workspace/git/command.ts";

function startBatch(git: Git, format: string, blobs: string[]): Deno.ChildProcess {
  const child = start(gitCommand(git, "cat-file", format, "--buffer"), {
    cwd: git.top,
    env: git.env,
    ...PIPED,
  });
  // If git ends early, its output says so.
  new Blob([blobs.map((blob) => `${blob}\n`).join("")]).stream().pipeTo(child.stdin).catch(
    () => {},
  );
  return child;
}

/** The size of each blob, in bytes. */
export async function blobSizes(git: Git, blobs: string[]): Promise<number[]> {
  const { success, stdout, stderr } = await startBatch(git, "--batch-check=%(objectsize)", blobs)
    .output();
  if (!success) throw gitFailure(git, decodeText(stderr));
  return decodeText(stdout).split("\n", blobs.length).map(Number);
}

/** Calls `use` with each blob in turn, while git reads the next. */
export async function readBlobs(
  git: Git,
  blobs: string[],
  use: (content: Uint8Array, i: number) => void,
): Promise<void> {
  await using child = startBatch(git, "--batch=%(objectsize)", blobs);
  const stderr = new Response(child.stderr).text();
  let pending = Buffer.alloc(0);
  let done = 0;
  for await (const bytes of child.stdout) {
    pending = Buffer.concat([pending, bytes]);
    // Each is its size on a line, then its content and a newline.
    for (let start; (start = pending.indexOf("\n") + 1) > 0;) {
      const end = start + Number(pending.toString("latin1", 0, start));
      if (Number.isNaN(end)) throw gitFailure(git, `it has lost the object ${blobs[done]}`);
      if (end >= pending.length) break;
      use(pending.subarray(start, end), done++);
      pending = pending.subarray(end + 1);
    }
  }
  if (done < blobs.length) throw gitFailure(git, await stderr);
}
