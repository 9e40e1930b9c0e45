"""Meshes from the program, and volumes for it."""

import io
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.sparse import coo_matrix, csgraph


@dataclass
class Mesh:
    positions: np.ndarray
    normals: np.ndarray
    colours: np.ndarray
    triangles: np.ndarray

    def volume(self):
        a, b, c = self.positions[self.triangles].transpose(1, 0, 2)
        return np.sum(a * np.cross(b, c)) / 6

    def is_closed(self):
        """Whether each directed edge occurs once, and its opposite too."""
        a, b = self.triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2).astype(int).T
        edges, opposites = np.unique(a << 32 | b), np.sort(b << 32 | a)
        return len(a) > 0 and np.array_equal(edges, opposites)

    def pieces(self):
        """The number of connected components."""
        a, b = self.triangles[:, [0, 1, 1, 2]].reshape(-1, 2).T
        graph = coo_matrix((np.ones(len(a)), (a, b)), (len(self.positions),) * 2)
        return csgraph.connected_components(graph, directed=False)[0]

    def is_manifold(self):
        """Whether it is closed, and the triangles round each vertex make a single fan."""
        a, b, c = self.triangles[:, [0, 1, 2, 1, 2, 0, 2, 0, 1]].reshape(-1, 3).astype(int).T
        keys, following = a * len(self.positions) + b, a * len(self.positions) + c
        order = np.argsort(keys)
        if not self.is_closed():
            return False
        steps = (np.arange(len(a)), order[np.searchsorted(keys[order], following)])
        fans = csgraph.connected_components(coo_matrix((np.ones(len(a)), steps), (len(a),) * 2))[0]
        return fans == len(self.positions)

    def euler(self):
        """The Euler characteristic of a closed mesh."""
        return len(self.positions) - len(self.triangles) // 2


def read_ply(data):
    header, _, body = data.partition(b"end_header\n")
    lines = [line.split() for line in header.decode().splitlines()]
    counts = {words[1]: int(words[2]) for words in lines if words[0] == "element"}
    vertex = np.dtype([("position", "<f4", 3), ("normal", "<f4", 3), ("colour", "u1", 3)])
    face = np.dtype([("sides", "u1"), ("corners", "<u4", 3)])
    assert len(body) == counts["vertex"] * vertex.itemsize + counts["face"] * face.itemsize
    vertices = np.frombuffer(body, vertex, counts["vertex"])
    faces = np.frombuffer(body[vertices.nbytes :], face)
    return Mesh(
        vertices["position"].astype(float), vertices["normal"], vertices["colour"], faces["corners"]
    )


def mesh_of(gpuimg, line, *words):
    return read_ply(gpuimg(line, *words, "-f", "ply"))


def picture_of(gpuimg, line, *words):
    return np.load(io.BytesIO(gpuimg(line, *words, "-f", "npy")))


def write_cube(path, values, axes=None, origin=(0, 0, 0), atoms=()):
    """`values` are indexed x, y, z. An atom is its element and three coordinates."""
    axes = np.eye(3) if axes is None else axes
    rows = [[len(atoms), *origin], *([n, *axis] for n, axis in zip(values.shape, axes))]
    rows += [[atom[0], 0.0, *map(float, atom[1:])] for atom in atoms]
    rows += [[f"{v:.7E}" for v in row] for row in values.reshape(-1, values.shape[2])]
    Path(path).write_text("\n\n" + "".join(" ".join(map(str, row)) + "\n" for row in rows))


def distances(shape, centre):
    return np.linalg.norm(np.moveaxis(np.indices(shape), 0, -1) - centre, axis=-1)
