import gc
import os
import sys
from unittest import mock

# Set before numba loads. Kernels do not check bounds otherwise, and workers inherit this.
os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import pytest
from hypothesis import HealthCheck, Phase, settings

# Shrinking a failure can take many minutes, so it is done only where SHRINK is set.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.explicit, Phase.generate, *[Phase.shrink] * ("SHRINK" in os.environ)],
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def forked_workers(request, monkeypatch):
    if sys.platform == "linux" and not request.node.get_closest_marker("spawns"):
        from tests.forks import Process

        monkeypatch.setattr("multiprocess.context.SpawnContext.Process", Process)


@pytest.fixture
def blank_charts(monkeypatch):
    """Each chart is still plotted and written, but without the slow work of layout and pixels."""
    pixels = "matplotlib.backends.backend_agg.FigureCanvasAgg.print_to_buffer"
    monkeypatch.setattr(pixels, lambda _: (bytes(4), (1, 1)))


@pytest.fixture(scope="session", autouse=True)
def templates_compiled_once():
    """A command compiles them for its one report, but this process makes many."""
    from jinja2 import Environment

    compile_template, codes = Environment.compile, {}

    def remembered(environment, *template):
        if (key := (environment.autoescape, *template)) not in codes:
            codes[key] = compile_template(environment, *template)
        return codes[key]

    with mock.patch.object(Environment, "compile", remembered):
        yield


def pytest_xdist_auto_num_workers():
    """One more than the cores, as many tests wait for a process, a timeout or another's kernel."""
    return os.cpu_count() + 1


def pytest_configure(config):
    config.addinivalue_line("markers", "spawns: its workers start as a user's do, not by a fork")


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session):
    """Compile the largest kernels on all cores, or each process would wait for one to do it."""
    if not hasattr(session.config, "workerinput") and session.config.args == ["tests"]:
        import simtiles
        from simtiles.play.pool import Pool

        bots = {kind: {} for kind in ("random", "greedy", "trained", "lookahead")}
        scenario = {"game": "match3", "bots": bots, "variants": {"v": {"start_with": ["line"]}}}
        with Pool() as pool:
            pool.compile(simtiles.load(scenario).setups)


def pytest_collection_finish():
    gc.set_threshold(50_000)
    gc.freeze()  # or each collection would search all that is imported
