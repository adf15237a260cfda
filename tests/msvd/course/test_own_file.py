from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from nbclient import NotebookClient
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA

import msvd
from msvd.course import describe_columns, plot_pca_loss, read_table

X = msvd.datasets.sphere(2, 200, D=6, sigma=0.01)


@pytest.fixture
def untidy(tmp_path):
    table = pd.DataFrame(X).add_prefix("x").assign(kind="a", id=np.arange(200)[::-1] * 3)
    table.loc[5, "x1"] = np.nan
    table.to_csv(tmp_path / "mine.dat.gz", sep="\t")
    return tmp_path / "mine.dat.gz"


def test_what_is_no_coordinate_is_left_out_and_named(untidy, capsys):
    assert_allclose(read_table(untidy), np.delete(X, 5, axis=0))
    printed = capsys.readouterr().out
    assert "drop=['kind', 'id']" in printed
    assert "skip_missing=True" in printed
    assert_allclose(read_table(untidy, standardize=True).std(ddof=0), 1)


def test_an_ambiguous_file_is_not_guessed_at(tmp_path):
    (tmp_path / "a.csv").write_text("0,1\n0.5,0.25\n0.1,0.3\n")
    with pytest.raises(ValueError, match="header or a point"):
        read_table(tmp_path / "a.csv")


def test_the_loss_is_that_of_pca():
    ax = plot_pca_loss(X, msvd.estimate(X), ax=Figure().add_subplot())
    variances = PCA().fit(X).explained_variance_
    assert_allclose(ax.lines[0].get_ydata(), [np.sqrt(variances[m:].mean()) for m in range(6)])
    assert ax.lines[2].get_xdata()[0] == PCA(0.95).fit(X).n_components_


def test_a_wild_value_does_not_spoil_the_loss():
    wild = np.vstack([X, np.full(6, 99999)])
    ax = plot_pca_loss(wild, result := msvd.estimate(wild), ax=Figure().add_subplot())
    assert ax.lines[0].get_ydata()[result.rank] == pytest.approx(0.01, rel=0.1)


def test_distances_lose_what_their_points_do():
    flat = X[:, :3]
    result, distances = msvd.estimate(flat), squareform(pdist(flat))
    given, true = (
        plot_pca_loss(table, result, metric=metric, ax=Figure().add_subplot()).lines[0].get_ydata()
        for table, metric in [(distances, "precomputed"), (flat, "euclidean")]
    )
    assert_allclose(given, true)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("points", [X[:3], X.T, sparse.csr_array(X.T)])
def test_any_table_can_be_drawn(points):
    ax = plot_pca_loss(points, result := msvd.estimate(points), ax=Figure().add_subplot())
    ax.figure.draw_without_rendering()
    assert f"rank: {result.rank}" in ax.get_legend_handles_labels()[1]


@pytest.mark.parametrize("points", [X[:1], X[:2], X[:, :1], np.ones((9, 2))])
def test_a_table_with_nothing_to_drop_says_so(points):
    ax = plot_pca_loss(points, msvd.estimate(points), ax=Figure().add_subplot())
    assert "none to drop" in ax.texts[0].get_text()


def test_columns_are_described_under_their_names(untidy):
    assert list(describe_columns(read_table(untidy)).index) == [f"x{i}" for i in range(6)]


@pytest.mark.parametrize("container", [np.asarray, sparse.coo_matrix, pd.DataFrame])
def test_a_label_at_the_end_of_a_wide_table_stands_out(container):
    summary = describe_columns(container(np.column_stack([X.T, [0, 0, 0, 1, 1, 1]])))
    assert len(summary) == 20
    assert summary.loc[200].tolist() == [0, 1, 0.5, 2]


def test_the_notebook_runs_on_another_file(untidy):
    notebook = nbformat.read(Path(__file__).parents[3] / "notebooks/12_your_own_data.ipynb", 4)
    (cell,) = (cell for cell in notebook.cells if "parameters" in cell.metadata.get("tags", ()))
    cell.source = cell.source.replace("path = None", f"path = {str(untidy)!r}")
    # The example's file must outlast the run, so that its cells can be run again.
    notebook.cells.append(nbformat.v4.new_code_cell("print(result.dimension, example.exists())"))
    cells = NotebookClient(notebook, timeout=120).execute().cells
    assert cells[-1].outputs[0].text == "2 True\n"
