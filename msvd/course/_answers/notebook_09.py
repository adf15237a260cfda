from msvd.course._marking import Choice, Number

ANSWERS = {
    "9.1": {
        "variance": Number(
            0.1, rtol=0.02, mistakes={1 / 9: "A 9-sphere spans more than 9 directions."}
        ),
        "sigma": Number(0.669, rtol=0.02, mistakes={0.447: "That is sigma squared."}),
    },
    "9.2": {
        "answers": Number([5.3, 26], rtol=0.1),
        "cured": Choice("noise", ["noise", "dimension"]),
    },
    "9.3": {
        "power": Number(-2 / 11, rtol=0.02, mistakes={-1 / 11: "That is the power for r."}),
        "digits": Number(5.3, atol=0.7),
    },
}
