"""Random edits through random mappings, and of random documents."""

import json
import random
from pathlib import Path

import pytest
import yaml

import simtiles
from simtiles.documents.document import read_document
from simtiles.edits.level_files import level_writers
from simtiles.scenario.layers import nest
from simtiles.scenario.level_edits import with_mapped_fields
from tests.scenario.studios import Studio, any_edit, any_level
from tests.support import write


def played(rules):
    """What the engine is given, in which no spelling is left."""
    layout = rules.layout
    return layout.cells, layout.grids, rules.move_limit, rules.goals


def as_our_own(level):
    return simtiles.load({"game": "match3", "rules": nest(level.rules())}).setups[0].rules


@pytest.mark.parametrize("batch", range(4))
def test_an_edit_that_is_written_through_a_mapping_reads_back_the_same(batch):
    for seed in range(60 * batch, 60 * batch + 60):
        rng = random.Random(seed)
        studio, level, other = Studio(rng), any_level(rng), any_level(rng)
        path = Path(write(f"a{studio.suffix}", studio.saved(level, other)))
        scenario = {"game": "match3", "levels": str(path), "level_format": studio.mapping()}
        loaded = simtiles.load(scenario)
        assert played(loaded.setups[0].rules) == played(as_our_own(level)), seed

        edited, writer = any_edit(level, rng), next(iter(level_writers(loaded).values()))
        fields = writer.with_values(edited.rules(), as_our_own(edited))
        assert fields is not None, seed
        place = ("levels", "0") if studio.has_many else ()
        path.write_bytes(with_mapped_fields(path, writer.mapping, {place: fields}))
        found = [played(setup.rules) for setup in simtiles.load(scenario).setups]
        assert found == [played(as_our_own(each)) for each in (edited, other)][: len(found)], seed
        if not studio.listed:  # or its cells may be in another order
            assert path.read_bytes() == studio.saved(edited, other), seed


@pytest.mark.parametrize("batch", range(2))
def test_a_level_of_another_size_is_written_as_the_editor_would(batch):
    for seed in range(50 * batch, 50 * batch + 50):
        rng = random.Random(seed)
        studio, level, new = Studio(rng), any_level(rng), any_level(rng)
        path = Path(write(f"a{studio.suffix}", studio.saved(level)))
        scenario = {"game": "match3", "levels": str(path), "level_format": studio.mapping()}
        (writer,) = level_writers(simtiles.load(scenario)).values()
        fields = writer.nearest(new.rules(), as_our_own(new))
        place = ("levels", "0") if studio.has_many else ()
        path.write_bytes(with_mapped_fields(path, writer.mapping, {place: fields}))
        assert played(simtiles.load(scenario).setups[0].rules) == played(as_our_own(new)), seed
        if not (studio.listed or studio.lists_goals):
            assert path.read_bytes() == studio.saved(new), seed


def any_value(rng, depth=0):
    texts = [
        "",
        "a",
        "no",
        "12",
        "a b",
        "a: b",
        "- x",
        "#",
        "é😀",
        "it's",
        '"',
        "a\nb\n",
        "[1]",
        "*",
    ]
    kind = rng.randrange(4 if depth < 3 else 2)
    if kind < 2:
        return rng.choice(texts)
    items = [any_value(rng, depth + 1) for _ in range(rng.randrange(4))]
    return items if kind == 2 else dict(zip(rng.sample(texts[1:-3], 3), items, strict=False))


def any_change(value, rng):
    if isinstance(value, str) or rng.random() < 0.1:
        return any_value(rng, 2) if rng.random() < 0.4 else value
    if isinstance(value, dict):
        kept = {key: any_change(item, rng) for key, item in value.items() if rng.random() < 0.9}
        return kept | ({"new": any_value(rng, 2)} if rng.random() < 0.2 else {})
    kept = [any_change(item, rng) for item in value if rng.random() < 0.8]
    return kept + [any_value(rng, 2)] * (rng.random() < 0.3)


def test_any_change_to_a_document_is_what_another_parser_then_reads():
    for seed in range(600):
        rng = random.Random(seed)
        old = {"a": any_value(rng), "b": any_value(rng), "c": [any_value(rng, 2)]}
        new = {key: any_change(value, rng) for key, value in old.items()}
        text = json.dumps(old, indent=rng.choice([None, 1]), ensure_ascii=rng.random() < 0.5)
        assert json.loads(read_document(text, ".json").with_fields(new)) == new, seed
        text = yaml.safe_dump(old, default_flow_style=rng.choice([None, False]), sort_keys=False)
        patched = read_document(text, ".yaml").with_fields(new)
        assert yaml.load(patched, yaml.BaseLoader) == new, seed


@pytest.mark.parametrize(
    ("suffix", "before", "new", "after"),
    [
        (".yaml", "- a  # one\n- b  # two\n", ["a"], "- a  # one\n"),
        (".yaml", "- a  # one\n", ["a", "b"], "- a  # one\n- b\n"),
        (
            ".yaml",
            "- {x: 1} # a\n# b\n- {x: 2} # c\n# d\n- {x: 3}",
            [{"x": "1"}, {"x": "3"}],
            "- {x: 1} # a\n# d\n- {x: 3}",
        ),
        (
            ".yaml",
            "[X0, a, b, 'no', 1]",
            ["01", "no", "7", "b", "2"],
            """["01", "no", 7, 'b', 2]""",
        ),
        (".json", '{\n "a"\n: 1 // why\n}', {"a": 1, "b": 2}, '{\n "a"\n: 1, // why\n "b": 2\n}'),
        (".json", '{"a": 20.0}', {"a": 25}, '{"a": 25.0}'),
    ],
)
def test_comments_stay_with_their_items_and_text_stays_text(suffix, before, new, after):
    assert read_document(before, suffix).with_fields(new) == after
