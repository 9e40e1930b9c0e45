"""domaincolor in doubles: every function against mpmath, deep zooms, and zeta far up."""

import numpy as np
import pytest
from formulas import one_of, picture, tabulate
from program import json_lines
from test_special import FAMILIES, within

pytestmark = pytest.mark.usefixtures("_served")

mp = pytest.importorskip("mpmath")

SIZE = (3, 2)


@pytest.fixture(autouse=True)
def _doubles(gpuimg):
    if not gpuimg.lines("devices --json")[0]["f64"]:
        pytest.skip("the device has no doubles")
    with mp.workdps(40):
        yield


def centres(domain):
    spans = [[float(end) for end in span.split(":")] for span in domain.split(",")]
    x, y = (
        [mp.mpf(a) + (mp.mpf(b) - a) * (k + 0.5) / n for k in range(n)]
        for (a, b), n in zip((spans[0], spans[-1]), SIZE, strict=True)
    )
    return [mp.mpc(re, im) for im in y[::-1] for re in x]


def errors(gpuimg, table, domain):
    """The worst relative error of each function.

    Values leave as floats, so the fraction of a large multiple of their logarithm shows the further
    digits. A factor turns real values away from the logarithm's cut.
    """
    text = f"iterate(w=(2+i) {one_of(list(table))}, 1, s log(w) - round(s log(w)))"
    spans = domain if "," in domain else f"{domain},{domain}"
    line = f"--precision f64 --size {SIZE[0]}x{SIZE[1]} --domain {spans}"
    line += f" --sweep n=0:{len(table) - 1} --frames {len(table)} --set s="
    coarse, fine = (tabulate(gpuimg, [text], f"{line}{scale}") for scale in (1, 2**20))
    worst = {}
    for n, (name, (function, is_promised)) in enumerate(table.items()):
        for k, z in enumerate(centres(domain)):
            if not is_promised(complex(z)):
                continue
            truth = mp.log((2 + 1j) * function(z))
            gaps = [complex(f[n].flat[k]) - s * truth for f, s in ((coarse, 1), (fine, 2**20))]
            large, small = (abs(g - mp.nint(g)) if mp.isfinite(g) else 1 for g in gaps)
            worst[name] = max(worst.get(name, 0), float(small / 2**20 if large < 2e-7 else large))
    return worst


def everywhere(_):
    return True


ELEMENTARY = {
    f"{name}(z)": (getattr(mp, name), everywhere)
    for name in ("sqrt", "exp", "log10", "sin", "tanh", "asin", "atan", "acosh", "erf", "lambertw")
} | {
    "z^(0.1+i/3)": (lambda z: z ** (mp.mpf("0.1") + mp.mpc(0, 1) / 3), everywhere),
    "lambertw(z, -1)": (lambda z: mp.lambertw(z, -1), everywhere),
}
ZETA = {"zeta(z)": (mp.zeta, within(1e5)), "eta(z)": (mp.altzeta, within(1e5))}
SPECIAL = {
    text: next(table[text] for table, _ in FAMILIES.values() if text in table)
    for text in (
        "gamma(z)",
        "loggamma(z)",
        "digamma(z)",
        "xi(z)",
        "polylog((0.5), z)",
        "bessely((7.25), z)",
        "airybi(z)",
        "ellipk(z)",
        "sn(z, (0.5))",
        "jtheta(1, z, (0.25))",
        "wp(z, (1i))",
        "kleinj(z)",
    )
} | {"diff(zeta(z))": (lambda z: mp.zeta(z, derivative=1), everywhere)}


@pytest.mark.parametrize("domain", ["-1e-9:2e-9", "-0.3679:-0.3678,-1e-5:2e-5", "-4:3.3"])
def test_elementary_functions(gpuimg, domain):
    worst = errors(gpuimg, ELEMENTARY, domain)
    assert len(worst) == len(ELEMENTARY)
    assert max(worst.values()) < 1e-13, worst


def test_special_functions(gpuimg):
    worst = errors(gpuimg, SPECIAL, "-2:2.3")
    assert len(worst) == len(SPECIAL)
    assert max(worst.values()) < 1e-11, worst


@pytest.mark.parametrize(
    "domain", ["-2:3,-20:30", "-2:3,500:700", "-30:70,9000:9100", "0:1,-10002:-9990"]
)
def test_zeta_far_up(gpuimg, domain):
    assert max(errors(gpuimg, ZETA, domain).values()) < 1e-9


def test_a_deep_zoom_is_the_picture_of_a_wide_one(gpuimg):
    ends = "1/3-5e-12:1/3+5e-12,2-5e-12:2+5e-12"
    line = f"--size 37x37 --scheme phase --domain {ends}"
    deep = picture(gpuimg, "z-1/3-2i", f"{line} --precision f64 --report report")
    wide = picture(gpuimg, "z", "--size 37x37 --scheme phase")
    assert np.abs(deep - wide).max() <= 1
    domain = json_lines("report")[0]["domain"]
    assert domain == pytest.approx([1 / 3 - 5e-12, 1 / 3 + 5e-12, 2 - 5e-12, 2 + 5e-12], abs=1e-15)
    assert "--precision f64" in gpuimg.fails(2, f"domaincolor z {line}")
    assert "doubles cannot" in gpuimg.fails(2, "domaincolor z --precision f64 --domain 1:1+1e-14")
