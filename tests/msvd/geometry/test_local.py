import subprocess
import sys
import tracemalloc

import dask.array as da
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.linalg import norm
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.stats import ortho_group

import msvd
import theory
from msvd import datasets, local_geometry
from msvd.geometry import local_geometries

SPHERE = datasets.sphere(3, 300, D=20, rotate=False, random_state=7)
SADDLE = datasets.quadric_patch([1.5, -0.5], 600, random_state=7)


def flat_torus(n, a, b, **embedding):
    u, v = np.random.default_rng(7).uniform(0, 2 * np.pi, (2, n))
    points = np.column_stack([a * np.cos(u), a * np.sin(u), b * np.cos(v), b * np.sin(v)])
    return datasets.embed(points, **embedding)


def test_the_mean_curvature_of_a_noisy_sphere_points_at_its_centre():
    X = datasets.sphere(3, 5000, radius=2, D=40, sigma=0.01, random_state=7)
    patches = local_geometries(X, X[:8])
    assert np.median([norm(p.mean_curvature) for p in patches]) == pytest.approx(0.5, rel=0.01)
    for patch in patches:
        assert patch.tangent.shape == (3, 40)
        assert patch.second_fundamental_form.shape == (40, 3, 3)
        assert norm(patch.center + 4 * patch.mean_curvature) < 0.1
        assert norm(patch.tangent @ patch.center) < 0.02
        assert patch.residual == pytest.approx(0.01 * np.sqrt(37), rel=0.1)


def test_the_dissertations_sphere_has_curvature_one():
    X = datasets.sphere(9, 1000, D=100, sigma=0.1, random_state=7)
    assert norm(local_geometry(X, X[0]).mean_curvature) == pytest.approx(1, rel=0.12)


@pytest.mark.parametrize(("sigma", "tolerance"), [(0, 0.04), (0.01, 0.12)])
def test_a_torus_has_its_principal_curvatures_with_their_signs(sigma, tolerance):
    X = datasets.torus(5000, major=2.5, D=12, rotate=False, sigma=sigma, random_state=7)
    angles = np.linspace(0, np.pi, 5)
    points = np.zeros((5, 12))
    points[:, 0], points[:, 2] = 2.5 + np.cos(angles), np.sin(angles)
    for v, patch in zip(angles, local_geometries(X, points), strict=True):
        expected = [1, np.cos(v) / (2.5 + np.cos(v))]
        assert_allclose(patch.principal_curvatures, expected, atol=tolerance)
        assert abs(patch.principal_directions[1, 1]) > 0.99  # round the hole
        assert patch.normals[0, [0, 2]] @ [np.cos(v), np.sin(v)] < -0.99  # into the tube


@pytest.mark.parametrize(("sigma", "tolerance"), [(0, 0.01), (0.005, 0.1)])
def test_a_saddle_has_curvatures_of_opposite_signs(sigma, tolerance):
    X = datasets.quadric_patch([1.5, -0.5], 3000, D=15, sigma=sigma, random_state=7)
    assert_allclose(
        local_geometry(X, np.zeros(15)).principal_curvatures, [1.5, -0.5], atol=tolerance
    )


def test_a_cylinder_is_exact_from_a_wide_ball():
    u, z = np.random.default_rng(7).uniform(-3, 3, (2, 150))
    patch = local_geometry(np.column_stack([np.cos(u), np.sin(u), z]), [1, 0, 0], dimension=2)
    assert_allclose(patch.principal_curvatures, [1, 0], atol=0.01)


def test_a_helix_has_one_normal_and_its_curvature():
    X = datasets.helix(1000, pitch=2 * np.pi, turns=2, D=8, random_state=7)
    assert_allclose(local_geometry(X, X[0]).principal_curvatures, [0.5], rtol=0.01)


