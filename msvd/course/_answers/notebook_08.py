from msvd.course._marking import Formula, Number

ANSWERS = {
    "8.1": {"equations": Number(8), "dimension": Number(8, mistakes={16: "That is the rank."})},
    "8.2": {
        "mean_for_5": Number(
            1.57,
            rtol=0.08,
            mistakes={0.785: "Square the singular values.", 1.33: "Subtract the mean point."},
        ),
        "mean_for_50": Number(0.363, rtol=0.1, mistakes={0.182: "Square the singular values."}),
    },
    "8.3": {"radii": Number([0.525, 1.152], atol=0.03)},
    "8.4": {
        "formula": Formula(
            "1 - (1 - 2 * epsilon)**k",
            {
                "(1 - 2 * epsilon)**k": "That is the share far from the surface.",
                "1 - (1 - epsilon)**k": "Each coordinate has two faces.",
            },
        ),
        "share": Number(0.994, atol=0.005),
    },
}
