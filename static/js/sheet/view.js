/** Draws a sheet: each row with its answer in the margin, and beside them the current row's post and candidates. */
import { byId, count, fill, h, number } from "../lib/dom.js";
import { DIGITS } from "../lib/keys.js";
import { describePerson } from "../lib/picker.js";
import { byline, renderPost } from "../lib/posts.js";
import { linedUp, RowList } from "../lib/rows.js";
import { isPerson, same, UNCLEAR } from "./answers.js";

const BUILT_IN = "namesake";

const namesOf = (people) => people[0].name + (people.length > 1 ? ` +${people.length - 1}` : "");

export function answerInWords({ answer, asked, mentions }) {
  if (isPerson(answer)) return answer.name;
  if (same(answer, UNCLEAR)) return "Cannot tell";
  if (answer) return asked.length ? `Not ${namesOf(asked)}` : "No person";
  if (!mentions.length) return "Nothing marked";
  return asked.length ? `${namesOf(asked)}?` : "Needs your answer";
}

function kindOf({ answer, mentions }) {
  if (isPerson(answer)) return answer.create ? "new" : "known";
  return answer || !mentions.length ? "nobody" : "open";
}

/** An answer stands once, beside the first of the rows that share it. */
function startsGroup(rows, index) {
  const [above, row] = [rows[index - 1], rows[index]];
  return !above || !same(above.answer, row.answer) || answerInWords(above) !== answerInWords(row);
}

function margin(row) {
  const tag = isPerson(row.answer) && (row.answer.create ? "new" : number(row.answer.mentions));
  const words = answerInWords(row);
  return h("span", { class: "answer", title: words }, h("b", {}, words), tag && h("small", {}, tag));
}

/** One badge however many sources agree, as it covers the end of the post. */
function notes(row) {
  const sources = row.proposed ? row.proposed_by.filter((source) => source !== BUILT_IN) : [];
  if (!sources.length) return [];
  const shown = sources.length > 1 ? `${sources.length} systems` : sources[0];
  return [h("span", { class: "badge source", title: `Proposed by ${sources.join(", ")}` }, shown)];
}

export function sheetList() {
  const list = new RowList({
    cells: (row) => [margin(row), linedUp(row)],
    notes,
    classes: (row, index) =>
      [kindOf(row), startsGroup(list.rows, index) && "first", !same(row.answer, row.proposed) && "corrected"]
        .filter(Boolean)
        .join(" "),
  });
  return list;
}

/** `others` are the answers that are no candidate, each `{key, title, run, answer?}`. */
export function drawRow(row, candidates, choose, others) {
  byId("this-row").hidden = !row;
  if (!row) return;
  const post = byId("row-post");
  fill(post, renderPost(row.text, [row.span]));
  post.scrollTop = post.querySelector("mark").offsetTop - 48;
  const facts = [
    byline(row),
    row.copies > 1 && count(row.copies - 1, "copy", "copies"),
    row.missed && "not marked by extraction",
  ];
  fill(byId("row-facts"), facts.filter(Boolean).join(" · "));
  // A hunt's reason says why the row is asked, also where the proposal is that it is not them.
  const against = row.asked.length && !isPerson(row.proposed) ? " it is not them" : "";
  fill(byId("row-why"), row.why, row.proposed && ` (${Math.min(99, Math.round(100 * row.chance))}% sure${against})`);
  const button = (key, answer, run, content) => {
    const onclick = ({ currentTarget }) => {
      currentTarget.blur();
      run();
    };
    const pressed = answer && String(same(answer, row.answer));
    return h("button", { type: "button", "aria-pressed": pressed, onclick }, h("kbd", {}, key), content);
  };
  fill(
    byId("candidates"),
    candidates.map((person, index) => button(DIGITS[index], person, () => choose(person), describePerson(person))),
  );
  fill(
    byId("other-answers"),
    others.map(({ key, title, answer, run }) => button(key, answer, run, title)),
  );
}

export const noneInWords = (row) => (row.asked.length ? (row.asked.length > 1 ? "none" : "not them") : "no person");
