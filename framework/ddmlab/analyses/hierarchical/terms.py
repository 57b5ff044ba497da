"""The terms of hierarchical fits, as a report defines them."""

from ddmlab.analyses.fit.terms import TERMS

POSTERIOR_TERMS = TERMS | {
    "hierarchical fit": "A hierarchical fit estimates all subjects at once, as one population.",
    r"\b[Pp]osteriors?\b": "A posterior says how probable each value is, given the data.",
    r"\b[Pp]riors?\b": "A prior says which values were plausible before the data.",
    r"\b[Cc]hains?\b": (
        "A chain is one run of random draws from the posterior. Chains have converged when they "
        "agree, and are long enough."
    ),
    "R-hat": "R-hat is near 1 when the chains agree.",
    r"\bESS\b": "The effective sample size (ESS) is how many independent draws they are worth.",
    r"\bLOO\b|\belpd\b": (
        "LOO (leave-one-out cross-validation) scores how well a model predicts each trial from "
        "the others. That score is the elpd, and higher is better."
    ),
    "standard error": "A standard error is how much a number would vary between experiments.",
    r"\b[Cc]ontrasts?\b": "A contrast is a difference between means.",
    r"\bslopes?\b": "A slope is the change in a mean for each unit of a predictor, such as age.",
    r"(is|are) clear\b": (
        "A difference is clear if its interval leaves out 0 even when it is widened for the number "
        "of differences."
    ),
}
