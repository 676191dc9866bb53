/**
 * Decisions leave in order, and wait in the browser's storage until the server has them on disk.
 * The server ignores an id that it has seen, so a second tab or a retry cannot apply one twice.
 */
import { post, randomId } from "./api.js";
import { choose } from "./dialogs.js";
import { byId, count, fill, h } from "./dom.js";

const RETRY_MS = 1500;
const { project, actor } = document.body.dataset;
const PREFIX = `namesake/${project}/${encodeURIComponent(actor)}/`;

const queue = Object.keys(localStorage)
  .filter((key) => key.startsWith(PREFIX))
  .sort()
  .map((key) => ({ key, decision: JSON.parse(localStorage.getItem(key)), stored: true, settle() {} }));
let lastStamp = queue.length ? Number.parseInt(queue.at(-1).key.slice(PREFIX.length), 10) : 0;
let sending = null;
let trouble = null;

function store(item) {
  try {
    localStorage.setItem(item.key, JSON.stringify(item.decision));
    item.stored = true;
  } catch {
    item.stored = false; // over the browser's quota: it is still sent, and leaving the page warns
  }
}

function show() {
  const state = byId("save-state");
  state.textContent = queue.length ? `${queue.length} unsaved` : "saved ✓";
  state.classList.toggle("waiting", queue.length > 0);
  byId("unsaved").hidden = !trouble;
  if (!trouble) return;
  const kept = queue.every((item) => item.stored) ? "in this browser" : "in this tab, so keep it open,";
  fill(
    byId("unsaved"),
    `${trouble.message} ${count(queue.length, "decision is", "decisions are")} kept ${kept} and will be sent in order. `,
    trouble.status === 401 && h("a", { href: "/login", target: "_blank" }, "Sign in again"),
  );
}

const isPassing = (error) =>
  error.status === 0 ||
  error.status >= 500 ||
  [401, 408, 423, 429].includes(error.status) ||
  error.details.code === "other_project";

/** What to send in place of a refused decision, or null to let it go. */
async function settleRefusal(decision, { message, details }) {
  const choices = details.use_mine ? { theirs: "Keep what is saved", mine: "Use my answer" } : { theirs: "OK" };
  const choice = await choose("This decision was not saved", message, choices);
  if (choice === "mine") return { ...decision, ...details.use_mine };
  const rest = details.keep_theirs;
  if (rest?.mentions.length) return { ...decision, ...rest };
  if (rest?.rejected?.length && !decision.create) {
    return { id: decision.id, kind: "reject", entity: decision.entity, mentions: rest.rejected };
  }
  return null;
}

async function deliver(item) {
  while (item.decision) {
    try {
      return await post("decisions", item.decision);
    } catch (error) {
      if (isPassing(error)) {
        trouble = error;
        show();
        await new Promise((resume) => setTimeout(resume, RETRY_MS));
      } else {
        item.decision = await settleRefusal(item.decision, error);
        if (item.decision) store(item);
      }
    }
  }
  return null;
}

async function drain() {
  while (queue.length) {
    const receipt = await deliver(queue[0]);
    const item = queue.shift();
    localStorage.removeItem(item.key);
    trouble = null;
    show();
    item.settle(receipt);
  }
  sending = null;
}

/** Queues a decision. `saved` resolves to the server's receipt, or to null if it was refused. */
export function send(fields) {
  const decision = { id: randomId(), ...fields };
  lastStamp = Math.max(Date.now(), lastStamp + 1);
  const saved = new Promise((settle) => {
    const item = { key: `${PREFIX}${lastStamp}-${decision.id}`, decision, settle };
    store(item);
    queue.push(item);
  });
  show();
  sending ??= drain();
  return { id: decision.id, saved };
}

/** Resolves once nothing is waiting. */
export async function allSaved() {
  while (sending) await sending;
}

addEventListener("beforeunload", (event) => {
  if (queue.some((item) => !item.stored)) event.preventDefault();
});

if (queue.length) {
  show();
  sending = drain();
}
