from msvd.course._marking import Formula, Number

ANSWERS = {
    "2.1": {
        "formula": Formula("sqrt(5 * b) / a", {"5 * b / a**2": "That is the curvature squared."}),
        "curvature": Number(0.166, rtol=0.03, mistakes={0.0277: "That is the curvature squared."}),
    },
    "2.2": {
        "first_ssv": Formula("r**2 / 6", {"r**2 / 3": "The curve leaves the ball before x = r."}),
        "second_ssv": Formula("r**2 / 24", {"r**2 / 6": "Take the variance about the mean of y."}),
        "dimension": Number(2, mistakes={1: "Count the SSVs that grow like r squared."}),
    },
    "2.3": {"ratio": Number(4 / 25, rtol=0.01, mistakes={25 / 4: "Divide the other way round."})},
}
