"""Each epoch's scores: shown as they come, and kept."""

from collections.abc import Iterable, Iterator
from math import nan

Scores = dict[str, float]
History = dict[str, list[float]]


def with_progress_bar(epochs: Iterable[Scores], total: int) -> Iterator[Scores]:
    from tqdm.auto import tqdm

    with tqdm(total=total, unit="epoch") as bar:
        for scores in epochs:
            bar.set_postfix(scores, refresh=False)
            bar.update()
            yield scores


def extended(history: History, epochs: list[Scores]) -> History:
    """A longer history; NaN fills in for the epochs that had no validation rows."""
    return {
        key: history.get(key, [nan] * len(history["loss"]))
        + [scores.get(key, nan) for scores in epochs]
        for key in dict.fromkeys([*history, *epochs[0]])
    }
