"""What a level declares: its rules with their defaults, its elements, and its tokens."""

import re

from tests.reference.match3 import parse

RULES = {
    "rows": 8,
    "columns": 8,
    "colors": 6,
    "color_weights": [],
    "time_limit": 60,
    "move_limit": 0,
    "special_seconds": 3,
    "think_seconds": 2,
    "swap_seconds": 0.1,
    "round_seconds": 1,
    "tile_score": 30,
    "combo_bonus": 0,
    "leftover_score": 0,
    "specials": ["line", "bomb", "rainbow"],
    "line_direction": "along",
    "bomb_shape": "diamond",
    "bomb_radius": 2,
    "pairs": "classic",
    "opening": "cascade",
    "dead_board": "shuffle",
    "refill_queue": [],
    "board": "",
    "cover": "",
    "floor": "",
    "jelly": "",
    "goals": {},
    "elements": {},
    "spawn": {},
    "swap_into_empty": False,
    "gravity": "flow",
    "directions": "",
    "portals": [],
    "walls": [],
    "spawners": "top",
    "exits": "bottom",
    "slide": "left",
    "belts": [],
    "propeller_targets": 1,
    "bomb_twice": False,
    "special_colors": True,
    "input": "swap",
    "group_size": 2,
    "tap_specials": {"line": 5, "bomb": 7, "rainbow": 9},
    "start_with": [],
    "blasts": {},
    "buried": "",
    "bury": {},
    "belt_floors": False,
    "refill_avoids": "nothing",
    "count_made": False,
    "special_score": 0,
    "specials_per_round": 0,
    "run_with_special": "full",
    "blasted_rainbow": "fires",
    "rainbow_only_makes": [],
    "pairs_chain": True,
    "propeller_aim": "goals",
    "carried_special_fires": False,
    "walls_stop_runs": False,
    "paints_every_run": False,
}

AREA = {
    "square": None,
    "diamond": None,
    "rows": [],
    "columns": [],
    "cells": [],
    "board": False,
    "targets": 0,
    "twice": False,
    "from": "second",
}

SPAWN_RULE = {
    "from": None,
    "most": None,
    "total": None,
    "least": 0,
    "every": 1,
    "count": 1,
    "chance": 1,
    "due": 0,
    "deal_chance": 0,
    "deal_order": "columns",
}

ELEMENT = {
    "layers": 1,
    "hit_by": ["match", "blast"],
    "color": "any",
    "shields": False,
    "falls": False,
    "swaps": False,
    "hides": False,
    "stops_lines": False,
    "exits": False,
    "score": 0,
    "fuse": False,
    "endless": False,
    "size": [1, 1],
    "paints": False,
    "needs": [],
    "renews": False,
    "spares_floor": False,
    "hits_floor": False,
    "paints_under": False,
    "calm_after_blast": False,
}

TRIGGERS = ["on_hit", "on_break", "on_move", "on_calm", "on_expire"]

TRIGGER = {
    "every": 1,
    "damage": None,
    "place": None,
    "where": "here",
    "count": 1,
    "on_floors": True,
    "pick": "random",
    "fire": False,
    "blast": None,
    "recolor": False,
    "add_seconds": 0,
    "add_moves": 0,
    "become": None,
    "move": None,
}

# From the top of a cell down, each with the defaults in which it differs.
SLOTS = {
    "cover": {"shields": True},
    "rider": {"falls": True, "swaps": True},
    "piece": {"hit_by": ["neighbor", "blast"], "shields": True},
    "floor": {},
    "buried": {"hit_by": []},
}

BUILT_IN = {
    "jelly": {"slot": "floor"},
    "crate": {"slot": "piece"},
    "rock": {"slot": "piece", "hit_by": ["blast"]},
    "steel": {"slot": "piece", "hit_by": []},
    "barrel": {"slot": "piece", "falls": True, "swaps": True, "stops_lines": True},
    "fruit": {
        "slot": "piece",
        "hit_by": [],
        "falls": True,
        "swaps": True,
        "exits": True,
        "shields": False,
    },
    "lock": {"slot": "cover"},
    "honey": {"slot": "cover", "hides": True, "hit_by": ["neighbor", "blast"]},
    "ice": {"slot": "rider", "shields": True, "swaps": False},
    "chocolate": {"slot": "piece", "on_calm": {"place": "chocolate", "where": "beside"}},
    "fountain": {
        "slot": "piece",
        "hit_by": [],
        "on_move": {"every": 2, "place": "chocolate", "where": "beside"},
    },
    "fuse": {"slot": "rider", "fuse": True, "layers": 9},
    "chameleon": {"slot": "rider", "on_move": {"recolor": True}},
    "mystery": {"slot": "rider", "on_break": {"place": [".-", ".|", ".*", "@", "crate", "barrel"]}},
    "key": {"slot": "rider", "on_break": {"damage": "chest"}},
    "chest": {"slot": "cover", "hit_by": [], "hides": True},
    "cake": {"slot": "piece", "size": [2, 2], "layers": 8, "on_break": {"blast": "board"}},
    "mailbox": {"slot": "piece", "endless": True},
    "carpet": {"slot": "floor", "paints": True},
}


