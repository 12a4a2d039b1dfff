// An agent's open session, and what the news hook must have told it.
import assert from "node:assert/strict";
import { tellNews } from "../../agents/hooks/news.ts";
import { clientNamed } from "../../core/clients.ts";
import { mayHaveNews, personsFiles, readTold, sessionPath } from "../../workspace/state/told.ts";

export class OpenSession {
  /** By a request's id, how it stood at this session's last look. */
  #before = new Map();

  constructor(world, mailbox, number) {
    Object.assign(this, { world, mailbox, session: `${mailbox}${number}` });
    this.#news();
  }

  #news() {
    const { workspace } = this.world;
    const { mailbox, session } = this;
    const mayHave = mayHaveNews(workspace, readTold(sessionPath(workspace.state, session)));
    const request = {
      session,
      host: clientNamed("claude"),
      event: "PostToolUse",
      command: { program: "coord", places: "" },
      notified: personsFiles(workspace.root),
      toolCall: "",
    };
    return mayHave ? tellNews(workspace, { mailbox }, request) : "";
  }

  assertTold(requests) {
    const news = this.#news();
    const says = (id, words) => new RegExp(`${id}[^\\\\]*(${words})`).test(news);
    const now = new Map(requests.map((one) => [one.id, { ...one }]));
    for (const [id, was] of this.#before) {
      const is = now.get(id);
      const latest = requests.find(({ firstId }) => firstId === was.firstId);
      if (was.holder !== this.mailbox || latest.wasCut) continue;
      assert.equal(
        says(id, "stop|needs nothing more"),
        was.isOpen && (!is?.isOpen || (was.isAuthorised && !is.isAuthorised)),
        `${this.session} on ${id}: ${news}`,
      );
    }
    for (const [id, is] of now) {
      const was = this.#before.get(id);
      if (is.wasCut) continue;
      if (
        is.holder === this.mailbox && is.isAuthorised && !was?.isAuthorised &&
        is.state !== "claimed"
      ) {
        assert.ok(says(id, "approved by the user|confirmed"), `${this.session} on ${id}: ${news}`);
      }
      if (is.from === this.mailbox && is.state === "closed" && was?.state !== "closed") {
        assert.ok(says(id, "was closed"), `${this.session} on ${id}: ${news}`);
      }
    }
    assert.equal(this.#news(), "", "nothing is told twice");
    this.#before = now;
  }
}
