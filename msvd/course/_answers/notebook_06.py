from msvd.course._marking import Choice, Number

VERDICTS = ["sharp", "loose", "inconclusive", "violated"]
ANSWERS = {
    "6.1": {"verdict": Choice("violated", VERDICTS), "power": Number(0.5, atol=0.06)},
    "6.2": {
        "dimensions": Number(310, atol=1, mistakes={109: "That is the printed form's number."}),
        "verdict": Choice("violated", VERDICTS),
    },
    "6.3": {"constant": Number(2**0.5, rtol=0.02, mistakes={2: "That holds, but so does less."})},
    "6.4": {"constant": Number(1, atol=0.01, mistakes={2: "That holds, but so does less."})},
}
