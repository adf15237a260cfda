from msvd.course._marking import Choice, Formula, Number

ANSWERS = {
    "5.1": {
        "points": Number(800, atol=1, mistakes={400: "The threshold is a square root."}),
        "eigenvalue": Number(1.6875, atol=0.08, mistakes={1.5: "That is the true variance."}),
    },
    "5.2": {
        "sigma": Number(0.3, rtol=0.02, mistakes={0.255: "The bulk's median is under its mean."})
    },
    "5.3": {
        "variance": Formula("y + 1 / 4", {"y": "The true variances have a spread of their own."}),
        "fooled": Choice(True),
    },
}
