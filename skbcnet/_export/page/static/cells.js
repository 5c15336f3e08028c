// What one cell says, by the rules of skbcnet/_shared/cells.py, and with thousands.
import { model } from "./data.js";

const NO_CATEGORY = new Set(model.words.noCategory);
const NO_NUMBER = new Set(model.words.noNumber);
const TRUTHS = new Map(model.words.truths);
const PLAIN = /^-?\d+(\.\d+)?$/; // most cells, which need no tidying
const NUMBER = /^[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?$/;
const THOUSANDS = /^[-+]?[1-9]\d{0,2}[.,]\d{3}$/;
// Groups of three that can be nothing else, as in 1,234.5 or 1 234 or 1.234.567.
const GROUPED = /^[-+]?[1-9]\d{0,2}([\s.,'’])\d{3}(\1\d{3})*(?!\1)([.,]\d+)?$/;

// By way of capitals, as Python's casefold makes "ss" of "ß".
export const folded = (cell) =>
  cell.replace(/\s/g, "").toUpperCase().toLowerCase().replaceAll("ς", "σ").normalize();

// What all spellings of a category share, or null for a gap.
export function categoryKey(cell) {
  const key = folded(cell);
  return NO_CATEGORY.has(key) ? null : key.replace(/^(-?\d+)\.0+$/, "$1");
}

function ungrouped(cell) {
  const text = cell.trim();
  const separator = !THOUSANDS.test(text) && GROUPED.exec(text)?.[1];
  return separator ? text.replaceAll(separator, "") : text;
}

// The number, with a decimal point or comma; NaN for a gap; else null.
export function number(cell) {
  if (PLAIN.test(cell)) return Number(cell);
  const text = ungrouped(cell.replace("−", "-")).toLowerCase();
  if (NUMBER.test(text)) return Number(text.replace(",", "."));
  return NO_NUMBER.has(text) ? Number.NaN : (TRUTHS.get(text) ?? null);
}

// Whether a cell such as "1,234" could also be over a thousand.
export const mayMarkThousands = (cell, mark) => cell.includes(mark) && THOUSANDS.test(cell.trim());

// The decimal mark that some cells prove, or undefined if they prove neither or both.
export function decimalMark(cells) {
  const proves = (cell, mark) =>
    cell.includes(mark) &&
    !mayMarkThousands(cell, mark) &&
    ungrouped(cell).includes(mark) &&
    Number.isFinite(number(cell));
  const marks = [".", ","].filter((mark) => cells.some((cell) => proves(cell, mark)));
  return marks.length === 1 ? marks[0] : undefined;
}
