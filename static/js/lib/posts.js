/** Posts on screen. Offsets count code points, where JavaScript's strings count UTF-16 units. */
import { h, moment } from "./dom.js";

export const characters = (text) => Array.from(text);

export const spanText = (text, { start, end }) => characters(text).slice(start, end).join("");

export const overlaps = (one, other) => one.start < other.end && other.start < one.end;

/** A stretch of text that remembers where it starts, so that a selection in it can be placed. */
export function piece(tag, letters, start, end, attributes = {}) {
  return h(tag, { "data-from": start, ...attributes }, letters.slice(start, end).join(""));
}

/** `spans` are `{start, end, attributes?}`. Of two that overlap, the earlier is marked. */
export function renderPost(text, spans = []) {
  const letters = characters(text);
  const pieces = [];
  let at = 0;
  for (const { start, end, attributes } of spans.toSorted((one, other) => one.start - other.start)) {
    if (start < at) continue;
    pieces.push(piece("span", letters, at, start), piece("mark", letters, start, end, attributes));
    at = end;
  }
  return h("span", { class: "post" }, pieces, piece("span", letters, at, letters.length));
}

export const byline = ({ author, time }) =>
  [author && `@${author.replace(/^@/, "")}`, moment(time)].filter(Boolean).join(" · ");

/** The selected part of the pieces inside `element`, without white space at its ends, or null. */
export function selectedSpan(element, text) {
  const selection = getSelection();
  if (selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  const nodes = [...element.querySelectorAll("[data-from]")]
    .map((part) => part.firstChild)
    .filter((node) => node && range.intersectsNode(node));
  if (!nodes.length) return null;
  const place = (node, units) => Number(node.parentNode.dataset.from) + characters(node.data.slice(0, units)).length;
  const [first, last] = [nodes[0], nodes.at(-1)];
  let start = place(first, first === range.startContainer ? range.startOffset : 0);
  let end = place(last, last === range.endContainer ? range.endOffset : last.length);
  const letters = characters(text);
  while (start < end && /\s/.test(letters[start])) start += 1;
  while (start < end && /\s/.test(letters[end - 1])) end -= 1;
  return start < end ? { start, end } : null;
}

/** The span with one of its edges moved by a word: `direction` is 1 for right and -1 for left. */
export function moveEdge(text, span, edge, direction) {
  const letters = characters(text);
  const inWord = (at) => /[\p{L}\p{N}\p{M}]/u.test(letters[at] ?? "");
  const isEdge = (at) => (edge === "start" ? inWord(at) && !inWord(at - 1) : inWord(at - 1) && !inWord(at));
  for (let at = span[edge] + direction; at >= 0 && at <= letters.length; at += direction) {
    const moved = { start: span.start, end: span.end, [edge]: at };
    if (isEdge(at)) return moved.start < moved.end ? moved : span;
  }
  return span;
}
