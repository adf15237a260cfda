"""Accuracy on clouds of known dimension, beside other estimators: python -m benchmarks.accuracy."""

from benchmarks import require_peers

require_peers()
