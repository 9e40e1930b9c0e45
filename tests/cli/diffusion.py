"""The model of gpuimg-denoise(1) in float64, with sparse matrices and direct solves.

Images are (H, W) or (H, W, 3), in any units. Results are not rounded or clipped.
"""

import re
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.ndimage import correlate1d
from scipy.sparse.linalg import spsolve

# Rows: luminance and two chrominances. Orthonormal, so white noise keeps its sigma.
OPPONENT = np.array([[1, 1, 1], [1, 0, -1], [1, -2, 1]]) / np.sqrt([[3], [2], [6]])
CHROMA_TIME = 8  # chrominance diffuses this many times as fast as luminance
HOURGLASS = 1 / 8  # the element's quadrature: 0 is one-point, 1/12 exact, 1/4 nodal


def planes(image):
    """The image as (C, H, W) float64."""
    return np.atleast_3d(np.asarray(image, float)).transpose(2, 0, 1)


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


def corners(a):
    return a[:-1, :-1], a[:-1, 1:], a[1:, :-1], a[1:, 1:]


def presmoothed(channel, sigma):
    """With a margin of 5, and from the samples that are not NaN."""
    padded = np.pad(channel, 2 + 1 + 4, mode="symmetric")
    with np.errstate(invalid="ignore"):
        return blur(np.nan_to_num(padded), sigma, 2) / blur(1.0 * (padded == padded), sigma, 2)


def structure_tensor(u, step, curve):
    """Jxx, Jxy, Jyy on the (H+1) x (W+1) elements, summed over the components."""
    smooth = [presmoothed(channel, step.presmooth) for channel in u]
    xx = xy = yy = 0
    for channel, contrast in zip(smooth, step.contrasts, strict=False):
        nw, ne, sw, se = corners(channel / contrast)
        gx = (ne + se - nw - sw) / 2
        gy = (sw + se - nw - ne) / 2
        twist = HOURGLASS * (nw - ne - sw + se) ** 2
        xx, xy, yy = xx + gx * gx + twist, xy + gx * gy, yy + gy * gy + twist
    variance = curve(sum(corners(smooth[0])) / 4)
    return [blur(np.nan_to_num(part / variance), step.rho, 4) for part in (xx, xy, yy)]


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


@dataclass
class Step:
    times: list
    contrasts: list
    pull: float
    presmooth: float
    rho: float
    linear: float = 0
    fade: float = 0


def take_steps(start, steps, tensor=anisotropic_tensor, curve=np.ones_like):
    """Components (C, H, W), with NaN at missing pixels. The curve gives the relative variance."""
    u = start.copy()
    present = np.prod(corners(np.pad(u[0] == u[0], 1, mode="symmetric")), axis=0)
    for step in steps:
        xx, xy, yy = structure_tensor(u, step, curve)
        linear = step.linear / (1 + (step.fade * (xx + yy)) ** 4)
        dxx, dxy, dyy = (1 - linear) * np.array(tensor(xx, xy, yy))
        parts = present * [dxx + linear, dxy, dyy + linear]
        flow = stiffness(edge_weights(*parts))
        for c in np.flatnonzero(step.times[: len(u)]):
            matrix = sparse.identity(flow.shape[0]) + step.times[c] * flow
            right = np.nan_to_num(u[c] + step.pull * (start[c] - u[c]))
            u[c] = spsolve(matrix.tocsc(), right.ravel()).reshape(right.shape) + 0 * start[c]
    return u


def to_image(u, basis, shape):
    return np.tensordot(np.linalg.inv(basis), u, 1).transpose(1, 2, 0).reshape(shape)


def diffuse(image, noise, method="anisotropic", **given):
    """The plain model. Takes the command's options by name."""
    u = planes(image)
    sigma = given.get("strength", 1) * noise
    r = noise_ratio(image, sigma)
    anisotropic = method == "anisotropic"
    count = given.get("steps", 6)
    time = given.get("time", (90 if anisotropic else 25) * min(r, 0.6) ** 0.6)
    factor = (0.076 * r**-0.12 if anisotropic else 0.08 * r**-0.2) * (1.1 if len(u) == 3 else 1)
    contrast = given.get("contrast", factor * sigma)
    tau = time / count
    steps = [
        Step(
            times=[tau, tau * CHROMA_TIME, tau * CHROMA_TIME],
            contrasts=3 * [contrast * (8 / r) ** (0.5 - k / count)],
            pull=tau * given.get("fidelity", 0.5 * r / time),
            presmooth=given.get("presmooth", 0.7 * r**0.2),
            rho=min(4, 0.35 * 60 ** ((k + 0.5) / count)) if anisotropic else 0,
        )
        for k in range(count)
    ]
    basis = OPPONENT if len(u) == 3 else np.eye(1)
    tensor = anisotropic_tensor if anisotropic else perona_malik_tensor
    return to_image(take_steps(np.tensordot(basis, u, 1), steps, tensor), basis, np.shape(image))


def binned(u, size):
    height, width = u.shape[1:]
    padded = np.pad(u, ((0, 0), (0, -height % size), (0, -width % size)), mode="symmetric")
    return padded.reshape(len(u), padded.shape[1] // size, size, -1, size).mean(axis=(2, 4))


def doubled(u):
    """Bilinear interpolation."""
    for axis in 1, 2:
        u = correlate1d(np.repeat(u, 2, axis), [0.25, 0.5, 0.25], axis, mode="nearest")
    return u


def numbers_in(text):
    return [float(number) for number in re.findall(r"-?\d[\d.]*(?:e[-+]\d+)?", text)]


def follow(image, report, log):
    """The whole model, with the noise that a run has reported and the steps that it has logged."""
    rows = [numbers_in(text) for text in re.findall(r"of component \d \((.*?)\)", log)]
    basis = np.array(rows) if len(rows) == 3 else np.eye(1)
    knots, deviations = np.transpose(report.get("noise_curve", [[0, report["noise"]]]))

    def curve(luminance):
        return np.interp(luminance / basis[0].sum(), knots, (deviations / report["noise"]) ** 2)

    u = np.tensordot(basis, planes(image), 1)
    correction = np.zeros_like(u)
    for level in 2, 1, 0:
        logged = map(numbers_in, re.findall(rf"level {level}: (.*)", log))
        coarse = binned(u, 2**level)
        start = coarse + correction[:, : coarse.shape[1], : coarse.shape[2]]
        result = take_steps(start, [Step(n[:3], n[3:6], *n[6:]) for n in logged], curve=curve)
        correction = doubled(np.nan_to_num(result - coarse))
    return to_image(result, basis, np.shape(image))
