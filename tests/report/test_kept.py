"""A pack's next report draws and films only what has changed, and is what a new one would be."""

import io
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import simtiles
from simtiles.play import pool
from simtiles.report import canvas
from simtiles.report.boards.pictures import png_of
from simtiles.report.levels import films
from simtiles.studies import presenter_of
from tests.support import cli
from tests.synthetic import write_pack


@pytest.fixture
def work(monkeypatch):
    """The titles of the charts that are drawn, and the levels that are filmed."""
    drawn, filmed, film = [], set(), films._Filming.do

    def picture(figure):
        drawn.append(figure.get_suptitle())
        return repr([line.get_xydata() for axes in figure.axes for line in axes.lines]).encode()

    def filming(job, seconds):
        filmed.add(job.scenario.setups[0].level)
        return film(job, seconds)

    monkeypatch.setattr(canvas, "_picture", picture)
    monkeypatch.setattr(films._Filming, "do", filming)

    def of_run(pack, **options):
        drawn.clear(), filmed.clear()
        run = simtiles.run(pack, workers=1, **{"out": "kept"} | options)
        return run, list(drawn), set(filmed)

    return of_run


@pytest.mark.slow
def test_only_an_edited_level_is_drawn_and_filmed_again(work, tmp_path):
    pack = write_pack(tmp_path, 3, "games = 30\n[bots.greedy]\n")
    run, drawn, filmed = work(pack)
    detailed = presenter_of(run).level
    assert len(drawn) > 10 and len(filmed) == 3
    for level in (min(filmed - {detailed}), detailed):
        path = Path(f"levels/{level}.toml")
        path.write_text(f"combo_bonus = 1\n{path.read_text()}")
        run, drawn, filmed = work(pack)
        assert filmed == {level} and presenter_of(run).level == detailed
        assert len(drawn) > 10 if level == detailed else len(drawn) == 2
        work(pack, out=f"new-{level}")
        assert Path("kept/report.html").read_text() == Path(f"new-{level}/report.html").read_text()
    for options in ({"fresh": True}, {"games": 31}, {"seed": 2}):
        _, drawn, filmed = work(pack, **options)
        assert len(drawn) > 10 and len(filmed) == 3
    for kept in Path("kept/.kept/searches").iterdir():
        kept.write_bytes(kept.read_bytes().replace(b"move", b"mive"))
    assert len(work(pack, seed=2)[2]) == 3


@pytest.mark.slow
def test_report_takes_what_run_kept_and_needs_nowhere_to_keep_it(work, tmp_path, monkeypatch):
    work(write_pack(tmp_path, 2, "games = 30\n[bots.greedy]\n"))
    monkeypatch.setattr(pool, "usable_cores", lambda: 1)
    with monkeypatch.context() as patch:
        patch.setattr(films._Filming, "do", lambda *_: pytest.fail("filmed again"))
        assert cli("report", "kept")[0] == 0
    page = Path("kept/report.html").read_text()
    shutil.rmtree("kept/.kept")
    Path("kept/.kept").touch()
    assert cli("report", "kept")[0] == 0
    assert Path("kept/report.html").read_text() == page


def test_a_picture_of_few_colors_keeps_them_exactly():
    chance = np.random.default_rng(1)
    pixels = chance.integers(256, size=(200, 3), dtype=np.uint8)[
        chance.integers(200, size=(30, 41))
    ]
    stored = Image.open(io.BytesIO(png_of(Image.fromarray(pixels))))
    assert stored.mode == "P" and (np.asarray(stored.convert("RGB")) == pixels).all()
