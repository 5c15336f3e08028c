// From cells to probabilities, as skbcnet/_shared/description.py lays down.
import { model } from "./data.js";

const ACTIVATIONS = {
  relu: (z) => Math.max(z, 0),
  tanh: Math.tanh,
  sigmoid: (z) => 1 / (1 + Math.exp(-z)),
};

export const clamp = (x, low, high) => Math.min(Math.max(x, low), high);

export function encode(cells) {
  const e = model.encoding;
  const inputs = new Float64Array(e.sources.length);
  const numbers = e.number_columns.length;
  const levels = e.level_columns.length;
  const firstRamp = levels + e.gap_columns.length;
  for (let i = 0; i < numbers; i++) {
    const cell = cells[e.sources[i]];
    inputs[i] = Number.isNaN(cell) ? e.mean[i] : cell;
    if (e.standardize) {
      const z = clamp((inputs[i] - e.mean[i]) / e.std[i], -e.limit, e.limit);
      inputs[i] = z / Math.sqrt(1 + (z * z) / (e.clip * e.clip));
    }
  }
  for (let i = 0; i < e.centres.length; i++) {
    const cell = cells[e.sources[numbers + i]];
    let flag = Number(Number.isNaN(cell));
    if (i < levels) {
      flag = cell >= 0 ? Number(cell === e.level_codes[i]) : Number.NaN;
    } else if (i >= firstRamp) {
      const start = e.ramp_starts[i - firstRamp];
      flag = clamp((cell - start) / (e.ramp_ends[i - firstRamp] - start), 0, 1);
    }
    inputs[numbers + i] = Number.isNaN(flag) ? 0 : (flag - e.centres[i]) * e.scales[i];
  }
  return inputs;
}

// A function from a layer's inputs to its sums, for a matrix as weights.py packed it.
function layer({ codes, steps, live, units }) {
  const n = codes.length / live.length;
  const weights = codes.map((stored, i) => {
    const code = stored - 2 ** 52;
    return (code % 2 ? -(code + 1) / 2 : code / 2) * steps[Math.floor(i / n)];
  });
  const places = Int32Array.from(live);
  const sums = new Float64Array(units);
  return (inputs) => times(weights, places, inputs, sums.fill(0));
}

// Four units at a time, so that no sum waits for its own last addition.
function times(weights, places, inputs, sums) {
  const n = inputs.length;
  let unit = 0;
  for (; unit + 4 <= places.length; unit += 4) {
    let a = 0;
    let b = 0;
    let c = 0;
    let d = 0;
    for (let i = 0, j = unit * n; i < n; i++, j++) {
      const input = inputs[i];
      a += weights[j] * input;
      b += weights[j + n] * input;
      c += weights[j + 2 * n] * input;
      d += weights[j + 3 * n] * input;
    }
    sums[places[unit]] = a;
    sums[places[unit + 1]] = b;
    sums[places[unit + 2]] = c;
    sums[places[unit + 3]] = d;
  }
  for (; unit < places.length; unit++) {
    let sum = 0;
    for (let i = 0, j = unit * n; i < n; i++, j++) sum += weights[j] * inputs[i];
    sums[places[unit]] = sum;
  }
  return sums;
}

// The sums of each member's first layer, then the linear path's. The next call overwrites them.
export const firstSums = layer(model.network.first);

const MEMBERS = model.network.members.map(({ weights, biases }) => ({
  layers: weights.map(layer),
  biases,
  scratch: biases[0].slice(),
}));

export function logSumExp(values) {
  const top = Math.max(...values);
  return top + Math.log(values.reduce((sum, value) => sum + Math.exp(value - top), 0));
}

export function logProbabilities(sums) {
  const activate = ACTIVATIONS[model.network.activation];
  let start = 0;
  const members = MEMBERS.map(({ layers, biases, scratch }) => {
    let z = scratch;
    for (let i = 0; i < z.length; i++) z[i] = sums[start + i] + biases[0][i];
    start += z.length;
    for (let depth = 1; depth < biases.length; depth++) {
      for (let i = 0; i < z.length; i++) z[i] = activate(z[i]);
      z = layers[depth - 1](z);
      for (let i = 0; i < z.length; i++) z[i] += biases[depth][i];
    }
    const logits = z.length === 1 ? [0] : [];
    for (let i = 0; i < z.length; i++) logits.push(z[i] + sums[sums.length - z.length + i]);
    const total = logSumExp(logits);
    return logits.map((logit) => logit - total);
  });
  const logCount = Math.log(members.length);
  return members[0].map((_, k) => logSumExp(members.map((own) => own[k])) - logCount);
}

export const probabilities = (cells) => logProbabilities(firstSums(encode(cells))).map(Math.exp);
