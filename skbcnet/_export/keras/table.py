"""From the user's columns to the network's cells, in Keras's own layers."""

from typing import Any
from unicodedata import normalize

import keras
import numpy as np
from keras import ops

from skbcnet._export.preparation.model import Field, Model

FLOAT = "float32"  # stated on every layer, or a mixed-precision policy would halve it
_SPACES = " \t\r\n\N{NO-BREAK SPACE}"


def inputs_and_cells(model: Model) -> tuple[Any, Any]:
    fields = model.inputs
    if any(field.is_text for field in fields):
        columns = [_input(field) for field in fields]
        inputs = {column.name: column for column in columns}
    else:
        inputs = matrix = keras.Input((len(fields),), dtype=FLOAT)
        if not model.network.schema.categories:
            return inputs, matrix
        columns = [ops.take(matrix, [j], axis=1) for j in range(len(fields))]
    for j in model.network.schema.categories:
        field = fields[j]
        columns[j] = (_text_codes if field.is_text else _number_codes)(
            field, columns[j]
        )
    return inputs, ops.concatenate(columns, axis=1)


def _input(field: Field) -> Any:
    dtype = "string" if field.is_text else FLOAT
    return keras.Input((1,), dtype=dtype, name=field.name.replace("/", "_") or None)


def _number_codes(field: Field, values: Any) -> Any:
    numbers = np.r_[field.numbers, np.nan].astype(FLOAT)
    codes = _codes(values, numbers, np.arange(len(numbers)))
    return ops.where(ops.isnan(values), values, codes)


def _text_codes(field: Field, text: Any) -> Any:
    """Keras cannot strip or fold text, so words are compared by their letters' sum.

    Each letter has a large random number for each place in a word, spaces apart.
    """
    if keras.backend.backend() != "tensorflow":
        raise ValueError(
            f"Column {field.name!r} holds text, which Keras takes only on TensorFlow. "
            "Set KERAS_BACKEND=tensorflow for the export, or use to_onnx."
        )
    words = dict.fromkeys(field.gaps, -2) | field.spellings
    words |= {f"{word}.0": code for word, code in words.items() if word.isdigit()}
    words = {
        normalize(form, "".join(word.split()).lower()): code
        for word, code in words.items()
        for form in ("NFC", "NFD")
    }
    letters = sorted(set("".join(words)))
    # Index 0 is padding or a space, and index 1 any other letter.
    index = {letter: k for k, letter in enumerate(letters, 2)}
    index |= {c.upper(): k for c, k in index.items() if len(c.upper()) == 1}
    index |= dict.fromkeys(_SPACES, 0)
    longest = max(map(len, words))
    shape = longest + 2, len(letters) + 2
    numbers = np.random.default_rng(0).integers(2**31 // shape[0], size=(2, *shape))
    numbers[:, :, 0] = 0

    found = keras.layers.TextVectorization(
        standardize=None, split="character", vocabulary=list(index)
    )(text)
    found = ops.take(np.array([0, 1, *index.values()], "int32"), found)
    place = ops.minimum(ops.cumsum(ops.minimum(found, 1), axis=1), longest + 1)
    codes = []
    for own in numbers.astype("int32"):  # twice, so that no two words agree by chance
        sums = [sum(own[k, index[c]] for k, c in enumerate(w, 1)) for w in words]
        terms = ops.take(own.ravel(), place * shape[1] + found)
        total = ops.sum(terms, axis=1, keepdims=True)
        codes.append(_codes(total, np.array(sums, "int32"), list(words.values())))
    code = ops.where(ops.equal(*codes), codes[0], -1.0)
    return ops.where(ops.equal(code, -2.0), np.nan, code)


def _codes(values: Any, keys: np.ndarray, codes: Any) -> Any:
    """The code of the key that each value equals, or -1 for an unseen one."""
    hits = ops.cast(ops.equal(values, keys), FLOAT)
    return ops.sum(hits * (np.array(codes, FLOAT) + 1), axis=1, keepdims=True) - 1
