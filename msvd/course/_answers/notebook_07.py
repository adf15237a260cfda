from msvd.course._marking import Choice, Formula, Number

CHANGES = ["more", "fewer"]
ANSWERS = {
    "7.1": {
        "radius": Number(3.354, rtol=0.015, mistakes={2.958: "The centre has noise too."}),
        "points": Number(273, rtol=0.1),
    },
    "7.2": {"same_length": Choice("fewer", CHANGES), "same_sigma": Choice("more", CHANGES)},
    "7.3": {
        "plane_edge": Formula("sigma * sqrt(k + 2)"),
        "sphere_edge": Number(0.632, atol=0.006, mistakes={0.6: "That is the edge of a plane."}),
    },
}
