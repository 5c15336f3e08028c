"""The page in real Chromium. `tox -e page` installs what these need."""

import csv
import os
from importlib.resources import files
from importlib.util import find_spec
from itertools import permutations
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd
import pytest
from browser import CHROMIUM, Visit, chromium
from export_tables import (
    PREPARATIONS,
    QUICK,
    TEXTS,
    fitted,
    new_patients,
    patients,
    ticked_patients,
)
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import logit
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from skbcnet import (
    ScratchNetClassifier,
    SensitivityThresholdClassifier,
    datasets,
    evaluation,
    recipes,
    to_html,
)
from skbcnet.plotting import ExplanationDisplay

NODE_MODULES = os.environ.get("SKBCNET_NODE_MODULES")

# Where that is set, as by tox, a missing browser is a failure.
pytestmark = pytest.mark.skipif(
    not NODE_MODULES and not (find_spec("playwright") and CHROMIUM),
    reason="it needs playwright, and Chromium on PATH: run `tox -e page`",
)
needs_npm = pytest.mark.skipif(
    not NODE_MODULES, reason="it needs packages from npm: run `tox -e page`"
)


@pytest.fixture(scope="module")
def tab():
    with chromium() as browser:
        yield Visit(browser)


@pytest.fixture
def show(tab, tmp_path):
    """Open a model's page. In no test may it make a request, or log an error."""

    def show(model, **options):
        to_html(model, tmp_path / "risk.html", **options)
        return tab.open(tmp_path / "risk.html")

    tab.requests.clear()
    tab.errors.clear()
    yield show
    assert tab.requests == tab.errors == []


@pytest.fixture(scope="module")
def wisconsin():
    X, y = datasets.load_wdbc(return_X_y=True)
    return train_test_split(X, y, test_size=0.3, random_state=0)


def assert_same(visit, model, X, explained=3):
    scored, wanted = visit.score(X), model.predict_proba(X)
    found = scored.filter(like="probability of ")
    names = [name.removeprefix("probability of ") for name in found]
    classes = [c if isinstance(c, str) else f"class {c}" for c in model.classes_]
    assert_allclose(found, wanted[:, [*map(classes.index, names)]], atol=1e-6, rtol=0)
    decisions = scored.decision.str.removeprefix("class ")
    assert_array_equal(decisions, model.predict(X).astype(str))
    for row in range(explained):
        visit.enter(X.iloc[row])
        display = ExplanationDisplay.from_estimator(model, X.iloc[[row]])
        display.figure_.clear()
        shares = display.contributions
        if hasattr(model, "explain"):
            shares = model.explain(X.iloc[[row]]).iloc[0]
        assert_allclose(visit.contributions()[shares.index], shares, atol=1e-5)
        assert visit.text("output") == f"{display.probability:.1%}"
        assert f": {scored.decision[row]}" in visit.text("#decision")


@pytest.fixture(autouse=True)
def _close_figures():
    import matplotlib.pyplot as plt

    yield
    plt.close("all")


def test_wisconsin_with_a_default_model(show, wisconsin):
    X, new, y, _ = wisconsin
    net = ScratchNetClassifier(random_state=0).fit(X, y)
    assert len(to_html(net).encode()) < 300_000
    assert_same(show(net), net, new.mask(np.eye(*new.shape, dtype=bool)))


def test_metabric_with_a_default_model(show, data_dir):
    X = pd.read_csv(data_dir / "clinical" / "metabric.csv")
    y = X.pop("target")
    net = ScratchNetClassifier(random_state=0).fit(X[400:], y[400:])
    assert len(to_html(net).encode()) < 300_000
    new = X[:400].copy()
    new.loc[1, "Cellularity"], new.loc[2, ["Age", "Sex"]] = "Unheard of", np.nan
    visit = show(net)
    assert_same(visit, net, new)
    visit.field("Tumor Size").fill("2200")
    assert "Do not rely" in visit.text("#summary")


