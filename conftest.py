import os
import sys
from pathlib import Path

import pytest

# Each test worker and notebook kernel has one core, so more threads would only compete.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")

# Containers often forbid bytecode beside the source, and uv installs none. Each of the many kernels
# and subprocesses would then compile scipy, pandas and sympy anew, so let them share it elsewhere.
if os.environ.pop("PYTHONDONTWRITEBYTECODE", None):
    bytecode = str(Path(__file__).with_name(".pytest_cache") / "bytecode")
    sys.pycache_prefix = os.environ.setdefault("PYTHONPYCACHEPREFIX", bytecode)
    sys.dont_write_bytecode = False


@pytest.fixture(autouse=True)
def close_figures():
    """Examples leave figures open, and pyplot would warn whichever test opened the 21st."""
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
