import os
from pathlib import Path

import pytest
from hypothesis import settings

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
