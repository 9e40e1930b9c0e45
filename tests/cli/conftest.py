"""Fixtures for the program named by $GPUIMG. Every test runs in an empty folder of its own."""

import os
import signal
import sys

import pytest
from program import BUILD, DATA, GPUIMG, PATIENCE, ROOT, Program, serving

# The benchmarks' simulated cameras serve the tests too.
sys.path.append(str(ROOT / "tests/bench"))


@pytest.fixture(scope="session", autouse=True)
def _one_cache(tmp_path_factory):
    """Compiling a kernel takes a second or two, so all tests share what has been compiled."""
    os.environ.setdefault("GPUIMG_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
    os.environ["GPUIMG_SYSTEM_CACHE_DIR"] = ""


@pytest.fixture(scope="session", autouse=True)
def _no_server(tmp_path_factory):
    """No test may meet a server that the developer has started."""
    os.environ["XDG_RUNTIME_DIR"] = str(tmp_path_factory.mktemp("runtime"))


@pytest.fixture(scope="module")
def _served(tmp_path_factory):
    """For files that test arithmetic in many short runs, most of whose time would go to loading the
    driver and its compiler. A command works alone if the server fails, so that is checked too."""
    program = Program(GPUIMG)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_RUNTIME_DIR", str(tmp_path_factory.mktemp("runtime")))
        with serving(program) as server:
            yield
            assert server.poll() is None
            program("serve --stop")
            assert server.wait(PATIENCE) == 0


@pytest.fixture(scope="session", autouse=True)
def _default_signals():
    """The program would inherit those that nohup or a shell's background job ignores."""
    for name in "SIGHUP", "SIGINT", "SIGTERM", "SIGALRM", "SIGTSTP":
        if signal.getsignal(getattr(signal, name)) == signal.SIG_IGN:
            signal.signal(getattr(signal, name), signal.SIG_DFL)


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def gpuimg():
    return Program(GPUIMG)


@pytest.fixture
def build():
    if not (BUILD / "build.ninja").exists():
        pytest.skip("$GPUIMG does not lie in a build folder")
    return BUILD


@pytest.fixture
def probe(build):
    """The program with the operations of operations.c, on the file system of named_files.c."""
    return Program(build / "tests/cli/gpuimg-probe")


@pytest.fixture
def no_driver(request, tmp_path_factory, monkeypatch):
    if "_served" in request.fixturenames:
        monkeypatch.setenv("XDG_RUNTIME_DIR", str(tmp_path_factory.mktemp("runtime")))
    monkeypatch.setenv("OCL_ICD_VENDORS", f"{tmp_path_factory.mktemp('no-vendors')}/")
    monkeypatch.delenv("OCL_ICD_FILENAMES", raising=False)


@pytest.fixture
def data():
    if not DATA:
        pytest.skip("$GPUIMG_TEST_DATA does not name a folder of real files")
    return DATA


@pytest.fixture
def _tiff(gpuimg):
    if b"this build" in gpuimg.attempt("convert -f tiff").stderr:
        pytest.skip("built without TIFF")


@pytest.fixture
def _installed(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("bin")
    (folder / "gpuimg").symlink_to(GPUIMG)
    monkeypatch.setenv("PATH", str(folder), prepend=os.pathsep)
    monkeypatch.setenv("GPUIMG", str(GPUIMG))
