"""The works that a methods section may cite. Plugins bring their own."""

from ddmlab.interfaces.description import Reference

EFRON_1993 = Reference(
    "Efron & Tibshirani, 1993",
    "Efron, B., & Tibshirani, R. J. (1993).",
    "An introduction to the bootstrap",
    ". Chapman and Hall.",
)
RATCLIFF_1978 = Reference(
    "Ratcliff, 1978",
    "Ratcliff, R. (1978). A theory of memory retrieval.",
    "Psychological Review, 85",
    ", 59–108.",
)
RATCLIFF_1979 = Reference(
    "Ratcliff, 1979",
    "Ratcliff, R. (1979). Group reaction time distributions and an analysis of distribution "
    "statistics.",
    "Psychological Bulletin, 86",
    ", 446–461.",
)
RATCLIFF_2013 = Reference(
    "Ratcliff, 2013",
    "Ratcliff, R. (2013). Parameter variability and distributional assumptions in the diffusion "
    "model.",
    "Psychological Review, 120",
    ", 281–292.",
)
RATCLIFF_MCKOON_2008 = Reference(
    "Ratcliff & McKoon, 2008",
    "Ratcliff, R., & McKoon, G. (2008). The diffusion decision model: Theory and data for "
    "two-choice decision tasks.",
    "Neural Computation, 20",
    ", 873–922.",
)
RATCLIFF_TUERLINCKX_2002 = Reference(
    "Ratcliff & Tuerlinckx, 2002",
    "Ratcliff, R., & Tuerlinckx, F. (2002). Estimating parameters of the diffusion model: "
    "Approaches to dealing with contaminant reaction times and parameter variability.",
    "Psychonomic Bulletin & Review, 9",
    ", 438–481.",
)


class Citations:
    """Call it to cite works. It remembers them for the list of references."""

    def __init__(self) -> None:
        self._cited: dict[str, Reference] = {}

    def __call__(self, *works: Reference) -> str:
        self._cited |= {work.opening: work for work in works}
        return "; ".join(work.cited_as for work in works)

    @property
    def references(self) -> list[Reference]:
        return [self._cited[opening] for opening in sorted(self._cited)]
