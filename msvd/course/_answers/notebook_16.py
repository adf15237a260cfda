from msvd.course._marking import Number

ANSWERS = {
    "16.1": {
        "cube": Number([6, 6, 6]),
        "sphere": Number(
            [6, 6, 5], mistakes={(5, 5, 5): "The first two count the curvature direction too."}
        ),
    },
    "16.2": {
        "bound": Number(
            3,
            mistakes={
                5: "Is that gap over half the largest?",
                1: "Take the highest dominant gap, not the largest.",
            },
        ),
        "stretched": Number(1),
    },
    "16.3": {
        "points": Number(75.5, atol=1, mistakes={69: "K counts the curvature direction too."}),
        "radius": Number(1.3, atol=0.02),
    },
}
