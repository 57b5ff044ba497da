"""The studies that come with ddmlab."""

from importlib.resources import files
from pathlib import Path

import yaml

SHIPPED = Path(str(files("ddmlab_studies")))


def studies_without_downloads() -> list[Path]:
    paths = sorted(SHIPPED.rglob("*.yaml"))
    return [path for path in paths if "data" not in yaml.safe_load(path.read_text())]
