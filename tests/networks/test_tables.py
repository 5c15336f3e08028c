"""Tables as they come: text, categories and gaps, in every container."""

import io
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import skops.io
from clinic import clinic
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from skbcnet import BreastCancerMLP, ScratchNetClassifier

X, y, _ = clinic(200)
NEW, NEW_Y, NEW_RISKS = clinic(2000, seed=1)


def fit(X, y=y, **params):
    quick = {"alpha": 2.0, "n_bins": 3, "epochs": 10, "random_state": 0}
    return ScratchNetClassifier(**quick | params).fit(X, y)


def risks(X):
    return fit(X).predict_proba(X)


def test_the_defaults_come_close_to_the_true_risks(network):
    net = network(random_state=0).fit(*clinic(900)[:2])
    assert log_loss(NEW_Y, net.predict_proba(NEW)) < log_loss(NEW_Y, NEW_RISKS) + 0.025
    assert [c is None for c in net.categories_] == [True, True, False, True, False]
    assert net.categories_[2].tolist() == ["I", "II", "III"]


def as_csv(frame, **options):
    return io.BytesIO(frame.to_csv(index=False, **options).encode())


FORMS = {
    "objects": lambda X: X.astype(object),
    "None": lambda X: X.astype(object).where(X.notna(), None),
    "pd.NA": lambda X: X.astype(object).where(X.notna(), pd.NA),
    "pd.NaT": lambda X: X.astype(object).where(X.notna(), pd.NaT),
    "nullable": lambda X: X.convert_dtypes(),
    "arrow": lambda X: X.convert_dtypes(dtype_backend="pyarrow"),
    "category": lambda X: X.astype({"grade": "category", "site": "category"}),
    "question marks": lambda X: pd.read_csv(as_csv(X, na_rep="?")),
    "all text": lambda X: pd.read_csv(as_csv(X), dtype=str, keep_default_na=False),
    "commas": lambda X: pd.read_csv(as_csv(X, sep=";", decimal=","), sep=";"),
    "case and spaces": lambda X: X.assign(
        grade=X.grade.mask(X.index % 3 == 0, " " + X.grade.str.lower() + "\t")
    ),
    "bytes": lambda X: X.assign(site=X.site.str.encode("utf-8")),
    "polars": lambda X: pl.read_csv(as_csv(X)),
    "polars categories": lambda X: pl.read_csv(as_csv(X)).cast(
        {"site": pl.Categorical}
    ),
    "pyarrow": pa.Table.from_pandas,
    "array": lambda X: X.to_numpy(object),
    "lists": lambda X: X.to_numpy(object).tolist(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_table_gives_the_same_model(form):
    table = FORMS[form](X)
    assert_allclose(risks(table), risks(X), atol=1e-6)
    assert_allclose(fit(table).predict_proba(table[:3]), risks(X)[:3], atol=1e-6)


def test_row_order_and_batches_do_not_matter():
    net = fit(X)
    assert_array_equal(fit(X[::-1], y[::-1]).predict_proba(X), net.predict_proba(X))
    alone = [net.predict_proba(X[row : row + 1])[0] for row in range(40)]
    assert_allclose(alone, net.predict_proba(X[:40]), rtol=1e-10)


def test_an_unseen_category_or_a_new_gap_counts_as_average():
    net = fit(X, hidden_layer_sizes=(), n_bins=0)

    def log_odds(**cells):
        return np.diff(net.predict_log_proba(X[:1].assign(**cells)))[0, 0]

    shares = X.site.value_counts(normalize=True)
    average = sum(share * log_odds(site=site) for site, share in shares.items())
    assert log_odds(site="elsewhere") == pytest.approx(average)
    assert log_odds(site=np.nan) == pytest.approx(average)
    assert log_odds(age=np.nan) == pytest.approx(log_odds(age=X.age.mean()))
    assert log_odds(grade="IV") != pytest.approx(log_odds(grade=None))


def test_an_accent_is_the_same_however_it_is_typed():
    composed, apart = "M\u00e9dullaire", "Me\u0301dullaire"
    net = fit(X.assign(site=np.where(y, composed, "other")))
    risks = [net.predict_proba(X.assign(site=site)) for site in (composed, apart, "x")]
    assert_array_equal(risks[0], risks[1])
    assert np.abs(risks[0] - risks[2]).max() > 0.1


def test_a_large_table_has_its_true_extremes():
    values = np.random.default_rng(0).normal(size=(45_000, 3))
    values[::7, 1] = np.nan
    ranges = fit(values, values[:, 0] > 0, epochs=1, n_estimators=1)._describe().ranges
    assert_array_equal(ranges[[0, -1]], [np.nanmin(values, 0), np.nanmax(values, 0)])


def test_patients_in_another_order_than_the_rows_are_refused():
    patients = pd.Series(X.index // 2)
    with pytest.raises(ValueError, match="X and groups have the same index"):
        ScratchNetClassifier().fit(X[::-1], y[::-1], groups=patients)


def test_a_gap_can_be_the_signal():
    values = np.random.default_rng(0).normal(size=(200, 2))
    values[y == 1, 0] = np.nan
    assert fit(values).score(values, y) == 1


def test_an_empty_column_is_ignored_whatever_it_later_holds():
    net = fit(X.assign(notes=np.nan))
    expected = net.predict_proba(X.assign(notes=3.5))
    assert_array_equal(net.predict_proba(X.assign(notes="seen")), expected)


@pytest.mark.parametrize("declared", [["code"], [1], [False, True], "from_dtype"])
def test_categorical_features_makes_categories_of_numbers(declared):
    codes = np.arange(200) % 9
    table = pd.DataFrame({"age": X.age, "code": codes})
    typed = table.astype({"code": "category"}) if declared == "from_dtype" else table
    net = fit(typed, codes % 2, categorical_features=declared, n_bins=0)
    assert len(net.categories_[1]) == 9
    assert net.score(table.astype(float), codes % 2) == 1
    assert fit(typed, categorical_features=None).categories_[1] is None


@pytest.mark.parametrize("declared", [["height"], [5], [True], "all", [[0]]])
def test_bad_categorical_features_are_named(declared):
    with pytest.raises(ValueError, match="categorical_features"):
        fit(X, categorical_features=declared)


DAYS = pd.date_range("2020-01-01", periods=20).repeat(10)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (DAYS, "dates"),
        (DAYS - DAYS[0], "dates or times"),
        (DAYS.date, "dates"),
        (DAYS.tz_localize("UTC"), "dates"),
        (DAYS.to_period("M"), "dates"),
        (DAYS.strftime("%d/%m/%Y"), "dates"),
        (DAYS.strftime("%Y-%m-%d %H:%M"), "dates"),
        (DAYS.strftime("%b %d, %Y"), "dates"),
        ([f"P{row:04}" for row in range(200)], "identifier"),
        (pd.Categorical([f"P-{row // 3}" for row in range(200)]), "identifier"),
        ([*map(str, range(199)), "<5"], "'<5' in row 199"),
        ([*range(199), "not done"], "'not done' in row 199"),
        ([f"{row % 40} mm" for row in range(200)], "'0 mm' in row 0"),
        ([f"1,{row:03}" for row in range(200)], "decimals or thousands"),
        ([np.inf] * 200, "infinity"),
    ],
)
def test_what_is_neither_numbers_nor_categories_is_refused_by_name(cells, message):
    with pytest.raises(ValueError, match=message) as error:
        fit(X.assign(extra=cells))
    assert "'extra'" in str(error.value)


def test_durations_from_polars_are_refused_too():
    table = pl.DataFrame({"wait": (DAYS - DAYS[0]).to_numpy()})
    with pytest.raises(ValueError, match="'wait' holds dates or times"):
        fit(table)


def test_named_categories_may_be_many_up_to_the_limit():
    table = pd.DataFrame({"code": [f"C{row}" for row in range(1001)]})
    assert len(fit(table[:200], categorical_features=[0]).categories_[0]) == 200
    with pytest.raises(ValueError, match=r"'code' has 1,001 categories.*1,000"):
        fit(table, np.arange(1001) % 2, categorical_features=[0])


def test_text_among_numbers_is_named_at_prediction():
    table = X[:5].astype(object)
    table.loc[3, "age"] = "old"
    with pytest.raises(ValueError, match="'age' holds 'old' in row 3"):
        fit(X).predict(table)


def test_sparse_equals_dense():
    net = ScratchNetClassifier(random_state=0)
    pipeline = make_pipeline(OneHotEncoder(), net).fit(X[["grade", "site"]], y)
    encoded = pipeline[0].transform(X[["grade", "site"]])
    expected = net.predict_proba(encoded)
    assert_array_equal(net.fit(encoded.toarray(), y).predict_proba(encoded), expected)
    with pytest.raises(ValueError, match="limit"):
        net.fit(sparse.eye_array(40_000), np.arange(40_000) % 2)


@pytest.mark.parametrize("piece", [1, 100])
def test_a_stream_learns_categories_that_come_late(piece):
    table, labels, _ = clinic(400)
    table.loc[:99, "grade"] = None
    late = (table.index >= 200) & (table.index % 4 == 0)
    table.loc[late, "site"], labels[late] = "new", 1
    net = ScratchNetClassifier(random_state=0)
    for start in np.tile(np.arange(0, 400, piece), 1 if piece == 1 else 15):
        net.partial_fit(table[start:][:piece], labels[start:][:piece], [0, 1])
    assert set(net.categories_[2]) == {"I", "II", "III"}
    assert roc_auc_score(NEW_Y, net.predict_proba(NEW)[:, 1]) > 0.7
    assert net.predict_proba(NEW.assign(site="new"))[:, 1].mean() > 0.75


def test_a_warm_start_makes_room_for_new_inputs_and_keeps_the_old():
    net = ScratchNetClassifier(warm_start=True, random_state=0).fit(X, y)
    before = net.predict_proba(NEW)
    later = X.assign(site=X.site.mask(y == 1, "new"), age=X.age.mask(X.index < 9))
    net.set_params(learning_rate=1e-12).fit(later, y)
    assert_allclose(net.predict_proba(NEW), before, atol=1e-6)
    assert net.set_params(learning_rate="auto").fit(later, y).score(later, y) > 0.95


def test_inputs_made_batch_by_batch_give_the_same_weights(network, monkeypatch):
    net = network(alpha=2.0, n_bins=3, epochs=3, random_state=0)
    whole = net.fit(X, y).coefs_[0]
    monkeypatch.setattr("skbcnet._networks.encoding.inputs._KEPT_VALUES", 0)
    assert_allclose(net.fit(X, y).coefs_[0], whole, atol=1e-6)


def test_both_trainers_fit_the_default_alike():
    params = {"activation": "tanh", "epochs": 5, "random_state": 0}
    expected = ScratchNetClassifier(**params).fit(X, y).predict_proba(NEW)
    assert_allclose(
        BreastCancerMLP(**params).fit(X, y).predict_proba(NEW), expected, atol=1e-4
    )


def test_a_stored_model_predicts_the_same_and_does_not_grow_with_the_rows():
    net = ScratchNetClassifier(random_state=0).fit(X, y)
    loaded = skops.io.loads(
        skops.io.dumps(net), trusted=["skbcnet.ScratchNetClassifier"]
    )
    assert_array_equal(loaded.predict_proba(NEW), net.predict_proba(NEW))
    assert_array_equal(
        loaded.partial_fit(X, y).coefs_[0], net.partial_fit(X, y).coefs_[0]
    )
    small, large = (len(pickle.dumps(fit(NEW[:n], NEW_Y[:n]))) for n in (200, 900))
    assert large < small + 200


@pytest.mark.parametrize("name", ["cervical", "kidney", "heart_uci", "horse_colic"])
def test_real_tables_read_alike_from_pandas_and_polars(data_dir, name):
    path = data_dir / "clinical" / f"{name}.csv"
    ours, theirs = pd.read_csv(path), pl.read_csv(path, infer_schema_length=None)
    labels = ours.pop("target")
    net = fit(ours, labels)
    assert max(len(names) for names in [*net.categories_, []] if names is not None) < 8
    expected = net.predict_proba(ours)
    assert_allclose(net.predict_proba(theirs.drop("target")), expected, atol=1e-9)


@pytest.mark.parametrize(("yes", "no"), [("yes", "no"), (1.0, 0.0), (True, False)])
def test_where_a_column_is_ticked_or_blank_a_no_counts_as_blank(yes, no):
    rng = np.random.default_rng(0)
    ticked = rng.random(1000) < 0.1
    table = pd.DataFrame({"age": rng.normal(size=1000), "brca": yes})
    table["brca"] = table.brca.where(ticked)
    ill = rng.random(1000) < np.where(ticked, 0.8, 0.1)
    net = ScratchNetClassifier(random_state=0).fit(table, ill)
    new = pd.DataFrame({"age": 0.0, "brca": [yes, no, None]})
    assert_allclose(net.predict_proba(new)[:, 1], [0.8, 0.1, 0.1], atol=0.07)
    carrier, *others = net.explain(new).brca
    assert carrier > 3
    assert others == [0, 0]
    assert pd.isna(net.typical_patient_.brca[0])


def test_a_stream_may_show_that_a_column_holds_more_than_ticks():
    rng, net = np.random.default_rng(0), ScratchNetClassifier(random_state=0)
    for words in [["yes", None], *[["yes", "no", None]] * 30]:
        table = pd.DataFrame({"test": rng.choice(words, 300)})
        ill = rng.random(300) < table.test.map({"yes": 0.8, "no": 0.1}).fillna(0.4)
        net.partial_fit(table, ill, classes=[False, True])
    new = pd.DataFrame({"test": ["yes", "no", None]})
    assert_allclose(net.predict_proba(new)[:, 1], [0.8, 0.1, 0.4], atol=0.07)


def test_a_word_that_pandas_made_a_gap_of_stays_one_when_typed():
    table = X.assign(drug=np.where(y, "None", np.resize(["A", "B"], len(y))))
    saved = pd.read_csv(as_csv(table))
    net = fit(saved)
    assert_array_equal(net.predict_proba(table), net.predict_proba(saved))


def test_a_column_that_was_coded_anew_is_named():
    with pytest.warns(UserWarning, match="'grade' holds none of the categories"):
        fit(X).predict(X.assign(grade=X.grade.map({"I": 1, "II": 2, "III": 3})))


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv])
@pytest.mark.parametrize("columns", [list(X), ["age"]])
def test_a_saved_index_is_not_learnt(read, columns):
    order = np.argsort(y)
    text = X[columns].iloc[order].reset_index(drop=True).to_csv().encode()
    net = fit(read(io.BytesIO(text)), y[order])
    assert net.feature_importances_[0] == 0


