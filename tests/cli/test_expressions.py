"""The language: its spellings, its errors and limits, and its functions against mpmath."""

import cmath
import math
import random
import re
from pathlib import Path

import numpy as np
import pytest
from formulas import RATIONAL, fault, tabulate, tabulate_together
from program import ROOT

pytestmark = pytest.mark.usefixtures("_served")

# Parameters, so that the host does the arithmetic and all of these share one program.
U, V = 0.7 + 0.4j, -1.3 + 0.2j
SPELLINGS = {
    RATIONAL.replace("z", "u"): (U - 2) ** 2 * (U + 1 - 2j) * (U + 2 + 2j) / U**3,
    "2u": 2 * U,
    "u**2": U**2,
    "-u^2": -(U**2),
    "2^3^2": 512,
    "2^-u v": 2**-U * V,
    "1/2u": U / 2,
    "2e-3": 0.002,
    "2E+2u + .5 + 3.": 200 * U + 3.5,
    "2e": 2 * math.e,
    "2e^u": 2 * cmath.exp(U),
    "e^(i pi u)": cmath.exp(1j * math.pi * U),
    "e^(2piiuv)": cmath.exp(2j * math.pi * U * V),
    "|u|": abs(U),
    "||u|-|v||": abs(abs(U) - abs(V)),
    "2|u||v|": 2 * abs(U) * abs(V),
    "|u(2|v|)|": abs(2 * U * V),
    "ln u": cmath.log(U),
    "ln|v|": math.log(abs(V)),
    "sin 2u cos v": cmath.sin(2 * U) * cmath.cos(V),
    "sinu/u": cmath.sin(U) / U,
    "vsinh(u)": V * cmath.sinh(U),
    "sin^2 u + cos(u)^2": 1,
    "Sin[Pi u] {1 + I}": cmath.sin(math.pi * U) * (1 + 1j),
    "f(z) = u - -v": U + V,
    "w := u": U,
    "z -> u.^2 .* v ./ 2j": U**2 * V / 2 * 1j,
    "\N{MINUS SIGN}πu² \N{MULTIPLICATION SIGN} v⁻¹ ÷ √2": -math.pi * U**2 / V / math.sqrt(2),
    "\ufeffθ\u00a0·\t1e\N{MINUS SIGN}2\r\n": 0.03,
    "gamma u": 2 * U,
    "max(1, 4, 2) + min(3, 2) + 7 % -4": 5,
    "sqrt(-1)": 1j,
    "log(1/(-1))": 1j * math.pi,
    "10^400/10^399": 10,
}


def test_spellings(gpuimg):
    options = f"--size 1x1 --set 'u={U}' --set 'v = {V}' --set θ=3 --set gamma=2"
    values = [frame.item() for frame in tabulate(gpuimg, SPELLINGS, options)]
    assert dict(zip(SPELLINGS, values, strict=True)) == pytest.approx(SPELLINGS, rel=1e-6)


def test_a_head_names_the_variable(gpuimg):
    heads = ["f(w) = w^2", "g(x) = x^2", "s ↦ s^2", "zeta(z) = z^2"]
    assert tabulate(gpuimg, heads, "--size 1x1 --domain 0:2,1:3") == [-3 + 4j] * len(heads)


def test_loops_logic_and_parts(gpuimg):
    z = 0.5 + 0.25j
    cases = {
        "sum(k=0..60, z^k/k!)": cmath.exp(z),
        "sum(i=1:3, (-1)^i i z)": -2 * z,
        "sum(k=-9, 9, z^(k^2))": sum(z ** (k * k) for k in range(-9, 10)),
        "sum(k=1..4, prod(m=k..2k-2, z+m))": sum(
            math.prod(z + m for m in range(k, 2 * k - 1)) for k in range(1, 5)
        ),
        "sum(k=2..1, z) + iterate(0, z^2)": z,
        "iterate(2, z^2+1)": (z * z + 1) ** 2 + 1,
        "iterate(w=0, 200, w^2-z/4)": (1 - cmath.sqrt(1 + z)) / 2,
        "(0 < x <= 0.5) + 2(y > x or y == 0) + 4(not x != 0.5 && 1)": 5,
        "z conj(z) < 1": 1,
        "floor(10z) + ceil(-z) + round(3z) + mod(x, -2)": 5.5 + 3j,
        "atan2(y, x) + mix(1, 3, x) + log2(8x) + log10(200x)": cmath.phase(z) + 6,
    }
    values = tabulate_together(gpuimg, list(cases), "--size 1x1 --domain 0:1,0:0.5")
    got = {text: frame.item() for text, frame in zip(cases, values, strict=True)}
    assert got == pytest.approx(cases, rel=2e-6)


