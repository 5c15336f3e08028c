// Shapley values of the log-odds, by the design of skbcnet/_shared/shapley.py.
import { model } from "./data.js";
import { encode, firstSums, logProbabilities, logSumExp } from "./network.js";

const plus = (sums, effect) => sums.map((sum, i) => sum + effect[i]);

function exactShares(start, effects, logOdds) {
  const n = effects.length;
  // The bits of a mixture's index say which columns have the patient's value.
  const mixtures = [start];
  for (const effect of effects) mixtures.push(...mixtures.map((sums) => plus(sums, effect)));
  const values = mixtures.map(logOdds);
  // The share of orders in which just k others have turned before a column.
  const chance = [1 / n];
  for (let k = 1; k < n; k++) chance.push((chance[k - 1] * k) / (n - k));
  const turned = values.map((_, index) => index.toString(2).replaceAll("0", "").length);
  return effects.map((_, column) =>
    values.reduce((share, value, index) => {
      const after = index | (1 << column);
      return after === index ? share : share + chance[turned[index]] * (values[after] - value);
    }, 0),
  );
}

function sampledShares(start, effects, logOdds) {
  const n = effects.length;
  const shares = new Array(n).fill(0);
  for (let first = 0; first < model.orders.length; first += n) {
    const sums = start.slice();
    let before = logOdds(sums);
    for (const column of model.orders.subarray(first, first + n)) {
      for (let i = 0; i < sums.length; i++) sums[i] += effects[column][i];
      const after = logOdds(sums);
      shares[column] += ((after - before) * n) / model.orders.length;
      before = after;
    }
  }
  return shares;
}

// Each field's share of how far a patient's log-odds lie from a typical patient's.
export function contributions(cells, target) {
  const typical = encode(model.typical);
  const change = encode(cells).map((input, i) => input - typical[i]);
  const effects = model.columns.map((_, column) =>
    firstSums(change.map((value, i) => (model.encoding.sources[i] === column ? value : 0))).slice(),
  );
  const logOdds = (sums) => {
    const logs = logProbabilities(sums);
    return logs[target] - logSumExp(logs.filter((_, k) => k !== target));
  };
  const shares = (model.orders ? sampledShares : exactShares)(
    firstSums(typical).slice(),
    effects,
    logOdds,
  );
  const byField = model.fields.map(() => 0);
  for (const [j, { field }] of model.columns.entries()) byField[field] += shares[j];
  return byField;
}
