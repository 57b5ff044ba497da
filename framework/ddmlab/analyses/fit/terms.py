"""The terms of fitting, as a report defines them."""

TERMS = {
    "G²": "G² measures how far a model is from the data. The lower it is, the better the fit.",
    "χ²": "χ² measures how far a model is from the data. The lower it is, the better the fit.",
    "−2 ln L": "−2 ln L measures how unlikely the data are under a model. Lower is better.",
    "BIC": (
        "BIC (the Bayesian information criterion) adds a penalty for each parameter to a model's "
        "distance from the data. Lower is better."
    ),
    "AIC": "AIC (Akaike's information criterion) is like BIC, but with a milder penalty.",
    "misfits?": "A model misfits if it is farther from the data than chance would explain.",
    r"`df`": "The degrees of freedom (df) are about the G² that a true model would have.",
    "[Ss]elector": "A selector is a rule for choosing between two models.",
    "bootstrap interval": "A bootstrap refits the model to many data sets like the real one.",
    "share.lost": (
        "The share lost is how much of their height the bounds lose, from when 10% of decisions "
        "have ended to when 90% have. It is negative if they rise."
    ),
}
