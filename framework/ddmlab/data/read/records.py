"""JSON files, which hold a record for each trial."""

import json
from typing import Any

import pandas as pd

from ddmlab.errors import UserError


def read_json(text: str) -> pd.DataFrame:
    """Records, in one document or one to a line, perhaps wrapped in an object."""
    documents, text, end = [], text.strip(), 0
    try:
        while end < len(text):
            document, end = json.JSONDecoder().raw_decode(text, end)
            documents.append(document)
            while text[end : end + 1].isspace():
                end += 1
    except (ValueError, RecursionError) as error:
        raise UserError(f"This is not valid JSON ({error}). Mend it, or save it again.") from None
    records = []
    for document in documents:
        if isinstance(document, dict):
            lists = [value for value in document.values() if _are_records(value)]
            shared = {key: value for key, value in document.items() if not _are_records(value)}
            document = [shared | each for each in lists[0]] if len(lists) == 1 else [document]
        if not _are_records(document):
            raise UserError('JSON must hold a record per trial, as in [{"rt": 0.5, …}, …].')
        records += document
    frame = pd.json_normalize(records)
    return frame.map(lambda cell: str(cell) if isinstance(cell, list) else cell)


def _are_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(x, dict) for x in value)
