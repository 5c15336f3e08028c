"""Telling the user which files and rows a loader could not pair."""

import warnings


def left_out(**lists: list[str]) -> dict[str, list[str]]:
    """Warn of each list that is not empty, and return them all."""
    for key, names in lists.items():
        if names:
            warnings.warn(
                f"Left out {len(names)} {key.replace('_', ' ')}: "
                f"{', '.join(names[:10])}{', ...' * (len(names) > 10)} "
                f"(listed in the result's {key}).",
                stacklevel=3,
            )
    return lists
