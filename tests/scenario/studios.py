"""Synthetic studios. Each has a random format, its mapping, and an editor that saves levels so."""

import json
from dataclasses import dataclass, replace

import yaml

PIECES = [".", ".", ".", ".", "#", "crate1", "crate2", "crate3", "rock", ".+ice"]
FLOORS, COVERS = [".", ".", "jelly1", "jelly2"], [".", ".", ".", "lock"]
GOALS = {"score": (0, 0), "collect.a": (1, 0), "collect.b": (1, 1), "hits.crate": (2, 0)}
TAGS = "%YAML 1.1\n%TAG !u! tag:unity3d.com,2011:\n--- !u!114 &11400000\n"
TEXT_FORMS = ["spaces", "commas", "characters"]
FORMS = [*TEXT_FORMS, "lists", "flat", "row texts", "wrapped", "objects", "hex"]


@dataclass(frozen=True)
class Level:
    cells: dict  # by row and column: its piece, floor and cover
    move_limit: int
    goals: dict

    def grid(self, slot):
        rows, columns = (side + 1 for side in max(self.cells))
        return [[self.cells[r, c][slot] for c in range(columns)] for r in range(rows)]

    def rules(self):
        """By dotted key."""
        grids = {key: self.grid(slot) for slot, key in enumerate(("board", "floor", "cover"))}
        rules = {key: "\n".join(map(" ".join, grid)) for key, grid in grids.items()}
        goals = {f"goals.{key}": count for key, count in self.goals.items()}
        return rules | goals | {"move_limit": self.move_limit}


def any_cell(rng):
    piece = rng.choice(PIECES)
    if piece == "#":
        return piece, ".", "."
    return piece, rng.choice(FLOORS), rng.choice(COVERS) if piece == "." else "."


def any_level(rng):
    rows, columns = rng.randint(4, 6), rng.randint(4, 6)
    cells = {(r, c): any_cell(rng) for r in range(rows) for c in range(columns)}
    cells[0, 0] = "crate1", ".", "."
    goals = {key: rng.randint(1, 30) for key in rng.sample(list(GOALS), rng.randint(1, 3))}
    return Level(cells, rng.randint(5, 40), goals)


def any_edit(level, rng):
    places = rng.sample(sorted(level.cells)[1:], rng.randint(0, 5))
    goals = level.goals | {rng.choice(list(GOALS)): rng.randint(1, 3000)}
    level = replace(level, cells=level.cells | {place: any_cell(rng) for place in places})
    return replace(level, goals=goals, move_limit=rng.choice([level.move_limit, 7, 120]))


