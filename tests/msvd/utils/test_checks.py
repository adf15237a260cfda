import pytest
import sympy as sp

import msvd
import theory

x = sp.Symbol("x")
X = msvd.datasets.circle(50)
SWITCHES = [
    ("time_series", msvd.estimate, [X], {}),
    ("rotate", msvd.datasets.circle, [], {}),
    ("noisy_centers", msvd.compare, [msvd.multiscale_svd(X, 1, [1]), 1], {}),
    ("centered", theory.patch_series, [[x**2], [x]], {}),
    ("centered", theory.patch_ssv, [[x**2], [x], 0.1], {}),
    ("center_in_sample", theory.expected_ssv, [2, 1], {}),
    ("center_in_sample", theory.expected_flat_ssv, [2, 1], {"density": 9, "D": 3, "sigma": 0}),
    ("lower", theory.bounds.conjecture, [lambda rng: 0, lambda: 1, {"n": 1}], {}),
]


@pytest.mark.parametrize("value", ["no", 2])
@pytest.mark.parametrize(("name", "function", "arguments", "options"), SWITCHES)
def test_a_switch_takes_only_true_or_false(name, function, arguments, options, value):
    with pytest.raises(TypeError, match=f"{name} must be True"):
        function(*arguments, **options, **{name: value})
