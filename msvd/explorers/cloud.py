"""The explorer for any cloud: a centre, a scale and a spectrum, linked."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import ipywidgets
import numpy as np
from matplotlib import style as sheets

from msvd._input.angles import Period
from msvd._input.distances import Metric, as_points
from msvd._prepare.repeats import row_keys
from msvd._rules.estimate import estimate
from msvd._spectra.views import principal_coordinates
from msvd._utils.blocks import gather, take
from msvd._utils.checks import check_count, check_seed
from msvd._utils.fingerprint import fingerprint, same_cloud
from msvd._utils.neighbors import distances
from msvd._utils.noise import with_noise
from msvd._utils.parallel import one_thread
from msvd._utils.text import counted, span
from msvd._utils.types import Floats, Ints, Points, Seed
from msvd.explorers import cloud_panels
from msvd.explorers.cloud_panels import Finding
from msvd.explorers.frame import Explorer, Scene
from msvd.explorers.survey import Balls, Survey, choose_scales, middle
from msvd.plots.scales import shift_in_data
from msvd.results import Estimate, PointwiseEstimate

N_OFFERED, MAX_OFFERED = 24, 200  # stops on the centre's slider, which is about 200 pixels long
N_KEPT_PANELS = 12  # with their axes ready drawn; each takes about 1 MB
N_PROBES = 8  # centres whose distances to all points set the range of the scales
MIN_POINTS_PER_DIMENSION = 5  # in the first ball, since fewer make a gap by their number alone
MAX_LOCAL_SHARE = 0.25  # of the points; a larger ball shows the outline of the cloud
MAX_LINEAR_SPAN = 10  # the last scale over the first; beyond it, the axes start out logarithmic


def explore(
    X: Any,
    result: Estimate | PointwiseEstimate | None = None,
    *,
    rows: Sequence[int] | None = None,
    metric: Metric = "euclidean",
    period: Period = None,
    random_state: Seed = 0,
    progress: bool = True,
) -> "CloudExplorer":
    """Choose a centre and a scale, and see the ball, its spectrum and the dimension at each scale.

    The explorer opens at a good scale. A click on a point makes it the centre. A ball of over 2048
    points (256 in over 256 dimensions) is thinned at random, and the caption says so.

    Parameters
    ----------
    X : array-like, DataFrame, sparse matrix or Dask array of shape (n, D)
        One point to a row. It is read again at each new centre, so do not change it meanwhile.
    result : Estimate or PointwiseEstimate, optional
        An estimate for `X`; by default one is made. With a pointwise one, the points are coloured
        by dimension, and the dimension and the good scales are those of the centre.
    rows : sequence of int, optional
        Up to 200 rows for the centre's slider; by default 24 random ones, from left to right.
    metric : {"euclidean", "cosine", "precomputed"}, default "euclidean"
        As in `msvd.estimate`.
    period : float or list of shape (D,), optional
        As in `msvd.estimate`.
    random_state : int or numpy.random.Generator, default 0
        The same seed gives the same explorer.
    progress : bool, default True
        Whether slow work shows a bar.

    Returns
    -------
    CloudExplorer
        Its controls are "center", "scale", "log" and "log_spectrum".

    Raises
    ------
    ValueError
        If `result` is that of another cloud.

    Examples
    --------
    >>> import msvd
    >>> explorer = explore(msvd.datasets.sphere(2, n=500), rows=[7])
    >>> explorer.heading
    'Dimension 2 (reliable), with good scales ...'
    >>> explorer.controls["scale"].value = 19
    >>> explorer.caption
    'Row 7 at scale 2.09, above the good scales: 500 points; the largest gap follows SSV 3.'
    """
    points = gather(as_points(X, metric, period=period, progress=progress))
    offered = None if rows is None else _check_rows(rows, points.shape[0])
    if result is not None:
        _check_result(result, points)
    whole = result
    if not isinstance(whole, Estimate):  # a pointwise result has neither the noise nor a profile
        whole = estimate(
            X, metric=metric, period=period, random_state=random_state, progress=progress
        )
    with sheets.context("default"), one_thread():
        return CloudExplorer(points, result or whole, whole, offered, check_seed(random_state))


class CloudExplorer(Explorer):
    """What `msvd.explore` returns.

    Parameters
    ----------
    X : ndarray or CSR array of shape (n, D)
        Checked points.
    result : Estimate or PointwiseEstimate
        The estimate to show.
    whole : Estimate
        The estimate for the whole cloud, which may be `result`.
    rows : ndarray or None
        The centres on offer.
    rng : numpy.random.Generator
        Draws the centres, and thins large balls.

    Attributes
    ----------
    result : Estimate or PointwiseEstimate
        The estimate that is shown.
    row : int
        The row of the present centre.

    Examples
    --------
    >>> import msvd
    >>> msvd.explore(msvd.datasets.circle(200)).result.dimension
    1
    """

    def __init__(
        self,
        X: Points,
        result: Estimate | PointwiseEstimate,
        whole: Estimate,
        rows: Ints | None,
        rng: np.random.Generator,
    ) -> None:
        self.result, self._whole = result, whole
        n, shift = X.shape[0], shift_in_data(whole, X.shape[1])
        drawn = rng.choice(n, min(n, N_OFFERED), replace=False)
        distance = distances(X, take(X, drawn[:N_PROBES]))
        first = self._typical(drawn[:N_PROBES], distance, shift) if rows is None else int(rows[0])
        finding = self._finding(first)
        scales = choose_scales(distance, shift, finding.good_scales)
        self._survey = Survey(X, scales, shift, rng)
        balls = self._survey.around(first)

        projection = principal_coordinates(X, 2)
        dimensions = result.dimension if isinstance(result, PointwiseEstimate) else None
        self._cloud = cloud_panels.CloudPanel(projection, dimensions)
        self._cloud.on_click = lambda x, y: self.center_on(self._cloud.nearest(x, y))
        highest = int(np.max(result.dimension))
        self._limits = cloud_panels.find_limits(balls, scales, whole, highest)
        self._panel = lru_cache(N_KEPT_PANELS)(self._new_panel)

        rows = drawn[np.argsort(projection[drawn, 0])] if rows is None else rows
        self._rows: list[int] = rows.tolist()  # clicked rows are added behind those on offer
        self._n_offered = len(rows)
        controls = {
            "center": ipywidgets.SelectionSlider(
                options=self._stops(),
                value=self._rows.index(first),
                description="centre",
                # Otherwise the browser takes a change of the stops for a move, and sends it back.
                continuous_update=False,
            ),
            "scale": ipywidgets.SelectionSlider(
                options=[(f"{scale:.3g}", j) for j, scale in enumerate(scales)],
                value=_clearest_scale(balls, scales, finding),
                description="scale",
            ),
            "log": _box("log axes", bool(scales[-1] > MAX_LINEAR_SPAN * scales[0])),
            # A gap is a difference, so only on a linear axis does the largest one look the largest.
            "log_spectrum": _box("log spectrum", False),
        }
        super().__init__("Explorer", controls, self._scene)

    def center_on(self, row: int) -> None:
        """Make a row the centre, as a click on its point does. It joins those on the slider.

        Parameters
        ----------
        row : int
            Its position in `X`, from 0.

        Examples
        --------
        >>> import msvd
        >>> explorer = msvd.explore(msvd.datasets.circle(200))
        >>> explorer.center_on(123)
        >>> explorer.row
        123
        """
        row = check_count(row, "row", least=0, most=self._survey.X.shape[0] - 1)
        with self._one_redraw():
            if row not in self._rows:
                self._rows.append(row)
                self.controls["center"].options = self._stops()
            self.controls["center"].value = self._rows.index(row)

    def _restore(self) -> None:
        del self._rows[self._n_offered :]
        self.controls["center"].options = self._stops()
        super()._restore()

    def _stops(self) -> list[tuple[str, int]]:
        return [(f"row {row}", i) for i, row in enumerate(self._rows)]

    def _finding(self, row: int) -> Finding:
        result = self.result
        if isinstance(result, Estimate):
            return Finding(result.dimension, result.reliable, result.good_scales)
        low, high = result.good_scales[row]
        return Finding(int(result.dimension[row]), bool(result.reliable[row]), (low, high))

    def _typical(self, rows: Ints, distance: Floats, shift: float) -> int:
        """The row of middling count amid its good scales, and so no stray point."""
        radii = with_noise([middle(self._finding(row).good_scales) for row in rows], shift)
        counts = (distance <= radii[:, None]).sum(axis=1)
        return int(rows[np.argsort(counts)[len(rows) // 2]])

    def _new_panel(self, kind: type, finding: Finding, log: bool) -> Any:
        panel = kind(self._limits, self._whole, finding, log)
        if isinstance(panel, cloud_panels.ScalePanel):
            panel.on_click = self._move_to_scale
        return panel

    def _move_to_scale(self, scale: float, height: float) -> None:
        self.controls["scale"].value = int(abs(self._survey.scales - scale).argmin())

    def _scene(self, center: int, scale: int, log: bool, log_spectrum: bool) -> Scene:
        self.row = self._rows[center]
        balls, finding = self._survey.around(self.row), self._finding(self.row)
        panels = [
            self._cloud,
            self._panel(cloud_panels.SpectrumPanel, finding, log_spectrum),
            self._panel(cloud_panels.CurvesPanel, finding, log),
            self._panel(cloud_panels.DimensionPanel, finding, log),
        ]
        for panel in panels:
            panel.show(balls, scale)
        place = f" at row {self.row}" if isinstance(self.result, PointwiseEstimate) else ""
        heading = (
            f"Dimension {finding.dimension}{place} "
            f"({'reliable' if finding.reliable else 'in doubt'}), "
            f"with good scales {span(*finding.good_scales)}."
        )
        if isinstance(self.result, Estimate):  # often more than the largest gap has decided
            heading += f" {self.result.reason}"
        return Scene(heading, _caption(self._survey, balls, scale, finding), panels)


def _box(label: str, ticked: bool) -> Any:
    return ipywidgets.Checkbox(ticked, description=label, indent=False, layout={"width": "9em"})


def _caption(survey: Survey, balls: Balls, j: int, finding: Finding) -> str:
    scale, radius = f"{survey.scales[j]:.3g}", f"{survey.radii[j]:.3g}"
    measured = f" (radius {radius} as measured)" if radius != scale else ""
    low, high = finding.good_scales
    side = "below" if survey.scales[j] < low else "above" if survey.scales[j] > high else "within"
    count, used, after = balls.counts[j], len(balls.members[j]), balls.largest_gap[j]
    thinned = f" ({used:,} drawn)" if used < count else ""
    gap = f"; the largest gap follows SSV {after}" if after else ""
    return (
        f"Row {balls.row} at scale {scale}{measured}, {side} the good scales: "
        f"{counted(count, 'point')}{thinned}{gap}."
    )


def _clearest_scale(balls: Balls, scales: Floats, finding: Finding) -> int:
    """The good scale at which the gap after the dimension stands out most from the other gaps.

    If possible its ball has enough points, yet is a small part of the cloud.
    """
    k, (low, high) = int(np.clip(finding.dimension, 1, balls.ssv.shape[1])), finding.good_scales
    rival = np.delete(balls.gaps, k - 1, axis=1).max(axis=1, initial=0)
    lead = (balls.gaps[:, k - 1] - rival) / np.where(balls.ssv[:, 0] > 0, balls.ssv[:, 0], 1)
    enough = np.minimum(balls.counts, MIN_POINTS_PER_DIMENSION * k)
    local = balls.counts <= MAX_LOCAL_SHARE * balls.counts[-1]
    return int(np.lexsort([lead, local, lead > 0, enough, (low <= scales) & (scales <= high)])[-1])


def _check_rows(rows: Sequence[int], n: int) -> Ints:
    index = np.asarray(rows)
    if index.ndim != 1 or index.dtype.kind not in "iu" or not 0 < len(index) <= MAX_OFFERED:
        raise ValueError(f"rows must be a list of 1 to {MAX_OFFERED} row numbers, such as [0, 5].")
    if index.min() < 0 or index.max() >= n:
        raise ValueError(f"rows must lie between 0 and {n - 1}, the last row of X.")
    return index


def _check_result(result: Any, X: Points) -> None:
    if not isinstance(result, Estimate | PointwiseEstimate):
        raise TypeError(
            "result must come from msvd.estimate or msvd.estimate_pointwise, but it is of type "
            f"{type(result).__name__}. Leave it out, and explore makes its own estimate."
        )
    if result.fingerprint is None:
        return
    keys, pointwise = row_keys(X), isinstance(result, PointwiseEstimate)
    if same_cloud(result.fingerprint, fingerprint(keys if pointwise else np.sort(keys))):
        return
    n = int(result.fingerprint[0])
    cause = f"it was made from {counted(n, 'point')}, and X has {len(keys):,}"
    if n == len(keys):
        cause = f"its points{', their order' * pointwise} or its metric or period were different"
    raise ValueError(
        f"result is for another cloud: {cause}. Pass the cloud that it came from, with the same "
        "metric and period, or leave result out."
    )
