// From a patient's readings to the network's cells, by skbcnet/_export/preparation/columns.py.
import { model } from "./data.js";
import { clamp } from "./network.js";

const REFUSED = Number.POSITIVE_INFINITY;

function curved(curve, x) {
  const { 0: slope, 1: shift, 2: low, 3: high, 4: gap, 5: marker } = curve; // with no iterator
  if (Number.isNaN(x) || x === marker) return gap;
  return Number.isFinite(x) ? clamp(slope * x + shift, low, high) : REFUSED;
}

const boxCox = (log, exponent) => (exponent ? Math.expm1(exponent * log) / exponent : log);

function raised({ exponent, isSigned }, x) {
  if (x === REFUSED || (x <= 0 && !isSigned)) return REFUSED;
  if (!isSigned) return boxCox(Math.log(x), exponent);
  return x < 0 ? -boxCox(Math.log1p(-x), 2 - exponent) : boxCox(Math.log1p(x), exponent);
}

function cellOf({ source, table, curve, power }, readings) {
  const { value, place } = readings[source];
  if (table) return table[place];
  return power ? curved(power.after, raised(power, curved(curve, value))) : curved(curve, value);
}

const isRefused = (cell) => Math.abs(cell) === REFUSED;

// The cells, or null where Python would raise. Each PCA adds its outputs as further readings.
export function cellsOf(readings) {
  const sources = model.projections.length ? [...readings] : readings;
  for (const { columns, means, components } of model.projections) {
    const centred = columns.map((column, j) => cellOf(column, sources) - means[j]);
    if (centred.some(isRefused)) return null;
    for (const weights of components) {
      let value = 0;
      for (let j = 0; j < centred.length; j++) value += weights[j] * centred[j];
      sources.push({ value });
    }
  }
  const cells = model.columns.map((column) => cellOf(column, sources));
  return cells.some(isRefused) ? null : cells;
}
