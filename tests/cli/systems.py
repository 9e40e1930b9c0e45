"""The solvers' linear systems in SciPy: as sparse matrices, and diagonalised by the DCT."""

from pathlib import Path

import numpy as np
from program import json_lines
from scipy import fft, signal, sparse
from scipy.sparse import linalg

SOLVERS = ["auto", "jacobi", "gauss-seidel", "cg", "multigrid", "multigrid-cg", "chebyshev"]
BOUNDARIES = ["neumann", "dirichlet"]

IDENTITY = np.array([[0, 0, 0], [0, 1, 0], [0, 0, 0]])
LAPLACIAN = np.array([[0, 1, 0], [1, -4, 1], [0, 1, 0]])
BIHARMONIC = signal.convolve2d(LAPLACIAN, LAPLACIAN)
STIFFNESS = 3 * IDENTITY - 1 / 3


def uniform(shape, seed=1):
    return np.random.default_rng(seed).random(shape, np.float32)


def blocks(shape):
    """Sharp edges from black to white, and one white pixel."""
    y, x = np.indices(shape)
    image = np.float32((x > shape[1] // 3) ^ (y > shape[0] // 2))
    image[shape[0] // 4, shape[1] // 6] = 1
    return image


def error(got, exact):
    return np.linalg.norm(got - exact) / np.linalg.norm(exact)


def run(gpuimg, line, image, **pictures):
    """Returns the result and its report. Each further array is the file of that option."""
    for name, picture in pictures.items():
        np.save(f"{name}.npy", picture)
        line += f" --{name} {name}.npy"
    result = gpuimg.apply(f"{line} --report report.jsonl", image)
    return result, json_lines(Path("report.jsonl"))[-1]


def _shift(size, offset, boundary):
    if boundary == "dirichlet":
        return sparse.csr_matrix(np.eye(size, k=offset))
    columns = np.pad(np.arange(size), abs(offset), "symmetric")[abs(offset) + offset :][:size]
    return sparse.csr_matrix(np.eye(size)[columns])


def matrix(stencil, shape, boundary="neumann"):
    down, across = np.array(stencil.shape) // 2
    return sum(
        float(weight)
        * sparse.kron(_shift(shape[0], y - down, boundary), _shift(shape[1], x - across, boundary))
        for (y, x), weight in np.ndenumerate(stencil)
    ).tocsr()


def conduction(conductivity, boundary="neumann"):
    """L, with the harmonic mean of two neighbours' conductivities on their link."""
    own = conductivity.ravel().astype(float)
    total = 0
    for neighbour in np.eye(9).reshape(9, 3, 3):
        other = matrix(neighbour, conductivity.shape) @ own
        links = sparse.diags(2 / 3 * own * other / np.maximum(own + other, 1e-300))
        total += links @ matrix(IDENTITY - neighbour, conductivity.shape, boundary)
    return total


def solution(a, b):
    return linalg.spsolve(a.tocsc(), b.ravel().astype(float)).reshape(b.shape)


def eigenvalues(stencil, shape):
    """Of a stencil that is symmetric in each axis, with a border that reflects."""
    down, across = (
        np.cos(np.outer(np.pi * np.arange(size) / size, np.arange(side) - side // 2))
        for size, side in zip(shape, stencil.shape, strict=True)
    )
    values = down @ stencil @ across.T
    values[0, 0] = np.round(values[0, 0], 12)
    return values


def filtered(image, gains):
    return fft.idctn(fft.dctn(image.astype(float)) * gains)
