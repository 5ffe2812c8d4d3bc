"""The one confidence interval of evaluations, bands and tables."""

import numpy as np
from scipy import stats

RESAMPLES = 2000
MOST_NUMBERS_AT_ONCE = 10_000_000


def mean_interval(samples: np.ndarray) -> np.ndarray:
    """The 95% percentile bootstrap of the mean. samples: [n, ...]. Returns [2, ...], NaN for a single sample."""
    if len(samples) < 2:
        return np.full((2, *samples.shape[1:]), np.nan)
    batch = max(1, MOST_NUMBERS_AT_ONCE // samples.size)
    result = stats.bootstrap((samples,), np.mean, n_resamples=RESAMPLES, batch=batch, method="percentile", rng=0)
    return np.array(result.confidence_interval)
