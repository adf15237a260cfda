from msvd.course._marking import Formula, Number

ANSWERS = {
    "3.1": {
        "share": Formula("r**2 / (4 * R**2)"),
        "mean_depth": Formula("r**2 / (4 * R)", {"r**2 / (2 * R)": "That is the rim's depth."}),
    },
    "3.2": {"cube": Number(0.564, atol=0.008), "gaussian": Number(0.268, atol=0.008)},
    "3.3": {"limit": Number(0.3634, atol=0.004, mistakes={1: "The height has a mean."})},
}
