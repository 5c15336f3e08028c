// The bars beside the result.
import { model } from "./data.js";
import { explain } from "./explain.js";
import { byId, counted, element, percent, say } from "./text.js";

const LARGEST = 7; // bars shown before the rest are summed
const TRIFLE = 0.005; // what rounds to 0.00
const LEAST_REACH = 0.5; // in log-odds, so that small shares do not fill the chart

const signed = (x) =>
  Math.abs(x) < TRIFLE ? "0.00" : (x > 0 ? "+" : "−") + Math.abs(x).toFixed(2);

function barRow(className, name, figure, start, end) {
  const bar = element("span", "bar");
  bar.style.left = percent(Math.min(start, end));
  bar.style.width = percent(Math.abs(end - start));
  const parts = [element("span", "name", ...name), element("span", "track", bar)];
  return element("li", className, ...parts, element("span", "figure", figure));
}

export function drawClasses(result) {
  byId("classes").hidden = !result || model.classes.length < 3;
  const rows = (result?.risks ?? []).map((risk, k) => {
    const row = barRow("", [model.classes[k]], percent(risk), 0, risk);
    row.dataset.value = risk;
    return row;
  });
  byId("classes").replaceChildren(...rows);
}

export function drawContributions(result, entries) {
  const { shares, typical } = explain(result);
  const order = [...shares.keys()].sort((a, b) => Math.abs(shares[b]) - Math.abs(shares[a]));
  const others = order.filter((index, n) => n >= LARGEST || Math.abs(shares[index]) < TRIFLE);
  const minor = others.length > 1 ? others : [];
  const rest = minor.reduce((sum, index) => sum + shares[index], 0);
  const left = Math.min(-LEAST_REACH, rest, ...shares);
  const place = (share) => (share - left) / (Math.max(LEAST_REACH, rest, ...shares) - left);
  const shareRow = (kind, name, share) =>
    barRow(`${kind} ${share > 0 ? "up" : "down"}`, name, signed(share), place(0), place(share));
  byId("chart").style.setProperty("--zero", percent(place(0)));

  const rows = order.map((index) => {
    const name = [model.fields[index].label, " ", element("span", "quiet", entries[index])];
    const row = shareRow(minor.includes(index) ? "minor" : "", name, shares[index]);
    Object.assign(row.dataset, { field: model.fields[index].name, value: shares[index] });
    return row;
  });
  if (minor.length) rows.push(shareRow("rest", [counted(minor.length, "other field")], rest));
  byId("chart").replaceChildren(...rows);
  byId("more").hidden = !minor.length;
  const baseline = `In log-odds, against a typical patient's ${percent(typical)}.`;
  say("baseline", `${baseline} This describes the model, not causes.`);
}

export function toggleMinorBars() {
  const isOpen = byId("chart").classList.toggle("open");
  byId("more").setAttribute("aria-expanded", isOpen);
  say("more", isOpen ? "Show the largest only" : "Show every field");
}
