from msvd.course._marking import Number

ANSWERS = {
    "1.1": {
        "tangent": Number(2, mistakes={3: "That is the rank."}),
        "curvature": Number(1),
        "noise": Number(27),
    },
    "1.2": {
        "tangent": Number(0.0173, rtol=0.03, mistakes={0.173: "The noise SSV is sigma squared."}),
        "curvature": Number(0.259, rtol=0.03, mistakes={0.819: "The noise SSV is sigma squared."}),
    },
    "1.3": {
        "without_noise": Number(2, rtol=0.05, mistakes={1.41: "Square the distance."}),
        "with_noise": Number(4, rtol=0.05, mistakes={3: "Both points are noisy."}),
    },
    "1.4": {
        "radius": Number(1.095, rtol=0.015, mistakes={1.2: "That is its square."}),
        "dimension": Number(10),
    },
}
