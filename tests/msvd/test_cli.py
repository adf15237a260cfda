import errno
import json
import os
import signal
import subprocess
import sys
from dataclasses import fields
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

import msvd
from msvd._cli import main

X = msvd.datasets.sphere(2, 200, D=5)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pd.DataFrame(X).to_csv("points.csv")
    np.save("points.npy", X)


@pytest.fixture
def output(capsys):
    def run(line):
        status, printed = main(line.split()), capsys.readouterr()
        assert (status, printed.err) == (0, "")
        return printed.out

    return run


@pytest.fixture
def refusal(capsys):
    def run(line):
        status, printed = main(line.split()), capsys.readouterr()
        assert (status, printed.out) == (2, "")
        return printed.err

    return run


def test_text_says_what_was_read_and_found(output):
    assert output("points.csv").startswith("Read 200 points in 5 columns.\nDimension 2 (reliable)")


def test_json_has_the_fields_and_the_options_reach_the_rule(output):
    found = json.loads(
        output("points.npy --json --method dissertation --max-dimension 3 --seed 5 --jobs -1")
    )
    expected = msvd.estimate(X, method="dissertation", max_dimension=3, random_state=5)
    assert list(found) == [
        field.name for field in fields(msvd.Estimate) if field.name != "fingerprint"
    ]
    assert found == json.loads(json.dumps(expected.to_dict()))


def test_options_reach_the_reader(output):
    np.savez("two.npz", a=X, b=np.column_stack([X.T, np.ones((5, 3))]))
    assert "200 points in 5" in output("--drop=200,201 --drop -1 two.npz --array b --transpose")


def test_lists_of_columns_may_start_with_a_minus(output):
    assert "200 points in 3" in output("points.csv --drop -2,-1")


def test_plot_and_pointwise_files(output):
    assert json.loads(output("points.csv --json --plot a.png --pointwise local.csv"))
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")
    assert pd.read_csv("local.csv")["dimension"].tolist() == [2] * 200
    assert sorted(os.listdir()) == ["a.png", "local.csv", "points.csv", "points.npy"]


@pytest.mark.parametrize(("sep", "width"), [(",", 5), ("\t", 5), (";", 5), (",", 1)])
def test_pointwise_rows_line_up_with_empty_rows(output, sep, width):
    table = pd.DataFrame(X[:, :width]).add_prefix("x")
    table.iloc[[0, 1, 50, 199]] = np.nan
    table.to_csv("gaps.csv", sep=sep, index=False)
    assert "196 points" in output("gaps.csv --pointwise local.csv")
    found = pd.read_csv("local.csv", dtype=str)["dimension"]
    assert found.isna().tolist() == table["x0"].isna().tolist()
    assert found.dropna().str.isdecimal().all()


def test_pointwise_rows_line_up_with_skipped_rows(output, refusal):
    table = pd.DataFrame(X)
    table.iloc[3], table.iloc[7, 2] = np.nan, np.nan
    table.to_csv("gaps.csv")
    assert "with --skip-missing." in refusal("gaps.csv")
    output("gaps.csv --skip-missing --pointwise local.csv")
    assert np.flatnonzero(pd.read_csv("local.csv")["dimension"].isna()).tolist() == [3, 7]


@pytest.mark.parametrize("flag", ["--plot old.png", "--pointwise old.csv"])
def test_a_file_is_replaced_only_with_force(output, refusal, flag):
    old = Path(flag.split()[1])
    old.write_text("dimension,reliable,my notes")
    old.chmod(0o600)
    mode = old.stat().st_mode
    assert "--force" in refusal(f"points.npy {flag}")
    assert old.read_text() == "dimension,reliable,my notes"
    output(f"points.npy {flag} --force")
    assert old.stat().st_size > 1000
    assert old.stat().st_mode == mode


def test_a_file_that_appears_during_the_work_is_not_replaced(refusal, monkeypatch):
    def estimate(X, *options):
        Path("local.csv").write_text("mine")
        return msvd.estimate(X)

    monkeypatch.setattr("msvd._cli.estimate_table", estimate)
    assert "--force" in refusal("points.npy --plot a.png --pointwise local.csv")
    assert Path("local.csv").read_text() == "mine"
    assert not Path("a.png").exists()


def test_a_failed_write_changes_nothing(refusal, monkeypatch):
    for name in ("a.png", "local.csv"):
        Path(name).write_text("earlier")
    monkeypatch.setattr(os, "fsync", Mock(side_effect=[None, OSError(errno.ENOSPC, "Disk full")]))
    assert "local.csv: Disk full" in refusal(
        "points.npy --plot a.png --pointwise local.csv --force"
    )
    assert Path("a.png").read_text() == Path("local.csv").read_text() == "earlier"
    assert len(os.listdir()) == 4


