"""From cells to probabilities, in pieces that stay in the processor's cache."""

import numpy as np

from skbcnet._networks.encoding.inputs import encode
from skbcnet._networks.maths.forward import average_members, member_logits
from skbcnet._shared.chunks import chunks
from skbcnet._shared.description import Encoding, Layers

_CACHED_VALUES = 2**19


def log_probabilities(
    encoding: Encoding, layers: Layers, cells: np.ndarray
) -> np.ndarray:
    first, outputs = layers.coefs[0], layers.coefs[-1].shape[-1]
    log_proba = np.empty((len(cells), max(2, outputs)))
    width = first.shape[1] + sum(b.size for b in layers.intercepts)
    for part in chunks(len(cells), width, max(_CACHED_VALUES, first.size)):
        logits = member_logits(layers, encode(encoding, cells[part]))
        log_proba[part] = average_members(logits)
    return log_proba
