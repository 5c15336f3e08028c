// From what was typed for one patient to her result, with whatever is wrong with it.
import { categoryKey, number } from "./cells.js";
import { cellsOf } from "./columns.js";
import { model } from "./data.js";
import { probabilities } from "./network.js";
import { listed, quoted } from "./text.js";

// A flag is "missing" or an "error" if no risk can be given, a "warning" if the risk should
// not be believed, and otherwise a "note".
export const flag = (level, message) => ({ level, message });

export const BEYOND = "A value is too large, or too low for a logarithm or power in the model.";

const PANDAS_GAPS = new Set(model.words.pandasGaps);
const GAP_UNLESS_MET = new Set(model.words.gapUnlessMet);
const SPELLINGS = model.fields.map((field) => new Map(field.spellings));

// A reading has a number, and a place: among the choices, or past them for a gap and
// then for anything else.
export function readChoice(field, place, cell = "") {
  const isGap = place === field.choices.length;
  const reading = { value: isGap ? Number.NaN : field.numbers?.[place], place, isGap };
  if (isGap && field.isRequired) return { ...reading, flag: flag("missing", "It is required.") };
  if (place <= field.choices.length) return reading;
  const message = `The model has not met ${cell ? quoted(cell) : "this category"}.`;
  const found = field.takesOthers
    ? flag("note", message)
    : flag("error", `${message} It takes ${listed(field.choices)}.`);
  return { ...reading, flag: found };
}

function placeOfText(index, cell) {
  const { choices, ignoresCase } = model.fields[index];
  const known = SPELLINGS[index];
  if (known.has(cell)) return known.get(cell);
  const key = categoryKey(cell);
  if (ignoresCase && known.has(key)) return known.get(key);
  const isGap = key === null || PANDAS_GAPS.has(cell) || (ignoresCase && GAP_UNLESS_MET.has(key));
  return isGap ? choices.length : choices.length + 1;
}

export function readCell(index, cell) {
  const field = model.fields[index];
  if (!field.numbers) return readChoice(field, placeOfText(index, cell), cell);
  const gap = field.choices.length;
  const value = number(cell);
  if (Number.isNaN(value) || (value === null && PANDAS_GAPS.has(cell))) {
    return readChoice(field, gap);
  }
  const found = gap ? field.numbers.indexOf(value) : -1;
  const place = found < 0 ? gap + 1 : found;
  if (field.isChoice || (found < 0 && !field.takesOthers)) return readChoice(field, place, cell);
  if (!Number.isFinite(value)) {
    const advice = /^[^#]*\d/.test(cell) ? " Write the number alone." : "";
    return { flag: flag("error", `${quoted(cell.trim())} is not a number.${advice}`) };
  }
  return { value, place, flag: rangeFlag(index, value) };
}

export const typicalReadings = model.fields.map((field, index) =>
  field.isChoice && field.typical !== ""
    ? readChoice(field, field.choices.indexOf(field.typical))
    : readCell(index, field.typical),
);

function rangeFlag(index, value) {
  const { limits } = model.fields[index];
  if (!(value < limits[1] || value > limits[2])) return undefined;
  const [floor, least, most, ceiling] = limits;
  if (model.columns.some(({ source, curve }) => source === index && curve?.[5] === value)) {
    return undefined; // the value that stands for missing
  }
  const seen = value < least ? `nothing below ${least}` : `nothing above ${most}`;
  return value < floor || value > ceiling
    ? flag("warning", `Implausible. Training had ${seen}.`)
    : flag("note", `Training had ${seen}.`);
}

export const isUnusable = ({ flag: found }) =>
  found?.level === "error" || found?.level === "missing";

// The result, or null if a reading is in error or beyond what the model can compute with.
export function assess(readings) {
  const cells = !readings.some(isUnusable) && cellsOf(readings);
  if (!cells) return null;
  const risks = probabilities(cells);
  if (!risks.every(Number.isFinite)) return null;
  const likeliest = risks.indexOf(Math.max(...risks));
  const shown = model.positive ?? likeliest;
  const thresholded = risks[shown] >= model.threshold ? shown : 1 - shown;
  return {
    readings,
    cells,
    risks,
    shown,
    decision: model.threshold === null ? likeliest : thresholded,
  };
}
