from msvd.course._marking import Choice, Formula, Number

ANSWERS = {
    "10.1": {
        "apart": Number(2),
        "crossing": Number(1, mistakes={2: "Is there a path from one circle to the other?"}),
    },
    "10.2": {"dimension": Number(2), "reliable": Choice(True), "radius": Number(0.5, rtol=0.05)},
    "10.4": {
        "formula": Formula(
            "3 * rho**2 / 4 + rho / 4",
            {"rho**2 + rho": "Weigh each piece by its share of the points."},
        )
    },
}