class Studio:
    def __init__(self, rng):
        self.suffix = rng.choice([".json", ".json", ".yaml", ".asset", ".txt"])
        is_text = self.suffix == ".txt"
        self.form = rng.choice(TEXT_FORMS if is_text else FORMS)
        self.by, self.first_row = rng.choice(["rows", "columns"]), rng.choice(["top", "bottom"])
        # What is kept in lists of cells. The rest is in the one grid's codes, or a second grid's.
        self.listed = set() if is_text else set(rng.sample(["crate", "lock"], rng.randint(0, 2)))
        self.has_two_grids, self.lists_goals = (not is_text and rng.random() < 0.5 for _ in "ab")
        self.has_many = self.suffix in (".json", ".yaml") and rng.random() < 0.3
        self.indent, self.flow = rng.choice([None, 2, "\t"]), rng.choice([None, False])
        self.ending, self.codec = rng.choice(["\n", "\r\n"]), rng.choice(["utf-8-sig", "utf-16"])
        self.are_numbers = self.form == "hex" or (self.form != "characters" and rng.random() < 0.5)
        cells = [(p, f, c) for p in PIECES[3:] for f in FLOORS[1:] for c in COVERS[2:]]
        meanings = sorted({self._in_the_grid(cell) for cell in cells})
        letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
        codes = rng.sample(range(-1, 60) if self.are_numbers else letters, len(meanings))
        self.codes = dict(zip(meanings, codes, strict=True))

    def _in_the_grid(self, cell):
        piece, floor, cover = cell
        piece = "." if "crate" in self.listed and "crate" in piece else piece
        return piece, "." if self.has_two_grids else floor, "." if "lock" in self.listed else cover

    def mapping(self):
        form = {"rows": "size.1", "columns": "size.0", "by": self.by, "first_row": self.first_row}
        form |= {"hex": self.form == "hex"} | ({"kind": "{t}"} if self.form == "objects" else {})
        legend = {
            code: dict(zip(("board", "floor", "cover"), cell, strict=True))
            for cell, code in self.codes.items()
        }
        table = {"rules": {"move_limit": "moves"}, "ignore": ["title"]}
        table["board"] = form | {"from": "grid", "legend": legend}
        if self.has_two_grids:
            table["floor"] = form | {"from": "under", "legend": {0: ".", "{n}": "jelly{n}"}}
        place = {"row": "y", "column": "x", "first_row": self.first_row}
        puts = {"crate": {"board": "crate{hp}"}, "lock": {"cover": "lock"}}
        table["cells"] = [place | {"from": name, "put": puts[name]} for name in sorted(self.listed)]
        table["goals"] = [{"kind": key, "count": f"want{n}"} for n, key in enumerate(GOALS)]
        if self.lists_goals:
            kinds = {f"{kind}:{color}": key for key, (kind, color) in GOALS.items()}
            table["goals"] = [{"from": "goals", "kind": "{k}:{c}", "count": "n", "legend": kinds}]
        if self.suffix == ".txt":
            table["header"] = [
                "SIZE {w}/{h}",
                "moves: {moves}",
                "wants: {want0} {want1} {want2} {want3}",
            ]
            table["board"] |= {"rows": "h", "columns": "w"}
        return table | ({"each": "levels"} if self.has_many else {})

    def fields(self, level):
        rows, columns = (side + 1 for side in max(level.cells))
        codes = {place: self.codes[self._in_the_grid(cell)] for place, cell in level.cells.items()}
        fields = {"title": "Café, 5: [a]", "size": [columns, rows], "moves": level.move_limit}
        fields["grid"] = self._grid(codes, rows, columns)
        if self.has_two_grids:
            layers = {
                place: int(cell[1].strip("jely.") or 0) for place, cell in level.cells.items()
            }
            fields["under"] = self._grid(layers, rows, columns)
        for name in sorted(self.listed):
            fields[name] = [
                {"x": c, "y": r if self.first_row == "top" else rows - 1 - r}
                | ({"hp": int(cell[0][-1])} if name == "crate" else {})
                for (r, c), cell in level.cells.items()
                if name in "".join(cell)
            ]
        if self.lists_goals:
            goals = [{"k": GOALS[k][0], "c": GOALS[k][1], "n": n} for k, n in level.goals.items()]
            return fields | {"goals": goals}
        return fields | {f"want{n}": level.goals.get(key, 0) for n, key in enumerate(GOALS)}

    def _grid(self, codes, rows, columns):
        grid = [[codes[r, c] for c in range(columns)] for r in range(rows)]
        grid = grid[::-1] if self.first_row == "bottom" else grid
        grid = [list(line) for line in zip(*grid, strict=True)] if self.by == "columns" else grid
        gap = {"commas": ", ", "characters": ""}.get(self.form, " ")
        texts = [gap.join(map(str, line)) for line in grid]
        flat = [code for line in grid for code in line]
        if self.form == "hex":
            return "".join(code.to_bytes(4, "little", signed=True).hex() for code in flat)
        forms = {"lists": grid, "flat": flat, "row texts": texts}
        forms["wrapped"] = [{"cells": line} for line in grid]
        forms["objects"] = [[{"t": code} for code in line] for line in grid]
        return forms.get(self.form, "\n".join(texts) + "\n")

    def saved(self, *levels):
        """Only a file of many has more than the first."""
        fields = self.fields(levels[0])
        whole = {"levels": list(map(self.fields, levels))} if self.has_many else fields
        if self.suffix == ".txt":
            wants = " ".join(str(fields[f"want{n}"]) for n in range(4))
            text = "SIZE {}/{}\nmoves:\t{moves}\nwants: {}\n\n{grid}".format(
                *fields["size"], wants, **fields
            )
        elif self.suffix == ".json":
            text = json.dumps(whole, indent=self.indent, ensure_ascii=False)[:-1] + ", /* end */}"
        else:
            whole = (
                {"MonoBehaviour": {"m_Name": "a", **whole}} if self.suffix == ".asset" else whole
            )
            options = {"default_flow_style": self.flow, "sort_keys": False, "width": 10_000}
            text = yaml.dump(whole, Dumper=_Dumper, allow_unicode=True, **options) + "# the end\n"
            text = TAGS * (self.suffix == ".asset") + text
        return text.replace("\n", self.ending).encode(self.codec)


class _Dumper(yaml.SafeDumper):
    def represent_str(self, text):
        style = "|" if "\n" in text else "'" if text[0] in "-0123456789" else None
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_str)
