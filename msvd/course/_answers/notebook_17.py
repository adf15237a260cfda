from msvd.course._marking import Number

ANSWERS = {
    "17.1": {
        "dimension": Number(
            1, mistakes={2: "A ring spans a plane, but how many numbers give a place on it?"}
        ),
        "components": Number(2, mistakes={1: "The curve is closed."}),
    },
    "17.2": {"dimension": Number(2), "sigma": Number(3, rtol=0.15)},
    "17.3": {
        "rational": Number(1, mistakes={2: "This signal repeats."}),
        "irrational": Number(
            2, mistakes={1: "Think of the set that the path fills in the long run."}
        ),
    },
}
