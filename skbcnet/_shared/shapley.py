"""The design of an explanation, so that every reader of a model gives the same one.

A column's Shapley value is the mean change in the log-odds when it turns from its
typical value to the patient's, over the orders in which the columns can turn.
"""

import numpy as np

EXACT_COLUMNS = 10  # up to here, all 2**columns mixtures cost no more than the sample
_PAIRS = 16  # of orders
_MOST_TURNS = 2**15  # for one patient, so a very wide table gets fewer orders


def sampled_orders(n_columns: int) -> np.ndarray:
    """Fixed random orders `(orders, columns)`, each beside its reverse.

    Such a pair is already exact where columns interact only two at a time.
    """
    pairs = np.clip(_MOST_TURNS // (2 * n_columns), 1, _PAIRS)
    ranks = np.random.PCG64(0).random_raw((pairs, n_columns))  # the same in any NumPy
    orders = ranks.argsort(axis=1)
    return np.vstack([orders, orders[:, ::-1]])