def test_one_slip_does_not_turn_thousands_into_decimals():
    counts = [f"{1000 + 7 * row:,}" for row in range(199)]
    with pytest.raises(ValueError, match="may mark decimals or thousands"):
        fit(X.assign(cells=[*counts, "12,00"]))


@pytest.mark.parametrize("form", ["${}", "{} €", "120/{}", "10:{}"])
def test_amounts_and_readings_do_not_pass_as_categories(form):
    with pytest.raises(ValueError, match=r"'cost' holds .* looks like numbers"):
        fit(X.assign(cost=[form.format(10 + row % 30) for row in range(200)]))


@pytest.mark.parametrize("scale", [1, 1000])
def test_a_table_of_counts_gives_the_risks_of_its_patients(scale):
    table, ill = pd.DataFrame({"er": list("ppnn")}), np.array([0, 1, 0, 1])
    counts = scale * np.array([900, 100, 200, 800])
    net = ScratchNetClassifier(random_state=0).fit(table, ill, sample_weight=counts)
    assert_allclose(net.predict_proba(table)[::2, 1], [0.1, 0.8], atol=0.01)


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        ("Malignant", "Row 7 of y is 'Malignant'.*spelling of 'malignant'"),
        ("benign ", "Row 7 of y is 'benign '.*spelling of 'benign'"),
        ("?", "Row 7 of y is '\\?', which looks like a gap"),
        (1, "mixes text, as in row 0, with numbers, as in row 7"),
    ],
)
def test_a_slip_in_the_labels_is_no_new_class(slip, message):
    labels = np.where(y, "malignant", "benign").astype(object)
    labels[7] = slip
    with pytest.raises(ValueError, match=message):
        fit(X, labels)


def test_labels_that_are_objects_are_refused_with_the_remedy():
    labels = pd.Series([*(y > 0), None]).dropna()  # as from a file with a gap
    with pytest.raises(ValueError, match=r"Pass y.astype\(int\)"):
        fit(X, labels)
    assert fit(X, labels.astype(int)).classes_.tolist() == [0, 1]


def test_an_identifier_is_no_label():
    with pytest.raises(ValueError, match="200 different values, like an identifier"):
        fit(X, np.arange(200))
