// `one_snapshot.ts CHECKOUT FOLDER`: a snapshot and nothing else, in a process of its own.
import { contentsOf } from "../agents/proposing/contents.ts";
import { takeSnapshot } from "../agents/proposing/snapshot.ts";
import { filesOf } from "../drafts/code/commit_files.ts";
import { mailboxBranch } from "../workspace/git/branch.ts";
import { gitAround } from "../workspace/git/command.ts";

const [checkout, folder] = Deno.args;
const git = gitAround({ searchPath: Deno.env.get("PATH") }, checkout)!;
const { signal } = new AbortController();
const [{ commit }] = mailboxBranch(git).tips;
await takeSnapshot(folder, await contentsOf(filesOf(git, commit), () => false), signal);