def with_defaults(given):
    given = _stated(given)
    goals = _goals_that_are_on(given.get("goals", {}))
    rules = dict(RULES)
    if goals or given.get("move_limit"):
        rules["time_limit"] = 0
    if goals:
        rules["opening"] = "clean"
    rules.update(given, goals=goals)
    rules["tap_specials"] = RULES["tap_specials"] | rules["tap_specials"]
    if rules["input"] == "tap":
        rules.update(special_colors=False, pairs="modern", opening="cascade")
    if rules["board"]:
        last_row, last_column = max(parse(rules["board"]))
        rules.update(rows=last_row + 1, columns=last_column + 1)
    rules["walls"] = {frozenset(read_cells(wall)) for wall in rules["walls"]}
    rules["blasts"] = _blasts(rules)
    declared = rules["elements"]
    rules["elements"] = {name: _element(name, declared) for name in [*BUILT_IN, *declared]}
    rules["spawn"] = {name: SPAWN_RULE | _stated(rule) for name, rule in rules["spawn"].items()}
    return rules


def dealt_colors(rules):
    weights = rules["color_weights"] or [1] * rules["colors"]
    return ["abcdefgh"[i] for i, weight in enumerate(weights) if weight > 0]


def read_cell(text):
    r, c = text.split(",")
    return int(r), int(c)


def read_cells(text):
    """The cells of a move, a portal or a wall."""
    return tuple(read_cell(part) for part in text.split("-"))


def read_area(table):
    return AREA | _stated(table)


def read_token(token, elements):
    """A token's tile and its (element's name, layers). Either may be None."""
    if match := re.fullmatch(r"([a-h.][-|*^]?|[-|*^@])(?:\+(.+))?", token):
        tile, rider = match.groups()
        return tile, _read_element(rider, elements) if rider else None
    return None, _read_element(token, elements)


def _read_element(token, elements):
    name, number, colors = re.fullmatch(r"(X|[a-z_]+)(\d*)(?:=([a-h]+))?", token).groups()
    name = "crate" if name == "X" else name
    if colors:
        return name, "".join(sorted(colors))
    return name, int(number) if number else elements[name]["layers"]


def _stated(table):
    return {key: value for key, value in table.items() if value is not None}


def _blasts(rules):
    """The entries of `[blasts]`, over those that the other rules give. A classic pair has none."""
    shape, radius, twice = rules["bomb_shape"], rules["bomb_radius"], rules["bomb_twice"]
    entries = {
        "line": {"rows": [0]},
        "bomb": {shape: radius, "twice": twice},
        "propeller": {"targets": rules["propeller_targets"]},
    }
    if rules["pairs"] == "modern":
        entries["line_line"] = {"rows": [0], "columns": [0]}
        entries["line_bomb"] = {"rows": [-1, 0, 1], "columns": [-1, 0, 1]}
        entries["bomb_bomb"] = {shape: radius + 1, "twice": twice}
    return {key: read_area(entry) for key, entry in (entries | _stated(rules["blasts"])).items()}


def _goals_that_are_on(goals):
    on = {}
    for name, goal in goals.items():
        if isinstance(goal, dict):
            goal = {key: wanted for key, wanted in goal.items() if wanted}
        if goal:
            on[name] = goal
    return on


def _element(name, declared):
    keys = _keys_of(name, declared)
    element = ELEMENT | SLOTS[keys["slot"]] | keys | {"name": name}
    if element["fuse"] or element["paints"]:
        element["hit_by"] = []
    if element["needs"]:
        element["layers"] = "".join(sorted(element["needs"]))
    for when in TRIGGERS:
        element[when] = [TRIGGER | _stated(table) for table in _tables(keys.get(when, []))]
    return element


def _tables(trigger):
    return [trigger] if isinstance(trigger, dict) else trigger


def _keys_of(name, declared):
    own = _stated(declared.get(name, {}))
    start = _keys_of(own["like"], declared) if "like" in own else BUILT_IN.get(name, {})
    merged = start | own
    for when in set(TRIGGERS) & start.keys():
        inherited = [dict(table) for table in _tables(start[when])]
        for table in inherited:
            if "like" in own and table.get("place") == own["like"]:
                table["place"] = name  # what places itself has an heir that places itself
        if when not in own:
            merged[when] = inherited
        elif isinstance(own[when], dict) and len(inherited) == 1:
            merged[when] = inherited[0] | own[when]
    return merged
