from msvd.course._marking import Number

ANSWERS = {
    "13.1": {
        "curvatures": Number(
            [2, -1], rtol=0.1, mistakes={(1, -0.5): "The height is half of II(t, t)."}
        )
    },
    "13.2": {
        "circles": Number(0, atol=0.02),
        "sphere": Number(0.25, rtol=0.05, mistakes={0.5: "That is one principal curvature."}),
    },
    "13.3": {
        "circle": Number(1 / 360, rtol=0.08),
        "per_halving": Number(
            0.02888, rtol=0.03, mistakes={1 / 24: "A halving changes ln r by ln 2."}
        ),
    },
}
