"""How far off the times that `ddmlab check` forecasts are, for the shipped studies.

python -m benchmarks.forecasts [STUDY]...
"""

import tempfile
import time
from pathlib import Path

import click

from benchmarks.shipped import studies_without_downloads
from benchmarks.timing import duration
from ddmlab.study.checked import open_study
from ddmlab.study.outline import forecast
from ddmlab.study.running import RunOptions, run_study


@click.command()
@click.argument("studies", nargs=-1)
def main(studies: tuple[str, ...]) -> None:
    for path in map(Path, studies) if studies else studies_without_downloads():
        with open_study(path, None) as study, tempfile.TemporaryDirectory() as out:
            foreseen, began = forecast(study), time.process_time()
            run_study(study, Path(out), RunOptions(jobs=1, report=False))
            taken = time.process_time() - began
        times = f"forecast {duration(foreseen):>8}, took {duration(taken):>8}"
        click.echo(f"{path.stem:24} {times}, {taken / max(foreseen, 1e-3):.2f} times as long")


if __name__ == "__main__":
    main()
