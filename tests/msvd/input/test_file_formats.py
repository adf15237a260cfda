"""Suffixes, compression, pipes, and the formats that are not text tables."""

import gzip
import os
import pickle
from pathlib import Path
from threading import Thread

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import io, sparse

from msvd import load
from msvd._utils.blocks import dense

pytestmark = pytest.mark.filterwarnings("error")

X = (np.random.default_rng(0).standard_normal((12, 3)) * 1000).round(2)
FRAME = pd.DataFrame(X, columns=list("xyz"))
BODY = FRAME.to_csv(index=False, header=False, lineterminator="\n")
CLEAN = "x,y,z\n" + BODY


@pytest.mark.parametrize(
    "name",
    ["a.dat", "COLVAR", "a.xyz", "a.CSV.GZ", "a.gz", "a.tsv.bz2", "a.xz", "a.zip", "a.tar.gz"],
)
def test_any_other_suffix_is_a_text_table(tmp_path, name):
    FRAME.to_csv(tmp_path / name)
    assert_array_equal(load(tmp_path / name), X)


@pytest.mark.parametrize("name", ["a.gz", "a.bz2", "a.xz", "a.zip", "a.tar.gz"])
def test_damaged_archives_are_refused(tmp_path, name):
    FRAME.to_csv(path := tmp_path / name)
    for content in (path.read_bytes()[:100], CLEAN.encode()):
        path.write_bytes(content)
        with pytest.raises(ValueError, match=f"(?s){name}.*Check that it is whole"):
            load(path)


ARFF = "% a\n@relation r\n" + "".join(f"@attribute {name} numeric\n" for name in "xyz")
WRITERS = {
    "npy": lambda path: np.save(path, X),
    "npz": lambda path: sparse.save_npz(path, sparse.csr_array(X)),
    "mat": lambda path: io.savemat(path, {"X": X}),
    "mtx": lambda path: io.mmwrite(path, sparse.coo_array(X)),
    "arff": lambda path: path.write_text(f"{ARFF}@data\n{BODY}"),
    "csv": lambda path: path.write_text(CLEAN),
}


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_plain_and_compressed(tmp_path, suffix):
    WRITERS[suffix](path := tmp_path / f"a.{suffix}")
    (packed := tmp_path / f"a.{suffix}.gz").write_bytes(gzip.compress(path.read_bytes()))
    for file in (path, packed):
        assert_array_equal(dense(load(file)), X)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
@pytest.mark.parametrize("suffix", WRITERS)
def test_a_pipe_is_read_once(tmp_path, suffix):
    WRITERS[suffix](path := tmp_path / f"a.{suffix}")
    os.mkfifo(pipe := tmp_path / f"pipe.{suffix}")
    Thread(target=pipe.write_bytes, args=[path.read_bytes()], daemon=True).start()
    assert_array_equal(dense(load(pipe)), X)


def test_the_classes_of_an_arff_file_are_named(tmp_path):
    (path := tmp_path / "a.arff").write_text(
        ARFF + "@attribute c {0,1}\n@data\n" + BODY.replace("\n", ",1\n")
    )
    with pytest.raises(ValueError, match=r"drop=\['c'\]"):
        load(path)
    assert_array_equal(load(path, drop="c"), X)


@pytest.mark.parametrize(
    ("suffix", "head", "message"),
    [
        ("off", "OFF\n12 0 0\n", r"a mesh.*\n +import trimesh\n +X = trimesh.load\('.*a\.off'"),
        ("off", "# made by hand\nNOFF 12 0 0\n", "a mesh"),
        ("ply", "ply\nformat ascii 1.0\nend_header\n", "a mesh"),
        ("pcd", "# .PCD v0.7\nVERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\n", "a PCL scan"),
    ],
)
def test_a_mesh_is_refused_by_format_whatever_its_suffix(tmp_path, suffix, head, message):
    for path in (tmp_path / f"a.{suffix}", tmp_path / "a.txt"):
        path.write_text(head + BODY.replace(",", " "))
        with pytest.raises(ValueError, match=message):
            load(path)


@pytest.mark.parametrize("suffix", ["mtx", "arff"])
def test_a_known_format_under_another_suffix_is_named(tmp_path, suffix):
    WRITERS[suffix](path := tmp_path / f"a.{suffix}")
    with pytest.raises(ValueError, match=f"begins like a .{suffix} file"):
        load(path.rename(tmp_path / "a.txt"))


