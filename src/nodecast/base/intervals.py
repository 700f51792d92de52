"""How far a measured share may be from the true one."""

import math

Z = 1.959964  # for 95%


def wilson(successes: int, count: int) -> tuple[float, float]:
    """Wilson's 95% interval for a share."""
    centre, half = successes + Z**2 / 2, Z * math.sqrt(successes * (count - successes) / count + Z**2 / 4)
    return max((centre - half) / (count + Z**2), 0.0), min((centre + half) / (count + Z**2), 1.0)
