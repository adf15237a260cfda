from msvd.course._marking import Formula

ANSWERS = {
    "4.1": {
        "least": Formula("r**4 / 12", {"r**4 / 6": "Does the SSV rise or fall with H squared?"}),
        "greatest": Formula("r**4 / 6"),
    },
    "4.2": {"leading_term": Formula("r**6 / 8", {"r**6 / 4": "Average over the angle too."})},
    "4.3": {"most": Formula("k * (k + 1) / 2", {"k**2": "The forms x y and y x are the same."})},
}
