"""Reading a report's page and figures."""

import re
from html import unescape
from xml.etree import ElementTree


def page_of(result):
    return (result.folder / "report.html").read_text("utf-8")


def without_markup(html):
    return " ".join(unescape(re.sub("<[^>]*>", "", html)).split())


def prose_of(result):
    return without_markup(page_of(result))


def figures_of(result):
    return {path.stem for path in (result.folder / "figures").glob("*.png")}


def texts_of(result, figure):
    root = ElementTree.parse(result.folder / "figures" / f"{figure}.svg").getroot()
    return [each.text.removeprefix("\u200b") for each in root.iterfind(".//{*}text")]
