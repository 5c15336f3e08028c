"""Other processes: fresh interpreters, joblib's workers and Dask's."""

import os
from importlib.metadata import version
from importlib.util import find_spec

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
OLD_TENSORFLOW = find_spec("tensorflow") and version("tensorflow").startswith("2.19.")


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


def test_a_keras_fit_leaves_no_trace_and_a_fork_of_it_does_not_hang(tmp_path):
    code = """
        import multiprocessing, os, sys, warnings
        from skbcnet import BreastCancerMLP, SciKerasClassifier

        def fit(net):
            try:
                net.fit([[0], [1]], [0, 1])
            except RuntimeError as error:
                print(error, flush=True)

        found = dict(os.environ)
        net = BreastCancerMLP(alpha=1.0).fit([[0], [1]], [0, 1])
        assert os.environ == found and "scikeras" not in sys.modules

        if "fork" in multiprocessing.get_all_start_methods():
            warnings.filterwarnings("ignore", ".*fork")
            for net in (net, SciKerasClassifier(print)):
                Process = multiprocessing.get_context("fork").Process
                child = Process(target=fit, args=[net], daemon=True)
                child.start()
                child.join(60)
    """
    env = {k: v for k, v in os.environ.items() if not k.startswith("TF_")}
    done = run_script(tmp_path, code, env | {"OMP_NUM_THREADS": "1"})
    assert done.stdout.count("get_context('spawn')") == 2 * hasattr(os, "fork")
    # TensorFlow 2.19 notes XLA's start, later and whatever its log level.
    notes = ("I0000", "WARNING: All log messages") if OLD_TENSORFLOW else ()
    assert [s for s in done.stderr.splitlines() if not s.startswith(notes)] == []


def test_a_failed_start_of_cuda_is_shown(tmp_path):
    (tmp_path / "keras.py").write_text(
        "import os\n"
        "os.write(2, b'E0 failed call to cuInit: UNKNOWN ERROR (303)\\n')\n"
        "os.write(2, b'W0 computation placer already registered.\\n')\n"
        "os.write(2, b'I0 oneDNN custom operations are on.\\n')\n"
        "os.write(2, b'W0 Cannot dlopen some GPU libraries.\\n')\n"
        "raise SystemExit"
    )
    code = "from skbcnet._shared.keras_startup import start_keras; start_keras()"
    env = os.environ | {"CUDA_VISIBLE_DEVICES": "0", "TF_CPP_MIN_LOG_LEVEL": "1"}
    assert run_script(tmp_path, code, env).stderr.splitlines() == [
        "E0 failed call to cuInit: UNKNOWN ERROR (303)",
        "W0 Cannot dlopen some GPU libraries.",
    ]


def test_without_tensorflow_numpy_works_and_keras_says_why_not(tmp_path):
    code = """
        import os, sys

        class NotInstalled:
            def find_spec(self, name, *_):
                if name == "tensorflow":
                    raise ModuleNotFoundError(name=name)

        sys.meta_path.insert(0, NotInstalled())
        from skbcnet import *

        X, y = datasets.load_wdbc(return_X_y=True)
        assert ScratchNetClassifier(random_state=0).fit(X, y).score(X, y) > 0.95
        for backend in ("torch", "tensorflow"):
            os.environ["KERAS_BACKEND"] = backend
            for net in (BreastCancerMLP(), SciKerasClassifier(print)):
                try:
                    net.fit(X, y)
                except (ImportError, RuntimeError) as error:
                    print(error)
    """
    said = run_script(tmp_path, code).stdout
    assert said.count("set to 'torch'. Set KERAS_BACKEND=tensorflow") == 2
    assert said.count("no release for Intel Macs") == 2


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

    # Any free port, as the manual's example may be running beside this.
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    cluster = LocalCluster(n_workers=2, threads_per_worker=2, **local)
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
