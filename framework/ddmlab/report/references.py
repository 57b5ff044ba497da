"""The works that a methods paragraph may cite."""

# How each is cited, then its authors and title, where it appeared, and its pages.
_WORKS = {
    "akaike": (
        "Akaike, 1974",
        "Akaike, H. (1974). A new look at the statistical model identification.",
        "IEEE Transactions on Automatic Control, 19",
        ", 716–723.",
    ),
    "buonocore": (
        "Buonocore et al., 1990",
        "Buonocore, A., Giorno, V., Nobile, A. G., & Ricciardi, L. (1990). On the two-boundary "
        "first-crossing-time problem for diffusion processes.",
        "Journal of Applied Probability, 27",
        ", 102–114.",
    ),
    "efron": (
        "Efron & Tibshirani, 1993",
        "Efron, B., & Tibshirani, R. J. (1993).",
        "An introduction to the bootstrap",
        ". Chapman and Hall.",
    ),
    "navarro": (
        "Navarro & Fuss, 2009",
        "Navarro, D. J., & Fuss, I. G. (2009). Fast and accurate calculations for first-passage "
        "times in Wiener diffusion models.",
        "Journal of Mathematical Psychology, 53",
        ", 222–230.",
    ),
    "diffusion": (
        "Ratcliff, 1978",
        "Ratcliff, R. (1978). A theory of memory retrieval.",
        "Psychological Review, 85",
        ", 59–108.",
    ),
    "averaging": (
        "Ratcliff, 1979",
        "Ratcliff, R. (1979). Group reaction time distributions and an analysis of distribution "
        "statistics.",
        "Psychological Bulletin, 86",
        ", 446–461.",
    ),
    "shapes": (
        "Ratcliff, 2013",
        "Ratcliff, R. (2013). Parameter variability and distributional assumptions in the "
        "diffusion model.",
        "Psychological Review, 120",
        ", 281–292.",
    ),
    "review": (
        "Ratcliff & McKoon, 2008",
        "Ratcliff, R., & McKoon, G. (2008). The diffusion decision model: Theory and data for "
        "two-choice decision tasks.",
        "Neural Computation, 20",
        ", 873–922.",
    ),
    "estimation": (
        "Ratcliff & Tuerlinckx, 2002",
        "Ratcliff, R., & Tuerlinckx, F. (2002). Estimating parameters of the diffusion model: "
        "Approaches to dealing with contaminant reaction times and parameter variability.",
        "Psychonomic Bulletin & Review, 9",
        ", 438–481.",
    ),
    "schwarz": (
        "Schwarz, 1978",
        "Schwarz, G. (1978). Estimating the dimension of a model.",
        "Annals of Statistics, 6",
        ", 461–464.",
    ),
    "smith": (
        "Smith, 2000",
        "Smith, P. L. (2000). Stochastic dynamic models of response time and accuracy: A "
        "foundational primer.",
        "Journal of Mathematical Psychology, 44",
        ", 408–463.",
    ),
    "voskuilen": (
        "Voskuilen et al., 2016",
        "Voskuilen, C., Ratcliff, R., & Smith, P. L. (2016). Comparing fixed and collapsing "
        "boundary versions of the diffusion model.",
        "Journal of Mathematical Psychology, 73",
        ", 59–79.",
    ),
    "pbcm": (
        "Wagenmakers et al., 2004",
        "Wagenmakers, E.-J., Ratcliff, R., Gomez, P., & Iverson, G. J. (2004). Assessing model "
        "mimicry using the parametric bootstrap.",
        "Journal of Mathematical Psychology, 48",
        ", 28–50.",
    ),
}


class Citations:
    """Call it to cite works. It remembers them for the reference list."""

    def __init__(self) -> None:
        self._cited: set[str] = set()

    def __call__(self, *keys: str) -> str:
        self._cited.update(keys)
        return "; ".join(_WORKS[key][0] for key in keys)

    @property
    def references(self) -> list[tuple[str, ...]]:
        return [work[1:] for key, work in _WORKS.items() if key in self._cited]
