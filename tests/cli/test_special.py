"""The special functions and their derivatives against mpmath, over the ranges in the manual."""

import cmath
import math
import re

import numpy as np
import pytest
from formulas import fault, tabulate, tabulate_together

pytestmark = pytest.mark.usefixtures("_served")

mp = pytest.importorskip("mpmath")


def within(radius, inner=0.0):
    return lambda z: inner <= abs(z) <= radius


def xi(s):
    return (s - 1) * mp.pi ** (-s / 2) * mp.gamma(s / 2 + 1) * mp.zeta(s)


def trigamma(z):
    return mp.psi(1, z) if z.real > 0 else (mp.pi / mp.sinpi(z)) ** 2 - mp.psi(1, 1 - z)


def wp(z, tau):
    q = mp.expjpi(tau)
    two, three = mp.jtheta(2, 0, q), mp.jtheta(3, 0, q)
    ratio = mp.jtheta(4, mp.pi * z, q) / mp.jtheta(1, mp.pi * z, q)
    return mp.pi**2 * ((two * three * ratio) ** 2 - (two**4 + three**4) / 3)


def polylog(s, z):
    """mpmath's own is reliable beyond the unit disk only for whole orders."""
    if abs(z) < 0.7 or s == round(s.real):
        return mp.polylog(s, z)
    s, turns = mp.mpmathify(s), mp.log(-z) / (2j * mp.pi)
    terms = (mp.expjpi(k * (1 - s) / 2) * mp.zeta(1 - s, 0.5 + k * turns) for k in (1, -1))
    return mp.gamma(1 - s) / (2 * mp.pi) ** (1 - s) * sum(terms)


def spelled(number):
    return f"({number})".replace("j", "i")


def each(form, function, numbers, is_promised):
    """A function of z for each value of its other argument."""
    return {
        form.format(spelled(n)): (lambda z, n=n: function(n, z), lambda z, n=n: is_promised(n, z))
        for n in numbers
    }


def bessel(name):
    orders = [0, 1, -3, 0.5, -2.5, 7.25, -0.375, 40, -99.5]
    return each(f"{name}({{}}, z)", getattr(mp, name), orders, lambda _, z: 1e-15 < abs(z) < 1000)


def jacobi(name):
    return each(
        f"{name}(z, {{}})",
        lambda m, z: mp.ellipfun(name, z, m=m),
        [0, 0.5, 1 - 2**-12, 1, -3, 20, 0.25 + 1j],
        lambda m, z: abs(z) * max(abs(m), 1) ** 0.5 < 100,
    )


def theta(kind):
    return each(
        f"jtheta({kind}, z, {{}})",
        lambda q, z: mp.jtheta(kind, z, q),
        [2**-10, 0.25, -0.5, 0.9375, 0.625 + 0.625j],
        lambda q, z: abs(z) < 100 and z.imag**2 < -100 * math.log(abs(q)),
    )


# Each family: its expressions, with their true values and ranges; and the domains to try.
FAMILIES = {
    "gamma": (
        {
            "loggamma(z)": (mp.loggamma, within(1e5)),
            "digamma(z)": (mp.digamma, within(1e5)),
            "beta(z, 2.5-i)": (lambda z: mp.beta(z, 2.5 - 1j), within(100)),
            "beta(-0.25, z)": (lambda z: mp.beta(-0.25, z), within(100)),
            "gamma(z)": (mp.gamma, within(300)),
        },
        ["-1e-20:1e-20", "-4:3.3", "-30:9,-0.1:0.2", "-110:90", "-9e4:8e4"],
    ),
    "zeta": (
        {
            "eta(z)": (mp.altzeta, lambda z: abs(z.imag) <= 200 and abs(z) < 290),
            "xi(z)": (xi, within(200)),
            "zeta(z)": (mp.zeta, lambda z: abs(z.imag) <= 200 and abs(z) < 290),
        },
        ["0.96:1.05,-0.04:0.05", "-2:2.3", "-30:25", "-2:3,20:230", "-200:190"],
    ),
    "expint": (
        {
            "expint(z)": (mp.e1, within(1000, 1e-30)),
            "ei(z)": (mp.ei, within(1000, 1e-30)),
            **each(
                "expint({}, z)",
                mp.expint,
                [0, 2, 0.5, -2.25, 10, -10, 1.5 + 3j, -4 - 3j],
                lambda _, z: 1e-30 < abs(z) < 1000,
            ),
        },
        ["-1e-20:1e-20", "-0.3:0.2", "-4:3", "-40:9,-2:1", "-30:25", "-800:700"],
    ),
    "polylog": (
        each(
            "polylog({}, z)",
            polylog,
            [2, 3, 1, 0, -1, -4, 0.5, -2.5, 6, 2.5 + 3j, -5.5 - 3j],
            lambda _, z: abs(z) < 1000,
        ),
        ["-0.4:0.3", "0.99:1.012,-0.01:0.012", "-1.5:1.7", "-9:12", "-700:750"],
    ),
    "bessel": (
        bessel("besselj") | bessel("bessely") | bessel("besseli") | bessel("besselk"),
        ["-1e-12:2e-12", "-0.3:0.2", "-4:3", "-30:25", "-900:1100,-3:2", "-2:3,-120:100"],
    ),
    "airy": (
        {"airyai(z)": (mp.airyai, within(100)), "airybi(z)": (mp.airybi, within(100))},
        ["-1e-9:2e-9", "-1.5:1.2", "-12:9", "-110:5,-0.3:0.2", "-80:70"],
    ),
    "ellipk": (
        {"ellipk(z)": (mp.ellipk, within(1e30))},
        ["-1e-9:2e-9", "0.9999:1.0002,-1e-4:2e-4", "-3:4", "-1e5:2e5", "-1e29:2e29"],
    ),
    "jacobi": (
        jacobi("sn") | jacobi("cn") | jacobi("dn"),
        ["-1e-9:2e-9", "-3:4", "-20:17", "-70:80"],
    ),
    "theta": (
        theta(1) | theta(2) | theta(3) | theta(4),
        ["-2:2.3", "-9:8", "-110:90,-1:1.2"],
    ),
    "lattices": (
        each(
            "wp(z, {})",
            lambda tau, z: wp(z, tau),
            [1j, 0.5 + 0.875j, -3.25 + 0.25j, 0.375 + 0.0625j, 6j],
            lambda _, z: abs(z) < 30,
        ),
        ["-1e-20:2e-20", "-0.71:0.6", "-4:3.3", "-33:27,-1:1.1"],
    ),
    "klein": (
        {
            "kleinj(z)": (
                lambda z: mp.kleinj(z) if z.imag > 0 else math.nan,
                lambda z: z.imag >= 0.01 and abs(z) < 500,
            )
        },
        ["-1:1.1,-0.2:1.5", "-0.6:0.7,0:0.1", "-90:80,0:20"],
    ),
}