def test_several_classes_with_a_default_model(show):
    X, y = load_wine(return_X_y=True, as_frame=True)
    net = ScratchNetClassifier(random_state=0).fit(X[::2], y[::2])
    assert_same(show(net), net, X[1::2][::-1])


@pytest.mark.parametrize(
    ("preparation", "classes"), [*((name, 2) for name in PREPARATIONS), ("none", 3)]
)
def test_text_gaps_and_unseen_categories(show, preparation, classes):
    model, X = fitted(preparation, classes), new_patients()
    assert_same(show(model), model, X.iloc[[0, 5, 8, 9, *range(40)]], explained=4)


@pytest.mark.parametrize("positive", ["benign", "malignant"])
def test_a_threshold_around_a_search(show, positive):
    search = GridSearchCV(ScratchNetClassifier(activation="tanh", **QUICK), {}, cv=2)
    model = SensitivityThresholdClassifier(search, pos_label=positive, random_state=0)
    X, y = patients()
    visit = show(model.fit(X, y))
    assert_same(visit, model, X)  # with the patient whose score is the threshold
    assert visit.text("#outcome") == f"Probability of {positive}"
    assert "threshold of" in visit.text("#decision")


@pytest.mark.parametrize(
    "recipe", ["deep_rmsprop", "dropout_adam", "shallow_adam", "sigmoid_backprop"]
)
def test_the_recipes(show, wisconsin, recipe):
    X, new, y, _ = wisconsin
    model = getattr(recipes, recipe)(0).fit(X, y)
    assert_same(show(model), model, new, explained=1)


@pytest.mark.parametrize("hidden", [(), (8, 4)])
def test_a_network_of_unscaled_columns(show, wisconsin, hidden):
    X, new, y, _ = wisconsin
    net = ScratchNetClassifier(hidden, standardize=False, learning_rate=1e-3, epochs=20)
    assert_same(show(net.fit(X, y)), net, new, explained=1)


@pytest.mark.parametrize("whiten", [False, True])
def test_behind_a_pca_the_fields_share_the_log_odds(show, whiten):
    X, y = patients()
    X = X[["age", "nodes", "ER/PR"]]
    columns = make_column_transformer(
        (StandardScaler(), ["age"]),
        (FunctionTransformer(np.log1p), ["nodes"]),
        (OneHotEncoder(), ["ER/PR"]),
    )
    net = ScratchNetClassifier(**QUICK)
    model = make_pipeline(columns, PCA(3, whiten=whiten), net).fit(X, y)
    visit = show(model)
    assert_same(visit, model, X, explained=0)

    visit.page.click("#typical")
    typical = {name: visit.field(name).input_value() for name in X}
    assert float(typical["age"]) == pytest.approx(X.age.mean(), abs=1e-3)
    patient, wanted = X.iloc[1], pd.Series(0.0, X.columns)
    for order in map(list, permutations(X)):
        steps = [typical | patient[order[:k]].to_dict() for k in range(4)]
        steps = pd.DataFrame(steps).astype({"age": float, "nodes": float})
        wanted[order] += np.diff(logit(model.predict_proba(steps)[:, 1])) / 6
    visit.enter(patient)
    assert_allclose(visit.contributions()[X.columns], wanted, atol=1e-5)

    rows = "age,nodes,ER/PR\n,1,+/+\n60,-1,+/+\n"
    assert visit.upload(rows).startswith("Scored 0 of 2 rows")
    assert "age: It is required" in visit.text("#problems")
    assert "too low for a logarithm" in visit.text("#problems")


def test_a_range_is_shown_in_the_units_before_a_power(show):
    hints = [show(fitted(name)).text(".hint >> nth=0") for name in ("none", "powers")]
    assert hints[0] == hints[1] != ""


def test_blank_fields_are_set_beside_typical_values(show):
    net = fitted()
    visit = show(net)
    visit.field("age").fill("70")
    risk = net.predict_proba(net.typical_patient_.assign(age=70))[0, 1]
    assert visit.text("#blanks").startswith("6 of 7 fields blank")
    assert visit.text("#blanks").endswith(f"typical values there: {risk:.1%}.")


