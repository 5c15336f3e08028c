"""Categories from text, by regular expressions: ONNX's one way to ignore spaces."""

import re
from collections.abc import Iterable

from skbcnet._export.onnx.graph import Graph
from skbcnet._export.preparation.model import Field
from skbcnet._shared.cells import NO_CATEGORY

_OPSET = 20  # which brought RegexFullMatch
_SPACES = r"[\s\pZ\v\x1c-\x1f\x85]*"


def places(add: Graph, field: Field, text: str) -> str:
    """The row of `Field.table` for each cell of a column of text."""
    if add.opsets[""] < _OPSET:
        raise ValueError(f"the text in {field.name!r} needs target_opset={_OPSET}")

    def matches(patterns: Iterable[str]) -> str:
        return add("RegexFullMatch", text, pattern="|".join(sorted(set(patterns))))

    pattern = _any_spelling if field.ignores_case else _literal
    patterns = {pattern(word): place for word, place in field.spellings.items()}
    n_choices = len(field.choices)
    # One expression for each binary digit of the place, not one for each category.
    place = add.constant(0, float)
    for digit in (2**power for power in range((n_choices - 1).bit_length())):
        is_set = matches(key for key, found in patterns.items() if found & digit)
        place = add("Add", place, add("Where", is_set, digit, 0))
    is_gap = matches(map(_any_spelling, NO_CATEGORY))
    other = add("Where", is_gap, n_choices, n_choices + 1)
    return add("Where", matches(patterns), place, other)


def _literal(word: str) -> str:
    return "".join(c if c.isalnum() else rf"\x{{{ord(c):x}}}" for c in word)


def _any_spelling(word: str) -> str:
    """What has the same `category_key`."""
    letters = [_literal(letter) for letter in word if not letter.isspace()]
    zeros = r"(?:\.0+)?" if re.fullmatch(r"-?\d+", word) else ""
    return f"(?i:{_SPACES.join(['', *letters])}{zeros}{_SPACES})"