def is_close(ours, function, z):
    """Within 1e-3 of the value; or close to a zero, of the values around it."""
    truth = function(mp.mpc(z))
    if cmath.isinf(ours):
        return abs(truth) > 3e38
    if abs(ours - truth) <= 1e-3 * abs(truth) + 1e-37:
        return True
    around = max(abs(function(mp.mpc(z) + min(0.05, abs(z) / 2) * 1j**k)) for k in range(4))
    return abs(truth) < around / 3 and abs(ours - truth) <= 3e-4 * around


def wrong_values(gpuimg, table, domain, size):
    points, *frames = tabulate_together(gpuimg, ["z", *table], f"--size {size} --domain {domain}")
    return [
        (text, z, ours)
        for (text, (function, is_promised)), values in zip(table.items(), frames, strict=True)
        for z, ours in zip(points.ravel().tolist(), values.ravel().tolist(), strict=True)
        if (is_promised(z) if cmath.isnan(ours) else not is_close(ours, function, z))
    ]


@pytest.fixture(autouse=True)
def _digits():
    with mp.workdps(40):
        yield


@pytest.mark.parametrize("family", FAMILIES)
def test_values_are_right_or_beyond_the_range(gpuimg, family):
    table, domains = FAMILIES[family]
    assert not [wrong for d in domains for wrong in wrong_values(gpuimg, table, d, "5x4")]


@pytest.mark.parametrize("family", FAMILIES)
def test_so_are_derivatives(gpuimg, family):
    """mpmath is slow at these, so a few orders and domains stand for the others."""
    functions, domains = FAMILIES[family]
    if family in ("expint", "polylog", "bessel"):
        whole_order = re.compile(r"\(\(-?\d+\),")
        kept = [text for text in functions if not whole_order.search(text)][
            :: 1 + len(functions) // 12
        ]
        functions, domains = {text: functions[text] for text in kept}, domains[1:4:2]
    table = {
        f"diff({text})": (lambda z, f=f: mp.diff(f, z, h=abs(z) * mp.mpf(1e-15)), is_promised)
        for text, (f, is_promised) in functions.items()
    }
    # At the precision of mp.diff, mpmath's digamma may never return.
    if family == "gamma":
        table["diff(digamma(z))"] = trigamma, functions["digamma(z)"][1]
    assert not [wrong for d in domains for wrong in wrong_values(gpuimg, table, d, "3x2")]


@pytest.mark.parametrize("family", ["gamma", "expint", "polylog", "bessel", "airy", "ellipk"])
def test_the_real_axis_takes_the_side_that_mpmath_does(gpuimg, family):
    assert wrong_values(gpuimg, FAMILIES[family][0], "-4.1:4.75,-1:1", "6x1") == []


def test_the_other_argument_may_vary(gpuimg):
    table = {
        "jtheta(1, 0.5, z)": (lambda q: mp.jtheta(1, 0.5, q), within(0.95)),
        "jtheta(3, 0, z)": (lambda q: mp.jtheta(3, 0, q), within(0.95)),
        "sn(1+i, 4z)": (lambda m: mp.ellipfun("sn", 1 + 1j, m=4 * m), within(9)),
        "wp(0.25, z+1.25i)": (lambda tau: wp(0.25, tau + 1.25j), within(9)),
        "polylog(3z, -1)": (lambda s: -mp.altzeta(3 * s), within(9)),
        "besselj(9x, 3)": (lambda z: mp.besselj(9 * z.real, 3), within(9)),
    }
    assert wrong_values(gpuimg, table, "-1:0.98", "12x12") == []


