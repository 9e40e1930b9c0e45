"""The model of gpuimg-denoise(1) in float64, with sparse matrices and direct solves.

Images are (H, W) or (H, W, 3), in any units. Results are not rounded or clipped.
"""

import numpy as np
from scipy import sparse
from scipy.ndimage import correlate, correlate1d
from scipy.sparse.linalg import spsolve

# Rows: luminance and two chrominances. Orthonormal, so white noise keeps its sigma.
OPPONENT = np.array([[1, 1, 1], [1, 0, -1], [1, -2, 1]]) / np.sqrt([[3], [2], [6]])
CHROMA_TIME = 8  # chrominance diffuses this many times as fast as luminance
HOURGLASS = 1 / 8  # the element's quadrature: 0 is one-point, 1/12 exact, 1/4 nodal


def planes(image):
    """The image as (C, H, W) float64."""
    return np.atleast_3d(np.asarray(image, float)).transpose(2, 0, 1)


def estimate_noise(image):
    """The sigma of the noise before clipping, from the weakly textured parts of the luminance."""
    u = planes(image)
    low, high = u.min(), u.max()
    if low == high or min(u.shape[1:]) < 3:
        return 0.0
    luminance = (u - low).sum(0) / (np.sqrt(len(u)) * (high - low))

    # All that follows lives on the (H-2) x (W-2) inner pixels.
    def energy(down, across):
        kernel = np.outer(down, across)
        return correlate(luminance, kernel)[1:-1, 1:-1] ** 2 / (kernel**2).sum()

    def window_sum(a):  # 9 x 9, cut at the border
        for axis in 0, 1:
            a = correlate1d(a.astype(float), np.ones(9), axis, mode="constant")
        return a

    # The five kernels are orthogonal, and each energy has mean sigma^2 on white noise.
    mean, slope, curve = [1, 1, 1], [1, 0, -1], [1, -2, 1]
    residual = energy(curve, curve)
    detail = (
        energy(mean, slope) + energy(slope, mean) + energy(mean, curve) + energy(curve, mean)
    ) / 4

    # Clipping a fraction f of Gaussian samples leaves about (1 - f)^1.6 of their variance.
    count = window_sum(np.ones_like(residual))
    unclipped = ((u > low) & (u < high))[:, 1:-1, 1:-1]
    kept = np.mean([(window_sum(c) / count) ** 1.6 for c in unclipped], axis=0)

    # A window is no evidence if it is mostly clipped or holds a perfectly flat 3 x 3 patch.
    usable = (kept > 0.15) & (window_sum(residual + detail < 1e-12) == 0)
    if 32 * usable.sum() < usable.size:
        return 0.0
    residual, kept = residual[usable], kept[usable]
    texture = (window_sum(detail) / count)[usable] / kept

    def bin_of(x):  # 384 bins, 8 an octave
        return np.clip(np.floor(8 * np.log2(np.maximum(x, 1e-30))) + 352, 0, 383).astype(int)

    bins = bin_of(texture)

    def variance(last_bin):
        chosen = bins <= last_bin
        return residual[chosen].sum() / kept[chosen].sum()

    # First the smoothest twentieth, then all whose texture that much noise explains.
    wanted = min(bins.size, max(bins.size // 20, 500))
    first = np.searchsorted(np.cumsum(np.bincount(bins)), wanted)
    last = max(first, bin_of(1.2 * variance(first)))
    sigma = np.sqrt(variance(last))
    return float(sigma * (high - low)) if sigma > 1e-6 else 0.0  # below that, float32's rounding


def noise_ratio(image, sigma):
    """r: sigma over the noisy image's standard deviation (for colour, the RMS of the channels')."""
    spread = np.sqrt(planes(image).var(axis=(1, 2)).mean())
    return float(np.clip(sigma / spread, 0.01, 1))


def blur(a, sigma, radius):
    """A sampled, normalised Gaussian. The result is smaller by `radius` on each side."""
    kernel = np.exp(-0.5 * (np.arange(-radius, radius + 1) / max(sigma, 1e-3)) ** 2)
    for axis in 0, 1:
        a = correlate1d(a, kernel / kernel.sum(), axis)
    return a[radius:-radius, radius:-radius]


def structure_tensor(u, presmooth, rho):
    """Jxx, Jxy, Jyy on the (H+1) x (W+1) elements, summed over the channels."""
    xx = xy = yy = 0
    for channel in u:
        v = blur(np.pad(channel, 2 + 1 + 4, mode="symmetric"), presmooth, 2)
        nw, ne, sw, se = v[:-1, :-1], v[:-1, 1:], v[1:, :-1], v[1:, 1:]
        gx = (ne + se - nw - sw) / 2
        gy = (sw + se - nw - ne) / 2
        twist = HOURGLASS * (nw - ne - sw + se) ** 2
        xx, xy, yy = xx + gx * gx + twist, xy + gx * gy, yy + gy * gy + twist
    return blur(xx, rho, 4), blur(xy, rho, 4), blur(yy, rho, 4)


def anisotropic_tensor(xx, xy, yy):
    """Dxx, Dxy, Dyy from J / lambda^2."""
    trace, gap = xx + yy, np.hypot(xx - yy, 2 * xy)
    across = 1 / (1 + (trace + gap) / 2) ** 2  # from the larger eigenvalue
    along = 1 / (1 + (trace - gap))  # from twice the smaller
    # The floor on the gap keeps D continuous where J has no direction.
    middle, skew = (across + along) / 2, (across - along) / np.maximum(gap, 1e-3 * trace + 1e-20)
    return middle + skew * (xx - yy) / 2, skew * xy, middle - skew * (xx - yy) / 2


def perona_malik_tensor(xx, xy, yy):
    g = 1 / (1 + xx + yy)
    return g, np.zeros_like(g), g


def edge_weights(dxx, dxy, dyy):
    """E, S, SE, SW, each (H, W): (Lu)[p] is the sum of w (u[p] - u[q]) over p's eight edges.

    An element's energy is g'Dg + k twist^2, with k >= 0, so L is positive semi-definite.
    Single weights may be negative.
    """
    k = HOURGLASS * (dxx + dyy - 2 * np.abs(dxy))
    horizontal = k + (dxx - dyy) / 4
    vertical = k - (dxx - dyy) / 4
    falling = (dxx + dyy) / 4 + dxy / 2 - k
    rising = (dxx + dyy) / 4 - dxy / 2 - k
    # Half of a border element lies inside the image, and it couples only the two pixels there.
    horizontal[[0, -1], :] = dxx[[0, -1], :] / 2
    vertical[:, [0, -1]] = dyy[:, [0, -1]] / 2

    # Element (y, x) is the top left corner of pixel (y, x).
    east = horizontal[:-1, 1:] + horizontal[1:, 1:]
    south = vertical[1:, :-1] + vertical[1:, 1:]
    south_east, south_west = falling[1:, 1:].copy(), rising[1:, :-1].copy()
    east[:, -1] = south_east[:, -1] = south_west[:, 0] = 0
    south[-1] = south_east[-1] = south_west[-1] = 0
    return east, south, south_east, south_west


def stiffness(weights):
    """L as a sparse matrix."""
    n, width = weights[0].size, weights[0].shape[1]
    links = sparse.csr_matrix((n, n))
    for w, offset in zip(weights, (1, width, width + 1, width - 1), strict=True):
        if 0 < offset < n:
            links += sparse.diags(w.ravel()[:-offset], offset)
    links += links.T
    return sparse.diags(links @ np.ones(n)) - links


def diffuse(image, method="anisotropic", **given):
    """Takes the command's options by name."""
    u = planes(image)
    sigma = given.get("strength", 1) * given.get("noise", estimate_noise(image))
    r = noise_ratio(image, sigma)
    anisotropic = method == "anisotropic"
    tensor = anisotropic_tensor if anisotropic else perona_malik_tensor
    steps = given.get("steps", 6)
    time = given.get("time", (90 if anisotropic else 25) * min(r, 0.6) ** 0.6)
    share = (0.076 * r**-0.12 if anisotropic else 0.08 * r**-0.2) * (1.1 if len(u) == 3 else 1)
    contrast = given.get("contrast", share * sigma)
    presmooth = given.get("presmooth", 0.7 * r**0.2)
    tau = time / steps
    pull = tau * given.get("fidelity", 0.5 * r / time)

    basis = OPPONENT if len(u) == 3 else np.eye(1)
    u = np.tensordot(basis, u, 1)
    original = u.copy()
    for k in range(steps):
        lam = contrast * (8 / r) ** (0.5 - k / steps)
        rho = min(4, 0.35 * 60 ** ((k + 0.5) / steps)) if anisotropic else 0
        flow = stiffness(edge_weights(*tensor(*structure_tensor(u / lam, presmooth, rho))))
        for c in range(len(u)):
            matrix = sparse.identity(flow.shape[0]) + tau * (CHROMA_TIME if c else 1) * flow
            right = u[c] + pull * (original[c] - u[c])
            u[c] = spsolve(matrix.tocsc(), right.ravel()).reshape(right.shape)
    return np.tensordot(basis.T, u, 1).transpose(1, 2, 0).reshape(np.shape(image))
