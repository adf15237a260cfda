"""`python -m msvd`."""

from msvd.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
