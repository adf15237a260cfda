"""Tensors and AnnData objects. Each test runs on a stand-in, and on the library if installed."""

import pickle
import sys
from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

import msvd
from msvd._input.validation import check_array, check_points, check_rows

SPHERE = msvd.datasets.sphere(2, 300, D=6)
WHOLE = np.random.default_rng(0).integers(0, 9, (40, 5)).astype(float)  # exact in any type
ONLY_IN_TORCH = {"bfloat16": 2, "float8_e4m3fn": 1}  # the types that numpy lacks, and their bytes


@dataclass(frozen=True)
class Tensor:
    """Refuses to become an array wherever a torch.Tensor does."""

    data: np.ndarray
    dtype: str = "float64"
    requires_grad: bool = False
    layout: str = "strided"
    conjugated: bool = False
    coalesced: bool = False

    @property
    def shape(self):
        return self.data.shape

    def __getitem__(self, i):
        return replace(self, data=self.data[i])

    def __array__(self, dtype=None, copy=None):
        return self.numpy()

    def numpy(self, force=False):
        assert self.layout == "strided" and self.dtype not in ONLY_IN_TORCH
        assert force or not (self.requires_grad or self.conjugated)
        return self.data if self.conjugated else self.data.astype(self.dtype)

    def is_floating_point(self):
        return "float" in self.dtype

    def element_size(self):
        return ONLY_IN_TORCH.get(self.dtype) or np.dtype(self.dtype).itemsize

    def to(self, dtype):
        return replace(self, dtype=dtype)

    def float(self):
        return self.to("float32")

    def cpu(self):
        return self

    def detach(self):
        return replace(self, requires_grad=False)

    def conj(self):
        return replace(self, conjugated=True)

    def to_sparse_csr(self):
        return replace(self, layout="csr")

    def to_sparse_coo(self):
        return replace(self, layout="coo")

    to_sparse = to_sparse_coo

    def coalesce(self):
        return replace(self, coalesced=self.layout == "coo")

    def indices(self):
        assert self.coalesced
        return Tensor(np.argwhere(self.data).T, "int64")

    def values(self):
        return Tensor(self.data[self.data != 0], self.dtype, self.requires_grad)


class AnnData:
    """Like the real one, it is no array, and indexing it gives another of its kind."""

    def __init__(self, X=None, obs=None):
        self.X, self.obs, self.obs_names, self.var_names = X, obs, obs.index, pd.Index([])

    def __getitem__(self, rows):
        return AnnData(self.X[rows], self.obs[rows])

    def write_h5ad(self, path):
        path.write_bytes(pickle.dumps((self.X, self.obs)))


def read_h5ad(path, backed):
    X, obs = pickle.loads(path.read_bytes())
    return AnnData(SimpleNamespace(to_memory=lambda: X) if sparse.issparse(X) else X, obs)


def library(name, **stand_in):
    @pytest.fixture(name=name, params=["stand-in", "installed"])
    def module(request, monkeypatch):
        if request.param == "stand-in":
            monkeypatch.setitem(sys.modules, name, SimpleNamespace(**stand_in))
        return pytest.importorskip(name)

    return module


NAMES = ["strided", "float16", "float32", "int64", *ONLY_IN_TORCH]
torch = library("torch", Tensor=Tensor, tensor=Tensor, **{name: name for name in NAMES})
anndata = library("anndata", AnnData=AnnData, read_h5ad=read_h5ad)


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "float32", "float8_e4m3fn", "int64"])
def test_tensors_of_any_type(torch, dtype):
    assert_array_equal(check_array(torch.tensor(WHOLE).to(getattr(torch, dtype))), WHOLE)


@pytest.mark.filterwarnings("ignore:Sparse")
def test_tensors_with_gradients_in_lists_and_sparse(torch):
    tensor = torch.tensor(WHOLE, dtype=torch.bfloat16, requires_grad=True)
    for X in (tensor, list(tensor), tensor.to_sparse(), tensor.detach().to_sparse_csr()):
        assert_array_equal(check_array(X), WHOLE)
    assert sparse.issparse(check_points(tensor.to_sparse()))
    assert_array_equal(check_rows(tensor[3], 5, "point"), WHOLE[[3]])
    assert tensor.requires_grad
    assert msvd.MSVD().fit(torch.tensor(SPHERE, requires_grad=True)).dimension_ == 2
    with pytest.raises(ValueError, match="complex"):
        check_array(torch.tensor(WHOLE * 1j).conj())


@pytest.mark.parametrize("offset", [0, 3, 10])
def test_torch_cdist(offset):
    torch = pytest.importorskip("torch")
    points = torch.tensor(msvd.datasets.sphere(3, 400, D=30) + offset, dtype=torch.float32)
    assert msvd.estimate(torch.cdist(points, points), metric="precomputed").dimension == 3


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_anndata_in_memory_and_on_disk(form, tmp_path):
    anndata = pytest.importorskip("anndata")
    names = pd.Index([f"cell {i}" for i in range(300)], dtype=object)
    cells = anndata.AnnData(form(SPHERE), obs=pd.DataFrame(index=names))
    cells.var_names = cells.var_names.astype(object)
    cells.write_h5ad(tmp_path / "cells.h5ad")
    for X in (cells, cells[:], anndata.read_h5ad(tmp_path / "cells.h5ad", backed="r")):
        assert_array_equal(check_array(X), SPHERE)
    assert list(msvd.estimate_pointwise(cells).to_frame().index) == list(names)
    assert msvd.MSVD().fit(cells).dimension_ == 2
    with pytest.raises(ValueError, match="layers"):
        check_array(anndata.AnnData(obs=cells.obs))
