"""Runs the code of the README and of every page in docs/, and follows their links.

Each page runs in an empty folder, and its fenced blocks are taken in order:

- A block whose first line is a comment with just a file's name, such as `# study.yaml`, is written
  to that file, which later Python blocks may import.
- Other `python` blocks are run, and share their names, as the cells of a notebook do.
- In `console`, `sh` and `bash` blocks, each `ddmlab ...` or `pytest test_...` line is run, with or
  without `$ ` before it, and must succeed. Other lines are not run.
- A block that opens with the word `fragment` after its language, as in ```python fragment, is left
  alone. Use it for what needs the reader's own data, a cluster, or more than a few seconds.

A block inside an HTML comment counts too, and can make a file that a page takes for granted.

`python tests/test_docs.py PAGE...` runs those pages, and replaces each image that their code saves.
"""

import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from textwrap import dedent
from urllib.parse import unquote, urlsplit

import pytest
from click.testing import CliRunner

import ddmlab
import ddmlab.testing
from ddmlab import registry
from ddmlab.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^ *```(\w*)([^\n]*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"# ([\w./-]+\.\w+)\n")
COMMAND = re.compile(r"^(?:\$ )?((?:ddmlab |pytest test_).*)", re.MULTILINE)
CLUSTER = re.compile(r"--scheduler|scheduler=")
LINK = re.compile(r'(?:\]\(|(?:src|href)="|^\[[^]]+\]: +)([^)"\s]+)', re.MULTILINE)
HEADING = re.compile(r"^#+ (.*)", re.MULTILINE)


@pytest.fixture
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("MPLBACKEND", "agg")
    with registry.registered([]):
        yield
    for file in tmp_path.glob("*.py"):
        sys.modules.pop(file.stem, None)
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@pytest.mark.usefixtures("empty_folder")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_the_code_of_a_page_runs(page):
    run_page(page)


def run_page(page):
    text, names = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        language, marks, code = block[1], block[2].split(), dedent(block[3])
        if "fragment" in marks:
            continue
        assert not CLUSTER.search(code), f"This needs a cluster, so mark it as a fragment:\n{code}"
        if named := FILE_NAME.match(code):
            Path(named[1]).parent.mkdir(parents=True, exist_ok=True)
            Path(named[1]).write_text(code[named.end() :], encoding="utf-8")
        elif language == "python":
            lines_before = "\n" * text.count("\n", 0, block.start(3))
            exec(compile(lines_before + code, page, "exec"), names)
        elif language in ("console", "sh", "bash"):
            for line in COMMAND.findall(code.replace("\\\n", " ")):
                run_command(line)


def run_command(line):
    program, *arguments = shlex.split(line, comments=True)
    if program == "ddmlab":
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, f"{line}\n{result.output}"
        print(result.output)
    else:
        done = subprocess.run([sys.executable, "-m", program, *arguments], capture_output=True)
        assert done.returncode == 0, f"{line}\n{done.stdout.decode()}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_the_links_and_images_of_a_page_resolve(page):
    links = LINK.findall(re.sub(r"`[^`\n]*`", "", prose_of(page)))
    assert [link for link in links if not urlsplit(link).scheme and not resolves(link, page)] == []


def resolves(link, page):
    path, _, anchor = unquote(link).partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors_of(target))


def anchors_of(page):
    """As GitHub makes them from the headings."""
    headings = HEADING.findall(prose_of(page))
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def prose_of(page):
    return BLOCK.sub("", page.read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("module", "page"),
    [(ddmlab, "api.md"), (ddmlab.testing, "api.md"), (ddmlab.plot, "figures.md")],
    ids=["ddmlab", "testing", "plot"],
)
def test_the_reference_has_every_public_name(module, page):
    reference = prose_of(ROOT / "docs" / page)
    assert [name for name in module.__all__ if not re.search(rf"`{name}\b", reference)] == []


def redraw(page):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        run_page(page)
        for link in LINK.findall(prose_of(page)):
            if link.endswith(".png") and Path(Path(link).name).exists():
                shutil.copy(Path(link).name, page.parent / link)


if __name__ == "__main__":
    for name in sys.argv[1:]:
        redraw(Path(name).resolve())
