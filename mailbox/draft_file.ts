import { attemptRead, cannotRead, causeOf, type CoordError } from "../core/errors.ts";
import { readExcerpt } from "../core/files.ts";
import { type Header, parseFrontMatter } from "./front_matter.ts";
import { MAX_MESSAGE_BYTES } from "./message.ts";
import { listMessages } from "./read_folder.ts";
import { type Fields, fieldsOf } from "./render.ts";

/**
 * An agent's draft on disk. It is a message file with extra header keys that say how it was made.
 */
export interface DraftFile {
  path: string;
  /** The file's text. It is empty if the file cannot be read. */
  text: string;
  header: Header;
  fields: Fields;
  body: string;
  /** Why the file cannot be trusted, if it cannot. */
  flaw?: string;
  /** The error, if the file could not be read. */
  readFailure?: CoordError;
}

/** Reads a draft's file. Returns undefined if it does not exist. */
export function readDraftFile(path: string): DraftFile | undefined {
  try {
    const excerpt = readExcerpt(path, MAX_MESSAGE_BYTES);
    if (excerpt === undefined) return undefined;
    const { text, whole } = excerpt;
    const { header, bodyStart, flaw = whole ? undefined : "it is over 1 MiB" } = parseFrontMatter(
      text,
    );
    return { path, text, header, fields: fieldsOf(text), body: text.slice(bodyStart), flaw };
  } catch (error) {
    const flaw = `it cannot be read: ${causeOf(error)}`;
    return {
      path,
      text: "",
      header: {},
      fields: {},
      body: "",
      flaw,
      readFailure: cannotRead(path, error),
    };
  }
}

/** The names of the drafts in a folder, which need not exist. */
export function draftNames(folder: string): string[] {
  return attemptRead(folder, () => listMessages(folder)).map(({ name }) => name).sort();
}