def test_special_points(gpuimg):
    inf, nan = math.inf, complex(math.nan, math.nan)
    cases = {
        "loggamma(z+1) + loggamma(z+2)": 0,
        "1/loggamma(z-2) + 1/digamma(z-2) + 1/ellipk(z+1) + 1/wp(z, i)": 0,
        "eta(z+1)": math.log(2),
        "xi(z) + xi(z+1)": 1,
        "expint(3, z)": 0.5,
        "polylog(2, z+1) + polylog(2, z)": math.pi**2 / 6,
        "besselj(0, z) + besseli(2, z) + besselj(-1, z)": 1,
        "besselk(0, z)": inf,
        "airyai(z)": float(mp.airyai(0)),
        "jtheta(1, z, 0.5) + jtheta(2, 1, z) + jtheta(3, 1, z)": 1,
        "kleinj(z+i)": 1,
        "kleinj(z-i)": nan,
        "jtheta(5, z, 0.5)": nan,
        "jtheta(3, 0, z+1)": nan,
        "besselj(i, z+1)": nan,
        "diff(besselj(z, 1))": nan,
    }
    values = tabulate_together(gpuimg, list(cases), "--size 1x1")
    got = {text: frame.item() for text, frame in zip(cases, values, strict=True)}
    assert got == pytest.approx(cases, rel=1e-4, nan_ok=True)


def test_real_values(gpuimg):
    table = {
        "loggamma(a)": mp.loggamma,
        "digamma(a)": mp.digamma,
        "beta(a, 2.25)": lambda x: mp.beta(x, 2.25),
        "eta(a)": mp.altzeta,
        "xi(a)": xi,
        "expint(a)": mp.e1,
        "ei(a)": mp.ei,
        "polylog(2, a)": lambda x: mp.polylog(2, x) if x > 1 else mp.polylog(2, x).real,
        "besselj(1, a)": lambda x: mp.besselj(1, x),
        "bessely(0.5, a)": lambda x: mp.bessely(0.5, x),
        "besseli(2, a)": lambda x: mp.besseli(2, x),
        "besselk(0, a)": lambda x: mp.besselk(0, x),
        "airybi(a)": mp.airybi,
        "ellipk(a)": mp.ellipk,
        "dn(a, 2)": lambda x: mp.ellipfun("dn", x, m=2).real,
        "jtheta(2, a, 0.5)": lambda x: mp.jtheta(2, x, 0.5),
    }
    row = np.float32([-7.3, -2.5, -0.3, 0.01, 0.95, 1.7, 9.1])
    text = "+".join(f"if(y=={y},{call},0)" for y, call in enumerate(table))
    rows = gpuimg.apply(f"calc '{text}'", np.tile(row, (len(table), 1)))
    for (call, function), values in zip(table.items(), rows, strict=True):
        truths = [complex(function(x)) for x in row.tolist()]
        expected = [math.nan if truth.imag else truth.real for truth in truths]
        assert values.tolist() == pytest.approx(expected, rel=1e-3, nan_ok=True), call


def test_diff_is_by_the_variable_or_by_the_state_of_an_iteration(gpuimg):
    z = 1 + 2j
    newton = z - (z**3 - 1) / (3 * z**2)
    cases = {
        "diff(z^3 sin z)": 3 * z**2 * cmath.sin(z) + z**3 * cmath.cos(z),
        "diff(2) + diff(x y)": 2,
        "diff(iterate(w=0, 2, w^2+z))": 2 * z + 1,
        "sum(k=1..3, diff(z^k))": 1 + 2 * z + 3 * z**2,
        "iterate(1, z - (z^3-1)/diff(z^3-1))": newton,
        "iterate(w=z, 2, diff(z w^2) + diff(z^2))": (2 * z * z + 2 * z) * 2 * z + 2 * z,
    }
    values = tabulate_together(gpuimg, list(cases), "--size 1x1 --domain 0:2,1:3")
    got = {text: frame.item() for text, frame in zip(cases, values, strict=True)}
    assert got == pytest.approx(cases, rel=1e-5)
    assert "another diff" in fault(gpuimg, "domaincolor", "diff(z diff(z))")[0]


def test_a_name_is_a_product_only_without_a_bracket(gpuimg):
    z = 1 + 2j
    cases = {
        "xi(z)": complex(xi(z)),
        "2zxi(z)": 2 * z * complex(xi(z)),
        "y+xi": 2 + 1j,
        "xiz + e^(xi)": 1j * z + cmath.exp(1j),
        "Ei(z) - digamma z": complex(mp.ei(z) - mp.digamma(z)),
        "beta(z) + eta": 3 * z + 10 * math.e,
    }
    options = "--size 1x1 --domain 0:2,1:3 --set beta=3 --set t=2 --set a=5"
    values = [frame.item() for frame in tabulate(gpuimg, cases, options)]
    assert dict(zip(cases, values, strict=True)) == pytest.approx(cases, rel=1e-4)