def test_a_flat_torus_bends_two_ways_but_has_no_gaussian_curvature():
    X = flat_torus(3000, 1, 2, D=10)
    patch = local_geometry(X, X[0])
    form = patch.second_fundamental_form
    assert norm(patch.mean_curvature) == pytest.approx(np.hypot(1, 1 / 2) / 2, rel=0.02)
    assert abs(form[:, 0, 0] @ form[:, 1, 1] - form[:, 0, 1] @ form[:, 0, 1]) < 0.02
    with pytest.raises(ValueError, match="2 normal directions"):
        _ = patch.principal_curvatures


@pytest.mark.parametrize(
    "X",
    [
        datasets.cube(3, 500, D=30, sigma=0.02),
        datasets.cube(4, 200),
        np.pad(np.indices((15, 15)).reshape(2, -1).T, [(0, 0), (0, 2)]),
    ],
    ids=["noisy cube", "full cube", "lattice"],
)
def test_flat_data_have_no_normals(X):
    patch = local_geometry(X, X[0])
    assert len(patch.normals) == 0
    assert not patch.second_fundamental_form.any()
    assert_array_equal(patch.principal_curvatures, np.zeros(patch.dimension))
    assert_allclose(patch.project(X[0]), patch.center, atol=1e-9)


def test_a_narrow_bump_is_not_smoothed_away():
    xy = np.random.default_rng(7).uniform(-1, 1, (8000, 2))
    X = np.column_stack([xy, 0.05 * np.exp(-np.sum(xy**2, axis=1) / 0.02)])
    assert_allclose(local_geometry(X, [0, 0, 0.05]).principal_curvatures, 5, rtol=0.2)


def test_the_fitted_form_predicts_the_measured_ssvs():
    X = flat_torus(30_000, 1, 1.5, D=6)
    form, radii = local_geometry(X, X[0]).shape_operators, np.array([0.5, 0.6, 0.7])
    spectra = msvd.multiscale_svd(X, centers=32, radii=radii)  # all its points are alike
    measured = spectra.ssv.mean(axis=0)[:, :4]
    assert_allclose(np.hstack(theory.leading_ssv(form, radii)), measured, rtol=0.08)
    assert not np.allclose(
        theory.leading_ssv(1.1 * form, radii)[1], measured[:, 2:], rtol=0.08, atol=0
    )


def test_the_error_is_of_the_size_of_the_mistake():
    X = datasets.sphere(2, 1000, radius=3, D=10, sigma=0.02, random_state=7)
    patches = local_geometries(X, X[:20], radius=1.5)
    ratios = [norm(p.principal_curvatures - 1 / 3) / p.error for p in patches]
    assert 0.4 < np.median(ratios) < 1.5


def test_projection_removes_the_normal_noise():
    clean, X = (datasets.torus(3000, D=30, sigma=s, random_state=7) for s in (0, 0.01))
    left = []
    for patch in local_geometries(X, X[4::-1]):
        moved = patch.project(X[patch.rows])
        left.append(norm(moved - clean[patch.rows]) / norm((X - clean)[patch.rows]))
    assert np.sqrt(2 / 30) < np.median(left) < 0.45  # the tangent noise stays
    assert_allclose(patch.project(moved), moved, atol=1e-9)
    assert_allclose(patch.project(X[0]), patch.center, atol=1e-3)
    assert_allclose(patch.project(sparse.csr_array(X[patch.rows])), moved)
    with pytest.raises(ValueError, match="does not reach rows"):
        patch.project(X)


def test_projection_helps_even_with_one_normal_direction():
    X = datasets.torus(3000, sigma=0.01, random_state=7)
    for patch in local_geometries(X, X[:8]):
        before, after = (
            np.hypot(np.hypot(x, y) - 2, z) - 1
            for x, y, z in (X[patch.rows].T, patch.project(X[patch.rows]).T)
        )
        assert norm(after) < 0.8 * norm(before)


def test_projection_finds_the_nearest_point():
    patch = local_geometry(SPHERE, SPHERE[0], radius=1.2)
    points = SPHERE[patch.rows]
    assert_allclose(patch.project(1.1 * points), points, atol=1e-6)


