import os
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = ["film_fixtures"]

os.environ["MPLBACKEND"] = "Agg"

settings.register_profile(
    "seeded", derandomize=True, max_examples=40, deadline=None, database=None
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data_dir():
    """The folder of other people's files, which the project may not hold."""
    folder = os.environ.get("SKBCNET_TEST_DATA")
    if not folder:
        pytest.skip("SKBCNET_TEST_DATA does not point to the outside test data")
    return Path(folder)


def pytest_collection_modifyitems(items):
    if not find_spec("skl2onnx"):
        for item in items:
            if "onnx" in item.nodeid and "docstrings" not in item.nodeid:
                item.add_marker(pytest.mark.skip("the onnx extra is not installed"))
