from msvd.course._marking import Choice, Formula, Number

ANSWERS = {
    "18.1": {
        "variances": Number(
            [0.255, 0.25], rtol=0.08, mistakes={(0.5, 0.5): "Those are standard deviations."}
        ),
        "evens_out_rare_genes": Choice(False),
    },
    "18.2": {
        "zeros": Number(0.76, atol=0.02, mistakes={76: "Give a share between 0 and 1."}),
        "holds_truth": Choice(True),
    },
    "18.3": {
        "variance": Formula("mu + b**2 * mu**2", {"b**2 * mu**2": "Add the Poisson noise."}),
        "mean": Number(4, rtol=0.05),
    },
}
