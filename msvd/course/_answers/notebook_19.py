from msvd.course._marking import Choice, Number

ANSWERS = {
    "19.1": {"euclidean": Number(3), "cosine": Number(2)},
    "19.2": {"still_falls": Choice(True)},
    "19.3": {
        "true_dimension": Number(5, mistakes={3: "Can the layer be undone?"}),
        "fractional": Number(3, atol=0.4),
        "points": Number(7e6, rtol=0.5),
    },
}
