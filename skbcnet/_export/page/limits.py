"""What is usual for a field of numbers, and what is implausible."""

from typing import Any

import numpy as np


def number_facts(quantiles: np.ndarray) -> dict[str, Any]:
    least, low, median, high, most = quantiles
    width = np.nan_to_num(np.fmax.reduce(quantiles) - np.fmin.reduce(quantiles))
    if not low < high:  # nearly always one value
        low, high = least, most
    # Three digits of the usual range, and the extremes rounded outwards.
    scale = np.fmax(high - low, 0) or width or np.fmax(abs(median), 0) or 1
    decimals = max(0, 2 - int(np.floor(np.log10(scale))))
    step = 10.0**-decimals
    seen = np.floor(least / step + 1e-6) * step, np.ceil(most / step - 1e-6) * step

    # Implausible is as far again beyond an extreme as that is from the median. But
    # what was never negative stays so, and what was never near zero does not go there.
    floor = seen[0] - np.fmax(median - least, width / 8)
    ceiling = seen[1] + np.fmax(most - median, width / 2)
    if least >= 0:
        floor = max(floor, seen[0] / 4 if least > scale / 10 else 0)
    low_text, high_text = (_text(round(end, decimals)) for end in (low, high))
    hint = f"Usually {low_text} to {high_text}" if low < high else f"Usually {low_text}"
    return {
        "hint": "" if np.isnan(low + high) else hint,
        "isUnchecked": bool(np.isnan(floor) and np.isnan(ceiling)),
        "limits": np.array([floor, *np.round(seen, decimals), ceiling]),
        "typical": "" if np.isnan(median) else _text(round(median, decimals + 3)),
    }


def _text(value: float) -> str:
    return np.format_float_positional(value + 0.0, trim="-")
