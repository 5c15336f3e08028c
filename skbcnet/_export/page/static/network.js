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

// Two rows at a time, so that neither sum waits for its own last addition.
function times(weights, inputs, sums) {
  const n = inputs.length;
  for (let unit = 0; unit < sums.length; unit += 2) {
    const next = Math.min(unit + 1, sums.length - 1);
    let sum = 0;
    let nextSum = 0;
    for (let i = 0, j = unit * n, k = next * n; i < n; i++, j++, k++) {
      sum += weights[j] * inputs[i];
      nextSum += weights[k] * inputs[i];
    }
    sums[unit] = sum;
    sums[next] = nextSum;
  }
  return sums;
}

const { first, steps, liveUnits, width } = model.network;
const firstWeights = first.map((stored, i) => {
  const code = stored - 2 ** 52; // as weights.py packed it
  const count = code % 2 ? -(code + 1) / 2 : code / 2;
  return count * steps[Math.floor(i / model.encoding.sources.length)];
});
const liveSums = new Float64Array(liveUnits.length);

// The sums of each member's first layer, and after them those of the linear path.
export function firstSums(inputs) {
  const sums = new Float64Array(width);
  times(firstWeights, inputs, liveSums);
  for (let i = 0; i < liveSums.length; i++) sums[liveUnits[i]] = liveSums[i];
  return sums;
}

export function logSumExp(values) {
  const top = Math.max(...values);
  return top + Math.log(values.reduce((sum, value) => sum + Math.exp(value - top), 0));
}

const scratch = model.network.members.map(({ biases }) => biases.map((bias) => bias.slice()));

export function logProbabilities(sums) {
  const activate = ACTIVATIONS[model.network.activation];
  let start = 0;
  const members = model.network.members.map(({ weights, biases }, member) => {
    let z = scratch[member][0];
    for (let i = 0; i < z.length; i++) z[i] = sums[start + i] + biases[0][i];
    start += z.length;
    for (let depth = 1; depth < biases.length; depth++) {
      for (let i = 0; i < z.length; i++) z[i] = activate(z[i]);
      z = times(weights[depth - 1], z, scratch[member][depth]);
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
