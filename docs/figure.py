"""Draw the README's picture: python docs/figure.py"""

from pathlib import Path

from matplotlib.figure import Figure

import msvd

if __name__ == "__main__":
    X = msvd.datasets.sphere(k=9, n=1000, D=100, sigma=0.1)
    figure = Figure(figsize=(8, 3.9), layout="constrained")
    ax = msvd.multiscale_svd(X).plot(msvd.estimate(X), ax=figure.add_subplot())
    ax.set_title("1000 points on a 9-sphere in 100 dimensions, with noise as long as its radius")
    figure.savefig(Path(__file__).with_name("sphere.png"), dpi=110)
