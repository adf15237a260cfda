"""CPU time of the derivations and of the float formulas: python benchmarks/theory_timing.py

Each case runs in a fresh process, so that no cache helps it. Imports are not counted.
"""

import subprocess
import sys

SETUP = """
import time
import numpy as np
import sympy as sp
from theory import *
x, y = sp.symbols("x y")
a, b, c = sp.symbols("a b c")
forms = np.random.default_rng(0).normal(size=(1000, 10, 10))
start = time.process_time()
"""

CASES = [
    "sphere_series(order=10)",
    "sphere_series(order=20)",
    "hypersurface_formula(order=10)",
    "curve_series(kappa, tau, order=6, curvature_derivatives=[a, b])",
    "patch_series([sp.exp(x) - 1 - x, x**3], [x], order=6)",
    "patch_series([x**2 + x*y + y**3, x*y - y**2, x**2 + y**4], [x, y], order=6)",
    "patch_series([a*x**2 + b*x*y + c*y**2 + x**3], [x, y], order=6)",
    "patch_ssv([x**2 + x*y + y**3], [x, y], r=0.5)",
    "sphere_ssv(1000, np.linspace(0, 2, 10_000))",
    "leading_ssv(forms + forms.mT, r=0.001)",
]

if __name__ == "__main__":
    for case in CASES:
        script = f"{SETUP}{case}\nprint(time.process_time() - start)"
        seconds = float(subprocess.check_output([sys.executable, "-c", script]))
        print(f"{seconds:7.3f} s  {case}")