def test_an_output_may_be_a_link(output):
    os.symlink("real.csv", "link.csv")
    output("points.npy --pointwise link.csv")
    assert Path("link.csv").is_symlink()
    assert len(pd.read_csv("real.csv")) == 200


def test_no_output_overwrites_data(refusal):
    before = Path("points.csv").read_bytes()
    os.link("points.csv", "hard.png")
    os.symlink("points.csv", "soft.csv")
    for flags in ("--pointwise ./points.csv", "--pointwise soft.csv", "--plot hard.png"):
        assert "is the input" in refusal(f"points.csv {flags} --force")
    assert "exists" in refusal("points.npy --pointwise points.csv")
    assert Path("points.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("absent.csv", "absent.csv: No such file"),
        (".", "Is a directory"),
        ("points.csv --plot no/a.png", "folder that exists"),
        ("points.csv --plot a.txt", "must end in .png"),
        ("points.csv --plot a.png --pointwise a.png", "its own file"),
        ("points.csv --max-dimension 0", "at least 1"),
        ("points.npy --no-header", "leave out --no-header"),
    ],
)
def test_refusals(refusal, line, message):
    assert message in refusal(line)


@pytest.mark.parametrize("flag", ["--jobs 0", "--seed -1"])
def test_bad_numbers_are_refused_by_flag(flag, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(f"points.csv {flag}".split())
    assert "{}: '{}' is not a".format(*flag.split()) in capsys.readouterr().err


def test_words_from_the_file_are_quoted_as_they_are(refusal):
    Path("a.csv").write_text("x,y\n1,2\n3,4\n5,header=True {}\n")
    assert "'header=True {}' is not" in refusal("a.csv")


def test_suggested_flags_work(output, refusal):
    pd.DataFrame(squareform(pdist(X))).assign(name="a").to_csv("d.csv", index=False)
    assert "--drop name." in refusal("d.csv")
    assert "--metric precomputed." in refusal("d.csv --drop name")
    assert "Dimension 2" in output("d.csv --drop name --metric precomputed")


def test_the_module_runs_without_the_heavy_libraries():
    command = [sys.executable, "-X", "importtime", "-m", "msvd", "points.npy"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "Dimension 2" in done.stdout
    assert "numpy" in imported
    assert imported.isdisjoint({"pandas", "matplotlib", "sklearn", "sympy"})


@pytest.mark.skipif(sys.platform == "win32", reason="needs a named pipe and signals")
def test_ctrl_c_ends_the_command_without_a_traceback():
    os.mkfifo("slow.csv")
    command = [sys.executable, "-m", "msvd", "slow.csv", "--pointwise", "out.csv"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as process, open("slow.csv", "w"):
        process.send_signal(signal.SIGINT)  # it has opened the pipe, so it is at work
        assert process.wait(timeout=20) == -signal.SIGINT
        assert process.stderr.read() == b""
    assert not Path("out.csv").exists()


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("--metric cosine --no-time-series", {"metric": "cosine", "time_series": False}),
        ("--period 2pi --time-series", {"period": 2 * np.pi, "time_series": True}),
        ("--period 0,0,1.5,0,0 --sigma 0.01", {"period": [0, 0, 1.5, 0, 0], "sigma": 0.01}),
        ("--scales 0.2,inf", {"scales": (0.2, np.inf)}),
    ],
)
def test_what_the_user_knows_reaches_both_estimators(output, flags, options):
    found = json.loads(output(f"points.npy --json --pointwise local.csv {flags}"))
    assert found == json.loads(json.dumps(msvd.estimate(X, **options).to_dict()))
    local = pd.read_csv("local.csv")
    assert list(local)[:5] == ["dimension", "reliable", "r_min", "r_max", "label"]
    expected = msvd.estimate_pointwise(X, **options).to_frame()
    pd.testing.assert_frame_equal(local, expected)


def test_bad_periods_and_scales_are_refused(refusal):
    assert "X has 5 columns" in refusal("points.npy --period 1,2")
    assert "--metric cosine" in refusal("points.npy --period 1 --metric cosine")
    assert "two increasing radii" in refusal("points.npy --scales 2,1")


def test_notes_call_columns_as_the_file_does(output):
    table = np.random.default_rng(0).normal(size=(500, 6)) * [1, 1, 1e3, 1, 1, 1]
    pd.DataFrame(table, columns=["a", "b", "price", "d", "e", "f"]).to_csv("shop.csv")
    np.save("shop.npy", table)
    assert "column 'price'" in json.loads(output("shop.csv --drop a --json"))["notes"][-1]
    assert "column 2." in json.loads(output("shop.npy --drop 0 --json"))["notes"][-1]
