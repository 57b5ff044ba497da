"""python -m benchmarks, which needs the extra [bench]."""

from collections.abc import Iterable
from importlib.metadata import version

import click

from benchmarks.machine import hardware
from benchmarks.rows import ROWS
from benchmarks.rows.row import HEADINGS

_PACKAGES = "ddmlab", "pyddm", "hddm-wfpt", "ssm-simulators", "numpy", "pandas"
_WIDTHS = 32, 7, 30, 14, 8, 3, 24, 20


@click.command(epilog=f"NAMES: {', '.join(ROWS)}.")
@click.argument("names", nargs=-1, type=click.Choice(list(ROWS)), metavar="[NAMES]...")
def main(names: tuple[str, ...]) -> None:
    """Time ddmlab beside its peers, and exit with 1 if a goal is missed.

    All the rows together take about ten minutes. Leave the machine idle meanwhile.
    """
    click.echo(f"{hardware()}.\n{', '.join(f'{name} {version(name)}' for name in _PACKAGES)}.")
    click.echo("CPU times, with BLAS on one thread. Y is one prediction by PyDDM, collapsing.\n")
    _print(HEADINGS)
    _print("-" * width for width in _WIDTHS)
    met = []
    for name in names or ROWS:
        for row in ROWS[name]():
            _print(row.cells())
            met.append(row.met)
    click.echo(f"\n{sum(met)} of {len(met)} goals are met.")
    raise SystemExit(0 if all(met) else 1)


def _print(cells: Iterable[str]) -> None:
    """A line of a Markdown table."""
    padded = (cell.ljust(width) for cell, width in zip(cells, _WIDTHS, strict=True))
    click.echo(f"| {' | '.join(padded)} |")


if __name__ == "__main__":
    main()
