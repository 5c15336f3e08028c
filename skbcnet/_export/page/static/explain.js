// Shapley values of the log-odds, by the design of skbcnet/_shared/shapley.py.
import { cellsOf } from "./columns.js";
import { model } from "./data.js";
import { encode, firstSums, logProbabilities, logSumExp } from "./network.js";
import { typicalReadings } from "./patient.js";

// A game has `n` players, who each `turn` a state from the typical patient's towards this one's.

function exactShares({ n, start, turn }, logOdds) {
  // The bits of a mixture's index say which players have turned.
  const mixtures = [start];
  for (let player = 0; player < n; player++) {
    mixtures.push(...mixtures.map((state) => turn(state.slice(), player)));
  }
  const values = mixtures.map(logOdds);
  // The share of orders in which just k others have turned before a player.
  const chance = [1 / n];
  for (let k = 1; k < n; k++) chance.push((chance[k - 1] * k) / (n - k));
  const turned = values.map((_, index) => index.toString(2).replaceAll("0", "").length);
  return Array.from({ length: n }, (_, player) =>
    values.reduce((share, value, index) => {
      const after = index | (1 << player);
      return after === index ? share : share + chance[turned[index]] * (values[after] - value);
    }, 0),
  );
}

function sampledShares({ n, start, turn }, logOdds) {
  const shares = new Array(n).fill(0);
  for (let first = 0; first < model.orders.length; first += n) {
    const state = start.slice();
    let before = logOdds(state);
    for (const player of model.orders.subarray(first, first + n)) {
      const after = logOdds(turn(state, player));
      shares[player] += ((after - before) * n) / model.orders.length;
      before = after;
    }
  }
  return shares;
}

// The players are the network's columns, and each adds its own effect to the first sums.
function gameOfColumns({ cells }) {
  const typical = encode(model.typical);
  const change = encode(cells).map((input, i) => input - typical[i]);
  const effects = model.columns.map((_, column) =>
    firstSums(change.map((value, i) => (model.encoding.sources[i] === column ? value : 0))).slice(),
  );
  return {
    n: effects.length,
    start: firstSums(typical).slice(),
    turn(sums, column) {
      for (let i = 0; i < sums.length; i++) sums[i] += effects[column][i];
      return sums;
    },
    sumsOf: (sums) => sums,
    fieldOf: (column) => model.columns[column].source,
  };
}

// Behind a PCA no column belongs to one field, so the fields play themselves.
const gameOfFields = ({ readings }) => ({
  n: readings.length,
  start: typicalReadings,
  turn: (mixture, field) => mixture.fill(readings[field], field, field + 1),
  sumsOf: (mixture) => firstSums(encode(cellsOf(mixture))),
  fieldOf: (field) => field,
});

// A typical patient's risk, and each field's share of how far this one's log-odds lie from hers.
export function explain(result) {
  const game = (model.projections.length ? gameOfFields : gameOfColumns)(result);
  const logOdds = (state) => {
    const logs = logProbabilities(game.sumsOf(state));
    return logs[result.shown] - logSumExp(logs.filter((_, k) => k !== result.shown));
  };
  const shares = model.fields.map(() => 0);
  const byPlayer = (model.orders ? sampledShares : exactShares)(game, logOdds);
  for (const [player, share] of byPlayer.entries()) shares[game.fieldOf(player)] += share;
  return { shares, typical: 1 / (1 + Math.exp(-logOdds(game.start))) };
}
