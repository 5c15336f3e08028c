// The form for one patient, and her result.
import { decimalMark, mayMarkThousands } from "./cells.js";
import { drawClasses, drawContributions } from "./chart.js";
import { controls } from "./controls.js";
import { model } from "./data.js";
import { assess, BEYOND, flag, readCell, readChoice, typicalReadings } from "./patient.js";
import { byId, counted, element, percent, say } from "./text.js";

function readControl(control, index, usesComma) {
  const field = model.fields[index];
  if (field.isChoice) {
    const [option, gap] = [control.selectedIndex, field.choices.length];
    return readChoice(field, option === 0 ? gap : option > gap ? gap + 1 : option - 1);
  }
  const reading = readCell(index, control.value);
  if (usesComma || !mayMarkThousands(control.value, ",")) return reading;
  const whole = control.value.trim().replace(",", "");
  const message = `Read as ${reading.value}. If you mean ${whole}, leave out the comma.`;
  return { ...reading, flag: flag("warning", message) };
}

function showFlags(readings) {
  const listed = [];
  for (const [index, { flag: found }] of readings.entries()) {
    say(`field-${index}-flag`, found?.message ?? "");
    controls[index].closest(".field").dataset.level = found?.level ?? "";
    controls[index].setAttribute("aria-invalid", ["error", "warning"].includes(found?.level));
    if (!found || found.level === "missing") continue;
    const link = element("a", "", model.fields[index].label);
    link.href = `#field-${index}`;
    listed.push(element("li", found.level, link, `: ${found.message}`));
  }
  byId("flags").replaceChildren(...listed);
}

function alarmText(readings, result) {
  const count = (level) => readings.filter((reading) => reading.flag?.level === level).length;
  if (count("error")) return `No result yet: see ${counted(count("error"), "field")}.`;
  if (count("missing")) return `No result yet: fill in ${counted(count("missing"), "more field")}.`;
  if (!result) return `No result. ${BEYOND}`;
  const doubts = counted(count("warning"), "implausible or unclear value");
  return count("warning") ? `Do not rely on this result: check ${doubts}.` : "";
}

function decisionText({ decision, shown }) {
  const name = model.classes[decision];
  if (model.threshold === null) return `Most likely: ${name}`;
  const side = decision === shown ? "at or above" : "below";
  const threshold = Number((100 * model.threshold).toPrecision(3));
  return `Decision: ${name}, ${side} the threshold of ${threshold}%`;
}

// A model can learn that a gap says something, though here it may only be unasked.
function blanksText({ readings, shown, risks }) {
  const blanks = readings.filter((reading) => reading.isGap).length;
  if (!blanks || blanks === readings.length) return "";
  const filled = assess(readings.map((own, index) => (own.isGap ? typicalReadings[index] : own)));
  const text = `${blanks} of ${counted(readings.length, "field")} blank, and taken as unknown.`;
  const other = percent((filled?.risks ?? risks)[shown]);
  return other === percent(risks[shown]) ? text : `${text} With typical values there: ${other}.`;
}

function entryText(reading, index) {
  const { unit } = model.fields[index];
  return reading.isGap ? "unknown" : `${controls[index].value.trim()} ${unit}`.trim();
}

export function update() {
  const typed = controls.filter((_, index) => !model.fields[index].isChoice);
  const usesComma = decimalMark(typed.map((control) => control.value)) === ",";
  const readings = controls.map((control, index) => readControl(control, index, usesComma));
  const result = assess(readings);
  const isEmpty = readings.every((reading) => reading.isGap);
  const shown = result?.shown ?? model.positive;
  const risk = result?.risks[shown];

  showFlags(readings);
  say("outcome", shown === null ? "Probability" : `Probability of ${model.classes[shown]}`);
  say("risk", result ? percent(risk) : "–");
  say("decision", !result ? "" : isEmpty ? "Nothing is entered yet." : decisionText(result));
  say("alarm", alarmText(readings, result));
  say("blanks", result ? blanksText(result) : "");
  byId("rounding").hidden = !["0.0%", "100.0%"].includes(byId("risk").textContent);
  byId("summary").classList.toggle("doubtful", isEmpty || byId("alarm").textContent !== "");
  byId("meter-fill").style.width = percent(risk ?? 0);
  byId("meter-mark").style.left = percent(model.threshold ?? 0);
  byId("meter-mark").hidden = model.threshold === null;
  drawClasses(result);
  byId("explanation").hidden = !result || isEmpty;
  if (result) drawContributions(result, readings.map(entryText));
}

export function fill(valueFor) {
  for (const [index, field] of model.fields.entries()) controls[index].value = valueFor(field);
  update();
}