def test_corrupted_records_are_flagged_and_real_ones_are_not(show, wisconsin):
    X, new, y, y_new = wisconsin
    visit = show(recipes.deep_rmsprop(0).fit(X, y))
    benign, malignant = (new[y_new == label].iloc[0] for label in (0, 1))
    lost_point = benign.mask(X.columns == "mean radius", benign * 100)
    for record in (lost_point, pd.Series(benign.array[::-1], X.columns), benign * 0):
        visit.enter(record)
        assert "Do not rely" in visit.text("#summary")
        assert "Implausible" in visit.text(".field[data-level=warning] >> nth=0")
    for record in (benign, malignant):
        visit.enter(record)
        assert not visit.page.locator(".flag:not(:empty)").count()


def test_typing_by_keyboard_with_a_decimal_comma(show):
    net, X = fitted(), patients()[0][:1]
    visit = show(net, labels={"age": "Age at diagnosis"}, units={"age": "years"})
    assert visit.text(".field >> nth=0").split()[3:5] == ["years", "Usually"]
    assert visit.text("#decision") == "Nothing is entered yet."
    visit.field("Age at diagnosis").focus()
    for keys in ("41,5", "10", "2", "L", "+", "3", "T"):
        visit.page.keyboard.type(keys)
        visit.page.keyboard.press("Tab")
    X.iloc[0] = [41.5, 10, 2, "Lobular", "+/+", 3, True]
    assert visit.text("output") == f"{net.predict_proba(X)[0, 1]:.1%}"

    visit.field("Age at diagnosis").fill("sixty")
    assert "%" not in visit.text("output")
    assert "“sixty” is not a number" in visit.text("#flags")
    visit.field("Age at diagnosis").fill("60")
    visit.field("size (mm)").fill("22,000")
    assert "Read as 22. If you mean 22000" in visit.text("#flags")
    visit.page.click("#typical")
    assert visit.contributions().abs().max() < 1e-9


def test_what_an_encoder_refuses_is_required(show):
    X, y = patients()
    columns = make_column_transformer((OneHotEncoder(), ["ER/PR"]))
    visit = show(make_pipeline(columns, ScratchNetClassifier(**QUICK)).fit(X, y))
    assert "It is required." in visit.text(".field")
    assert "fill in 1 more field" in visit.text("#summary")
    assert visit.upload("id,ER/PR\n1,+/+\n2,\n3,++\n").startswith("Scored 1 of 3 rows")


def test_cells_are_read_as_python_reads_them(show):
    numbers = [" 7 ", "+.5", "5.", "6,5", "1E1", "\N{MINUS SIGN}2", "TRUE", "NA", "-"]
    texts = ["LOBULAR", "ductalnst ", "?", "N/A", "none", "médullaire", "x", "", ""]
    texts[-1] = normalize("NFD", "Médullaire")
    grades = ["1.0", "2", " 3", "3.00", "", "4", "nan", "1", "2"]
    X = new_patients()[:9].assign(nodes=numbers, type=texts, grade=grades)
    assert_same(show(fitted()), fitted(), X, explained=0)


@pytest.mark.parametrize("known", ["Lobular", "None"])
def test_what_pandas_reads_as_a_gap_is_one_unless_training_met_it(show, known):
    X, y = patients()
    net = ScratchNetClassifier(**QUICK).fit(X.replace({"Lobular": known}), y)
    words = sorted(pd.io.parsers.readers.STR_NA_VALUES)
    X = X[: len(words)].assign(type=words, age=words)
    visit = show(net)
    found = visit.score(X)["probability of malignant"]
    X = X.assign(type=X.type.where(X.type == known), age=np.nan)
    assert_allclose(found, net.predict_proba(X)[:, 1], atol=1e-6)


def test_ticks_and_words_for_none(show):
    net, X = ticked_patients()
    visit = show(net)
    assert_same(visit, net, X, explained=0)
    visit.page.click("#typical")
    typical = net.predict_proba(net.typical_patient_)[0, 1]
    assert visit.text("output") == f"{typical:.1%}"
    assert "With typical values" not in visit.text("#blanks")


