"""Accuracy and speed beside the peers. Run each from the root: python -m benchmarks.NAME"""

from importlib.util import find_spec


def require_peers() -> None:
    """Stop with the way out if scikit-dimension is missing."""
    if not find_spec("skdim"):
        raise SystemExit("This benchmark needs the peers extra: pip install -e '.[peers]'")
