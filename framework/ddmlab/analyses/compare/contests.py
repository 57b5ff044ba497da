"""One selector's verdicts on pairs of models, put together where they cover every pair."""

from collections import Counter

import pandas as pd

from ddmlab.analyses.compare.tables import PAIR
from ddmlab.interfaces.selector import Verdict


def contests(verdicts: pd.DataFrame) -> list[tuple[list[str], pd.Series]]:
    """The models of each contest, and its winner for each subject."""
    pairs = verdicts.groupby(PAIR, sort=False)
    models = list(dict.fromkeys(verdicts[PAIR].to_numpy().ravel()))
    if pairs.ngroups < len(models) * (len(models) - 1) // 2:
        return [(list(pair), own["winner"]) for pair, own in pairs]

    def beats_every_other(winners: pd.Series) -> str:
        wins = Counter(winners.tolist())
        return next((x for x in models if wins[x] == len(models) - 1), Verdict.UNDECIDED)

    return [(models, verdicts.groupby("subject", sort=False)["winner"].agg(beats_every_other))]
