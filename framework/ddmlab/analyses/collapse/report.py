"""What the verdict on a collapse adds to a report."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ddmlab.analyses.collapse.messages import fit_of_best
from ddmlab.analyses.collapse.methods import method_sentences
from ddmlab.analyses.collapse.rule import NOT_CONVERGED, CollapseVerdict
from ddmlab.analyses.collapse.tables import CASE
from ddmlab.analyses.collapse.variants import BUILT_IN
from ddmlab.analyses.fit.misfits import fits_poorly
from ddmlab.analyses.fit.terms import TERMS
from ddmlab.analyses.fit.view import OBJECTIVES
from ddmlab.analyses.hierarchical.terms import POSTERIOR_TERMS
from ddmlab.fitting.misfit import MISFIT
from ddmlab.report import words
from ddmlab.report.chapter import Chapter, Check
from ddmlab.report.figures.panels import PanelFigure, panel
from ddmlab.report.references import Citations
from ddmlab.report.rows import distinct
from ddmlab.report.text_table import TextTable, table
from ddmlab.report.words import count, names, only_if, percent

_MOST_CASES = 6
_SIDES = ["subject", "group_a", "group_b", "level_a", "level_b"]
_SHARES = dict.fromkeys(["share_lost", "difference", "lower", "upper"], percent)
_OF_SAMPLING = "hierarchical fit, posterior, prior, chain, R-hat, ESS, elpd"
_SAMPLING_TERMS = {x: text for x, text in POSTERIOR_TERMS.items() if re.search(x, _OF_SAMPLING)}
COLLAPSE_TERMS = TERMS | {
    "variant": (
        "A variant is the model under another assumption that could pass for a collapse. It "
        "stands unless it fits decisively worse than the best one, allowing for its parameters."
    ),
    r"\bvariants?\b": words.sentence(
        words.listed(f"`{name}` has {assumption}" for name, assumption in BUILT_IN.items())
    ),
}


class CollapseChapter(Chapter):
    main_table = "verdict"
    prominence = 5
    terms = COLLAPSE_TERMS | _SAMPLING_TERMS
    is_about_data = True
    cautions_table = "verdict"

    def finding(self) -> Iterator[str]:
        if not self._has_verdict:
            yield self["verdict"]["message"].iloc[0].removesuffix(".")
            return
        said = [self._sentences(row) for row in self["verdict"].itertuples()]
        if len(said) == 1:
            yield from said[0]
        else:  # the rest of each message is among the cautions
            yield from words.shortened([own[0] for own in said], "verdict")
        yield from words.shortened(list(self._contrasts()), "contrast")
        yield from self._of_scenarios()

    def checks(self) -> Iterator[Check]:
        if self._is_hierarchical:
            yield self._convergence()
        if not self._has_verdict:
            return
        best = self["variants"].merge(self["verdict"][[*CASE, "share_lost"]])
        p = self._misfit_tests(best)
        yield Check(fit_of_best(distinct(best, "variant"), p), len(p) > 0 and not fits_poorly(p))
        if self.setting("collapse", "objective") == "likelihood" and not self._is_hierarchical:
            yield Check(
                "this is by likelihood, which often finds a false collapse in short sessions, "
                "so check it with `method: hierarchical`"
            )
        if (
            self._is_hierarchical
            and (self["verdict"]["verdict"] != CollapseVerdict.NONE_FOUND).any()
        ):
            yield Check(
                "in short sessions, hierarchical fits overstate the share lost if drifts are mixed "
                "or non-decision times are skewed, so a small collapse may be false"
            )
        yield from map(Check, self._disagreements())

    def cautions(self) -> Iterator[str]:
        rows = list(self["verdict"].itertuples())
        for row in rows if len(rows) > 1 else ():
            if rest := ". ".join(self._sentences(row)[1:]):
                yield words.sentence(f"{self._scope(row)}, {rest[0].lower()}{rest[1:]}")

    def figures(self) -> Iterator[PanelFigure]:
        from ddmlab.analyses.collapse import plots

        if not self._has_verdict:
            return
        rows, panels = self["verdict"].head(_MOST_CASES), []
        for row in rows.itertuples():
            case = {key: getattr(row, key) for key in CASE}
            scope, verdict = self._scope(row).replace("`", ""), row.verdict.replace("_", " ")
            title = f"{scope}: {verdict}".removeprefix(": ")
            panels.append(panel(plots.variants, self, title[:1].upper() + title[1:], **case))
            panels.append(panel(plots.variant_bounds, self, **case))
        caption = (
            "The share lost under each variant, with its 95% interval. It is a collapse if every "
            "variant that stands (filled) lies wholly right of the dashed line. Beside it are the "
            "bounds themselves, while decisions are being made."
            + words.first_of(len(rows), len(self["verdict"]), "verdict")
        )
        yield PanelFigure("verdict", caption, panels, columns=2, height=3 if len(rows) == 1 else 2)

    def tables(self) -> Iterator[TextTable]:
        if self._has_verdict:
            yield from self._estimates()
        if self._is_hierarchical:
            caption = (
                "The sampling of each variant. The ESS and R-hat are those of the share lost. "
                "Bad k counts the trials whose part of the elpd is unreliable."
            )
            rows = self["variant_sampling"].rename(columns={"ess": "ESS", "rhat": "R-hat"})
            yield table(caption, rows, "variant_sampling", folded=self._has_verdict)

    def methods(self, cite: Citations) -> Iterator[str]:
        if self._is_hierarchical:
            yield from method_sentences(self.study["collapse"], True, cite)
            return
        variants = self["variants"]
        yield from method_sentences(self.study["collapse"], bool((variants["n"] > 1).any()), cite)
        if (variants["n"] == 1).any():
            yield (
                "Subjects who were too few to pool were judged one by one, with standard errors "
                f"from refitting each variant to {self.setting('collapse', 'replicates'):,} data "
                "sets simulated from its fit."
            )

    @property
    def _is_hierarchical(self) -> bool:
        return self.has("variant_sampling")

    @property
    def _has_verdict(self) -> bool:
        return not (self["verdict"]["verdict"] == NOT_CONVERGED).any()

    def _convergence(self) -> Check:
        rows = self["variant_sampling"]
        done = rows["converged"]
        return Check(
            f"the hierarchical fit has converged under {done.sum()} of "
            f"{count(len(rows), 'variant')} (the share lost has an ESS of at least "
            f"{rows['ess'].min():.0f}, and an R-hat of at most {rows['rhat'].max():.2f})",
            bool(done.all()),
        )

    def _estimates(self) -> Iterator[TextTable]:
        variants = self["variants"]
        if (variants["subject"] == "all").all():
            variants = variants.drop(columns="subject")
        caption = (
            "The share lost under each variant. Lower and upper are the ends of its 95% interval. "
            f"Misfits are the subjects with p ≤ {MISFIT}."
        )
        objective = OBJECTIVES[self.setting("collapse", "objective")]
        objective = "−2 elpd" if self._is_hierarchical else objective
        variants = variants.rename(columns={"value": objective, "standing": "stands"})
        yield table(caption, variants, "variants", _SHARES)
        if self.has("variant_contrasts"):
            caption = "Differences in the share lost under each variant, with 95% intervals."
            yield table(
                caption, self["variant_contrasts"], "variant_contrasts", _SHARES, folded=True
            )

    def _misfit_tests(self, best: pd.DataFrame) -> np.ndarray:
        """Each subject's p under the variant that is `best` for them, or for their group."""
        fits = self["variant_fits"]
        pooled = best.loc[best["subject"] == "all", ["group", "variant"]]
        own = pd.concat([fits.merge(best[["subject", "variant"]]), fits.merge(pooled)])
        return own.drop_duplicates("subject")["p_misfit"].dropna().to_numpy()

    def _disagreements(self) -> Iterator[str]:
        """Why a selector may say otherwise."""
        if not self.has("comparison") or (self["variants"]["n"] == 1).any():
            return
        moves = {name: model["bounds_move"] for name, model in self.run["models"].items()}
        winners = self["comparison"]["winner"].map(moves).astype(float)
        for_moving = winners.groupby(self["comparison"]["selector"]).mean()
        collapses = self["verdict"]["verdict"] == CollapseVerdict.COLLAPSE
        if collapses.all() and (for_moving < 0.5).any():
            selector = self.plugin_label(for_moving.idxmin())
            yield (
                f"{selector} prefers fixed bounds for most subjects, but a collapse that is clear "
                "in a group can be too small for it in each person"
            )
        elif not collapses.any() and (for_moving > 0.5).any():
            selector = self.plugin_label(for_moving.idxmax())
            yield f"{selector} prefers moving bounds for most subjects, but without the variants"

    def _scope(self, row: Any) -> str:
        """Whom a row of `verdict` is about."""
        case = self["variants"].merge(pd.DataFrame({key: [getattr(row, key)] for key in CASE}))
        n = case["n"].iloc[0]
        parts = only_if(row.subject != "all", [f"for subject `{row.subject}`"])
        if n > 1:
            parts.append(f"across {count(n, 'subject')}")
        if row.group:
            parts.append(f"in group `{row.group}`")
        if row.level:
            parts.append(f"where `{self.setting('collapse', 'by')}` is `{row.level}`")
        return " ".join(parts)

    def _sentences(self, row: Any) -> list[str]:
        """Its message, without the last sentence, on the fit, which is among the checks."""
        first, *rest = row.message.removesuffix(".").split(". ")
        opening = f"{self._scope(row)}, {first[0].lower()}{first[1:]}".removeprefix(", ")
        return [opening, *rest[:-1]]

    def _contrasts(self) -> Iterator[str]:
        """A difference counts only if every variant that stands shows it."""
        if not self.has("variant_contrasts"):
            return
        rows = self["variant_contrasts"].query("standing")
        for (subject, group_a, group_b, level_a, level_b), own in rows.groupby(_SIDES, sort=False):
            if group_a == group_b:
                a, b = f"at `{level_a}`", f"at `{level_b}`"
                where = only_if(group_a, f" in group `{group_a}`")
            else:
                a, b = f"in group `{group_a}`", f"in group `{group_b}`"
                where = only_if(level_a, f" at `{level_a}`")
            where = f" for subject `{subject}`" if subject != "all" else where
            lower, upper, gaps = own["lower"].min(), own["upper"].max(), own["difference"]
            if upper < 0:
                a, b, gaps, lower, upper = b, a, -gaps, -upper, -lower
            if pd.isna(lower):
                yield f"there are too few trials to compare the share lost {a} and {b}{where}"
                continue
            verb = "is greater" if lower > 0 else "is not clearly greater or less"
            yield (
                f"the share lost{where} {verb} {a} than {b}: the variants put the difference at "
                f"{words.span(gaps)}, and allow {words.span(np.array([lower, upper]))}"
            )

    def _of_scenarios(self) -> Iterator[str]:
        every = self.in_all_scenarios("verdict")
        if "scenario" in every:
            matched = every.merge(self["verdict"], on=CASE, suffixes=("", "_base"))
            changed = matched[matched["verdict"] != matched["verdict_base"]]
            for verdict in (*CollapseVerdict, NOT_CONVERGED):
                if len(own := changed["scenario"][changed["verdict"] == verdict].unique()):
                    yield f"under {names(own, 4)}, a verdict on the bounds becomes `{verdict}`"
