import json
import zipfile

import numpy as np
import pytest
from export_tables import TEXTS, fitted, new_patients, patients
from numpy.testing import assert_allclose

from skbcnet import ScratchNetClassifier
from skbcnet._shared.keras_startup import start_keras


@pytest.fixture
def keras():
    start_keras()
    import keras

    yield keras
    keras.config.set_dtype_policy("float32")


def reloaded(keras, model, path):
    model.save(path)
    with zipfile.ZipFile(path) as archive:
        config = archive.read("config.json").decode()
    assert json.loads(config)["class_name"] == "Functional"
    assert "skbcnet" not in config
    return keras.saving.load_model(path)


def test_text_gaps_and_unseen_categories(keras, tmp_path):
    net, X = fitted(classes=3), new_patients()
    if keras.backend.backend() != "tensorflow":
        with pytest.raises(ValueError, match=r"'type' holds text.*use to_onnx"):
            net.to_keras()
        return
    X.loc[11:13, "type"] = [" N/A", "Lobular" * 90, "Lobulra"]
    X.loc[15, "type"] = "None"
    table = X.fillna(dict.fromkeys(TEXTS, "")).rename(columns={"ER/PR": "ER_PR"})
    model = reloaded(keras, net.to_keras(), tmp_path / "net.keras")
    assert_allclose(model(dict(table)), net.predict_proba(X), atol=1e-5)


@pytest.mark.parametrize("policy", ["mixed_float16", "bfloat16"])
def test_numbers_are_one_float32_matrix_under_any_policy(keras, policy, tmp_path):
    X, y = patients()
    X, new = (t.drop(columns=TEXTS).to_numpy(float) for t in (X, new_patients()))
    X[:, 2], new[:, 2] = X[:, 2] + 1e6, new[:, 2] + 1e6
    net = ScratchNetClassifier(categorical_features=[3], n_estimators=2, random_state=0)
    net.fit(X, y)
    keras.config.set_dtype_policy(policy)
    found = np.asarray(reloaded(keras, net.to_keras(), tmp_path / "net.keras")(new))
    assert found.dtype == np.float32
    assert_allclose(found, net.predict_proba(new), atol=1e-5)


def test_values_too_fine_for_float32_are_refused(wdbc):
    net = ScratchNetClassifier((), epochs=1).fit(wdbc[0] + 1e6, wdbc[1])
    with pytest.raises(ValueError, match=r"'x0'.*float32"):
        net.to_keras()
