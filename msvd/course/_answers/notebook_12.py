from msvd.course._marking import Number

ANSWERS = {
    "12.1": {
        "dimension": Number(2),
        "rank": Number(4, mistakes={6: "Two of the links now turn together."}),
    },
    "12.2": {"dimension": Number(3), "sigma": Number(2, rtol=0.1)},
    "12.3": {"column": Number(4, mistakes={5: "Count from 0."}), "dimension": Number(3)},
    "12.4": {
        "first_link": Number(1),
        "middle_link": Number(2, mistakes={3: "Does the last joint move it?"}),
        "last_link": Number(3, mistakes={1: "All three joints move it."}),
    },
}