@given(st.integers(0, 2**32 - 1), st.integers(-100, 100))
def test_the_geometry_moves_with_the_cloud(seed, exponent):
    turn, unit = ortho_group.rvs(3, random_state=seed), 10.0**exponent
    patch = local_geometry((SADDLE + 5) @ turn * unit, np.full(3, 5) @ turn * unit, dimension=2)
    assert_allclose(patch.mean_curvature * unit, 0.5 * turn[2], atol=0.01)
    axes = np.vstack([patch.tangent, patch.normals])
    assert_allclose(axes @ axes.T, np.eye(3), atol=1e-9)


FORMS = {
    "list": SPHERE.tolist(),
    "frame": pd.DataFrame(SPHERE),
    "sparse": sparse.csr_matrix(SPHERE),
    "dask": da.from_array(SPHERE, chunks=100),
    "repeats": np.repeat(SPHERE, 3, axis=0),
    "far row": np.vstack([SPHERE, SPHERE[:1] + 1000]),
    "huge row": np.vstack([SPHERE, SPHERE[:1] + 1e200]),
    "sparse huge row": sparse.csr_array(np.vstack([SPHERE, SPHERE[:1] + 1e200])),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_form_of_the_input_changes_nothing(form):
    assert_allclose(local_geometry(FORMS[form], SPHERE[0]).mean_curvature, -SPHERE[0], atol=1e-6)


@pytest.mark.parametrize("X", [SPHERE + 1e8, (SPHERE + 1000).astype("f4"), SPHERE.round(2)])
def test_offsets_and_rounding_do_no_harm(X):
    X.flags.writeable = False
    assert_allclose(local_geometry(X, X[0]).mean_curvature, -SPHERE[0], atol=0.01)


def test_repeats_count_once():
    X = np.vstack([SPHERE, np.where(SPHERE == 0, -0.0, SPHERE)])
    once, twice = (local_geometry(Y, X[0], radius=1.0) for Y in (SPHERE, X))
    assert_array_equal(once.rows, twice.rows)
    assert_array_equal(once.rows, np.flatnonzero(norm(SPHERE - X[0], axis=1) <= 1))
    assert once.radius == 1


def test_clutter_is_left_out():
    X = datasets.sphere(2, 1000, D=5, sigma=0.005, random_state=7)
    X[:100] *= np.random.default_rng(7).uniform(0.3, 1.7, (100, 1))
    for patch in local_geometries(X, X[-4:], dimension=2):
        assert_allclose(patch.principal_curvatures, 1, atol=0.03)


def test_wide_sparse_data_stay_sparse():
    X = sparse.hstack([datasets.sphere(2, 2000), sparse.csr_array((2000, 200_000))], format="csr")
    tracemalloc.start()
    patch = local_geometry(X, X[0], dimension=2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_allclose(patch.principal_curvatures, 1, atol=1e-6)
    assert peak < 0.02 * 8 * X.shape[0] * X.shape[1]


def test_each_piece_of_a_mixture_gets_its_own_dimension():
    X = datasets.sphere_with_segment(D=10, sigma=0.003, random_state=7)
    ends = X[[np.argmax(norm(X - X[-1], axis=1)), np.argmax(norm(X, axis=1))]]
    for known in (None, msvd.estimate_pointwise(X)):
        ball, segment = local_geometries(X, ends, dimension=known)
        assert_allclose(ball.principal_curvatures, [2, 2], rtol=0.05)
        assert_array_equal(segment.principal_curvatures, [0])


def test_several_points_give_the_same_as_one_at_a_time():
    known = msvd.estimate(SADDLE)
    for point, patch in zip(SADDLE, local_geometries(SADDLE, SADDLE[:6], n_jobs=2), strict=False):
        alone = local_geometry(SADDLE, point, dimension=known)
        assert_array_equal(alone.second_fundamental_form, patch.second_fundamental_form)


@pytest.mark.parametrize(
    ("X", "point", "options", "error", "words"),
    [
        (SPHERE[:19], SPHERE[0], {"dimension": 3}, ValueError, "too few points.*20 .* not 19"),
        (SPHERE[:5], SPHERE[0], {}, ValueError, "too few"),
        (np.repeat(SPHERE[:5], 9, 0), SPHERE[0], {"dimension": 1}, ValueError, "too few points"),
        (SPHERE, SPHERE[0], {"radius": 0.1}, ValueError, "too few points.*larger radius"),
        (np.ones((50, 3)), np.ones(3), {}, ValueError, "dimension here is 0"),
        (SPHERE, SPHERE[0], {"dimension": 5}, ValueError, "no thin sheet"),
        (SPHERE, SPHERE[0], {"dimension": 21}, ValueError, "exceeds the 20 columns"),
        (np.eye(60), np.eye(60)[0], {"dimension": 41}, ValueError, "from 1 to 40"),
        (SPHERE, SPHERE[0], {"dimension": 2.5}, TypeError, "whole number"),
        (SPHERE, SPHERE[0], {"radius": np.nan}, ValueError, "radius must lie in"),
        (SPHERE, SPHERE[0], {"radius": "1"}, TypeError, "must be a real number"),
        (SPHERE, 100 * SPHERE[0], {}, ValueError, "further from the cloud"),
        (SPHERE * 1e-200, SPHERE[0] * 0, {"dimension": 3}, ValueError, "Rescale"),
        (SPHERE, 0, {}, TypeError, r"such as X\[0\]"),
        (SPHERE, [1, 2], {}, ValueError, "2 coordinates"),
        (SPHERE, SPHERE[0] * np.nan, {}, ValueError, "NaN"),
        (SPHERE, SPHERE[:2], {}, ValueError, "local_geometries"),
    ],
)
def test_bad_input_is_explained(X, point, options, error, words):
    with pytest.raises(error, match=words):
        local_geometry(X, point, **options)


@pytest.mark.parametrize(
    ("X", "point"),
    [
        (datasets.torus(3000, sigma=0.005), [10, 0, 0]),
        (datasets.torus(3000, sigma=0.005), [4, 4, 4]),
        (datasets.torus(3000, sigma=0.005), [0, 0, 0]),
        (datasets.sphere(2, 2000, sigma=0.005), [0, 0, 0]),
        (datasets.cube(2, D=3, sigma=0.005, rotate=False), [1.6, 0.5, 0]),
        (datasets.cube(2, D=3, sigma=0.005, rotate=False), [0.5, 0.5, 100]),
    ],
    ids=["far", "aside", "in the hole", "at the centre", "past the edge", "high above"],
)
def test_a_point_far_from_every_row_is_refused(X, point):
    with pytest.raises(ValueError, match="nearer to the cloud"):
        local_geometry(X, point, dimension=2)


def test_a_point_on_the_fringe_of_the_noise_gets_the_curvature_of_the_shape():
    X = datasets.sphere(2, 4000, sigma=0.05, random_state=7)
    fringe = X[np.argsort(norm(X, axis=1))[-40::5]]
    for patch in local_geometries(X, fringe, dimension=2):
        assert_allclose(patch.principal_curvatures, 1, atol=0.35)


def test_a_thick_ball_is_fitted_only_if_asked_for():
    X = np.random.default_rng(7).normal(size=(2000, 4)) * [1.2, 1.2, 1, 1]
    with pytest.raises(ValueError, match="radius= forces a fit"):
        local_geometry(X, np.zeros(4), dimension=2)
    patch = local_geometry(X, np.zeros(4), dimension=2, radius=9)
    assert patch.residual == pytest.approx(np.sqrt(2), rel=0.1)


def test_an_estimate_of_other_data_is_refused():
    with pytest.raises(ValueError, match="describes 600 rows"):
        local_geometry(SPHERE, SPHERE[0], dimension=msvd.estimate_pointwise(SADDLE))


def test_a_fit_loads_no_heavy_library():
    code = (
        "import sys, msvd; X = msvd.datasets.circle(); msvd.local_geometry(X, X[0]);"
        "sys.exit(bool({'sympy', 'matplotlib', 'sklearn'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
