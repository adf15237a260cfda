from msvd.course._marking import Choice, Formula, Number

ANSWERS = {
    "14.1": {
        "sigma": Number(
            0.025,
            rtol=0.1,
            mistakes={
                0.0625: "That is the factor for the variance.",
                0.004: "Fewer coordinates share the same noise.",
            },
        )
    },
    "14.2": {"share": Number(0.6, rtol=0.05), "still_helps": Choice(False)},
    "14.3": {
        "speed": Formula("1 / b", {"1 / b**2": "That is the speed squared."}),
        "curvature": Number(3**0.5, rtol=0.02, mistakes={3: "That is the curvature squared."}),
    },
}
