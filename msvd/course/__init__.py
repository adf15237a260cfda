"""What only the notebooks use: figures, checks of exercises, and the rules' inner steps."""

from msvd.course._caps import plot_ball, plot_caps, plot_colored
from msvd.course._default import Weighed, weigh_evidence
from msvd.course._exercises import check_answer
from msvd.course._experiments import (
    panels,
    plot_histogram,
    plot_laws,
    plot_slack,
    plot_stages,
    plot_success,
    state_bounds,
)
from msvd.course._own_file import describe_columns, plot_pca_loss, read_table
from msvd.course._published import plot_leading_gaps, plot_trial, published_trial
from msvd.course._rules import (
    plot_answers,
    plot_errors,
    plot_evidence,
    plot_images,
    plot_reliability,
)
from msvd.course._surfaces import gentle_radius, sample_surface
from msvd.course._two_nn import two_nn

__all__ = [
    "Weighed",
    "check_answer",
    "describe_columns",
    "gentle_radius",
    "panels",
    "plot_answers",
    "plot_ball",
    "plot_caps",
    "plot_colored",
    "plot_errors",
    "plot_evidence",
    "plot_histogram",
    "plot_images",
    "plot_laws",
    "plot_leading_gaps",
    "plot_pca_loss",
    "plot_reliability",
    "plot_slack",
    "plot_stages",
    "plot_success",
    "plot_trial",
    "published_trial",
    "read_table",
    "sample_surface",
    "state_bounds",
    "two_nn",
    "weigh_evidence",
]
