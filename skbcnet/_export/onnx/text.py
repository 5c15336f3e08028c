"""Categories from text, by regular expressions: ONNX's one way to ignore spaces."""

import re
from unicodedata import normalize

from skbcnet._export.onnx.graph import Graph
from skbcnet._export.preparation.model import Field

_OPSET = 20  # which brought RegexFullMatch
_SPACES = r"[\s\pZ\v\x1c-\x1f\x85]*"


def places(add: Graph, field: Field, text: str) -> str:
    """The row of `Field.table` for each cell of a column of text."""
    if add.opsets[""] < _OPSET:
        raise ValueError(f"The text in {field.name!r} needs target_opset={_OPSET}.")
    pattern = _any_spelling if field.ignores_case else _literal
    patterns: list[set[str]] = [set() for _ in field.choices]
    for word, place in field.spellings.items():
        patterns[place].add(pattern(word))
    patterns += [set(map(_any_spelling, field.gaps)), {"(?s).*"}]
    # Each different text is matched once. One expression for all categories would
    # outgrow the memory that the runtime gives it.
    distinct, rows = add.unique(text)
    distinct = add("Unsqueeze", distinct, add.constant([1]))
    hits = [
        add("RegexFullMatch", distinct, pattern="|".join(sorted(own)))
        for own in patterns
    ]
    first = add("ArgMax", add.cast(add.join(hits), "int32"), axis=1)
    return add.cast(add("Gather", first, rows), float)


def _literal(word: str) -> str:
    return "".join(c if c.isalnum() else rf"\x{{{ord(c):x}}}" for c in word)


def _any_spelling(word: str) -> str:
    """What has the same `category_key`."""
    key = normalize("NFC", "".join(word.split()))
    zeros = r"(?:\.0+)?" if re.fullmatch(r"-?\d+", key) else ""
    letters = [_any_form(c.lower() if c.isascii() else c) for c in key]
    return f"(?i:{_SPACES.join(['', *letters])}{zeros}{_SPACES})"


def _any_form(letter: str) -> str:
    """An accent may be part of its letter, or follow it."""
    parts = normalize("NFD", letter)
    whole = _literal(letter)
    return whole if parts == letter else f"(?:{whole}|{_literal(parts)})"
