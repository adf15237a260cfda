"""Open a file, compressed or not, and know the formats that only other libraries read."""

import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from msvd._input.advice import refusal

_COMPRESSED = re.compile(r"(\.tar)?(\.(gz|bz2|xz|zip|zst))?$")  # what pandas infers from a name
_DAMAGED = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
FIRST_BYTES = 2**16  # so much of a text is searched for signs of another format

# What the file is, its suffixes, the library that reads it, and the call that gives its points.
_FOREIGN = [
    ("a mesh", ".off .ply .obj .stl", "trimesh", "trimesh.load({}, process=False).vertices"),
    ("a mesh", ".vtk .vtu .msh", "meshio", "meshio.read({}).points"),
    ("a PCL scan", ".pcd", "pypcd4", "pypcd4.PointCloud.from_path({}).numpy(('x', 'y', 'z'))"),
    ("a lidar scan", ".las .laz", "laspy", "laspy.read({}).xyz"),
    ("an AnnData file", ".h5ad", "anndata", "anndata.read_h5ad({})"),
    ("an HDF5 file", ".h5 .hdf5", "h5py", "h5py.File({})['name of the array'][:]"),
    ("a workbook", ".xlsx .xls .ods", "pandas", "pandas.read_excel({})"),
    ("a Parquet file", ".parquet", "pandas", "pandas.read_parquet({})"),
    ("a Feather file", ".feather .arrow", "pandas", "pandas.read_feather({})"),
    ("JSON", ".json", "pandas", "pandas.read_json({})"),
    ("a PyTorch file", ".pt .pth", "torch", "torch.load({}, weights_only=True)"),
    ("a pickle", ".pkl .pickle", "pandas", "pandas.read_pickle({})  # runs any code in the file"),
]
# How text formats begin whose headers hold counts, which would pass for a point.
_SIGNATURES = {
    ".off": r"(#.*\n\s*)*(ST)?C?N?4?n?OFF\s+(#|\d)",
    ".ply": r"ply\s+(format|comment)",
    ".pcd": r"(#.*\n\s*)*VERSION [.\d]+\s+FIELDS",
    ".vtk": r"# vtk DataFile",
    ".mtx": r"%%MatrixMarket",
    ".arff": r"(%.*\n\s*)*@(relation|RELATION)\s",
}


def suffix_of(path: Path) -> str:
    """The suffix that names the format, under that of any compression.

    >>> suffix_of(Path("run.1.CSV.gz")), suffix_of(Path("COLVAR"))
    ('.csv', '')
    """
    return Path(_COMPRESSED.sub("", path.name.lower())).suffix


def refuse_foreign(path: Path, suffix: str) -> None:
    """Refuse a format that another library reads, with the lines that would load it."""
    for kind, suffixes, library, call in _FOREIGN:
        if suffix in suffixes.split():
            name, first = path, ""
            if path.suffix.lower() != suffix:  # it is compressed, or was known by its first lines
                name = path.with_name(path.name.split(".")[0] + suffix)
                first = f"save it as {name.name}, uncompressed, and "
            raise ValueError(
                f"{path} is {kind}, which msvd does not read. To get its points X for "
                f"msvd.estimate, {first}run in Python:\n"
                f"    import {library}\n    X = {call.format(repr(str(name)))}"
            )


@contextmanager
def opened(path: Path) -> Iterator[IO[bytes]]:
    """The bytes of a file or a pipe, decompressed if its name says so."""
    from pandas.io.common import get_handle, infer_compression

    with path.open("rb") as raw:
        try:
            compression = infer_compression(path.name, "infer")
            with get_handle(raw, "rb", compression=compression, is_text=False) as handles:
                yield handles.handle
        except (*_DAMAGED, ImportError) as error:
            raise ValueError(f"{path} cannot be read ({error}). Check that it is whole.") from error


def text_lines(path: Path, encoding: str) -> Iterator[str]:
    """The lines of a text file. A wrong byte can spoil a name, but never a number."""
    with opened(path) as file:
        try:
            text = io.TextIOWrapper(file, encoding, errors="replace")
        except LookupError:
            raise ValueError(f"{encoding!r} is no encoding. Try 'utf-16' or 'cp1252'.") from None
        start = text.read(FIRST_BYTES).removeprefix("\N{ZERO WIDTH NO-BREAK SPACE}")
        for suffix, signature in _SIGNATURES.items():
            if suffix != suffix_of(path) and re.match(signature, start):
                refuse_foreign(path, suffix)
                raise ValueError(f"{path} begins like a {suffix} file. Give it that suffix.")
        if "\0" in start:
            raise refusal(
                f"{path} is not {encoding} text. If it is not text at all, save it as .npy or CSV.",
                ("If it is a spreadsheet's 'Unicode text', pass {}.", "encoding", "utf-16"),
            )
        if not start:
            raise ValueError(f"{path} is empty.")
        yield from io.StringIO(start + text.readline())
        yield from text