def test_a_scored_file_can_be_scored_again(show):
    visit = show(fitted())
    visit.score(new_patients())
    visit.upload(visit.download().read_bytes())
    twice = pd.read_csv(visit.download())
    assert_array_equal(twice["new probability of malignant"], twice.iloc[:, 7])


@pytest.mark.parametrize(
    ("above", "options", "encoding"),
    [
        ("", {"sep": ";", "decimal": ",", "lineterminator": "\r\n"}, "utf-8-sig"),
        ("sep=;\nWard 3, all patients\n\n", {"sep": ";"}, "utf-8"),
        ("", {"sep": "\t"}, "utf-16"),
        ("", {"quoting": csv.QUOTE_ALL, "lineterminator": "\r"}, "utf-8"),
    ],
)
def test_a_file_as_spreadsheets_save_it(show, above, options, encoding):
    net, X = fitted(), new_patients()
    saved = X.iloc[:, ::-1].rename(columns=lambda name: f" {name.upper()}")
    visit = show(net)
    visit.upload((above + saved.to_csv(**options)).encode(encoding))
    back = {key: options[key] for key in options.keys() & {"sep", "decimal"}}
    scored = pd.read_csv(visit.download(), skiprows=above.count("\n"), **back)
    wanted = net.predict_proba(X)[:, 1]
    assert_allclose(scored["probability of malignant"], wanted, atol=1e-6)


def test_another_alphabet_is_asked_for(show):
    visit, X = show(fitted()), patients()[0]
    assert "not in UTF-8" in visit.upload(X.to_csv().encode("cp1252"))
    visit.page.select_option("#encoding", "windows-1252")
    found = pd.read_csv(visit.download())["probability of malignant"]
    assert_allclose(found, fitted().predict_proba(X)[:, 1], atol=1e-6)
    assert_same(visit, fitted(), X, explained=0)  # the next file is UTF-8 again


HEADER = "id,age,size (mm),nodes,type,ER/PR,grade,treated\n"


def test_bad_rows_are_named_and_none_is_lost(show):
    rows = [
        "a,60.5,20,-0,Lobular,+/+,2,1",
        "b,old,20,1,Lobular,+/+,2,1",
        "",
        "c,60,20",
        "d,60,20,5,1,Lobular,+/+,2,1",
        'e,60,"2,200",1,Lobular,+/+,2,1',
        "f,60,2200,1,Lobular,+/+,2,1",
        '"=1+1\nnext line",60,1e999,1,@x,+/+,2,1',
    ]
    visit = show(fitted())
    assert visit.upload(HEADER + "\n".join(rows)).startswith("Scored 2 of 7 rows. Do")
    named = [line.split(":")[0] for line in visit.text("#problems").splitlines()]
    assert named == [f"Row {n}" for n in (3, 5, 6, 7, 9, 8)]
    with visit.download().open(encoding="utf-8-sig", newline="") as file:
        _, *back = filter(None, csv.reader(file))
    assert [row[0] for row in back] == [*"abcdef", "'=1+1\nnext line"]
    assert [bool(row[8]) for row in back] == [1, 0, 0, 0, 0, 1, 0]
    assert (back[0][3], back[0][5], back[6][4]) == ("-0", "'+/+", "'@x")
    assert back[3][-1] == "1"  # the cell too many
    assert "decimals or thousands" in back[4][10]


def test_thousands_are_read_where_they_can_be_nothing_else(show):
    sizes = ["1,234.5", "1.234,5", "1\N{NO-BREAK SPACE}234,5", "1'234.5", "1,234,500"]
    X = patients()[0][:7].assign(**{"size (mm)": [*sizes, "1,234,5", "12 34"]})
    found = show(fitted()).score(X)["probability of malignant"]
    X["size (mm)"] = [1234.5] * 4 + [1234500] * 3
    assert_allclose(found[:5], fitted().predict_proba(X)[:5, 1], atol=1e-6)
    assert found[5:].isna().all()


