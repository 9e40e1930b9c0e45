"""Exact steady states at any contrast, by an elimination that never subtracts."""

import numpy as np
from systems import conduction


def steady_state(conductivity, image, fixed, source=0.0):
    """The border is insulated, and heat must be able to reach a fixed pixel from everywhere."""
    links = -conduction(conductivity).tocsr()
    free = fixed.ravel() == 0
    u = image.ravel().astype(float)
    to_fixed = links[free][:, ~free]
    leaks = np.asarray(to_fixed.sum(axis=1)).ravel()
    heat = to_fixed @ u[~free] + np.broadcast_to(source, image.shape).ravel()[free]

    # Row i of the band holds the links from pixel i to the pixels after it.
    among_free = links[free][:, free]
    count, reach = len(heat), image.shape[1] + 1
    band = np.zeros((count + reach, reach))
    for k in range(min(reach, count - 1)):
        band[: count - k - 1, k] = among_free.diagonal(k + 1)
    leaks, heat = (np.pad(vector, (0, reach)) for vector in (leaks, heat))
    first, second = np.triu_indices(reach, 1)
    totals = np.zeros(count)
    for i in range(count):
        totals[i] = leaks[i] + band[i].sum()
        shares, later = band[i] / totals[i], np.s_[i + 1 : i + 1 + reach]
        leaks[later] += shares * leaks[i]
        heat[later] += shares * heat[i]
        band[i + 1 + first, second - first - 1] += shares[first] * band[i, second]
    x = np.zeros(count + reach)
    for i in reversed(range(count)):
        x[i] = (heat[i] + band[i] @ x[i + 1 : i + 1 + reach]) / totals[i]
    u[free] = x[:count]
    return u.reshape(image.shape)
