// From what was typed for one patient to her result, with whatever is wrong with it.
import { categoryKey, number } from "./cells.js";
import { model } from "./data.js";
import { clamp, probabilities } from "./network.js";
import { quoted } from "./text.js";

// A flag is an "error" if no risk can be given, a "warning" if the risk should not be
// believed, and otherwise a "note".
export const flag = (level, message) => ({ level, message });

const spellings = model.fields.map((field) => new Map(field.spellings));

// A reading has a number, and a place: among the choices, or past them for a gap and
// then for anything else.
export function readChoice(field, place) {
  const isGap = place === field.choices.length;
  const reading = { value: isGap ? Number.NaN : field.numbers?.[place], place, isGap };
  if (isGap && field.isRequired) return { ...reading, flag: flag("error", "It is required.") };
  if (place <= field.choices.length) return reading;
  const level = field.takesOthers ? "note" : "error";
  return { ...reading, flag: flag(level, "The model has not met this category.") };
}

export function readCell(index, cell) {
  const field = model.fields[index];
  const gap = field.choices.length;
  if (!field.numbers) {
    const key = categoryKey(cell);
    const known = spellings[index];
    const place = known.get(cell) ?? (field.ignoresCase ? known.get(key) : undefined);
    return readChoice(field, place ?? (key === null ? gap : gap + 1));
  }
  const value = number(cell);
  if (Number.isNaN(value)) return readChoice(field, gap);
  const found = field.numbers.indexOf(value);
  const place = found < 0 ? gap + 1 : found;
  if (field.isChoice || (found < 0 && !field.takesOthers)) return readChoice(field, place);
  if (!Number.isFinite(value)) {
    return { flag: flag("error", `${quoted(cell.trim())} is not a number.`) };
  }
  return { value, place, flag: rangeFlag(index, value) };
}

function rangeFlag(index, value) {
  const { limits } = model.fields[index];
  if (!(value < limits[1] || value > limits[2])) return undefined;
  const [floor, least, most, ceiling] = limits;
  if (model.columns.some(({ field, curve }) => field === index && curve?.[5] === value)) {
    return undefined; // the value that stands for missing
  }
  const seen = value < least ? `nothing below ${least}` : `nothing above ${most}`;
  return value < floor || value > ceiling
    ? flag("warning", `Implausible. Training had ${seen}.`)
    : flag("note", `Training had ${seen}.`);
}

function cellOf({ field, curve, table }, readings) {
  const { value, place } = readings[field];
  if (table) return table[place];
  const { 0: slope, 1: shift, 2: low, 3: high, 4: gap, 5: marker } = curve; // with no iterator
  return Number.isNaN(value) || value === marker ? gap : clamp(slope * value + shift, low, high);
}

// The result, or null if a reading is an error or too large to compute with.
export function assess(readings) {
  if (readings.some((reading) => reading.flag?.level === "error")) return null;
  const cells = model.columns.map((column) => cellOf(column, readings));
  const risks = probabilities(cells);
  if (!risks.every(Number.isFinite)) return null;
  const likeliest = risks.indexOf(Math.max(...risks));
  const shown = model.positive ?? likeliest;
  const thresholded = risks[shown] >= model.threshold ? shown : 1 - shown;
  return { cells, risks, shown, decision: model.threshold === null ? likeliest : thresholded };
}
