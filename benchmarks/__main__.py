"""python -m benchmarks, which needs the extra [bench]."""

import compileall
from importlib.metadata import version
from pathlib import Path

import click

import ddmlab
import ddmlab_plugins
from benchmarks import tables
from benchmarks.machine import hardware, instruction_set
from benchmarks.rows import ROWS, SLOW

_PACKAGES = "ddmlab", "pyddm", "hddm-wfpt", "ssm-simulators", "numpy", "pandas"


@click.command(epilog=f"NAMES: {', '.join(ROWS)}.")
@click.argument("names", nargs=-1, type=click.Choice(list(ROWS)), metavar="[NAMES]...")
@click.option(
    "--keep",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Add the timings to this folder, and print the tables of all that it holds.",
)
def main(names: tuple[str, ...], keep: Path | None) -> None:
    """Time ddmlab beside its peers, print the tables of docs/speed.md, and exit with 1 if a goal
    is missed. Leave the machine idle meanwhile.

    With no names, it times all but the slowest rows, in about three minutes.
    """
    for package in (ddmlab, ddmlab_plugins):  # as an installation does, and an editable one may not
        compileall.compile_dir(package.__path__[0], quiet=2)
    click.echo(f"{hardware()}.\n{', '.join(f'{name} {version(name)}' for name in _PACKAGES)}.\n")
    timings, met = tables.Timings(), []
    for name in names or [each for each in ROWS if each not in SLOW]:
        lines = []
        for row in ROWS[name]():
            click.echo(row)
            lines.append(row.line)
            met.append(row.met)
        timings[instruction_set(), name] = lines
        if keep:
            tables.save(timings, keep)
    click.echo(f"\n{sum(met)} of {len(met)} goals are met.\n")
    click.echo(tables.markdown(tables.load(keep) if keep else timings))
    raise SystemExit(0 if all(met) else 1)


if __name__ == "__main__":
    main()
