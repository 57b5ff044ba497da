"""The `ddmlab` command. Each subcommand imports what it needs, so that `--help` is instant."""

from __future__ import annotations

import codecs
import gc
import io
import os
import re
import shlex
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ddmlab.errors import UserError

if TYPE_CHECKING:
    from ddmlab.results.results import Results

_JOBS_FAILED, _MISTAKE, _INTERRUPTED = 1, 2, 130
_PATH = click.Path(path_type=Path)
_SPELLINGS = {
    "−": "-", "–": "-", "±": "+/-", "×": "x", "·": "*", "•": "*", "²": "2", "≤": "<=", "≥": ">=",
    "∞": "inf", "χ": "chi", "Δ": "d", "…": "...", "‘": "'", "’": "'", "“": '"', "”": '"',
}  # fmt: skip
_FILES = 'a file, a folder, or a pattern in quotes such as "data/*.csv"'
_data_option = click.option(
    "--data", metavar="FILE", help=f"Trials to use in place of the study's own: {_FILES}."
)


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """Imports and brief work leave little garbage, yet the search for it takes much time."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


class _Commands(click.Group):
    def main(self, *args: Any, **kwargs: Any) -> Any:
        # On Windows, click would turn even a quoted glob into several arguments.
        return super().main(*args, **kwargs, windows_expand_args=False)

    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except UserError as error:
            click.echo(f"Error: {error}", err=True)
            sys.exit(_MISTAKE)
        except KeyboardInterrupt:
            is_run = context.invoked_subcommand == "run"
            resumes = " Running again resumes from here." if is_run else ""
            click.echo(f"\nStopped.{resumes}", err=True)
            sys.exit(_INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ddmlab", message="%(package)s %(version)s")
def main() -> None:
    """Diffusion models of two-choice decisions, with fixed or collapsing bounds.

    Try `ddmlab run quickstart`, then `ddmlab new study NAME --data FILE`.
    """
    for variable in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(variable, "1")  # nothing here is large; idle threads spin
    codecs.register_error("spelled_out", _spelled_out)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="spelled_out")


def _spelled_out(error: Any) -> tuple[str, int]:
    """ASCII for what a stream cannot hold. A pipe on Windows has no minus sign, for one."""
    text = "".join(_SPELLINGS.get(each, each) for each in error.object[error.start : error.end])
    return text.encode("ascii", "backslashreplace").decode(), error.end


@main.command()
@click.argument("studies", metavar="STUDY...", nargs=-1, required=True)
@_data_option
@click.option(
    "--out",
    type=_PATH,
    metavar="DIR",
    help="The results folder, or the parent of each for several studies. [default: results/STUDY]",
)
@click.option(
    "--jobs",
    type=click.IntRange(1),
    metavar="N",
    help="Worker processes. [default: every core, if the work is long enough to gain]",
)
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
@click.option("--fresh", is_flag=True, help="Forget the stored fits, and compute them again.")
@click.option("--no-report", is_flag=True, help="Write the tables, but no report or figures.")
def run(
    studies: tuple[str, ...],
    data: str | None,
    out: Path | None,
    jobs: int | None,
    scheduler: str | None,
    fresh: bool,
    no_report: bool,
) -> None:
    """Run studies, or resume them.

    A STUDY is a YAML file that names data, models and what to do with them. It may also be the name
    of one that `ddmlab examples` lists, or a folder of studies.
    """
    import logging

    from ddmlab.study.checked import open_study
    from ddmlab.study.outline import data_lines
    from ddmlab.study.running import RunOptions, in_turn, run_study

    if scheduler:
        logging.disable()  # Dask logs tracebacks of troubles that come back as errors anyway
    options = RunOptions(jobs, scheduler, fresh=fresh, report=not no_report)
    failed = False
    for index, (path, folder) in enumerate(in_turn(studies, out, data)):
        with open_study(path, data) as study:
            _show([study.title, *data_lines(study, with_skipped=False)], gap=index > 0)
            result = run_study(study, folder, options)
        _show_result(result, folder, options.report)
        failed |= bool(result.failures)
    if failed:
        sys.exit(_JOBS_FAILED)


@main.command()
@click.argument("studies", metavar="STUDY...", nargs=-1, required=True)
@_data_option
@_without_garbage_collection()
def check(studies: tuple[str, ...], data: str | None) -> None:
    """Check studies and their data, and say what a run would do."""
    from ddmlab.study.checked import open_study
    from ddmlab.study.finder import find_studies
    from ddmlab.study.outline import data_lines, work_lines

    for index, path in enumerate(path for name in studies for path in find_studies(name)):
        with open_study(path, data) as study:
            _show([study.title, *data_lines(study), *work_lines(study)], gap=index > 0)
        click.echo("No mistakes found.")


@main.command()
@click.argument("study")
@_data_option
@click.option("--model", metavar="NAME", help="The model to show. [default: the largest]")
@click.option("--subject", metavar="NAME", help="Whose data to show. [default: the first]")
@click.option("--by", metavar="COLUMN", multiple=True, help="A column that makes the panels.")
def explore(
    study: str, data: str | None, model: str | None, subject: str | None, by: tuple[str, ...]
) -> None:
    """Move a model's parameters with sliders, over its data.

    The sliders start from the fit. Closing the window prints their values.
    """
    from ddmlab.explorer.call import explore

    values = explore(study, data, name=model, subject=subject, by=by or None).values
    _show(f"{label}: {value:.4g}" for label, value in values.items())


@main.command()
@click.argument("folder", metavar="DIR", type=_PATH)
@_without_garbage_collection()
def report(folder: Path) -> None:
    """Write a results folder's report again, with no fitting."""
    from ddmlab.results.folder import REPORT
    from ddmlab.study.running import report_again

    click.echo(f"{report_again(folder).report.text()}\nReport: {folder / REPORT}")


