"""Text tables, as people really save them."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal

from msvd import load
from msvd._input.files import tables

pytestmark = pytest.mark.filterwarnings("error")

X = (np.random.default_rng(0).standard_normal((12, 3)) * 1000).round(2)
FRAME = pd.DataFrame(X, columns=list("xyz"))
BODY = FRAME.to_csv(index=False, header=False, lineterminator="\n")
CLEAN = "x,y,z\n" + BODY
NAMES = [f"sample {i}" for i in range(12)]
LONG = CLEAN + BODY * 30  # 373 lines, which is past those that set the layout


def lines(form, body=BODY):
    return "".join(form.format(line, i=i) + "\n" for i, line in enumerate(body.splitlines(), 1))


def grouped(marks):
    text = FRAME.to_csv(sep="\t", index=False, float_format="{:,.2f}".format)
    return text.translate(str.maketrans(",.", marks))


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "points.csv"

    def run(text, **options):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return load(path, **options)

    return run


SAME = {
    "header": CLEAN,
    "no header": BODY,
    "byte-order mark": "\ufeff" + BODY,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": BODY.rstrip(),
    "Windows-1252": ("é,µ,°\n" + BODY).encode("cp1252"),
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "aligned with spaces": lines("  {} ", CLEAN.replace(",", "   ")),
    "padded cells": CLEAN.replace(",", " , "),
    "decimal commas": FRAME.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal commas": FRAME.to_csv(index=False, decimal=","),
    "thousands by commas": grouped(",."),
    "thousands by points": grouped(".,"),
    "thousands by spaces": grouped("\N{NO-BREAK SPACE},"),
    "typeset minus": BODY.replace("-", "\N{MINUS SIGN}"),
    "all quoted": FRAME.to_csv(index=False, quoting=1),
    "names with delimiters": '"a;b","c,\nd",e\n' + BODY,
    "blank lines": "\n\n" + CLEAN.replace("\n", "\n \n"),
    "empty rows": ",,\n" + CLEAN + ",,\n\t,\t,\n",
    "trailing delimiters": lines("{},", CLEAN),
    "trailing delimiters below the header": "x,y,z\n" + lines("{},"),
    "empty first column": lines(",{}", CLEAN),
    "title": "My points,,\nSaved on 1 May\n\n" + CLEAN,
    "units": "x,y,z\nmm,mm,s\n" + BODY,
    "comments": "# run 7, 12 points\n# x,y,z\n" + BODY,
    "numpy's header": "# x y z\n" + BODY.replace(",", " "),
    "pandas' index": FRAME.to_csv(),
    "comment over an index": "# run 7, day 2, arm 1, left\n" + FRAME.set_axis(NAMES).to_csv(),
    "pandas' index twice": FRAME.reset_index(names="Unnamed: 0").to_csv(),
    "shuffled index": FRAME.set_axis(np.arange(12) * 7 % 12).to_csv(),
    "index of whole floats": FRAME.set_axis(np.arange(12.0)).to_csv(),
    "text index": FRAME.set_axis(NAMES).to_csv(),
    "pandas' default names": pd.DataFrame(X).to_csv(index=False),
    "pandas' defaults": pd.DataFrame(X).to_csv(),
    "default names, text index": pd.DataFrame(X, NAMES).to_csv(),
    "numbers as names, index": pd.DataFrame(X, columns=[400.5, 410, 420]).to_csv(),
    "comments without a space": "#run 7 of 12\n%by hand\n" + BODY.replace(",", " "),
    "comments between rows": CLEAN.replace("\n", "\n# step 5 done\n"),
    "GROMACS": '# gmx 2023\n@ title "a b"\n@TYPE xy\n' + BODY.replace(",", " "),
    "PLUMED, restarted": lines("#! FIELDS x y z\n#! SET min_x -pi\n {}", BODY.replace(",", " ")),
    "Fortran's exponents": BODY.replace(",", "D+00 ").replace("\n", "D+00\n"),
    "a title above numbers": "Run A\n" + BODY,
    "a sentence above numbers": "Points of the first run\n" + BODY.replace(",", " "),
    "a numeric second header": "x,y,z\n0,1,2\n" + BODY,
    "two levels of names": "a,a,b\n0,1,0\n" + BODY,
    "two levels, and an index": FRAME.set_axis([[*"aab"], [5, 9, 5]], axis=1).to_csv(),
    "units under numbers": "0,1,2\nmm,mm,s\n" + BODY,
    "R's write.table": '"x" "y" "z"\n' + lines('"{i}" {}', BODY.replace(",", " ")),
}


@pytest.mark.parametrize("name", SAME)
def test_other_spellings_give_the_clean_result(read, name):
    assert_array_equal(read(SAME[name]), X)


# The text, what the refusal says, and the options with which it gives X.
DECIDED = {
    "text column": (FRAME.assign(id=NAMES).to_csv(index=False), r"drop=\['id'\]", {"drop": "id"}),
    "text without a header": (lines("a,{}"), r"column 0; line 1 has 'a'", {"drop": 0}),
    "empty column": ("x,y,z,w\n" + lines("{},"), "column 'w'", {"drop": ["w"]}),
    "row numbers": (lines("{i},{}"), "column 0 counts the rows", {"index": True}),
    "named row numbers": ("id,x,y,z\n" + lines("{i},{}"), "'id' counts", {"drop": "id"}),
    "index and row numbers": (FRAME.reset_index().to_csv(), "'index' counts", {"drop": "index"}),
    "row numbers under #": ("#,x,y,z\n" + lines("{i},{}"), "'#' counts", {"index": True}),
    "index of fractions": (FRAME.set_axis(X[:, 0]).to_csv(), "index=True", {"index": True}),
    "years as names": ("90000,90001,90002\n" + BODY, "line 1.*header=True", {"header": True}),
    "names and numbers": ("x,5,7\n" + BODY, "line 1, has 'x'", {"header": True}),
    "numbers as a title": ("1,2,3,4,5\n" + CLEAN, "skip_rows=1", {"skip_rows": 1}),
    "too few names": ("x,y\n" + BODY, "names 2 of 3", {"skip_rows": 1}),
    "shuffled ids": ("id,x,y,z\n" + lines("{i}7,{}"), "'id' ", {"drop": "id"}),
    "a clock": (
        "#! FIELDS time x y z\n" + lines("{i}0.5 {}").replace(",", " "),
        "clock",
        {"drop": "time"},
    ),
    "years under names": ("x,y,z\n90000,90001,90002\n" + BODY, "line 2", {"skip_rows": 2}),
    "a count of points": ("12\n" + BODY, "skip_missing", {"skip_missing": True}),
    "missing cells": (CLEAN + "1,NA,3\n,?,4\n", "2 lines", {"skip_missing": True}),
    "labels that start with #": (lines("#{i}a,{}"), "no numbers in column 0", {"drop": 0}),
    "a label like a comment": ("n,x,y,z\n" + lines("# {i},{}"), "column 'n'", {"drop": "n"}),
    "a comma in a name": ('"a,b",x,y,z\n' + lines("u,{}"), r"drop=\[0\]", {"drop": 0}),
    "UTF-16": (CLEAN.encode("utf-16"), "encoding='utf-16'", {"encoding": "utf-16"}),
    "colons": (CLEAN.replace(",", ":"), "delimiter=':'", {"delimiter": ":"}),
}


@pytest.mark.parametrize("name", DECIDED)
def test_an_option_decides_what_is_ambiguous(read, name):
    text, message, options = DECIDED[name]
    with pytest.raises(ValueError, match=message):
        read(text)
    assert_array_equal(read(text, **options), X)


@pytest.mark.parametrize(
    ("text", "message", "options", "first"),
    [
        ("0,1,2\n5,3,8\n4,4,1\n", "header or a point", {"header": False}, [0, 1, 2]),
        ("0,1\n0.1,0.995\n0.2,0.98\n", "header or a point", {"header": False}, [0, 1]),
        ("1,234;5,678\n2,500;3,125\n", "column 0: '1,234'", {"decimal": ","}, [1.234, 5.678]),
        ("0\n7\n3\n", "header or a point", {"header": False}, [0]),
        ("1.234;7\n987;9\n", "column 0: '1.234'", {"decimal": "."}, [1.234, 7]),
        (lines("{i},{}"), "counts the rows", {"index": False}, [1, *X[0]]),
    ],
)
def test_the_other_reading_can_be_chosen(read, text, message, options, first):
    with pytest.raises(ValueError, match=message):
        read(text)
    assert_array_equal(read(text, **options)[0], first)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "\n1,,3\n", "line 15, column 'y': the cell is missing"),
        (CLEAN + "1,2\n", "line 14, column 'z': the cell is missing"),
        (LONG + "1,NA,3\n4,5,?\n", "line 374, column 'y': 'NA' .* 2 lines in all"),
        (LONG + "1,2,1_000\n", "line 374, column 'z': '1_000'"),
        (LONG + "1,2,3,4\n", "line 374, has 4 cells"),
        (CLEAN + "1,2,3,4\n", "line 14, has 4 cells"),
        (CLEAN + CLEAN, "line 14, column 'x': 'x'"),
        (BODY + "1,inf,3\n", r"line 13, column 1 \(counting from 0\)"),
        ("nan,nan,nan\n" + BODY, "line 1, column 0"),
        (CLEAN + '1,"2,5",3\n', "line 14.*decimal mark"),
        (LONG + '1,"2,3\n', "quotes"),
        ("x\n1,5\n2,25\n1,75\n", "names 1 of 2"),
        ("1,2\n3," + "9" * 400, "points.csv"),
        ("x,y,z\n", "no rows"),
        ("\n\n", "no rows"),
        ("", "empty"),
    ],
    ids=lambda value: value[-12:],
)
def test_faults_are_named_by_place(read, text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


@pytest.mark.parametrize("name", DECIDED)
def test_following_the_first_advice_gives_the_points(read, name):
    with pytest.raises(ValueError, match=DECIDED[name][1]) as caught:
        read(DECIDED[name][0])
    _, option, value = caught.value.args[0].ways_out[0]
    assert_array_equal(read(DECIDED[name][0], **{option: value}), X)


def test_only_missing_cells_are_skipped(read):
    for text, message in [
        (CLEAN + "1,NA,3\n1,2,oops\n", "line 15, column 'z': 'oops'"),
        ("x,y\n1,\n2,\n", "no numbers in column 'y'"),
        ("x,y\n1,\n,2.5\n", "line 2, column 'y'"),
    ]:
        with pytest.raises(ValueError, match=message):
            read(text, skip_missing=True)


def test_a_clock_can_be_kept_without_the_index(read):
    text = FRAME.assign(t=np.arange(12) / 4).to_csv()
    with pytest.raises(ValueError, match=r"drop=\['t'\].*keep=\['t'\]"):
        read(text)
    assert_array_equal(read(text, keep="t"), np.column_stack([X, np.arange(12) / 4]))


@pytest.mark.parametrize("first", ["0,0,0", "1,1,1", "1,0,0", "0,1,5"])
@pytest.mark.parametrize("header", ["", "x,y,z\n", "# x,y,z\n"])
def test_a_first_point_of_whole_numbers_is_a_point(read, header, first):
    assert_array_equal(read(f"{header}{first}\n{BODY}")[1:], X)


@pytest.mark.parametrize("index", [False, True])
def test_a_series_under_its_default_name(read, index):
    assert_array_equal(read(pd.Series(X[:, 0]).to_csv(index=index)), X[:, :1])


def test_a_zero_under_a_name_is_a_point(read):
    assert_array_equal(read("x\n0\n0.5\n0.75\n"), [[0], [0.5], [0.75]])
    assert_array_equal(read(",x,y,\na,0,0,\nb,0.5,0.75,\n"), [[0, 0], [0.5, 0.75]])


@pytest.mark.parametrize("encoding", ["UTF-8", "utf8", "utf-8-sig", "utf-16-le"])
def test_a_byte_order_mark_costs_no_row(read, encoding):
    text = ("\ufeff" + BODY).encode(encoding.removesuffix("-sig"))
    assert_array_equal(read(text, encoding=encoding), X)


@pytest.mark.parametrize("decimal", ".,")
def test_tiny_numbers_without_an_exponent_are_exact(read, decimal):
    tiny = X * 1e-25
    text = "\n".join(";".join(map(np.format_float_positional, row)) for row in tiny)
    assert_array_equal(read(text.replace(".", decimal)), tiny)


def test_integers_that_a_float_would_round_are_refused(read):
    with pytest.raises(ValueError, match=r"2\^53 in column 'b'"):
        read(f"a,b\n0.5,{2**60}\n1.5,{2**60 + 1}\n")


def test_pixels_under_default_names(read):
    pixels = np.random.default_rng(0).integers(0, 256, (20, 16))
    assert_array_equal(read(pd.DataFrame(pixels).to_csv(index=False)), pixels)


def test_one_column_and_truth_values(read):
    assert_array_equal(read("x\n1.5\n\n2\n"), [[1.5], [2]])
    assert_array_equal(read("True,2.5\nFalse,3\n"), [[1, 2.5], [0, 3]])


def test_columns_are_dropped_before_transposing(read):
    assert_array_equal(read(CLEAN, drop=["x", -1], transpose=True), X[:, [1]].T)
    with pytest.raises(ValueError, match=r"no column 'w'.*'x', 'y', 'z'.*0 to 2"):
        read(CLEAN, drop="w")
    with pytest.raises(ValueError, match="Drop fewer"):
        read(CLEAN, drop=range(3))


@given(
    values=arrays(float, (5, 3), elements=st.floats(-1e100, 1e100), unique=True),
    style=st.sampled_from([(",", "."), ("\t", "."), (";", "."), (";", ",")]),
    index=st.booleans(),
)
def test_what_pandas_writes_comes_back(read, values, style, index):
    text = pd.DataFrame(values, columns=list("abc")).to_csv(
        sep=style[0], decimal=style[1], index=index
    )
    assert_array_equal(read(text), values)


@settings(max_examples=150)
@given(st.lists(st.sampled_from([*'01,;\t"# .-x\n\n\r', "2.5", "3,4\n", "nan"])).map("".join))
def test_any_text_is_read_or_refused_by_name(read, text):
    try:
        assert np.isfinite(read(text)).all()
    except ValueError as error:
        assert "points.csv" in str(error)


def test_a_long_text_is_not_held_in_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MAX_BYTES_IN_MEMORY", 1000)
    np.savetxt(path := tmp_path / "a.txt", points := np.tile(X, (500, 5)), "%60.2f", header="é")
    tracemalloc.start()
    try:
        found, peak = load(path), tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert_array_equal(found, points)
    assert peak < path.stat().st_size


@pytest.mark.parametrize("value", [0, "infer"])
@pytest.mark.parametrize("name", ["header", "index", "transpose", "skip_missing"])
def test_a_switch_in_the_manner_of_pandas_is_refused(read, name, value):
    with pytest.raises(TypeError, match=f"{name} must be True"):
        read(BODY, **{name: value})


def test_options_that_do_not_apply_are_refused(read):
    for options in [{"array": "X"}, {"delimiter": ",,"}, {"decimal": "x"}, {"encoding": "morse"}]:
        with pytest.raises(ValueError, match=repr(*options.values())):
            read(CLEAN, **options)
