"""report.html and its figures, for each kind of study."""

import re
import shutil
from html import unescape

import matplotlib
import numpy as np
import pytest
from pages import figures_of, page_of, prose_of, texts_of

import ddmlab
from ddmlab.results.folder import ResultsFolder

MARKUP = "<b>$\\frac{a$ & [red]</b>"
HIDDEN = "_a $1 or $2"
TRUTH = {
    "bound": "hyperbolic",
    "parameters": {"a": 2, "kappa": 0.6, "t_half": 0.4, "ter": 0.3, "v": 1},
}


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Names full of markup, a subject with too few trials, and a scenario."""
    trials = ddmlab.simulate(ddmlab.Model(**TRUTH), {"c": ["$x$", "<i>"]}, trials=200, subjects=6)
    by = {"v": {"by": "c"}, "eta": "free"}
    study = {
        "title": "<script>alert(1)</script>",
        "data": {"subject": "subject"},
        "models": {MARKUP: {"parameters": by}, HIDDEN: {"parameters": by, "bound": "hyperbolic"}},
        "compare": {},
        "scenarios": {"<u>": {"data": {"rt_range": [0.3, 2]}}},
    }
    return ddmlab.run(study, tmp_path_factory.mktemp("awkward"), data=trials.iloc[:2010], jobs=1)


def test_the_finding_comes_first_and_the_page_needs_nothing_else(awkward):
    page, prose = page_of(awkward), prose_of(awkward)
    answer = awkward.finding.partition(". ")[0].replace("`", "")
    order = [
        answer,
        "How far it can be trusted",
        "Figure 1",
        "Cautions ",
        "Figure 2",
        "The methods",
    ]
    places = [prose.index(each, prose.index(answer)) for each in order]
    assert places == sorted(places)
    assert all(each.startswith("data:") for each in re.findall(r'src="([^"]*)', page))
    for link in re.findall(r'href="([^"#]+)', page):
        assert (awkward.folder / link).is_file()


def test_markup_stays_text(awkward):
    for html in (page_of(awkward), awkward._repr_html_()):
        assert MARKUP in unescape(html)
        assert not re.search(r"<(script|u)>|<b>\$", html)
    assert {MARKUP, HIDDEN, "c = $x$", "c = <i>"} <= set(texts_of(awkward, "densities"))


def test_the_page_accounts_for_everyone(awkward):
    prose = prose_of(awkward)
    assert awkward.finding.endswith("1 subject could not be fitted.")
    assert "Subject 6 was not fitted: it has 10 responses" in prose
    assert "BIC, <u>" in texts_of(awkward, "verdicts")
    assert prose.count("eta is 0") == 1 < (awkward.diagnoses["parameter"] == "eta").sum()


def test_the_methods_cite_what_was_used_and_list_what_they_cite(awkward):
    methods, references = prose_of(awkward).rpartition("Methods")[2].split("References")
    assert "minimising G²" in methods
    assert "(Schwarz, 1978)" in methods
    assert "Wagenmakers" not in methods + references
    assert set(re.findall(r", (\d{4})[);]", methods)) == set(re.findall(r"\((\d{4})\)", references))


def test_redrawing_gives_the_same_bytes_whatever_the_settings(awkward, cli):
    files = [awkward.folder / "report.html", *sorted((awkward.folder / "figures").iterdir())]
    before = [path.read_bytes() for path in files]
    for path in files:
        path.unlink()
    own = {"font.size": 20, "savefig.bbox": "tight", "text.usetex": True}
    with matplotlib.rc_context(own), np.errstate(all="raise"):
        cli("report", awkward.folder)
        assert matplotlib.rcParams["font.size"] == 20
    assert [path.read_bytes() for path in files] == before


def test_redrawing_removes_only_the_figures_that_the_report_has_lost(awkward, cli, tmp_path):
    folder = shutil.copytree(awkward.folder, tmp_path / "copy")
    files = set(folder.rglob("*.*"))
    with ResultsFolder(folder, replacing="figures/outdated") as earlier:
        earlier.write_text("figures/outdated.svg", "<svg/>")
    (folder / "figures/mine.svg").write_text("<svg/>")
    cli("report", folder)
    assert set(folder.rglob("*.*")) == files | {folder / "figures/mine.svg"}


def test_the_terminal_shows_names_as_they_are(cli, tmp_path):
    study = tmp_path / "study.yaml"
    study.write_text('models: {"[red]\\e[2J": {parameters: {a: 1, v: 1, ter: 0.3}}}\npredict:\n')
    output = cli("run", study, "--no-report")
    assert "The exact predictions of `[red] [2J` have 73% upper responses." in output


def test_predictions_and_trials_of_a_conflict_model(tmp_path):
    drift = "3 + sign * 8 * exp(-t / 0.05)"
    study = {
        "design": {"factors": {"sign": [1, -1]}, "trials": 100},
        "models": {"conflict": {"parameters": {"a": 1.2, "ter": 0.3, "v": drift}}},
        "predict": {},
        "simulate": {},
    }
    result = ddmlab.run(study, tmp_path, jobs=1)
    assert figures_of(result) >= {
        "densities",
        "cdfs",
        "histograms",
        "delta",
        "conditional_accuracy",
    }


def test_an_average_with_intervals_and_pbcm(tmp_path):
    study = {
        "design": {"trials": 300, "subjects": 3},
        "models": {"truth": TRUTH, "fixed": {}, "collapsing": {"bound": "hyperbolic"}},
        "simulate": {"model": "truth"},
        "fit": {"level": "average", "intervals": 20},
        "compare": {"selectors": [{"name": "pbcm", "replicates": 20, "subjects": "identical"}]},
        "collapse": False,
    }
    result = ddmlab.run(study, tmp_path, jobs=1)
    assert re.match(r"In averaged simulated data, PBCM ", result.finding)
    assert figures_of(result) >= {"pbcm", "bounds", "pbcm_recovered", "pbcm_trade_offs"}
    assert "True bound" in texts_of(result, "bounds")
    assert "verdicts" not in figures_of(result)  # one subject's verdicts are no chart
    prose = prose_of(result)
    assert "refitting 20 resamples of the subjects" in prose
    assert "under half of the subjects" in prose and "stretched to hold 0" in prose
    assert "each simulated from the fit to the average" in prose
    assert "rarely favoured that model as much (p ≤ 0.05)" in prose


def test_the_methods_follow_the_selectors_options(tmp_path):
    ranges = {"a": {"range": [1, 2]}, "v": {"range": [0, 2]}, "ter": {"range": [0.2, 0.4]}}
    biased = {"extends": "plain", "parameters": {"zr": "free"}}
    pbcm = {"name": "pbcm", "replicates": 9, "method": "uninformed"}
    study = {
        "design": {"trials": 200, "subjects": 2},
        "models": {"truth": TRUTH, "plain": {"parameters": ranges}, "biased": biased},
        "simulate": {},
        "fit": {"level": "average"},
        "compare": {"selectors": ["adjusted_bic", pbcm]},
        "scenarios": {"other": {"compare": {"selectors": [pbcm | {"replicates": 8}]}}},
    }
    prose = prose_of(ddmlab.run(study, tmp_path, jobs=1))
    assert "pbcm (replicates 8, method uninformed" in prose and "{'" not in prose
    adjusted, pbcm = prose.rpartition("d·G² + M·ln(d·N)")[2].split("cross-fitting")
    assert "each simulated from their own fit" in adjusted
    assert "who shared one draw" in pbcm and "own fit" not in pbcm
    assert "never favoured that model as much (p ≤ 0.1)" in pbcm


def test_a_subject_may_lack_a_level(tmp_path):
    trials = ddmlab.simulate(ddmlab.Model(**TRUTH), {"c": [1, 2]}, trials=100, subjects=2)
    models = {"linear": {"bound": "linear", "parameters": {"a": {"by": "c"}}}}
    study = {"data": {"subject": "subject"}, "models": models}
    result = ddmlab.run(study, tmp_path, data=trials.iloc[:300], jobs=1)
    titles = [each for each in texts_of(result, "bounds") if each.startswith("Subject")]
    assert titles == ["Subject 1, 1", "Subject 1, 2", "Subject 2, 1"]


def test_a_sweep_over_shapes(tmp_path):
    known = {"a": 1.5, "v": 1, "ter": 0.4, "st": 0.2}
    models = {
        "standard": {"parameters": known},
        MARKUP: {"extends": "standard", "variability": {"nondecision": "exponential"}},
        "fitted": {"parameters": {"st": "free"}},
    }
    sweep = {"grid": {"a": [0.6, 1, 1.5, 2], "st": [0.1, 0.3]}, "data": "exact"}
    result = ddmlab.run({"models": models, "sweep": sweep}, tmp_path, jobs=1)
    assert figures_of(result) == {"shapes", "generated", "recovery", "misses", "bias"}
    assert {"uniform", "exponential"} <= set(texts_of(result, "shapes"))
    assert MARKUP in texts_of(result, "misses")
    assert f"`{MARKUP}` misleads the fit most" in result.finding
    assert {"st: 0.1, 0.3", "a: 0.6 to 2"} <= set(texts_of(result, "bias"))


def test_a_large_sweep_is_reported_without_reading_its_replicates(cli, tmp_path):
    models = {"truth": {"parameters": {"a": 1.5, "v": 1, "ter": 0.3}}, "fitted": {}}
    study = {"design": {"trials": 100}, "models": models, "sweep": {"replicates": 10}}
    result = ddmlab.run(study, tmp_path, jobs=1, report=False)
    result.bias.assign(replicates=100_000).to_csv(tmp_path / "bias.csv", index=False)
    for name in ("fits", "predictions", "recovery"):
        (tmp_path / f"{name}.csv").write_text("")  # reading it would be an error
    cli("report", tmp_path)
    assert figures_of(result) == {"correlations"}


def test_the_largest_miss_is_named_in_seconds(tmp_path):
    trials = ddmlab.simulate(ddmlab.Model(parameters={"a": 1.5, "v": 1, "ter": 0.3}), trials=2000)
    errors = trials["rt"].where(trials["response"] == 0)
    trials.loc[errors > errors.quantile(0.8), "rt"] += 1
    result = ddmlab.run({"data": {}, "models": {"m": {}}}, tmp_path, data=trials, jobs=1)
    gap = result.observed["q90"].iloc[1] - result.predictions["q90"].iloc[1]
    miss = f"90% quantile of lower responses, which it makes too fast by {gap:.2f} s"
    assert miss in prose_of(result)
