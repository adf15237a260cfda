import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("quick", max_examples=20, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture
def real_data():
    """Open a data set by name from the folder that MSVD_DATA names."""
    folder = os.environ.get("MSVD_DATA")
    if not folder:
        pytest.skip("MSVD_DATA is not set")
    return lambda name: np.load(Path(folder) / f"{name}.npz", allow_pickle=False)
