"""Reading a study's YAML, and placing a mistake on its line."""

import math
import random

import pytest

from ddmlab import limits
from ddmlab.errors import UserError
from ddmlab.language.document import Document

STUDY = """\
title: Größe  # a comment
data:
  file: "motion.csv"
  rt_range:
    - 0.2
    - 2.5
models:
  fixed: &base
    noise: 0.1
    parameters: {v: {by: coherence, value: {1: 0.5}}, eta: free}
  loud:
    <<: *base
    noise: 1
"""


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "study.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return Document.read(path)

    return read


@pytest.mark.parametrize(
    "label", ["yes", "no", "on", "off", "010", "0x10", "1_2", "2024-01-02", "1:30", "None", "="]
)
def test_labels_stay_text(read, label):
    assert read(f"{label}: [{label}]").content == {label: [label]}


def test_numbers_and_booleans_are_read(read):
    values = read("a: [1e-3, -.5, +2, 0, 1., .inf, true, FALSE, null, '1']").content["a"]
    assert repr(values) == repr([0.001, -0.5, 2, 0, 1.0, math.inf, True, False, None, "1"])


def test_merged_keys_yield_to_own_keys_and_to_earlier_merges(read):
    content = read("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {x: 3, <<: [*a, *b]}").content
    assert content["c"] == {"x": 3, "y": 1, "z": 2}


@pytest.mark.parametrize(
    "saved",
    [
        STUDY.encode("utf-8-sig"),
        STUDY.replace("\n", "\r\n").encode("utf-16"),
        STUDY.encode("utf-16-be"),
        STUDY.replace("\n", "\r"),
        STUDY.replace(" ", "\xa0"),
        STUDY.replace(": ", ":\t").replace("\n", "\t\n\t\n"),
    ],
    ids=["bom", "notepad", "utf-16-be", "cr", "no-break spaces", "stray tabs"],
)
def test_the_way_a_study_is_saved_makes_no_difference(read, saved):
    assert read(saved).content == read(STUDY).content


@pytest.mark.parametrize(
    ("at", "place"),
    [
        (("data", "rt_range", 1), "study.yaml:6"),
        (("data", "not written", "deeper"), "study.yaml:2"),
        (("models", "loud", "noise"), "study.yaml:13"),
        (("models", "loud", "parameters", "v", "value", "1"), "study.yaml:10"),
        (("sweep",), "study.yaml"),
    ],
)
def test_a_mistake_is_given_the_line_of_its_nearest_key(read, at, place):
    error = UserError("Wrong.", at)
    read(STUDY).locate(error)
    assert error.source.endswith(place)


def test_a_mistake_in_another_file_keeps_its_source(read):
    error = UserError("Wrong.", ("data",), source="motion.csv:7")
    read(STUDY).locate(error)
    assert error.source == "motion.csv:7"


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        ("a: 1\nb: 2\na: 3", 3, "twice, on lines 1 and 3"),
        ("a:\n\tb: 1", 2, "Indent with spaces"),
        ("a: 1\nb: “RT (s)”", 2, "curly quotes"),
        ("a: 1\nb: “x: y”", 2, "curly quotes"),
        ("a: 1\nb:2\nc: 3", 2, "space after"),
        ("a:\n  b:2\n\n  c: 3", 2, "space after"),
        ("a: {b:2}", 1, "space after"),
        ("a: {b: 0,25}", 1, "decimals with a point"),
        ("a: [1, 2\nb: 3", 1, "Close each bracket"),
        ("a: 'x\nb: 3", 1, "Close the quote"),
        ('a: "C:\\Users\\me"', 1, "single quotes"),
        ('a: "\\ud800"', 1, "no character"),
        ("a: *.csv", 1, "begins with \\*"),
        ("a:\n    b: 1\n  c: 2", 3, "Line up"),
        ("keep: ! practice", 1, "Write `not`"),
        ("a: !!python/name:os.getcwd", 1, "cannot begin with"),
        ("models:\n  null: {}", 2, "in quotes"),
        ("a: &a [*a]", 1, "inside itself"),
        ("a: 1\nb: \x07", 2, "control character"),
        ("a: 1\nb: é".encode("cp1252"), 2, "Save the file as UTF-8"),
        ("{\\rtf1\\ansi a: 1}", 1, "plain text"),
    ],
)
def test_bad_syntax_is_given_line_cause_and_remedy(read, text, line, says):
    with pytest.raises(UserError, match=rf"study\.yaml:{line}: .*{says}"):
        read(text)


def chain_of_aliases(copies):
    links = (f"a{i + 1}: &a{i + 1} [{', '.join([f'*a{i}'] * copies)}]" for i in range(50))
    return "a0: &a0 x\n" + "\n".join(links)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("#" * (limits.STUDY_BYTES + 1), "bytes"),
        ("a: " + "[" * 100 + "]" * 100, "nested"),
        (chain_of_aliases(1), "nested"),
        (chain_of_aliases(10), "aliases written out"),
        (f"a: {[0] * (limits.STUDY_VALUES + 2)}", "200,000 values"),
        ("# nothing", "not a study"),
        ("rt,response\n0.5,1", "not a study"),
    ],
    ids=["bytes", "depth", "depth by aliases", "values by aliases", "values", "empty", "data"],
)
def test_what_cannot_be_a_study_is_refused(read, text, says):
    with pytest.raises(UserError, match=says):
        read(text)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(UserError, match=r"absent\.yaml: Could not read"):
        Document.read(tmp_path / "absent.yaml")


def test_mangled_studies_give_only_user_errors(read):
    pieces = [*"[]{}:,-?&*!|>'\"%@`#\\\t\n\0“ ", "<<: ", "*base", "---\n", ": ", "null", "9" * 5000]
    pieces += ['"\\UFFFFFFFF"', '"\\ud800"', "%YAML 1.1\n", "? ", "\n  "]
    generator = random.Random(0)
    refused = 0
    for _ in range(1000):
        text = STUDY
        for _ in range(generator.randint(1, 3)):
            cut = generator.randrange(len(text) + 1)
            text = text[:cut] + generator.choice(pieces) + text[cut + generator.randrange(12) :]
        try:
            read(text)
        except UserError as error:
            refused += 1
            assert "study.yaml" in error.source
    assert 100 < refused < 900
