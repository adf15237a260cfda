import os
import sys
from pathlib import Path

# Each test worker and notebook kernel has one core, so more BLAS threads would only compete.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# Containers often forbid bytecode beside the source, and uv installs none. Each of the many kernels
# and subprocesses would then compile scipy, pandas and sympy anew, so let them share it elsewhere.
if os.environ.pop("PYTHONDONTWRITEBYTECODE", None):
    bytecode = str(Path(__file__).with_name(".pytest_cache") / "bytecode")
    sys.pycache_prefix = os.environ.setdefault("PYTHONPYCACHEPREFIX", bytecode)
    sys.dont_write_bytecode = False
