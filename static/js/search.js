/** Corpus search, and labelling from its hits. */
import { get } from "./lib/api.js";
import { toast } from "./lib/dialogs.js";
import { byId, count, fill, h, number } from "./lib/dom.js";
import { bindKeys } from "./lib/keys.js";
import { allSaved, send } from "./lib/outbox.js";
import { pickPerson } from "./lib/picker.js";
import { byline, overlaps, renderPost, selectedSpan, spanText } from "./lib/posts.js";
import { labelling } from "./lib/session.js";

const PAGE = 50;
const query = Object.fromEntries(new URLSearchParams(location.search));
const page = Math.max(1, Number.parseInt(query.page, 10) || 1);
const made = [];
let hits = [];
let at = 0;

/** What labelling a hit means: the mention or label around its match, else the match. */
function target(hit) {
  const [match] = hit.matches;
  if (!match) return hit.mentions[0];
  return (
    hit.labels.find((span) => span.entity && overlaps(span, match)) ??
    hit.mentions.find((span) => overlaps(span, match)) ??
    match
  );
}

function drawHit(hit, index) {
  const labelled = hit.labels.filter((span) => span.entity);
  const spans = labelled.map((span) => ({ ...span, attributes: { class: "labelled", title: span.name } }));
  const extracted = hit.mentions.map((span) => ({ ...span, attributes: { class: "extracted" } }));
  for (const span of [target(hit), ...hit.matches, ...extracted]) {
    if (span && !spans.some((other) => overlaps(span, other))) spans.push(span);
  }
  const onchange = ({ target: box }) => {
    hit.ticked = box.checked;
    box.blur();
  };
  return h(
    "li",
    { "aria-current": index === at && "true", onmousedown: () => moveTo(index) },
    h("input", { type: "checkbox", checked: Boolean(hit.ticked), "aria-label": "Ticked", onchange }),
    h(
      "div",
      {},
      renderPost(hit.text, spans),
      h(
        "div",
        { class: "row muted small" },
        [byline(hit), `post ${hit.doc}`].filter(Boolean).join(" · "),
        labelled.map(({ entity, name }) => h("a", { class: "badge good", href: `/people/${entity}/mentions` }, name)),
      ),
    ),
  );
}

const draw = () => fill(byId("hits"), hits.map(drawHit));

function moveTo(index) {
  const lines = byId("hits").children;
  lines[at]?.removeAttribute("aria-current");
  at = Math.max(0, Math.min(index, hits.length - 1));
  lines[at]?.setAttribute("aria-current", "true");
  lines[at]?.scrollIntoView({ block: "nearest" });
}

function drawPager(total) {
  const last = Math.ceil(total / PAGE);
  const link = (to, text) =>
    to !== page &&
    to >= 1 &&
    to <= last &&
    h("a", { class: "button", href: `?${new URLSearchParams({ ...query, page: to })}` }, text);
  const place = h("span", { class: "muted" }, `Page ${number(page)} of ${number(last)}`);
  fill(
    byId("pager"),
    last > 1 && [link(1, "First"), link(page - 1, "Previous"), place, link(page + 1, "Next"), link(last, "Last")],
  );
}

async function load() {
  await allSaved();
  try {
    const { q, author, since, until } = query;
    const reply = await get("search", { q, author, since, until, limit: PAGE, offset: (page - 1) * PAGE });
    hits = reply.hits;
    const advice = reply.total ? "" : ". Try fewer words, a prefix* or a *fragment*.";
    fill(byId("total"), `${count(reply.total, "post")}${advice}`);
    byId("key-bar").hidden = !hits.length;
    draw();
    drawPager(reply.total);
  } catch (error) {
    if (error.status === undefined) throw error;
    fill(byId("total"), h("span", { class: "notice error" }, error.message));
  }
}

/** The selected text if there is any, else the ticked hits, else the current one. */
function chosen() {
  const selected = hits[at] && selectedSpan(byId("hits").children[at], hits[at].text);
  if (selected) return [{ hit: hits[at], span: selected }];
  const ticked = hits.filter((hit) => hit.ticked);
  return (ticked.length ? ticked : hits.slice(at, at + 1))
    .map((hit) => ({ hit, span: target(hit) }))
    .filter(({ span }) => span);
}

async function label() {
  const targets = chosen();
  if (!targets.length) return toast("Select the name in the post first.");
  const spelling = spanText(targets[0].hit.text, targets[0].span);
  const title = targets.length > 1 ? `Who is in these ${targets.length} posts?` : `Who is “${spelling}”?`;
  const person = await pickPerson(title, { initial: spelling.replace(/^[@#]/, "") });
  if (!person) return;
  const mentions = targets.map(({ hit, span: { start, end } }) => {
    const standing = hit.labels.find((span) => span.start === start && span.end === end);
    return { doc: hit.doc, start, end, was: standing?.entity };
  });
  made.push(send(labelling(person, mentions, { channel: "search" })).id);
  toast(`${count(mentions.length, "mention")} → ${person.name}`);
  await load();
}

async function undo() {
  if (!made.length) return toast("Nothing to undo here. The History page has every decision.");
  send({ kind: "undo", decision: made.pop() });
  toast("Undone");
  await load();
}

function tick(wanted) {
  const ticks = hits.map(wanted);
  hits.forEach((hit, index) => {
    hit.ticked = ticks[index];
  });
  draw();
}

bindKeys([
  {
    keys: ["Enter", "m"],
    shown: ["Enter"],
    does: "Label the selected text, else the ticked hits, else this hit",
    hint: "label",
    run: label,
  },
  { keys: ["j"], does: "Next hit", hint: "down", repeats: true, run: () => moveTo(at + 1) },
  { keys: ["k"], does: "Previous hit", hint: "up", repeats: true, run: () => moveTo(at - 1) },
  {
    keys: [" "],
    does: "Tick or untick this hit",
    hint: "tick",
    run: () => tick((hit, index) => (index === at ? !hit.ticked : hit.ticked)),
  },
  {
    keys: ["a"],
    does: "Tick all hits on this page, or none",
    hint: "all",
    run: () => tick(() => !hits.every((hit) => hit.ticked)),
  },
  { keys: ["u"], does: "Undo", hint: "undo", run: undo },
  { keys: ["/"], does: "Search again", hint: "search", run: () => byId("q").select() },
]);
await load();
