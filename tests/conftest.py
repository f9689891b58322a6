import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def reference():
    """The folder of real pages and labels, which is not part of the project."""
    if not os.environ.get("LINKROLES_DATA"):
        pytest.skip("LINKROLES_DATA is not set")
    return Path(os.environ["LINKROLES_DATA"])