def test_no_step_overflows_and_the_ends_are_defined(gpuimg):
    z, inf, nan = 100, math.inf, complex(math.nan, math.nan)
    cases = {
        "z^400/z^399": z,
        "(z^30+1)/(z^30-1)": 1,
        "exp(z^2)exp(-z^2)": 1,
        "gamma(z+1)/gamma(z)": z,
        "log(z^-500)": -500 * math.log(z),
        "sin(z^-40)z^40": 1,
        "sqrt(z^38)": 1e38,
        "(z^99-z^99)+1": 1,
        "z^99": inf,
        "1/(z-100)": inf,
        "1/(1/(z-100))": 0,
        "1/gamma(-z)": 0,
        "(z-100)^0": 1,
        "(z-100)^2.5": 0,
        "log(z-100)": -inf,
        "iterate(500, z^2+1)": inf,
        "(z-100)/(z-100)": nan,
        "1+(z-100)*inf": nan,
        "re((z-100)/0)": nan,
        "z < i": nan,
    }
    values = tabulate_together(gpuimg, list(cases), "--size 1x1 --domain 99:101,-1:1")
    got = {text: frame.item() for text, frame in zip(cases, values, strict=True)}
    assert got == pytest.approx(cases, rel=1e-4, nan_ok=True)


@pytest.mark.usefixtures("no_driver")
@pytest.mark.parametrize(
    ("text", "words", "rest"),
    [
        ("", "a value is missing", ""),
        ("z+", "a value is missing", ""),
        ("2(z+1", "never closed", "(z+1"),
        ("z+1)", "closes nothing", ")"),
        ("(z]", "expected ')'", "]"),
        ("z**/2", "expected a value", "/2"),
        ("π·sine(z)", "unknown function 'sine'", "sine(z)"),
        ("z t", "--set", "t"),
        ("z^2 3", "two numbers", "3"),
        ("1,5z", "decimals take a point", ",5z"),
        ("z = 2", "== compares", "= 2"),
        ("e^iz", "brackets", "iz"),
        ("sin^-1(z)", "ambiguous", "sin^-1(z)"),
        ("1+sin", "is a function", "sin"),
        ("sin(z, 2)", "takes 1 argument, not 2", "sin(z, 2)"),
        ("mean(z)", "unknown function", "mean(z)"),
        ("1e999", "too large", "1e999"),
        ("z;}kernel void f(){", "no meaning", ";}kernel void f(){"),
        ("z\x1b[2J", "no meaning", " [2J"),
        ("z\udcff", "no meaning", "?"),
        ("sum(z^k, k, 1, 9)", "sum(k=1..10, TERM)", "sum(z^k, k, 1, 9)"),
        ("sum(k=1..z, k)", "bounds", "z, k)"),
        ("sum(k=1..3, k)+k", "unknown name 'k'", "k"),
        ("1+iterate(10001, z)", "10000 steps", "iterate(10001, z)"),
        ("sum(k=1..200, sum(m=1..k, z))", "10000 steps", "sum(k=1..200, sum(m=1..k, z))"),
        ("sum(k=1..inf, z)", "10000 steps", "sum(k=1..inf, z)"),
        ("iterate(1," * 9 + "z" + ")" * 9, "more than 8 deep", "iterate(1,z)))))))))"),
        ("(" * 65 + "z", "more than 64 deep", "z"),
        ("z+" * 60 + "$" + "+z" * 60, "no meaning", "$" + "+z" * 9 + "+..."),
        ("z+" * 2048 + "z", "longer than 4096 bytes", "z"),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_a_fault_is_shown_with_a_caret(gpuimg, text, words, rest):
    message, quoted = fault(gpuimg, "domaincolor", text)
    assert words in message
    assert quoted == rest


@pytest.mark.usefixtures("no_driver")
def test_shared_operands_cannot_blow_up_the_tree(gpuimg):
    assert "4096 operations" in fault(gpuimg, "domaincolor", "(0<" * 40 + "x" + "<1)" * 40)[0]


@pytest.mark.usefixtures("no_driver")
def test_any_text_is_parsed_or_refused(gpuimg):
    """Status 3 means that it was parsed, and then found no device."""
    pieces = [*"z2ik|()+-*/^,=<!. π²", "sum(k=1..", "iterate(", "sin", "max(", "f(z)=", "||", "if("]
    chance = random.Random(6)
    texts = ["".join(chance.choices(pieces, k=chance.randint(1, 9))) for _ in range(300)]
    assert {gpuimg.attempt("domaincolor -e", text).returncode for text in texts} == {2, 3}


def test_only_structure_reaches_the_compiler(gpuimg):
    texts = ["z^2 + 0.25", "f(w) = w² + 1e3", "z**2+secret"]
    result = gpuimg.attempt("domaincolor -v --size 1x1 -o {frame}.npy --sweep secret=0:1", *texts)
    assert result.returncode == 0
    assert result.stderr.count(b"domaincolor.cl") == 1
    assert len(list(Path().glob("*.npy"))) == 3 * 60


def test_the_longest_expression_works(gpuimg):
    (value,) = tabulate(gpuimg, ["z" + "+z" * 2047], "--size 1x1 --domain 0:2,-1:1")
    assert value == 2048


def everywhere(_z):
    return True


def circular(z):
    return abs(z.real) <= 1e5 and abs(z.imag) <= 1e5


def functions_of(mp):
    """Each expression with its true value, and where it is promised not to be NaN."""
    names = "log sqrt arg sign re im conj asin acos atan asinh acosh atanh"
    table = {f"{name}(z)": (getattr(mp, name), everywhere) for name in names.split()}
    names = "exp sin cos tan cot sec csc sinc sinh cosh tanh coth sech csch"
    table |= {f"{name}(z)": (getattr(mp, name), circular) for name in names.split()}
    names = "acsc asec acot acsch asech acoth"
    table |= {f"{name}(z)": (getattr(mp, name), everywhere) for name in names.split()}
    for name in ("erf", "erfc", "erfi"):
        table[f"{name}(z)"] = getattr(mp, name), lambda z: abs(z) < 50
    for k in (0, -1, 1, 5):
        table[f"W(z,{k})"] = lambda z, k=k: mp.lambertw(z, k), everywhere
    return table | {
        "abs(z)": (abs, everywhere),
        "z^-7": (lambda z: z**-7, everywhere),
        "z^2.5": (lambda z: z**2.5, everywhere),
        "z^z": (lambda z: z**z, lambda z: abs(z * cmath.log(z)) < 2000),
        "gamma(z)": (mp.gamma, lambda z: abs(z) < 300),
        "zeta(z)": (
            lambda z: mp.zeta(z) if z.real < 200 else 1,
            lambda z: abs(z.imag) <= 200 and (z.real > 0 or abs(1 - z) < 300),
        ),
    }


@pytest.mark.parametrize(
    "domain",
    [
        "-1e-20:1e-20",
        "-0.5:-0.2,-0.1:0.1",
        "-1.3:1.2",
        "-7:6",
        "-45:40",
        "-1:2,20:230",
        "-260:240",
        "-2e5:2e5,-40:30",
        "-30:40,-2e5:2e5",
        "-1e12:1.1e12",
    ],
)
def test_functions_are_right_or_nan(gpuimg, domain):
    """Within 1e-3 of mpmath wherever they give a number, which they do throughout their range."""
    mp = pytest.importorskip("mpmath")
    table = functions_of(mp)
    points, *frames = tabulate_together(gpuimg, ["z", *table], f"--size 10x8 --domain {domain}")
    for (text, (function, is_promised)), values in zip(table.items(), frames, strict=True):
        for z, ours in zip(points.ravel().tolist(), values.ravel().tolist(), strict=True):
            if cmath.isnan(ours):
                assert not is_promised(z), (text, z)
                continue
            with mp.workdps(50):
                truth = function(mp.mpc(z))
            if cmath.isinf(ours):
                assert abs(truth) > 3e38, (text, z)
            else:
                assert abs(ours - truth) <= 1e-3 * abs(truth) + 1e-37, (text, z, ours)


@pytest.mark.parametrize("axis", ["7x1 --domain -3.5:3.5,-1:1", "1x7 --domain -1:1,-3.5:3.5"])
def test_cuts_are_those_of_c99(gpuimg, axis):
    """Python's cmath follows C99. The points are the whole numbers from -3 to 3 on one axis."""
    names = ["log", "sqrt", "asin", "acos", "atan", "asinh", "acosh", "atanh"]
    texts = ["z", *(f"{name}(z)" for name in names)]
    points, *frames = tabulate_together(gpuimg, texts, f"--size {axis}")
    for name, values in zip(names, frames, strict=True):
        for z, ours in zip(points.ravel().tolist(), values.ravel().tolist(), strict=True):
            try:
                truth = getattr(cmath, name)(z + 0j)
            except ValueError:
                assert cmath.isinf(ours), (name, z)
            else:
                assert ours == pytest.approx(truth, abs=1e-6), (name, z)


def test_real_functions(gpuimg):
    mp = pytest.importorskip("mpmath")
    names = (
        "exp log log10 sqrt sin cos tan cot sec csc sinc sinh cosh tanh coth sech csch asin acos "
        "atan acsc asec acot asinh acosh atanh acsch asech acoth gamma factorial zeta erf erfc "
        "erfi lambertw floor ceil sign arg re im conj"
    )
    row = np.array([-7.3, -2.5, -0.9, -0.3, 0.01, 0.4, 0.95, 1.7, 9.1], np.float32)
    text = "+".join(f"if(y=={y},{name}(a),0)" for y, name in enumerate(names.split()))
    rows = gpuimg.apply(f"calc '{text}'", np.tile(row, (len(names.split()), 1)))
    for name, values in zip(names.split(), rows, strict=True):
        truths = [complex(getattr(mp, name)(x)) for x in row.tolist()]
        expected = [math.nan if truth.imag else truth.real for truth in truths]
        assert values.tolist() == pytest.approx(expected, rel=1e-4, nan_ok=True), name


def test_the_manual_names_every_function():
    table = (ROOT / "lib/expr/functions.c").read_text()
    words = set(
        re.findall(r"\w+", re.sub(r"\\f.", "", (ROOT / "man/gpuimg-expressions.7").read_text()))
    )
    names = " ".join(re.findall(r'\{"(\w[\w ]*)", \d', table)).split()
    assert len(names) > 80
    assert set(names) - words == set()
