/** A batch on screen: one line a row, lined up on the mention, with the whole post of the current row below. */
import { post } from "./api.js";
import { toast } from "./dialogs.js";
import { byId, count, fill, h, number } from "./dom.js";
import { byline, characters, moveEdge, overlaps, piece, renderPost, selectedSpan } from "./posts.js";

const AROUND = 160;
const LEGIBLE_PIXELS = 14;
const bare = ({ doc, start, end }) => ({ doc, start, end });

/** A row's mentions as they came. A rejection or a skip is about these, whatever the span was changed to. */
export const offered = (row) => row.mentions.map((mention) => ({ ...bare(mention), channel: row.channel }));

/** A row's mentions as they are to be labelled. */
export const marked = (row) =>
  (row.corrected ?? row.mentions).map((mention) => ({ ...bare(mention), channel: row.channel }));

/** A post of a busy period may have nothing marked, and so an empty span. */
export const spanOf = (row) => (row.corrected ?? row.mentions)[0] ?? { start: 0, end: 0 };

export class RowList {
  rows = [];
  at = 0;

  /** `badges(row)` gives a row's labels; `onChange` hears of ticks and spans; `onNewSpan(row, span)` of other names. */
  constructor({ badges, onChange, onNewSpan }) {
    Object.assign(this, { badges, onChange, onNewSpan });
    byId("use-selection").addEventListener("mousedown", (event) => event.preventDefault());
    byId("use-selection").addEventListener("click", () => this.useSelection());
    document.addEventListener("scroll", () => this.noteSeen(), true);
    document.addEventListener("selectionchange", () => {
      byId("use-selection").hidden = !this.selection();
    });
  }

  get current() {
    return this.rows[this.at];
  }

  get ticked() {
    return this.rows.filter((row) => row.ticked);
  }

  show(rows, at = 0) {
    this.rows = rows;
    fill(
      byId("rows"),
      rows.map((row) => this.line(row)),
    );
    byId("detail").hidden = !rows.length;
    this.at = -1;
    this.moveTo(at);
    this.noteSeen();
    this.onChange();
  }

  noteSeen() {
    const bottom = Math.min(byId("rows").getBoundingClientRect().bottom, innerHeight);
    this.rows.forEach((row, index) => {
      row.seen ||= byId("rows").children[index].getBoundingClientRect().top + LEGIBLE_PIXELS < bottom;
    });
  }

  /** In a low window some rows start out of sight. They are scrolled to before they can be decided. */
  revealed(rows) {
    this.noteSeen();
    const hidden = this.rows.findLastIndex((row) => rows.includes(row) && !row.seen);
    if (hidden < 0) return true;
    byId("rows").children[hidden].scrollIntoView({ block: "center" });
    this.noteSeen();
    toast("These rows were out of sight. Read them, and press again.");
    return false;
  }

  /** What stands on screen now, for `show` to bring back. */
  snapshot() {
    return this.rows.map((row) => ({ ...row }));
  }

  line(row) {
    const letters = characters(row.text);
    const { start, end } = spanOf(row);
    const onchange = (event) => {
      event.target.blur();
      this.tick((other) => (other === row ? !row.ticked : other.ticked));
    };
    return h(
      "li",
      { class: row.ticked ? null : "unticked", onmousedown: () => this.moveTo(this.rows.indexOf(row)) },
      h("input", {
        type: "checkbox",
        checked: row.ticked,
        disabled: !end,
        tabindex: -1,
        "aria-label": "Ticked",
        onchange,
      }),
      h("span", { class: "before" }, piece("span", letters, Math.max(0, start - AROUND), start)),
      h("span", { class: "after" }, piece("mark", letters, start, end), piece("span", letters, end, end + AROUND)),
      h(
        "span",
        { class: "notes" },
        this.badges(row),
        row.mentions.length > 1 && h("span", { class: "badge" }, `×${number(row.mentions.length)}`),
      ),
    );
  }

  moveTo(index) {
    const at = Math.max(0, Math.min(index, this.rows.length - 1));
    if (at === this.at || !this.rows.length) return;
    const lines = byId("rows").children;
    lines[this.at]?.removeAttribute("aria-current");
    this.at = at;
    lines[at].setAttribute("aria-current", "true");
    lines[at].scrollIntoView({ block: "nearest" });
    const row = this.current;
    const copies = row.mentions.length > 1 && count(row.mentions.length - 1, "copy", "copies");
    fill(byId("detail-post"), renderPost(row.text, [spanOf(row)]));
    fill(byId("detail-byline"), [byline(row), copies, row.why].filter(Boolean).join(" · "));
    byId("detail-post").scrollTop = byId("detail-post").querySelector("mark").offsetTop - 24;
  }

  tick(wanted) {
    const ticks = this.rows.map(wanted);
    this.rows.forEach((row, index) => {
      row.ticked = ticks[index] && row.mentions.length > 0;
      const line = byId("rows").children[index];
      line.classList.toggle("unticked", !row.ticked);
      line.firstChild.checked = row.ticked;
    });
    this.onChange();
  }

  selection() {
    const row = this.current;
    return (
      row && (selectedSpan(byId("rows").children[this.at], row.text) ?? selectedSpan(byId("detail-post"), row.text))
    );
  }

  async useSelection() {
    const [row, span] = [this.current, this.selection()];
    if (!span) return toast("First select a name in a post.");
    getSelection().removeAllRanges();
    if (overlaps(span, spanOf(row))) await this.correct(row, span);
    else await this.onNewSpan(row, span);
  }

  async correct(row, span) {
    const body = { start: span.start, end: span.end, mentions: row.mentions.map(bare) };
    const alone = row.mentions.length === 1;
    row.corrected = alone ? [{ ...span, doc: row.mentions[0].doc }] : (await post("spans/carry", body)).mentions;
    this.show(this.rows, this.at);
  }

  /** The keys that every batch has. */
  keys() {
    const edges = { "[": ["start", -1], "{": ["start", 1], "]": ["end", 1], "}": ["end", -1] };
    const onRow = (run) => (key) => this.current?.mentions.length && run(this.current, key);
    return [
      { keys: ["j", "ArrowDown"], does: "Next row", repeats: true, run: () => this.moveTo(this.at + 1) },
      { keys: ["k", "ArrowUp"], does: "Previous row", repeats: true, run: () => this.moveTo(this.at - 1) },
      {
        keys: [" "],
        does: "Tick or untick this row",
        hint: "tick",
        run: onRow((current) => this.tick((row) => (row === current ? !row.ticked : row.ticked))),
      },
      {
        keys: ["o"],
        does: "Tick only this row",
        hint: "only",
        run: onRow((current) => this.tick((row) => row === current)),
      },
      {
        keys: ["d"],
        does: "Untick from this row down",
        run: () => this.tick((row, index) => row.ticked && index < this.at),
      },
      {
        keys: ["a"],
        does: "Tick all rows, or none",
        hint: "all",
        run: () => this.tick(() => this.rows.some((row) => row.mentions.length && !row.ticked)),
      },
      {
        keys: Object.keys(edges),
        does: "Move the span's start out or in by a word, or its end",
        run: onRow((row, key) => this.correct(row, moveEdge(row.text, spanOf(row), ...edges[key]))),
      },
      {
        keys: ["m"],
        does: "Mark the selected text: it corrects this span, or adds a mention",
        run: () => this.useSelection(),
      },
    ];
  }
}
