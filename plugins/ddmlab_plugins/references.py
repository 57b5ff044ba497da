"""The works that the built-in plugins cite."""

from ddmlab import Reference

AKAIKE = Reference(
    "Akaike, 1974",
    "Akaike, H. (1974). A new look at the statistical model identification.",
    "IEEE Transactions on Automatic Control, 19",
    ", 716–723.",
)
BUONOCORE = Reference(
    "Buonocore et al., 1990",
    "Buonocore, A., Giorno, V., Nobile, A. G., & Ricciardi, L. (1990). On the two-boundary "
    "first-crossing-time problem for diffusion processes.",
    "Journal of Applied Probability, 27",
    ", 102–114.",
)
NAVARRO = Reference(
    "Navarro & Fuss, 2009",
    "Navarro, D. J., & Fuss, I. G. (2009). Fast and accurate calculations for first-passage times"
    " in Wiener diffusion models.",
    "Journal of Mathematical Psychology, 53",
    ", 222–230.",
)
SCHWARZ = Reference(
    "Schwarz, 1978",
    "Schwarz, G. (1978). Estimating the dimension of a model.",
    "Annals of Statistics, 6",
    ", 461–464.",
)
SMITH = Reference(
    "Smith, 2000",
    "Smith, P. L. (2000). Stochastic dynamic models of response time and accuracy: A foundational"
    " primer.",
    "Journal of Mathematical Psychology, 44",
    ", 408–463.",
)
VOSKUILEN = Reference(
    "Voskuilen et al., 2016",
    "Voskuilen, C., Ratcliff, R., & Smith, P. L. (2016). Comparing fixed and collapsing boundary "
    "versions of the diffusion model.",
    "Journal of Mathematical Psychology, 73",
    ", 59–79.",
)
WAGENMAKERS = Reference(
    "Wagenmakers et al., 2004",
    "Wagenmakers, E.-J., Ratcliff, R., Gomez, P., & Iverson, G. J. (2004). Assessing model "
    "mimicry using the parametric bootstrap.",
    "Journal of Mathematical Psychology, 48",
    ", 28–50.",
)
