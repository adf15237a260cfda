from msvd.course._marking import Number

ANSWERS = {
    "15.1": {"distance": Number(0.4, atol=0.01), "share": Number(0.29, atol=0.012)},
    "15.2": {"radius": Number(0.615, atol=0.015)},
    "15.3": {"degrees": Number(65, atol=1, mistakes={1.14: "That is in radians."})},
}
