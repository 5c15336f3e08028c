// Score each row of a file. None is dropped: one that cannot be scored says why.
import { decimalMark, mayMarkThousands } from "./cells.js";
import { model } from "./data.js";
import { assess, BEYOND, flag, isUnusable, readCell } from "./patient.js";
import { readSheet, saveSheet, unescaped } from "./sheet.js";
import { byId, counted, element, quoted, say } from "./text.js";

const MOST_MEGABYTES = 100;
const LISTED = 20; // rows named in the page; the download names all
const ROWS_BETWEEN_PAUSES = 5000;
const SAVED_CLASSES = model.classes.length > 2 ? [...model.classes.keys()] : [model.positive];

let latest = {}; // the file chosen last, and in time its scored rows

const isBlank = (cell) => !cell.trim();

// Each column goes by its own cells, or else by the rest of the file. Where nothing tells, the
// mark is a point, but semicolons come from places where a point may also mark thousands.
function decimalMarks(body, places, delimiter) {
  const own = places.map((j, index) =>
    model.fields[index].numbers ? decimalMark(body.map((row) => row[j] ?? "")) : undefined,
  );
  const proven = [".", ","].filter((mark) => own.includes(mark));
  const usual = proven.length === 1 ? proven[0] : delimiter === ";" ? undefined : ".";
  return { usual, marks: own.map((mark) => mark ?? usual) };
}

function readFileCell(index, cell, mark) {
  const isUnclear = (other) => other !== mark && mayMarkThousands(cell, other);
  const unclear = model.fields[index].numbers && [".", ","].find(isUnclear);
  if (!unclear) return readCell(index, unescaped(cell));
  const message = `In ${quoted(cell)}, “${unclear}” may mark decimals or thousands.`;
  return { flag: flag("error", `${message} Leave it out, or add a decimal place.`) };
}

// A name that the header does not have yet.
const unused = (name, header) => (header.includes(name) ? unused(`new ${name}`, header) : name);

function scoreRow(row, { places, marks, width, needed }) {
  if (row.length < needed || !row.slice(width).every(isBlank)) {
    return { notes: [`It has ${counted(row.length, "cell")}, but the header has ${width}.`] };
  }
  const readings = places.map((j, index) => readFileCell(index, row[j], marks[index]));
  const result = assess(readings);
  const notes = [];
  readings.forEach(({ flag: found }, index) => {
    if (found) notes.push(`${model.fields[index].name}: ${found.message}`);
  });
  if (!result && !readings.some(isUnusable)) notes.push(BEYOND);
  const isEmpty = readings.every((reading) => reading.isGap);
  if (isEmpty) notes.push("Every field is blank.");
  const isDoubtful = isEmpty || readings.some((reading) => reading.flag?.level === "warning");
  return { result, notes, isDoubtful };
}

async function scoreSheet({ rows, header, delimiter, places }) {
  const width = rows[header].length;
  const needed = rows[header].findLastIndex((cell) => !isBlank(cell)) + 1;
  const { usual, marks } = decimalMarks(rows.slice(header + 1), places, delimiter);
  const figure = (risk) => risk.toFixed(9).replace(".", usual ?? ",");
  const added = SAVED_CLASSES.map((k) => `probability of ${model.classes[k]}`);
  const tally = { scored: 0, failed: [], doubtful: [], noted: [] };
  rows[header].push(...[...added, "decision", "notes"].map((name) => unused(name, rows[header])));
  for (let n = header + 1; n < rows.length; n++) {
    const row = rows[n];
    if (row.every(isBlank)) continue;
    const { result, notes, isDoubtful } = scoreRow(row, { places, marks, width, needed });
    const note = (result ? notes : ["Not scored.", ...notes]).join(" ");
    const risks = SAVED_CLASSES.map((k) => (result ? figure(result.risks[k]) : ""));
    while (row.length < width) row.push("");
    row.splice(width, 0, ...risks, result ? model.classes[result.decision] : "", note);
    if (result) tally.scored++;
    const kind = !result ? tally.failed : isDoubtful ? tally.doubtful : tally.noted;
    if (note) kind.push(`Row ${n + 1}: ${note}`);
    if (n % ROWS_BETWEEN_PAUSES === 0) await new Promise((resume) => setTimeout(resume));
  }
  if (!tally.scored && !tally.failed.length) throw new Error("It has no row below its header.");
  return { rows, delimiter, tally };
}

async function textOf(file) {
  if (file.size > MOST_MEGABYTES * 1e6) {
    throw new Error(`It is over the limit of ${MOST_MEGABYTES} MB. Split it.`);
  }
  const reader = new FileReader();
  reader.readAsText(file, byId("encoding").value);
  await new Promise((done) => reader.addEventListener("loadend", done));
  if (reader.error) throw reader.error;
  if (reader.result.includes("\0")) {
    throw new Error("It is no CSV file, but perhaps a workbook. Save it as “CSV UTF-8”.");
  }
  if (reader.result.includes("\ufffd")) {
    byId("encoding-row").hidden = false;
    throw new Error("It is not in UTF-8. Choose its alphabet above, or save it as “CSV UTF-8”.");
  }
  return reader.result;
}

function showTally({ scored, failed, doubtful, noted }) {
  const parts = [
    `Scored ${scored.toLocaleString("en")} of ${counted(scored + failed.length, "row")}.`,
  ];
  if (doubtful.length) parts.push(`Do not rely on ${counted(doubtful.length, "implausible row")}.`);
  if (noted.length) parts.push(`See the notes on ${counted(noted.length, "unusual row")}.`);
  say("status", parts.join(" "));
  const lines = [...failed, ...doubtful, ...noted];
  const items = lines
    .slice(0, LISTED)
    .map((line, n) => element("li", n < lines.length - noted.length ? "error" : "note", line));
  const more = `The download names ${counted(lines.length - LISTED, "more row")}.`;
  if (lines.length > LISTED) items.push(element("li", "note", more));
  byId("problems").replaceChildren(...items);
}

export async function scoreFile() {
  const job = { file: byId("file").files[0] };
  latest = job;
  byId("download").hidden = true;
  byId("problems").replaceChildren();
  say("status", job.file ? "Scoring…" : "");
  if (!job.file) return;
  try {
    Object.assign(job, await scoreSheet(readSheet(await textOf(job.file))));
    if (job !== latest) return;
    showTally(job.tally);
    byId("download").hidden = false;
  } catch (error) {
    if (job === latest) say("status", `${quoted(job.file.name)} was not scored. ${error.message}`);
  }
}

// The alphabet chosen for one file would garble the next.
export function scoreNewFile() {
  byId("encoding").value = "utf-8";
  byId("encoding-row").hidden = true;
  scoreFile();
}

export function downloadScores() {
  const name = `${latest.file.name.replace(/\.\w+$/, "")}-risks.csv`;
  saveSheet(latest.rows, latest.delimiter, name);
}

export const downloadTemplate = () =>
  saveSheet([model.fields.map(({ name }) => name)], ",", "patients.csv");
