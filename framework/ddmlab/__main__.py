"""`python -m ddmlab`."""

from ddmlab.cli import main

if __name__ == "__main__":
    main(prog_name="ddmlab")
