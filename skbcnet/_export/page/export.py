"""The public way in: check the author's choices, and fill the template."""

import re
from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from importlib.resources import files
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, StrictUndefined

from skbcnet._export.classes import shown_class
from skbcnet._export.page.fields import form_fields
from skbcnet._export.page.payload import payload
from skbcnet._export.page.performance import performance
from skbcnet._export.page.projections import refuse_other_stages
from skbcnet._export.preparation.model import Model, describe
from skbcnet._shared.nesting import own_pos_label

# Each after those that it imports.
_MODULES = (
    "data text cells network columns patient explain chart controls form sheet batch "
    "main"
)


class Page(str):
    """Text that does not fill a notebook or a terminal with itself."""

    def __repr__(self) -> str:
        return f"<web page of {len(self.encode()) / 1000:,.0f} kB>"


def to_html(
    model: Any,
    path: str | PathLike[str] | None = None,
    *,
    title: str = "Risk estimate",
    description: str = "",
    labels: Mapping[Any, str] | None = None,
    units: Mapping[Any, str] | None = None,
    class_labels: Mapping[Any, str] | None = None,
    pos_label: Any = None,
    report: pd.DataFrame | None = None,
) -> str:
    """Make one web page that predicts in a browser, offline, and sends nothing.

    It has a form for one patient, with her risk and what raised and lowered it, and
    it scores CSV files. It holds the weights and each column's range, but no row.

    Parameters
    ----------
    model : estimator
        A fitted :class:`ScratchNetClassifier` or :class:`BreastCancerMLP`. It may
        stand behind scalers, power transforms, simple imputers, encoders, feature
        selectors and PCA, and inside a search and a
        :class:`SensitivityThresholdClassifier`.
    path : path-like, default=None
        The file to write, if any.
    title : str, default="Risk estimate"
        The page's heading.
    description : str, default=""
        Plain text below it: whom the model is for, and what it was trained on.
    labels : dict, default=None
        What to call a column, by its name or position. By default, its name.
    units : dict, default=None
        The unit of a column, by its name or position.
    class_labels : dict, default=None
        What to call a class, as in ``{0: "benign", 1: "malignant"}``.
    pos_label : label, default=None
        The class whose probability is shown. Of two classes it is by default the
        threshold's, the report's, the disease if the labels make that plain, or else
        the second. Of more, it is each patient's likeliest.
    report : DataFrame, default=None
        This model's :func:`~skbcnet.evaluation.cross_val_report`, or its
        :func:`~skbcnet.evaluation.diagnostic_report` on patients that it has not seen.

    Returns
    -------
    str
        The page.

    Examples
    --------
    >>> from skbcnet import ScratchNetClassifier, datasets, to_html
    >>> net = ScratchNetClassifier().fit(*datasets.load_wdbc(return_X_y=True))
    >>> page = to_html(net, title="Wisconsin", class_labels={1: "malignant"})
    >>> "<title>Wisconsin</title>" in page
    True
    """
    described = describe(model)
    refuse_other_stages(described)
    positive = _positive(model, described, pos_label, report)
    _check_threshold(described, report)
    classes = _class_names(described, class_labels or {})
    fields = form_fields(described, labels or {}, units or {})
    assets = {
        "style": re.sub(r"\n\s*", "\n", _read("page.css")),
        "parser": _parser(),
        "script": _script(),
    }
    templates = Environment(
        autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    page = templates.from_string(_read("page.html")).render(
        title=title,
        description=description,
        fields=fields,
        performance=None if report is None else performance(report, classes),
        data=payload(described, fields, list(classes.values()), positive),
        hashes={name: _hash(text) for name, text in assets.items()},
        **assets,
    )
    if path is not None:
        Path(path).write_text(page, encoding="utf-8", newline="\n")
    return Page(page)


def _positive(fitted: Any, model: Model, pos_label: Any, report: Any) -> int | None:
    classes = model.network.classes
    stated = {
        "pos_label": pos_label,
        "the model": own_pos_label(fitted, classes),
        "the report": getattr(report, "attrs", {}).get("pos_label"),
    }
    stated = {who: label for who, label in stated.items() if label is not None}
    if len(set(stated.values())) > 1:
        raise ValueError(f"A page has one positive class, but these differ: {stated}.")
    return shown_class(classes, next(iter(stated.values()), None))


def _check_threshold(model: Model, report: Any) -> None:
    """Or the page would show a sensitivity that its own decisions do not have."""
    own = 0.5 if model.threshold is None else model.threshold.value
    if (other := getattr(report, "attrs", {}).get("threshold", own)) != own:
        raise ValueError(
            f"The report decides at {other:.3g}, but the model and its page at "
            f"{own:.3g}. Give the report the model's own decisions: "
            "diagnostic_report(y, model.predict_proba(X), y_pred=model.predict(X))."
        )


def _class_names(model: Model, given: Mapping[Any, str]) -> dict[Any, str]:
    classes = model.network.classes.tolist()
    if strays := [label for label in given if label not in classes]:
        raise ValueError(f"class_labels names {strays}, but the classes are {classes}.")
    plain = {c: c if isinstance(c, str) else f"class {c}" for c in classes}
    return {c: str(given.get(c, plain[c])) for c in classes}


def _read(name: str) -> str:
    return (files(__package__) / "static" / name).read_text(encoding="utf-8")


def _parser() -> str:
    licence = _read("vendor/papaparse.LICENSE")
    return f"/* Papa Parse\n{licence}*/\n{_read('vendor/papaparse.min.js')}"


def _script() -> str:
    """Join the modules into one, since a page opened from disk can import nothing."""
    source = "".join(_read(f"{module}.js") for module in _MODULES.split())
    return re.sub(
        r"^(import [^;]+;\n|export | *//.*\n| +)", "", source, flags=re.MULTILINE
    )


def _hash(text: str) -> str:
    return b64encode(sha256(text.encode()).digest()).decode()
