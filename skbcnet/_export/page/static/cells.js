// What one cell says, by the rules of skbcnet/_shared/cells.py.
import { model } from "./data.js";

const NO_CATEGORY = new Set(model.words.noCategory);
const NO_NUMBER = new Set(model.words.noNumber);
const TRUTHS = new Map(model.words.truths);
const PLAIN = /^-?\d+(\.\d+)?$/; // most cells, which need no tidying
const NUMBER = /^[-+]?(\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?$/;
const THOUSANDS = /^[-+]?[1-9]\d{0,2}[.,]\d{3}$/;

// By way of capitals, as Python's casefold makes "ss" of "ß".
export const folded = (cell) =>
  cell.replace(/\s/g, "").toUpperCase().toLowerCase().replaceAll("ς", "σ").normalize();

// What all spellings of a category share, or null for a gap.
export function categoryKey(cell) {
  const key = folded(cell);
  return NO_CATEGORY.has(key) ? null : key.replace(/^(-?\d+)\.0+$/, "$1");
}

// The number, with a decimal point or comma; NaN for a gap; else null.
export function number(cell) {
  if (PLAIN.test(cell)) return Number(cell);
  const text = cell.trim().toLowerCase().replace("−", "-");
  if (NUMBER.test(text)) return Number(text.replace(",", "."));
  return NO_NUMBER.has(text) ? Number.NaN : (TRUTHS.get(text) ?? null);
}

// Whether a cell such as "1,234" could also be over a thousand.
export const mayMarkThousands = (cell, mark) => cell.includes(mark) && THOUSANDS.test(cell.trim());

// The decimal mark that some cells prove, or undefined if they prove neither or both.
export function decimalMark(cells) {
  const marks = [".", ","].filter((mark) =>
    cells.some(
      (cell) => cell.includes(mark) && !mayMarkThousands(cell, mark) && number(cell) !== null,
    ),
  );
  return marks.length === 1 ? marks[0] : undefined;
}
