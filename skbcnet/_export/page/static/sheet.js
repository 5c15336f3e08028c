// A CSV file as spreadsheets save it: find its header, and write it back.
import { folded } from "./cells.js";
import { model } from "./data.js";
import { listed } from "./text.js";

const DELIMITERS = [",", ";", "\t", "|"];
const HEADER_WITHIN = 50; // rows
// What a spreadsheet would run as a formula. A signed number is safe.
const FORMULA = /^(?![-+]?[\d.,]*(e[-+]?\d+)?$)(\s*[-+=@]|[\t\r])/i;

const loosely = (name) => folded(name.normalize("NFKC")).replace(/[_.]/g, "");

const LOOSE_NAMES = model.fields.map(({ name, label }) => [name, label].map(loosely));

function finder(cells) {
  const places = new Map(cells.map((cell) => [cell, []]));
  for (const [j, cell] of cells.entries()) places.get(cell).push(j);
  return (cell) => places.get(cell) ?? [];
}

// For each field, the cells of a row that name it most nearly.
function matches(row) {
  const exact = model.fields.map(({ name }) => name).map(finder(row));
  const taken = new Set(exact.flat());
  const near = finder(row.map((cell, j) => (taken.has(j) ? null : loosely(unescaped(cell)))));
  return LOOSE_NAMES.map(
    (names, index) => [exact[index], ...names.map(near)].find((found) => found.length) ?? [],
  );
}

function findHeader(text) {
  let best = { count: -1, found: matches([]) };
  for (const delimiter of DELIMITERS) {
    const { data } = Papa.parse(text, { delimiter, preview: HEADER_WITHIN });
    for (const [header, row] of data.entries()) {
      const found = matches(row);
      const count = found.filter((places) => places.length).length;
      if (count > best.count) best = { count, found, header, delimiter };
      if (count === model.fields.length) return best;
    }
  }
  return best;
}

const namesWhere = (found, isWrong) =>
  listed(model.fields.filter((_, i) => isWrong(found[i])).map(({ name }) => name));

// Takes off the apostrophe that saveSheet puts before what could be a formula.
export const unescaped = (cell) =>
  cell[0] === "'" && FORMULA.test(cell.slice(1)) ? cell.slice(1) : cell;

export function readSheet(file) {
  const text = file.replace(/\r\n?/g, "\n");
  if (!text.trim()) throw new Error("It is empty.");
  const { count, found, header, delimiter } = findHeader(text);
  const missing = namesWhere(found, (places) => !places.length);
  if (!count) {
    const names = `names such as ${missing}, with commas, semicolons, tabs or bars between`;
    throw new Error(`None of its first ${HEADER_WITHIN} rows is a header: ${names}.`);
  }
  if (missing) {
    throw new Error(`The header lacks ${missing}. Add each as a column, empty if it is unknown.`);
  }
  const repeated = namesWhere(found, (places) => places.length > 1);
  if (repeated) throw new Error(`The header has ${repeated} more than once. Keep one.`);
  const { data: rows, errors } = Papa.parse(text, { delimiter, newline: "\n" });
  if (errors.length) {
    const row = errors[0].row + 1;
    throw new Error(`A quotation mark in row ${row} is not closed, and would swallow other rows.`);
  }
  if (text.endsWith("\n")) rows.pop();
  return { rows, header, delimiter, places: found.flat() };
}

export function saveSheet(rows, delimiter, name) {
  const text = Papa.unparse(rows, { delimiter, escapeFormulae: FORMULA });
  const link = document.createElement("a");
  // Without the byte-order mark, Excel does not take it for UTF-8.
  link.href = URL.createObjectURL(new Blob(["\ufeff", text, "\r\n"], { type: "text/csv" }));
  link.download = name;
  link.click();
  setTimeout(URL.revokeObjectURL, 60_000, link.href);
}
