"""Files that NumPy and SciPy read: their own, MATLAB's, Matrix Market and ARFF."""

import io
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.lib.npyio import NpzFile
from numpy.typing import NDArray
from scipy import sparse

from msvd._input.advice import refusal
from msvd._input.files.formats import opened, suffix_of
from msvd._input.validation import check_table, how_to_reshape
from msvd._utils.text import listing
from msvd._utils.types import Points

_HDF5 = 2  # the major version that scipy reports for MATLAB's v7.3
_SPARSE_KEYS = {"format", "shape", "data"}  # what scipy.sparse.save_npz writes for any format


def read(path: Path, name: str | None) -> Points:
    """The array called `name`, or else the file's only matrix."""
    suffix, source = suffix_of(path), cast(Any, path)
    if suffix != path.suffix.lower() or not path.is_file():  # the readers need to go back and forth
        with opened(path) as file:
            source = io.BytesIO(file.read())
    with _parsing(path):
        found = READERS[suffix](source, name)
    if found is None:
        raise ValueError(
            f"{path} is a MATLAB v7.3 (HDF5) file. In MATLAB, save it again with "
            "save('points.mat', 'X', '-v7'); or in Python, read it with h5py.File(path)['X'][:].T."
        )
    name = _choose(path, found) if name is None else name
    if name not in found:
        raise ValueError(f"{path} has no array {name!r}. It holds {_contents(found)}.")
    X, place = found[name], f"{name!r} in {path}" if name else str(path)
    if X is None or X.dtype.kind not in "biufc":
        raise ValueError(
            f"{place} holds text, records or objects, and objects are never unpickled. "
            "Save the points as a plain matrix of numbers."
        )
    if X.ndim != 2:
        raise ValueError(
            f"{place} has shape {X.shape}, but points need a 2-D array with one to a row. "
            + how_to_reshape(X.ndim, "X")
        )
    if sparse.issparse(X):
        with _parsing(path):
            if hasattr(X, "check_format"):  # scipy trusts the indices, and would crash on bad ones
                X.check_format(full_check=True)
    table = check_table(X, name=place)
    return X if isinstance(X, np.memmap) else table


def read_arff(path: Path, lines: Iterable[str]) -> tuple[list[str], list[NDArray[Any]]]:
    """The names and the columns of an ARFF file."""
    from scipy.io import arff

    text = io.StringIO("".join(lines))
    with _parsing(path):
        records, description = arff.loadarff(text)
    return description.names(), [records[name] for name in description.names()]


def _read_npy(source: Path | io.BytesIO, name: str | None) -> dict[str, Any]:
    if isinstance(source, Path):
        return {"": np.lib.format.open_memmap(source, mode="r")}
    return {"": np.lib.format.read_array(source, allow_pickle=False)}


def _read_npz(source: Path | io.BytesIO, name: str | None) -> dict[str, Any]:
    with (
        source.open("rb") if isinstance(source, Path) else source as file,
        NpzFile(file, allow_pickle=False) as archive,
    ):
        if _SPARSE_KEYS.issubset(archive):
            file.seek(0)
            return {"": sparse.load_npz(file)}
        found: dict[str, Any] = dict.fromkeys([name] if name and name in archive else archive)
        for key in found:
            with suppress(ValueError):  # an array of objects
                found[key] = np.asarray(archive[key])
        return found


def _read_mat(source: Path | io.BytesIO, name: str | None) -> dict[str, Any] | None:
    from scipy.io import matlab

    file = str(source) if isinstance(source, Path) else source
    if matlab.matfile_version(file)[0] == _HDF5:
        return None
    names = [entry[0] for entry in matlab.whosmat(file)]
    names = [name] if name in names else names
    found = matlab.loadmat(file, variable_names=names, spmatrix=False)
    return {key: found[key] for key in names if not key.startswith("__")}


def _read_mtx(source: Path | io.BytesIO, name: str | None) -> dict[str, Any]:
    from scipy.io import mmread

    return {"": mmread(source, spmatrix=False)}


READERS = {".npy": _read_npy, ".npz": _read_npz, ".mat": _read_mat, ".mtx": _read_mtx}


@contextmanager
def _parsing(path: Path) -> Iterator[None]:
    """On a damaged file the readers raise errors of a dozen types; say what they all mean."""
    try:
        yield
    except (MemoryError, PermissionError):
        raise
    except Exception as error:
        raise ValueError(
            f"{path} cannot be read as a {suffix_of(path)} file of numbers ({error}). "
            "Check that it is whole, or save the points again as a plain matrix."
        ) from error


def _choose(path: Path, found: dict[str, Any]) -> str:
    # Labels and settings are vectors or scalars, which MATLAB stores with an axis of length 1.
    tables = [key for key, X in found.items() if X is not None and sum(n > 1 for n in X.shape) > 1]
    if len(choices := tables or list(found)) == 1:
        return choices[0]
    cause = f"{path} holds {_contents(found)}."
    if not tables:
        raise ValueError(f"{cause} None is a matrix.")
    raise refusal(cause, ("Choose one, such as {}.", "array", tables[0]))


def _contents(found: dict[str, Any]) -> str:
    if list(found) == [""]:
        return "one sparse matrix, which needs no name"
    entries = [f"{key!r} {'(objects)' if X is None else X.shape}" for key, X in found.items()]
    return f"the {listing('array', entries, 20)}" if entries else "no arrays"
