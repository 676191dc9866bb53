/** The loop that labelling and hunting share: fetch a batch, decide, take it back. */
import { get, randomId } from "./api.js";
import { toast } from "./dialogs.js";
import { byId, fill, h } from "./dom.js";
import { allSaved, send } from "./outbox.js";
import { pickPerson } from "./picker.js";
import { spanText } from "./posts.js";

const RETRY_MS = 1500;

/** Tells this tab from others, so that each gets batches of its own. */
sessionStorage.client ??= randomId(8);

export const labelling = (person, mentions, rest = {}) => ({
  kind: "label",
  entity: person.id,
  create: person.create,
  mentions,
  ...rest,
});

/** Asks who a span is, and gives the decision that says so, or null. */
export async function askWho(text, mention, channel, options = {}) {
  const spelling = spanText(text, mention);
  const person = await pickPerson(`Who is “${spelling}”?`, { initial: spelling, ...options });
  return person && labelling(person, [mention], { channel });
}

export class Session {
  /** Goes up whenever the screen changes, so that a late reply cannot replace rows that are being read. */
  turn = 0;
  done = [];

  /** `request()` gives the next batch's path and query; `show(batch)` draws it; `entity` narrows undo. */
  constructor({ list, request, show, entity }) {
    Object.assign(this, { list, request, show, entity });
  }

  async load() {
    const turn = ++this.turn;
    this.list.show([]);
    fill(byId("no-rows"), h("p", { class: "muted late" }, "Fetching the next batch…"));
    await allSaved();
    while (turn === this.turn) {
      try {
        const [path, query] = this.request();
        const batch = await get(path, { client: sessionStorage.client, ...query });
        if (turn !== this.turn) return;
        fill(byId("no-rows"));
        return this.show(batch);
      } catch (error) {
        if (error.status === undefined) throw error;
        const passing = error.status === 0 || error.status >= 500;
        fill(byId("no-rows"), h("p", { class: "notice warning" }, error.message, passing && " Trying again…"));
        if (!passing) return;
        await new Promise((resume) => setTimeout(resume, RETRY_MS));
      }
    }
  }

  /** Sends decisions as one action. `restore` puts the screen back if the action is undone. */
  act(summary, decisions, restore) {
    this.turn += 1;
    const sent = decisions.map(send);
    const action = { summary, restore, sent };
    this.done.push(action);
    toast(summary);
    Promise.all(sent.map(({ saved }) => saved)).then((receipts) => {
      action.sent = sent.filter((_, index) => receipts[index]);
      if (!action.sent.length) this.done = this.done.filter((other) => other !== action);
      if (receipts.includes(null)) this.load();
    });
  }

  /** This page's latest action comes back at once. Before that, the log says what is next to undo. */
  async undo() {
    const action = this.done.pop() ?? (await this.latestInLog());
    if (!action) return toast("Nothing recent to undo here. The History page has every decision.");
    const undos = action.sent.toReversed().map(({ id }) => send({ kind: "undo", decision: id }).saved);
    toast(`Undone: ${action.summary}`);
    if (!action.restore) return this.load();
    this.turn += 1;
    fill(byId("no-rows"));
    action.restore();
    if ((await Promise.all(undos)).includes(null)) this.load();
  }

  async latestInLog() {
    await allSaved();
    const query = { actor: document.body.dataset.actor, entity: this.entity, kinds: "label,reject,skip", limit: 100 };
    const latest = (await get("decisions", query)).decisions.find((decision) => !decision.undone);
    return latest && { summary: latest.summary, sent: [latest] };
  }

  /** Labels another name that was selected in a row's post. */
  async addMention(row, span, options) {
    const decision = await askWho(row.text, { doc: row.doc, ...span }, "selection", options);
    if (decision) this.act(`Added the mention “${spanText(row.text, span)}”`, [decision], () => {});
  }
}
