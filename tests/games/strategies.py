"""Valid rules of each game, corners included."""

from hypothesis import strategies as st

from tests.games.bubble_levels import bubble_level


def one_of(*values):
    return st.sampled_from(values)


def board(draw, rows, columns, tokens):
    cells = iter(draw(st.lists(one_of(*tokens), min_size=rows * columns, max_size=rows * columns)))
    return [[next(cells) for _ in range(columns)] for _ in range(rows)]


def text(grid):
    return "\n".join(map(" ".join, grid))


@st.composite
def match3(draw):
    rows, columns = (draw(one_of(3, 4, 5, 6, 7, 8, 9, 16)) for _ in range(2))
    colors = draw(st.integers(5 if rows * columns > 60 else 3, 8))
    rules = draw(
        st.fixed_dictionaries(
            {"rows": st.just(rows), "columns": st.just(columns), "colors": st.just(colors)},
            optional={
                "color_weights": st.permutations([1, 2, 1.5, 1, 1, 0, 1, 3][:colors]),
                "time_limit": one_of(0, 2, 15.5),
                "move_limit": one_of(1, 6),
                "special_seconds": one_of(0, 0.25),
                "think_seconds": one_of(0, 3.3),
                "round_seconds": one_of(0, 0.4),
                "combo_bonus": one_of(7),
                "specials": st.lists(one_of("line", "bomb", "rainbow"), unique=True),
                "line_direction": one_of("across"),
                "bomb_shape": one_of("square"),
                "bomb_radius": one_of(0, 1, 3, 16),
                "pairs": one_of("modern", "off"),
                "dead_board": one_of("redeal", "end"),
                "opening": one_of("clean"),
                "refill_queue": st.lists(one_of(*"abc"), max_size=30),
            },
        )
    )
    if draw(st.booleans()):
        specials = ["a-", "b|", "c*", "a*", "@"] * draw(st.integers(0, 2))
        obstacles = ["#", "#", "X1", "X2", "X3"] * draw(st.integers(0, 1))
        grid = board(draw, rows, columns, ["."] * 14 + specials + obstacles)
        jelly = board(draw, rows, columns, "012")
        for r, c in ((r, c) for r in range(rows) for c in range(columns) if grid[r][c] == "#"):
            jelly[r][c] = "0"
        rules |= {"board": text(grid), "jelly": text(jelly)}
        offered = {"score": 900, "collect": {"abcdefgh"[_dealt(rules)]: 9}}
        offered |= {"jelly": True} if set(rules["jelly"]) & set("12") else {}
        offered |= {"crates": True} if "X" in rules["board"] else {}
        if goals := {goal: value for goal, value in offered.items() if draw(st.booleans())}:
            rules["goals"] = goals
        if specials:  # presets may hold a run, which a clean opening refuses
            rules["opening"] = "cascade"
    return rules


def _dealt(rules):
    return next(n for n, weight in enumerate(rules.get("color_weights", [1])) if weight)


tapmerge = st.fixed_dictionaries(
    {},
    optional={
        "rows": one_of(3, 4, 10),
        "columns": one_of(3, 6, 10),
        "group_size": one_of(2, 4, 5, 100),
        "energy": one_of(1, 2, 9, 1000),
        "miss_energy": one_of(-2, 0, 1),
        "merge_energy": one_of(-1, 2),
        "cascade_energy": one_of(-1, 0, 3),
        "opening_max": one_of(1, 2, 3, 300),
        "refill_lag": one_of(1, 3, 50),
        "refill_floor": one_of(5, 9),
        "refill_cap": one_of(4, 6),
        "refill_window": one_of(1, 4, 5),
        "refill_weights": one_of("falling"),
        "tile_score": one_of(0, 10_000),
        "refill_queue": st.lists(st.integers(1, 9), max_size=20),
    },
)


@st.composite
def minesweeper(draw, sides=(2, 3, 5, 9, 16, 40)):
    rows, columns = draw(one_of(*sides)), draw(one_of(*sides))
    row, column = draw(st.integers(0, rows - 1)), draw(st.integers(0, columns - 1))
    first_click = draw(one_of("unprotected", "safe", "opening"))
    near = sum(
        abs(r - row) < 2 and abs(c - column) < 2 for r in range(rows) for c in range(columns)
    )
    most = rows * columns - {"unprotected": 0, "safe": 1, "opening": near}[first_click]
    return {
        "rows": rows,
        "columns": columns,
        "mines": round(most * draw(one_of(0.2, 0.15, 0.3, 0.05, 0.5, 0.9, 0, 1))),
        "first_click": first_click,
        "start": [row, column],
        "lives": draw(one_of(1, 3, 10_000)),
    }


@st.composite
def bubble(draw, sides=(2, 3, 6, 11, 30)):
    rows, columns = draw(one_of(1, *sides)), draw(one_of(*sides))
    fixed = {
        "rows": rows,
        "columns": columns,
        "filled_rows": draw(st.integers(1, min(rows, 7))),
        "shooter_depth": 0.5 + (rows - 1) * 0.8661 + draw(one_of(2.3, 0.1, 0.7, 8)),
        "angle_step": draw(one_of(7, 2.5, 40)),
    }
    optional = {
        "colors": one_of(2, 3, 8),
        "group_size": one_of(1, 2, 4),
        "queue": one_of(0, 1, 15),
        "shot_colors": one_of("any"),
        "collision": one_of(0.6, 0.82),
        "min_angle": one_of(1, 20, 90),
        "aim_error": one_of(3, 180),
        "pressure": one_of("row", "ceiling"),
        "pressure_every": one_of(1, 2, 3),
        "move_limit": one_of(4),
        "refill_queue": st.lists(one_of(*"abh"), max_size=7),
    }
    return fixed | draw(st.fixed_dictionaries({}, optional=optional))


@st.composite
def tapmerge_level(draw):
    rules = draw(tapmerge) | {"group_size": draw(one_of(2, 3, 4)), "tile_score": 10}
    goals = ({"score": 300}, {"score": 5000}, {"tile": 2}, {"tile": 7}, {"tile": 6, "score": 900})
    optional = {
        "goals": one_of(*goals),
        "move_limit": one_of(1, 4, 9),
        "leftover_score": one_of(70),
        "revive_energy": one_of(1, 2, 5000),
    }
    return rules | draw(st.fixed_dictionaries({"revives": one_of(0, 1, 3)}, optional=optional))


LEVELS = {"tapmerge": tapmerge_level(), "bubble": st.integers(0, 10**9).map(bubble_level)}
RULES = {"match3": match3(), "tapmerge": tapmerge, "minesweeper": minesweeper(), "bubble": bubble()}
