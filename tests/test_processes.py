"""Other processes: fresh interpreters, joblib's workers and Dask's."""

import os
from importlib.metadata import version

import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster
from helpers import run_script
from numpy.testing import assert_array_equal
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import Pipeline

from skbcnet import BreastCancerMLP, PGMImageVectorizer, ScratchNetClassifier, datasets

pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")


def test_a_fresh_process_predicts_the_same_without_heavy_libraries(tmp_path):
    X, y = datasets.load_wdbc(return_X_y=True)
    net = BreastCancerMLP(random_state=0).fit(X, y)
    joblib.dump((net, X, net.predict_proba(X)), tmp_path / "net.joblib")
    code = """
        import sys, joblib
        from skbcnet import *

        net, X, expected = joblib.load("net.joblib")
        assert (net.predict_proba(X) == expected).all()
        print({"tensorflow", "keras", "scikeras", "matplotlib"} & set(sys.modules))
    """
    assert run_script(tmp_path, code).stdout.strip() == "set()"


def test_a_keras_fit_is_silent_and_leaves_scikeras_alone(tmp_path):
    code = """
        import sys
        from skbcnet import BreastCancerMLP

        BreastCancerMLP(alpha=1.0).fit([[0], [1]], [0, 1])
        assert "scikeras" not in sys.modules
    """
    env = {k: v for k, v in os.environ.items() if k != "TF_CPP_MIN_LOG_LEVEL"}
    noise = run_script(tmp_path, code, env).stderr
    # Earlier releases log XLA's start whatever their log level.
    assert noise == "" or version("tensorflow") < "2.22"


def test_parallel_searches_in_a_row_from_a_scripts_main(tmp_path):
    code = """
        import joblib
        from sklearn.model_selection import GridSearchCV
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import StandardScaler
        from skbcnet import *

        def build(units):
            import keras
            return keras.Sequential(
                [keras.layers.Dense(units), keras.layers.Dense(1, "sigmoid")]
            )

        X, y = datasets.load_wdbc(return_X_y=True)
        own = SciKerasClassifier(build, epochs=1, batch_size=128, random_state=0)
        for net, grid in [
            (ScratchNetClassifier(random_state=0), {"dropout": [0, 0.2]}),
            (BreastCancerMLP(alpha=1.0, random_state=0), {"dropout": [0, 0.2]}),
            (own, {"model__units": [3]}),
        ]:
            scores = []
            for backend in ["loky", "loky", "threading", "threading"]:
                search = GridSearchCV(
                    net, grid, cv=2, n_jobs=2, scoring="neg_log_loss",
                    error_score="raise", refit=False,
                )
                with joblib.parallel_config(backend):
                    search.fit(X / X.max(), y)
                scores.append(search.cv_results_["mean_test_score"].tolist())
            assert scores == scores[:1] * 4, scores

        pipeline = make_pipeline(StandardScaler(), own.set_params(model__units=3))
        joblib.dump((pipeline.fit(X, y), X, y, pipeline.predict_proba(X)), "own.joblib")
    """
    run_script(tmp_path, code)
    # This process has no `build` in its `__main__`.
    pipeline, X, y, expected = joblib.load(tmp_path / "own.joblib")
    assert_array_equal(pipeline.predict_proba(X), expected)
    assert_array_equal(pipeline.fit(X, y).predict_proba(X), expected)


@pytest.fixture
def films(tmp_path):
    datasets.make_mammograms(12, size=64, directory=tmp_path, random_state=0)
    return datasets.load_mias(tmp_path)


def image_pipeline(**options):
    steps = [("images", PGMImageVectorizer(size=(8, 8)))]
    return Pipeline([*steps, ("net", ScratchNetClassifier(random_state=0))], **options)


def test_dask_gives_identical_scores(films):
    X, y = datasets.load_wdbc(return_X_y=True)
    dense = (films.frame.tissue == "D").to_numpy()
    jobs = [
        (Pipeline([("net", ScratchNetClassifier(random_state=0))]), X, y),
        (Pipeline([("net", BreastCancerMLP(random_state=0))]), X, y),
        (image_pipeline(), films.paths, dense),
    ]

    def scores(n_jobs):
        options = {"scoring": "neg_log_loss", "refit": False, "n_jobs": n_jobs, "cv": 3}
        return [
            GridSearchCV(model, {"net__dropout": [0, 0.1, 0.2]}, **options)
            .fit(X, y)
            .cv_results_["mean_test_score"]
            for model, X, y in jobs
        ]

    cluster = LocalCluster(
        n_workers=2, threads_per_worker=2, host="127.0.0.1", dashboard_address=None
    )
    with cluster, Client(cluster) as client, joblib.parallel_config("dask"):
        on_dask = scores(-1)
        done = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(done.values()) > 0
    assert np.isfinite(on_dask).all()
    assert_array_equal(on_dask, scores(None))


def test_pipeline_memory_spares_repeated_image_work(films, tmp_path, monkeypatch):
    calls, fit = [], PGMImageVectorizer.fit_transform
    monkeypatch.setattr(
        PGMImageVectorizer, "fit_transform", lambda *a: calls.append(1) or fit(*a)
    )
    search = GridSearchCV(
        image_pipeline(memory=str(tmp_path / "cache")),
        {"net__dropout": [0, 0.1, 0.2]},
        cv=GroupKFold(2),
    )
    search.fit(films.paths, films.frame.tissue, groups=films.patients)
    assert len(calls) == 2 + 1  # for each fold and the refit, not each candidate
