"""The `msvd` command: read a file, estimate, print."""

import argparse
import io
import json
import shlex
import signal
import sys
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any, get_args

import numpy as np

from msvd import __version__
from msvd._cli.outputs import check_output, write_whole
from msvd._input.advice import Advice
from msvd._input.distances import Metric
from msvd._input.files import read
from msvd._input.files.options import Hints
from msvd._input.options import Method, Options
from msvd._rules.estimate import estimate_table
from msvd._rules.pointwise import estimate_pointwise
from msvd._utils.checks import check_seed
from msvd._utils.types import Bools
from msvd.results import Estimate, PointwiseEstimate

PICTURES = (".png", ".pdf", ".svg")
_OPTIONS = ("method", "max_dimension", "n_jobs", "time_series", "scales", "sigma")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command. The status is 0 with a result, reliable or not, and 2 with a refusal."""
    # Python's own handler would wait for the end of a long LAPACK call, then print a traceback.
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        _run(_parser().parse_args(_joined(sys.argv[1:] if argv is None else argv)))
    except (ValueError, TypeError) as error:
        message = error.args[0] if error.args else None
        return _refuse(message.text(_as_flag) if isinstance(message, Advice) else str(error))
    except OSError as error:
        return _refuse(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except MemoryError:
        return _refuse("Out of memory. Use fewer rows, or a .npy file, which is read in blocks.")
    finally:
        signal.signal(signal.SIGINT, handler)
    return 0


def _run(args: argparse.Namespace) -> None:
    _check_outputs(args.file, args.plot, args.pointwise, force=args.force)
    hints = Hints(**{field.name: getattr(args, field.name) for field in fields(Hints)})
    keywords = {name: getattr(args, name) for name in _OPTIONS}
    options = Options(**keywords, rng=check_seed(args.seed), progress=True)
    X, filled, names = read(args.file, args.array, args.drop, args.keep, args.transpose, hints)
    result = estimate_table(X, options, args.metric, args.period, names)
    columns = "" if args.metric == "precomputed" else f" in {X.shape[1]:,} columns"
    report, outputs = [f"Read {X.shape[0]:,} points{columns}.", repr(result)], {}
    if args.plot:
        outputs[args.plot] = _picture(result, args.plot.suffix[1:].lower())
    if args.pointwise:
        local = estimate_pointwise(
            X, metric=args.metric, period=args.period, random_state=args.seed, **keywords
        )
        outputs[args.pointwise] = _table(local, filled)
        report.append(repr(local))
    write_whole(outputs, force=args.force)
    print(json.dumps(result.to_dict()) if args.json else "\n".join(report), flush=True)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="msvd",
        usage="%(prog)s FILE [options]",
        description="Estimate the intrinsic dimension of the points in a file, by multiscale SVD.",
    )
    add = parser.add_argument
    add("file", type=_path, metavar="FILE", help="a text table, .npy, .npz, .mat, .mtx or .arff")
    add("--version", action="version", version=f"msvd {__version__}")

    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print the fields of the result as JSON")
    add("--plot", type=_path, metavar="OUT.png", help="draw the evidence, as .png, .pdf or .svg")
    add("--pointwise", type=_path, metavar="OUT.csv", help="write the dimension at every point")
    add("--force", action="store_true", help="replace output files that exist")

    add = parser.add_argument_group("estimate").add_argument
    add("--method", choices=get_args(Method), default="auto", help="the rule (default: auto)")
    add("--metric", choices=get_args(Metric), default="euclidean", help="precomputed: distances")
    add("--period", type=_period, metavar="P[,P...]", help="of all columns or of each: 360, 2pi, 0")
    add("--time-series", action=argparse.BooleanOptionalAction, help="the rows are in time order")
    add("--scales", type=_numbers, metavar="MIN,MAX", help="answer only for these radii")
    add("--sigma", type=float, metavar="S", help="the noise in each coordinate, if you know it")
    add("--max-dimension", type=_count, metavar="K", help="an upper bound on the answer")
    add("--seed", type=_count, default=0, metavar="N", help="default: 0")
    add("--jobs", dest="n_jobs", type=_jobs, metavar="N", help="threads; -1 for all cores")

    add = parser.add_argument_group("any file").add_argument
    add("--array", metavar="NAME", help="the array to read from a .npz or .mat file")
    columns: dict[str, Any] = {"action": "extend", "type": _list, "default": [], "metavar": "A,B"}
    add("--drop", **columns, help="columns to leave out, by name or by position from 0")
    add(
        "--keep", **columns, help="columns that are coordinates, though they look like ids or times"
    )
    add("--transpose", action="store_true", help="the file has a point to a column")

    add = parser.add_argument_group("text files (needed only where a message asks)").add_argument
    add("--header", action=argparse.BooleanOptionalAction, help="the first row names the columns")
    add("--index", action=argparse.BooleanOptionalAction, help="the first column labels the rows")
    add("--delimiter", type=lambda text: text.replace(r"\t", "\t"), metavar="C", help="as in ';'")
    add("--decimal", metavar="C", help="the decimal mark, '.' or ','")
    add("--skip-rows", type=_count, default=0, metavar="N", help="lines to pass over at the top")
    add("--skip-missing", action="store_true", help="leave out rows that have a missing cell")
    add("--encoding", default="utf-8", metavar="NAME", help="default: utf-8")
    return parser


def _path(text: str) -> Path:
    return Path(text).expanduser()


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 up")
    return int(text)


def _jobs(text: str) -> int:
    if not text.removeprefix("-").isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(
            f"{text!r} is not a number of threads, or -1 for all cores"
        )
    return int(text)


def _numbers(text: str) -> list[float]:
    """Numbers between commas, each perhaps a multiple of pi.

    >>> _numbers("0, 1.5, 2pi")
    [0.0, 1.5, 6.28...]
    """
    try:
        return [
            float(item[:-2].rstrip("*") or 1) * np.pi if item.endswith("pi") else float(item)
            for item in _list(text)
        ]
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is not numbers between commas") from None


def _period(text: str) -> float | list[float]:
    return _numbers(text) if "," in text else _numbers(text)[0]


def _list(text: str) -> list[str]:
    return [item.strip() for item in text.split(",")]


def _joined(argv: Sequence[str]) -> list[str]:
    """Join each list of columns to its flag, since argparse would take -2,-1 for another flag."""
    words = iter(argv)
    return [f"{word}={next(words, '')}" if word in ("--drop", "--keep") else word for word in words]


def _check_outputs(source: Path, plot: Path | None, pointwise: Path | None, *, force: bool) -> None:
    """Refuse, before any work, an output that cannot be written or would destroy data."""
    source.stat()
    for output in filter(None, [plot, pointwise]):
        if output.exists() and output.samefile(source):
            raise ValueError(f"{output} is the input, and would be overwritten. Name another file.")
        check_output(output, force=force)
    if plot and pointwise and plot.resolve() == pointwise.resolve():
        raise ValueError(f"--plot and --pointwise both name {plot}. Give each its own file.")
    if plot and plot.suffix.lower() not in PICTURES:
        raise ValueError(f"The plot's name must end in .png, .pdf or .svg, unlike {plot}.")


def _picture(result: Estimate, kind: str) -> bytes:
    from matplotlib.figure import Figure

    figure, buffer = Figure(layout="constrained"), io.BytesIO()
    result.plot(ax=figure.add_subplot())
    figure.savefig(buffer, format=kind, dpi=150)
    return buffer.getvalue()


def _table(local: PointwiseEstimate, filled: Bools) -> bytes:
    """The answers as CSV, with an empty row for each of the file's, so that the two line up."""
    frame = local.to_frame().set_axis(np.flatnonzero(filled))
    if not filled.all():
        frame = frame.astype(object).reindex(range(len(filled)))
    return frame.to_csv(index=False).encode()


def _as_flag(name: str, value: Any) -> str:
    """An option of `msvd.load` or `msvd.estimate`, as it is typed on the command line.

    >>> _as_flag("header", False), _as_flag("skip_rows", 2), _as_flag("drop", ["my id", 3])
    ('--no-header', '--skip-rows 2', "--drop 'my id,3'")
    """
    flag = name.replace("_", "-")
    if isinstance(value, bool):
        return f"--{flag}" if value else f"--no-{flag}"
    words = value if isinstance(value, list) else [value]
    return f"--{flag} {shlex.quote(','.join(map(str, words)))}"


def _refuse(message: str) -> int:
    print(f"msvd: {message}", file=sys.stderr)
    return 2