@main.command()
@click.argument("folder", metavar="[DIR]", type=_PATH, required=False)
def examples(folder: Path | None) -> None:
    """List the studies that come with ddmlab, or copy them to DIR."""
    from ddmlab.language.document import Document
    from ddmlab.study.finder import copy_shipped, shipped

    if folder is None:
        titles = {name: Document.read(path).content["title"] for name, path in shipped().items()}
        width = max(map(len, titles))
        _show(f"{name:{width}}  {title}" for name, title in titles.items())
        click.echo("\nRun one with `ddmlab run NAME`, or copy them with `ddmlab examples DIR`.")
        return
    for path, written in copy_shipped(folder).items():
        click.echo(f"Wrote {path}" if written else f"Kept {path}, which is there already")


@main.command()
def plugins() -> None:
    """List the bounds, distributions, solvers and selectors."""
    from ddmlab.study.plugin_list import plugin_lines

    _show(plugin_lines())


@main.group()
def new() -> None:
    """Write a study or a plugin that works, to start from."""


@new.command("study")
@click.argument("name")
@click.option("--data", metavar="FILE", help=f"Trials to write it for: {_FILES}.")
@click.option("--encoding", metavar="NAME", help="The files' encoding, if it is an unusual one.")
def new_study(name: str, data: str | None, encoding: str | None) -> None:
    """Write NAME.yaml: fixed against collapsing bounds.

    At a terminal it asks what the data leave in doubt. Elsewhere it leaves those keys to fill in.
    """
    from ddmlab.study.starter import write_starter

    may_ask = sys.stdin.isatty() and sys.stdout.isatty()
    path, lines, is_ready = write_starter(name, data, encoding, may_ask)
    step = "Look it over, then: ddmlab run" if is_ready else "Edit it, then: ddmlab check"
    _show([f"Wrote {path}", *lines, f"{step} {_quoted(path)}"])


@click.command()
@click.argument("name")
@click.option("--package", is_flag=True, help="Write a package that pip can install, with tests.")
@click.pass_context
def _new_plugin(context: click.Context, name: str, package: bool) -> None:
    """Write a plugin of this kind, called NAME."""
    from ddmlab.study.scaffolds import new_plugin

    _show(f"Wrote {path}" for path in new_plugin(str(context.info_name), name, Path(), package))


new.add_command(_new_plugin, "bound")
new.add_command(_new_plugin, "distribution")


def _quoted(path: Path) -> str:
    """As it must be typed. The Windows command prompt takes single quotes for part of a name."""
    if sys.platform != "win32":
        return shlex.quote(str(path))
    return f'"{path}"' if re.search(r"[^\w.:/\\-]", str(path)) else str(path)


def _show(lines: Iterable[str], gap: bool = False) -> None:
    from ddmlab.report.words import printable

    if gap:
        click.echo()
    click.echo("\n".join(map(printable, lines)))


def _show_result(result: Results, folder: Path, report: bool) -> None:
    from rich.console import Console

    from ddmlab.results.folder import REPORT

    click.echo()
    console = Console(markup=False, emoji=False, highlight=False)
    console.print(result.report.summary(), soft_wrap=not console.is_terminal)
    click.echo()
    jobs, failures = result.run["jobs"], result.failures
    if any(jobs.values()) or failures:
        failed = f", {len(failures):,} failed" if failures else ""
        click.echo(f"Jobs: {jobs['computed']:,} computed, {jobs['reused']:,} reused{failed}")
    click.echo(f"Results: {folder}")
    if report:
        click.echo(f"Report: {folder / REPORT}")
    if failures:
        click.echo("Some jobs failed. run.json lists them all.", err=True)
