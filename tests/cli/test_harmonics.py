"""harmonics against SciPy. tests/unit/harmonics.c checks the normals."""

import numpy as np
import pytest
from meshes import mesh_of, picture_of
from scipy import special

pytestmark = pytest.mark.usefixtures("_served")


def harmonic(degree, order, theta, phi):
    if hasattr(special, "sph_harm_y"):
        return special.sph_harm_y(degree, order, theta, phi)
    return special.sph_harm(order, degree, phi, theta)


def values_of(gpuimg, expression, steps, *words):
    gpuimg(f"harmonics --resolution {steps} --values f.npy -o f.ply -e", expression, *words)
    return np.load("f.npy"), *np.indices((steps + 1, 2 * steps)) * np.pi / steps


def test_the_sign_convention(gpuimg):
    assert values_of(gpuimg, "Y(1,1)", 2)[0][1, 0] == pytest.approx(-0.3454941)


@pytest.mark.parametrize(
    ("degree", "order"),
    [(0, 0), (3, -1), (7, 4), (40, -33), (80, 80), (100, 0), (100, -3), (120, 20)],
)
def test_values(gpuimg, degree, order):
    got, theta, phi = values_of(gpuimg, f"Y({degree},{order})", 131)
    assert np.abs(got - harmonic(degree, order, theta, phi)).max() < (degree + 2) * 1e-6


@pytest.mark.parametrize("degree", [100, 1000])
def test_the_orders_of_a_degree_add_up_to_a_sphere(gpuimg, degree):
    got = values_of(gpuimg, f"sum(m=-{degree}..{degree}, |Y({degree},m)|^2)", 7)[0]
    assert np.allclose(got, (2 * degree + 1) / (4 * np.pi), rtol=degree * 3e-7)


@pytest.mark.parametrize("order", range(-3, 4))
def test_real_harmonics(gpuimg, order):
    got, theta, phi = values_of(gpuimg, "Yr(3,m)", 12, "--set", f"m={order}")
    whole = harmonic(3, abs(order), theta, phi) * (np.sqrt(2) * (-1) ** order if order else 1)
    assert np.allclose(got, whole.imag if order < 0 else whole.real, atol=2e-6)


@pytest.mark.parametrize(
    ("part", "take"), [("complex", np.array), ("real", np.real), ("imag", np.imag)]
)
def test_radius_and_colour(gpuimg, part, take):
    mesh = mesh_of(
        gpuimg, f"harmonics '0.5*Y(1,0) + i*Y(5,3)' --resolution 30 --scheme phase --part {part}"
    )
    theta, phi = np.indices((29, 60)).reshape(2, -1) * np.pi / 30 + [[np.pi / 30], [0]]
    f = take(harmonic(1, 0, theta, phi) / 2 + 1j * harmonic(5, 3, theta, phi))
    direction = np.stack(
        [np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)], 1
    )
    away = abs(np.angle(f[:, None] * np.exp(-2j * np.pi * np.arange(3) / 3))) * 3 / np.pi
    assert mesh.is_closed()
    assert np.allclose(mesh.positions[1:-1], abs(f)[:, None] * direction, atol=2e-6)
    assert np.allclose(np.linalg.norm(mesh.normals, axis=1), 1)
    assert abs(mesh.colours[1:-1] - 255 * np.clip(2 - away, 0, 1))[abs(f) > 0.01].max() <= 1


def test_figures_and_picture_of_a_sphere(gpuimg):
    report = gpuimg.lines("harmonics 2 -o f.glb --report -")[0]
    assert (report["resolution"], report["max"], report["triangles"]) == (180, 2, 2 * 360 * 179)
    assert (report["area"], report["volume"]) == pytest.approx(
        (16 * np.pi, 32 / 3 * np.pi), rel=1e-3
    )
    alpha = picture_of(gpuimg, "harmonics 2 --size 100x100 --background transparent")[..., 3]
    assert alpha.sum() / 255 == pytest.approx(np.pi * 46**2, rel=0.003)


def test_the_resolution_follows_the_degree(gpuimg):
    assert gpuimg.lines("harmonics 'Y(20,1)' -o f.stl --report -")[0]["resolution"] == 240


def test_poles_of_the_function_leave_the_mesh_finite(gpuimg):
    mesh = mesh_of(gpuimg, "harmonics 1/theta --resolution 6")
    assert np.isfinite(mesh.positions).all()
    assert np.allclose(np.linalg.norm(mesh.normals, axis=1), 1)
    assert "everywhere 0" in gpuimg.fails(4, "harmonics 0 -o f.ply")
    assert "turns a picture" in gpuimg.fails(2, "harmonics 2 --frames 2 -o {frame}.ply")


@pytest.mark.usefixtures("no_driver")
@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("Y(2,3)", "from -l to l"),
        ("1 + Yr(2,-3)", "from -l to l"),
        ("sum(m=0..3, Y(2,m))", "from -l to l"),
        ("Y(-1,0)", "from 0 to 1000"),
        ("Y(1001,0)", "from 0 to 1000"),
        ("Y(1.5,0)", "whole numbers"),
        ("Y(theta,0)", "plain arithmetic"),
        ("Y(1)", "2 arguments"),
        ("z", "theta and phi"),
    ],
)
def test_usage_errors(gpuimg, expression, words):
    result = gpuimg.attempt("harmonics -o f.png", expression)
    assert result.returncode == 2
    assert words in result.stderr.decode().split("\n")[0]
