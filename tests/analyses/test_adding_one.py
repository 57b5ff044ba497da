"""An analysis needs nothing of the core but its line in the list."""

import pytest
from pages import page_of
from toy_analysis import EDGE

import ddmlab
from ddmlab.analyses.catalogue import ANALYSES

STUDY = """\
design: {trials: 100, subjects: 2}
models: {truth: {parameters: {a: 1, v: 1, ter: 0.3}}, fixed: {}}
simulate:
edge:
scenarios: {later: {edge: {share: 0.2}}}
"""


@pytest.fixture
def study(tmp_path):
    (tmp_path / "study.yaml").write_text(STUDY)
    ANALYSES.append(EDGE)
    yield tmp_path / "study.yaml"
    ANALYSES.remove(EDGE)


def test_it_adds_a_section_a_table_a_figure_and_sentences(study, tmp_path):
    result = ddmlab.run(study, tmp_path / "out", jobs=1)
    assert result.study["edge"] == {"share": 0.05}
    assert result.edges["subject"].tolist() == ["1", "2", "1", "2"]
    assert f"The earliest leading edge is {result.edges['edge'].min():.2f} s" in result.finding
    assert (result.folder / "figures" / "edges.png").is_file()
    page = page_of(result)
    assert 'href="edges.csv"' in page
    assert "The leading edge was the 0.05 quantile." in page


def test_it_is_checked_like_any_other(study, cli):
    assert "Edge: the 0.05 quantile" in cli("check", study)
    study.write_text(STUDY.replace("0.2", "2"))
    with pytest.raises(ddmlab.UserError, match=r"study.yaml:5: scenarios.later.edge.share: Give"):
        ddmlab.run(study)
