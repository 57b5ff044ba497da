"""Simulated people, whose evidence is stepped through time. Nothing here comes from ddmlab."""

import zlib
from collections.abc import Callable, Collection

import numpy as np
import pandas as pd

DRIFTS = {5: 0.4, 10: 0.9, 20: 1.7, 40: 3.0}  # at each coherence, for the median person
STEP = 0.004  # seconds. The chance of a crossing between steps is added, so it can be this long
DELAY_SD = 0.072  # of a skewed non-decision time

Fraction = Callable[[np.ndarray], np.ndarray]
COLLAPSES: dict[str, Fraction] = {
    # Experiment 5 of Voskuilen, Ratcliff and Smith (2016). The others lose about as much.
    "hyperbolic": lambda t: 1 - 0.64 * t / (t + 0.36),
    "linear": lambda t: 1 - 0.55 * t,
    "weibull": lambda t: 1 - 0.5 * (1 - np.exp(-((t / 0.65) ** 2))),
}
FAULTS = {
    "guesses": "3% of trials are guesses at 0.1 to 0.3 s",
    "lapses": "2% of trials are guesses at 0.3 to 3 s",
    "exponential": "the non-decision time is exponential",
    "log-normal": "the non-decision time is log-normal",
    "pooled drifts": "each condition mixes drifts of 0.3 and 1.7 times its own",
    "start bias": "the start is 10% of the separation nearer one response",
    "drift bias": "the drift is 0.6 greater towards one response",
    "practice": "over the session, bounds narrow by 20%, drifts grow by 35%, and 60 ms is saved",
}


def people(
    traits: Collection[str], count: int, seed: int, trials: int = 1000, slowness: float = 1
) -> pd.DataFrame:
    """The trials of people who differ in all their values, with `response` 1 where it is correct.

    `traits` are keys of `FAULTS`, and at most one of `COLLAPSES`. Every time is multiplied by
    `slowness`. The column `true_share` has each person's true share lost.
    """
    if unknown := set(traits) - {*COLLAPSES, *FAULTS}:
        raise ValueError(f"unknown traits: {unknown}")
    kind = zlib.crc32(repr((sorted(traits), trials, float(slowness))).encode())
    rng = np.random.default_rng([seed, kind])
    subject = np.arange(count).repeat(trials)
    size = len(subject)

    def varied(median: float, log_sd: float) -> np.ndarray:
        return median * np.exp(log_sd * rng.standard_normal(count).clip(-2.5, 2.5))[subject]

    def either_sign() -> np.ndarray:
        return rng.choice([-1, 1], size)

    condition = np.tile(np.arange(trials) % len(DRIFTS), count)
    a, ter = varied(1.4, 0.15), varied(0.35, 0.1)
    drift = varied(1, 0.2) * np.array(list(DRIFTS.values()))[condition]
    if "practice" in traits:
        unpractised = np.tile(np.exp(-3 * np.arange(trials) / trials), count) - 0.32  # mean 0
        a, drift = a * (1 + 0.23 * unpractised), drift * (1 - 0.3 * unpractised)
        ter += 0.063 * unpractised
    if "pooled drifts" in traits:
        drift *= 1 + 0.7 * either_sign()
    if "drift bias" in traits:
        drift += 0.6 * either_sign()
    drift += varied(0.9, 0.2) * rng.standard_normal(size)
    start = a * varied(0.2, 0.2) * rng.uniform(-0.5, 0.5, size)
    if "start bias" in traits:
        start += 0.1 * a * either_sign()

    fraction = next((COLLAPSES[each] for each in traits if each in COLLAPSES), np.ones_like)
    correct, decided = first_passages(a / 2, fraction, start, drift, rng)
    rt = decided + ter + varied(1, 0.15) * _delays(traits, size, rng)
    for trait, share, span in (("guesses", 0.03, (0.1, 0.3)), ("lapses", 0.02, (0.3, 3))):
        if trait in traits:
            flipped = rng.random(size) < share
            correct = np.where(flipped, rng.random(size) < 0.5, correct)
            rt = np.where(flipped, rng.uniform(*span, size), rt)

    early, late = fraction(np.quantile(decided.reshape(count, trials), [0.1, 0.9], axis=1))
    return pd.DataFrame(
        {
            "subject": subject + 1,
            "coherence": np.array(list(DRIFTS))[condition],
            "response": correct.astype(int),
            "rt": (slowness * rt).round(3),
            "true_share": (1 - late / early)[subject],
        }
    )


def _delays(traits: Collection[str], size: int, rng: np.random.Generator) -> np.ndarray:
    """Non-decision times, less their mean."""
    if "exponential" in traits:
        return DELAY_SD * (rng.standard_exponential(size) - 1)
    if "log-normal" in traits:
        sigma = 0.5
        unit_mean = rng.lognormal(-(sigma**2) / 2, sigma, size)
        return DELAY_SD * (unit_mean - 1) / np.sqrt(np.expm1(sigma**2))
    return 0.15 * rng.uniform(-0.5, 0.5, size)


def first_passages(
    height: np.ndarray,
    fraction: Fraction,
    start: np.ndarray,
    drift: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """For each trial, whether it ends at the upper of the bounds ±height·fraction(t), and when."""
    upper, ended = np.empty(len(start), bool), np.empty(len(start))
    running, x, t = np.arange(len(start)), start, 0.0
    while len(running):
        before, after = np.outer(fraction(np.array([t, t + STEP])), height)
        moved = x + drift * STEP + np.sqrt(STEP) * rng.standard_normal(len(x))
        side = np.sign(x + moved)
        # A Brownian bridge between these two gaps touches the bound with probability exp(-2gg'/dt).
        gaps = (before - side * x) * (after - side * moved)
        crossed = 2 * gaps < STEP * rng.standard_exponential(len(x))
        done, going = running[crossed], ~crossed
        upper[done], ended[done] = side[crossed] > 0, t + STEP * rng.random(len(done))
        running, x, drift, height = running[going], moved[going], drift[going], height[going]
        t += STEP
    return upper, ended