@pytest.fixture
def public_file():
    if not (folder := os.environ.get("MSVD_DATA")):
        pytest.skip("MSVD_DATA is not set")
    return Path(folder).with_name("files").joinpath


@pytest.mark.parametrize(
    ("name", "query", "drop", "expected"),
    [
        ("Fig1_mobius.dat", None, [], {}),
        ("6d_double_well.txt", None, [], {}),
        ("lorenz.txt", None, [], {}),
        ("kin8nm.arff", None, [], {"comments": "@", "delimiter": ","}),
        ("COLVAR", "'time' moves in even steps", ["time"], {"usecols": range(1, 9)}),
        ("rama.xvg", r"drop=\[2\]", [2], {"usecols": [0, 1]}),
    ],
)
def test_public_files(public_file, name, query, drop, expected):
    path = public_file(name)
    if query:
        with pytest.raises(ValueError, match=query):
            load(path)
    assert_array_equal(load(path, drop=drop), np.loadtxt(path, ndmin=2, **expected))


def test_npy_is_mapped_read_only(tmp_path):
    np.save(tmp_path / "X.npy", X)
    found = load(tmp_path / "X.npy")
    assert isinstance(found, np.memmap)
    assert not found.flags.writeable
    assert_array_equal(found, X)
    assert_array_equal(load(tmp_path / "X.npy", drop=1, transpose=True), X[:, [0, 2]].T)


SAVERS = {"npz": lambda path, named: np.savez(path, **named), "mat": io.savemat}


@pytest.mark.parametrize("suffix", SAVERS)
def test_the_only_matrix_is_chosen(tmp_path, suffix):
    path, named = tmp_path / f"a.{suffix}", {"y": np.arange(12), "X": X, "note": "text", "k": 3}
    SAVERS[suffix](path, named)
    assert_array_equal(load(path), X)
    SAVERS[suffix](path, named | {"images": np.zeros((12, 2, 2))})
    assert_array_equal(load(path, array="X"), X)
    for array, message in [
        (None, r"'X' \(12, 3\).*'images' \(12, 2, 2\).*array='X'"),
        ("Z", "no array 'Z'.*'images'"),
        ("images", r"shape \(12, 2, 2\)"),
        ("note", "holds text"),
    ]:
        with pytest.raises(ValueError, match=message):
            load(path, array=array)


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array])
def test_sparse_files_stay_sparse(tmp_path, form):
    sparse.save_npz(tmp_path / "a.npz", form(X))
    io.savemat(tmp_path / "a.mat", {"X": form(X)})
    for name in ("a.npz", "a.mat"):
        assert_array_equal(load(tmp_path / name, drop=0, transpose=True).toarray(), X[:, 1:].T)


class Marker:
    """Makes a folder if it is ever unpickled."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.mkdir, ()


def test_nothing_is_unpickled(tmp_path):
    objects = np.full((2, 2), Marker(tmp_path / "unpickled"))
    np.save(tmp_path / "a.npy", objects)
    np.savez(tmp_path / "a.npz", X=objects)
    for name in ("b.npy", "b.npz", "b.pkl"):
        (tmp_path / name).write_bytes(pickle.dumps(objects))
    for path in list(tmp_path.iterdir()):
        with pytest.raises(ValueError, match=path.name):
            load(path)
    np.savez(tmp_path / "c.npz", X=X, settings=objects)
    assert_array_equal(load(tmp_path / "c.npz"), X)
    assert not (tmp_path / "unpickled").exists()


@pytest.mark.parametrize("suffix", ["npy", "npz", "mat"])
def test_cut_off_files_are_refused(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    SAVERS.get(suffix, lambda path, named: np.save(path, X))(path, {"X": X})
    whole = path.read_bytes()
    for size in (3, 100, len(whole) - 50):
        path.write_bytes(whole[:size])
        with pytest.raises(ValueError, match="Check that it is whole"):
            load(path)


def test_matlab_v73_is_named_with_the_way_out(tmp_path):
    (tmp_path / "a.mat").write_bytes(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + bytes(384))
    with pytest.raises(ValueError, match=r"v7\.3.*'-v7'"):
        load(tmp_path / "a.mat")


def test_the_options_of_text_tables_are_refused(tmp_path):
    np.save(tmp_path / "X.npy", X)
    with pytest.raises(ValueError, match="leave out skip_rows=1"):
        load(tmp_path / "X.npy", skip_rows=1)
