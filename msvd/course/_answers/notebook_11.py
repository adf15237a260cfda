from msvd.course._marking import Choice, Formula, Number

ANSWERS = {
    "11.1": {"dimension": Number(3, mistakes={2: "The brightness is free too."})},
    "11.2": {"dimension": Number(1), "sigma": Number(1 / 64, rtol=0.1)},
    "11.3": {"with_100": Choice("lower", ["lower", "higher", "same"])},
    "11.4": {
        "formula": Formula(
            "1 / (i * (i + 1))", {"1 / i**2": "That is only its limit for large i."}
        ),
        "dimension": Number(50, mistakes={1: "That counts only the strongest direction."}),
    },
}
