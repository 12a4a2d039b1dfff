// What is checked out. Only git can say, since it does not always keep its refs in plain files.

import type { Workspace } from "../workspace.ts";
import { askGit, type Git, gitAround } from "./command.ts";

export interface Head {
  /** Absent before the first commit, and where git cannot be asked. */
  commit?: string;
  /** Absent if the checkout is on no branch. */
  branch?: string;
}

export function headOf(git: Git): Head {
  const [commit, name = ""] =
    askGit(git, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--")?.split("\n") ?? [];
  return { commit, branch: name.match(/^refs\/heads\/(.*)/)?.[1] };
}

/** The head of the checkout that holds a folder. It never throws, since mail must work without git. */
export function headAround(workspace: Workspace, folder: string): Head {
  try {
    const git = gitAround(workspace, folder);
    return git ? headOf(git) : {};
  } catch {
    return {};
  }
}
