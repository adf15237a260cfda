import json
import subprocess
import sys
from dataclasses import FrozenInstanceError, fields

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import msvd

X = msvd.datasets.sphere(2, 200, D=12, sigma=0.01)
LEFT_OUT = ("index", "fingerprint")


def leaves(value):
    if isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from leaves(item)
    else:
        yield value


@pytest.mark.parametrize("method", ["auto", "dissertation"])
@pytest.mark.parametrize("entry", [msvd.estimate, msvd.estimate_pointwise])
@pytest.mark.parametrize("points", [X, sparse.csr_array(X[:30]), np.ones((3, 2))])
def test_a_dict_has_every_field_in_plain_values(entry, method, points):
    result = entry(points, method=method)
    plain = result.to_dict()
    assert list(plain) == [field.name for field in fields(result) if field.name not in LEFT_OUT]
    assert set(map(type, leaves(plain))) <= {bool, int, float, str, type(None)}
    assert_array_equal(
        json.loads(json.dumps(plain, allow_nan=False))["dimension"], result.dimension
    )


def test_an_estimate_is_one_row():
    result = msvd.estimate(X)
    (row,) = result.to_frame().to_dict("records")
    assert row == {name: getattr(result, name) for name in row}
    assert {"dimension", "reliable", "reason", "interval", "sigma", "good_scales"} <= set(row)
    with pytest.raises(FrozenInstanceError):
        result.dimension = 3


def test_a_pointwise_estimate_is_a_row_for_each_point():
    local = msvd.estimate_pointwise(msvd.datasets.sphere_with_segment(400))
    frame = local.to_frame()
    assert_array_equal(frame["dimension"], local.dimension)
    assert_array_equal(frame[["r_min", "r_max"]], local.good_scales)


def test_a_frame_keeps_its_index():
    table = pd.DataFrame(X[[*range(200), 7]], index=pd.date_range("2020", periods=201, name="day"))
    local = msvd.estimate_pointwise(table)
    assert local.to_frame().index.identical(table.index)
    assert table.join(local.to_frame())["dimension"].notna().all()
    assert json.dumps(local.to_dict())


CAPPED = """
import resource
import numpy as np
import msvd

X = np.random.default_rng(0).standard_normal((100_000, 50), dtype=np.float32)
msvd.multiscale_svd(X[:50])  # the libraries take their buffers
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**28, used + 2**28))
for request in (
    lambda: msvd.multiscale_svd(X, centers=len(X), radii=100),  # past the stated limit
    lambda: msvd.multiscale_svd(X, centers=X, radii=np.arange(1, 21)),  # only past the cap
    lambda: msvd.estimate(np.broadcast_to(X[0, 0], (10**5, 10**5)), metric="precomputed"),
):
    try:
        request()
    except ValueError as error:
        print(error)
print(msvd.multiscale_svd(X, centers=2, radii=3).ssv.shape)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps the memory as Linux does")
def test_oversized_requests_are_refused_under_a_memory_cap():
    command = [sys.executable, "-c", CAPPED]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert done.stderr == ""
    limit, cap, distances, smaller = done.stdout.splitlines()
    assert "Ask for fewer" in limit
    assert "Ask for fewer" in cap
    assert "the limit is 5000" in distances
    assert smaller == "(2, 3, 50)"
