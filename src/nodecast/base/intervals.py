"""Confidence intervals for a binomial proportion."""

import math

Z = 1.959964  # for 95%


def wilson(successes: float, count: int) -> tuple[float, float]:
    """The 95% Wilson score interval."""
    centre, half = successes + Z**2 / 2, Z * math.sqrt(successes * (count - successes) / count + Z**2 / 4)
    return max((centre - half) / (count + Z**2), 0.0), min((centre + half) / (count + Z**2), 1.0)
