"""The page's templates. Everything in them is escaped."""

import re
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape


def render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader("ddmlab.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(prose=_prose, title_of=_title_of)
    return environment.get_template(template).render(values)


def _title_of(caption: str) -> str:
    return caption.partition(". ")[0].removesuffix(".")


def _prose(text: str) -> Markup:
    """Text with the names that stand between backticks set as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(text))))