def test_beside_semicolons_a_point_may_mark_thousands(show):
    visit, header = show(fitted()), HEADER.replace(",", ";")
    assert "Scored 0" in visit.upload(header + "a;60;1.200;1;Lobular;+/+;2;1")
    assert "decimals or thousands" in visit.text("#problems")
    assert "Scored 1" in visit.upload(header + "a;60.5;1.200;1;Lobular;+/+;2;1")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (HEADER.replace("nodes", "N"), "lacks “nodes”"),
        ("age," + HEADER, "“age” more than once"),
        (HEADER + 'a,"60,20\nb,60,20\n', "quotation mark in row 2"),
        (b"PK\3\4\0\0", "no CSV file"),
        ("", "It is empty"),
        (HEADER, "no row below"),
        ("a,60,20\n", "rows is a header: names such as “age”"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(show, content, cause):
    visit = show(fitted())
    assert cause in visit.upload(content)
    assert visit.page.is_hidden("#download")


def test_the_empty_file_has_the_header(show):
    assert list(pd.read_csv(show(fitted()).download("#template"))) == list(
        patients()[0]
    )


def test_names_stay_text(show):
    odd = """</script><b id="odd">&amp; "{{ 1 }}" <!--"""
    X, y = patients()
    X = X.rename(columns={"age": odd}).replace({"Lobular": odd, "+/+": "__proto__"})
    net = ScratchNetClassifier(**QUICK).fit(X, np.where(y == "benign", "!", odd))
    visit = show(net, title=odd, description=odd, units={odd: odd})
    assert_same(visit, net, X[X.type == odd], explained=1)
    assert visit.page.title() == visit.text("h1") == visit.text("label >> nth=0") == odd
    assert not visit.page.locator("#odd").count()


def test_the_policy_forbids_loading_anything(show, tmp_path):
    (tmp_path / "other.js").write_text("document.title = 'ran'")
    visit = show(fitted())
    refused = visit.page.evaluate(
        """() => new Promise((done) => {
          const found = [];
          document.addEventListener("securitypolicyviolation", (event) => {
            if (found.push(event.effectiveDirective) === 2) done(found.sort());
          });
          fetch("data:,").catch(() => {});
          const script = document.createElement("script");
          document.body.append(Object.assign(script, { src: "other.js" }));
          setTimeout(done, 5000, found);
        })"""
    )
    assert refused == ["connect-src", "script-src-elem"]
    assert visit.page.title() != "ran"
    visit.errors.clear()
    visit.requests.clear()


@needs_npm
@pytest.mark.parametrize(
    ("width", "scheme", "classes"), [(1280, "light", 2), (340, "dark", 3)]
)
def test_axe_finds_no_fault_and_nothing_overflows(show, width, scheme, classes):
    net, (X, y) = fitted(classes=classes), patients(60, classes, seed=1)
    report = evaluation.diagnostic_report(y, net.predict_proba(X), n_resamples=100)
    visit = show(net, report=report, description="For a test.", units={"age": "years"})
    visit.page.set_viewport_size({"width": width, "height": 800})
    visit.page.emulate_media(color_scheme=scheme)
    visit.page.evaluate(Path(NODE_MODULES, "axe-core/axe.min.js").read_text("utf-8"))
    audit = "axe.run().then((found) => found.violations)"
    assert visit.page.evaluate(audit) == []
    X.loc[0, ["age", TEXTS[0]]] = 600, "Tubular"
    visit.enter(X.iloc[0])
    visit.upload(X.to_csv())
    assert visit.page.evaluate(audit) == []
    assert visit.page.evaluate("document.documentElement.scrollWidth") <= width


@needs_npm
def test_the_embedded_parser_is_the_published_one():
    ours = files("skbcnet._export.page") / "static" / "vendor" / "papaparse.min.js"
    published = Path(NODE_MODULES, "papaparse/papaparse.min.js")
    assert ours.read_text("utf-8") == published.read_text("utf-8")
