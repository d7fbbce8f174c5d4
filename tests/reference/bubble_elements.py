"""The elements that a bubble level declares, and the tokens of its board."""

import re
from dataclasses import dataclass

DEFAULTS = {
    "layers": 1,
    "score": 0,
    "hit_by": [],
    "shields": False,
    "hides": False,
    "anchors": False,
    "takes_shot": False,
}

ON_BREAK = {"blast": None, "radius": 1, "place": None}

EXPLOSIVE = {"slot": "piece", "hit_by": ["touch", "blast"], "takes_shot": True}

BUILT_IN = {
    "stone": {"slot": "piece", "hit_by": ["neighbor", "blast"]},
    "steel": {"slot": "piece"},
    "anchor": {"slot": "piece", "hit_by": ["blast"], "anchors": True},
    "mimic": {"slot": "piece", "hit_by": ["neighbor", "blast"], "on_break": {"place": "popped"}},
    "bomb": EXPLOSIVE | {"on_break": {"blast": "ring"}},
    "lightning": EXPLOSIVE | {"on_break": {"blast": "row"}},
    "prism": EXPLOSIVE | {"on_break": {"blast": "color"}},
    "ice": {"slot": "rider", "hit_by": ["match", "blast"], "shields": True},
    "cloud": {"slot": "rider", "hit_by": ["touch"], "hides": True},
    "pet": {"slot": "rider"},
}


@dataclass
class Element:
    name: str
    layers: int
    properties: dict


def properties_of(name, declared):
    own = declared.get(name, {})
    if "like" in own:
        start = properties_of(own["like"], declared)
    else:
        start = DEFAULTS | BUILT_IN.get(name, {})
    on_break = ON_BREAK | start.get("on_break", {}) | own.get("on_break", {})
    return start | own | {"on_break": on_break}


def read_token(token, declared):
    """A token's color, which may be "." for any, and its element. Either may be None."""
    if token == "-":
        return None, None
    if re.fullmatch(r"[a-h.]", token):
        return token, None
    if "+" in token:
        color, rider = token.split("+")
        return color, _read_element(rider, declared)
    return None, _read_element(token, declared)


def write_token(color, element):
    if element is None:
        return color or "-"
    text = element.name if element.layers == 1 else f"{element.name}{element.layers}"
    return f"{color}+{text}" if color else text


def _read_element(text, declared):
    name, number = re.fullmatch(r"(\D+)(\d*)", text).groups()
    properties = properties_of(name, declared)
    return Element(name, int(number) if number else properties["layers"], properties)
