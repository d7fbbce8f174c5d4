"""Sheets as analytics tools and designers really save them. All the figures are synthetic."""

import json
import shutil
from pathlib import Path

import pytest

import simtiles
from simtiles import InputError
from simtiles.scenario import files
from simtiles.sheets.observed import read_observed
from simtiles.sheets.targets import read_targets
from tests.support import ROOT, command, quick_run, write

SAGA = ROOT / "scenarios/saga.toml"
WINS = [95, 85, 75, 60, 40, 85, 72, 60, 45, 25, 78, 68, 52, 38, 22]  # of 100 attempts
ATTEMPTS = [1602, 2079, 2595, 3576, 4689, 1956, 2595, 3300, 3120, 10461, 2235, 2433, 3384, 6474]
ATTEMPTS += [13542]  # for 1,500 wins


@pytest.fixture(scope="module")
def saga():
    return simtiles.load(SAGA)


@pytest.fixture
def data(saga, capsys):
    """Gives the rates, the attempts and what was said."""

    def read(path, *columns):
        named = [columns] if columns else []
        found = read_observed(Path(path), saga, saga.names("level"), print, *named).values()
        return [o.rate for o in found], [o.attempts for o in found], capsys.readouterr().out

    return read


def each_level(header, *rows):
    """A sheet with these rows for each of the saga's levels, whose number is {0}."""
    lines = (row.format(number) for number in range(1, 16) for row in rows)
    return write("d.csv", "\n".join([header, *lines]))


def targets(text, scenario, **options):
    found = read_targets(Path(write("t.csv", text)), scenario, print, **options)
    return {
        level: [(t.metric.name, pytest.approx(t.least), pytest.approx(t.most)) for t in own]
        for level, own in found.items()
    }


@pytest.mark.parametrize(
    ("name", "attempts", "said"),
    [
        ("row-per-day.csv", 200, "30 rows are added up"),
        ("more-levels.csv", 100, "not in the scenario: '16'"),
        ("blank-names.csv", None, "from 'Level ID', and win rates from 'Win Rate (%)'"),
        ("book.xlsx", 100, "book.xlsx#Results: left out the rows for 'Total'"),
        ("book.xls", 100, "'Total'"),
        ("book.ods", 100, "'Total'"),
        ("tabs.xlsx#March", 100, "from 'Attempts' and 'Wins'"),
    ],
)
def test_exports_are_read_as_they_come(data, name, attempts, said):
    rates, counts, out = data(f"sheets/{name}")
    assert rates == pytest.approx([wins / 100 for wins in WINS])
    assert counts == [attempts] * 15 and said in out


@pytest.mark.parametrize("name", ["title-row.csv", "utf16.txt", "windows-1252.csv"])
def test_titles_and_encodings_make_no_difference(data, name):
    rates, counts, _ = data(f"sheets/{name}")
    assert counts == ATTEMPTS and rates == pytest.approx([1500 / n for n in ATTEMPTS])


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("open-quote.csv", 'line 13: a " is opened and not closed'),
        ("fractions-under-percent.csv", "line 2: Win Rate (%): '0.94' could be 94% or 0.94%"),
        ("two-rates.csv", "line 16: the win rate of 15-castle is 92.2% by 'completion_rate', but"),
        ("tabs.xlsx", "the tabs March, April, Mixed could each be meant"),
        ("tabs.xlsx#April", "row 4: Wins: 'many' will not do"),
        ("tabs.xlsx#Mixed", "row 3: Win %: '0.85' could be 85% or 0.85%"),
        ("tabs.xlsx#May", "it has no tab 'May'"),
    ],
)
def test_a_sheet_in_doubt_is_refused_before_any_game(name, words):
    code, _, err = command("calibrate --games 100 --bot random", SAGA, "--data", f"sheets/{name}")
    assert code == 2 and words in err and not list(Path().glob("reports/*/games"))


@pytest.mark.slow
def test_the_user_names_the_column_where_two_disagree(data):
    assert data("sheets/two-rates.csv", "Completion Rate")[0][9] == pytest.approx(0.925)
    line = "calibrate --data sheets/two-rates.csv --column attempts_per_win --bot random --out o"
    code, _, err = command(line, SAGA, "--games", 100)
    assert code == 0 and "win rates from 'attempts_per_win'" in err
    assert simtiles.open_run("o").table("players")["observed"].drop_nulls()[9] == 0.25


def test_a_model_is_not_saved_over_the_workbook_of_a_tab():
    with pytest.raises(InputError, match="--save"):
        simtiles.calibrate(SAGA, "sheets/tabs.xlsx#March", save="sheets/tabs.xlsx")


# Each of these is 100 wins in 400 attempts.
@pytest.mark.parametrize(
    "lines",
    [
        "player_id,dt,level_id,num_success,num_attempts\na,1,{0},90,100\nb,1,{0},10,300",
        "levelId,numAttempts,numWins\n{0},400,100",
        "LEVEL,SUM(attempts),SUM(wins)\n{0},400,100",
        "level,wins,losses\n{0},60,200\n{0},40,100",
        "level,level_starts,level_fails\n{0},400,300",
        "Level,Played,Won\nLevel {0},400,100",
        "level,plays,win_rate\n{0},100,70%\n{0},300,10%",
        "level,wins,APS\n{0},70,1.4285714286\n{0},30,10",
        "level,attempts,Fail %\n{0},400,75",
        "level;attempts;win_rate\n{0};400;25,000",
        "level,attempts,wins,Win Rate (%),APS\n{0},400,100,0.25,4",
        "level,attempts,wins,win_rate,Target Win Rate\n{0},400,100,25,80%",
        "level,attempts,wins,win_rate\n{0},400,100,0.25\n{0},0,0,#DIV/0!",
        "level,result,count\n{0},Win,100\n{0},Fail,250\n{0},Quit,50",
        "level,attempt,won\n" + "{0},1,TRUE\n{0},2,FALSE\n{0},3,FALSE\n{0},4,FALSE\n" * 100,
        "level,lost\n" + "{0},0\n{0},1\n{0},1\n{0},1\n" * 100,
        "level,day,attempts,wins\n{0},mon,100,90\n{0},tue,300,10\n{0},Total,400,100",
        "level,day,attempts,wins\n{0},mon,100,90\n{0},tue,300,10\n{0},,400,100",
        "level,day,attempts,wins\n{0},mon,100,90\n,tue,300,10\n{0} Total,,400,100",
        "level,day,attempts,wins\n{0},mon,100,90\n,tue,300,10\n,Subtotal,400,100",
        "level,day,attempts,wins\n{0},mon,100,90\n{0},tue,300,10\n,tue,7,7",
        "level,segment,attempts,wins\n{0},All,400,100\n{0},Payers,40,30",
        "level,bot,attempts,wins\n{0},players,400,100\n{0},greedy,1000,900",
        "level,is_bot,attempts,wins\n{0},false,400,100\n{0},true,1000,900",
        "level,variant,attempts,wins\n{0},base,400,100\n{0},easier,1000,900",
        "level,attempts,wins\n{0},100,90\nlevel,attempts,wins\n{0},300,10",
        "Level ID,Level,Attempts,Wins\n900{0},{0},400,100",
        'level,attempts,wins,note\n{0},100,90,a 5" screen\n{0},200,5, "so, so" \n'
        '{0},100,5,"two\nlines, ""hard"""',
    ],
    ids=lambda lines: lines[:70],
)
def test_the_rows_of_a_level_are_added_up(data, lines):
    rates, counts, _ = data(each_level(*lines.split("\n")))
    assert rates == pytest.approx([0.25] * 15) and counts == [400] * 15


def test_a_pivot_table_gives_its_totals(data):
    header = (
        "Level,(All),,,,,\n\n,mon,,tue,,Total Sum of attempts,Total Sum of wins\n"
        "Row Labels,Sum of attempts,Sum of wins,Sum of attempts,Sum of wins,,"
    )
    text = Path(each_level(header, "{0},100,90,300,10,400,100")).read_text()
    rates, counts, out = data(write("d.csv", f"{text}\nGrand Total,1500,1350,4500,150,6000,1500"))
    assert (rates, counts) == ([0.25] * 15, [400] * 15) and "'Grand Total'" in out


@pytest.mark.parametrize(
    ("columns", "rate", "attempts"),
    [
        (["result=won"], 1 / 2, 2),
        (["attempts", "wins=won"], 1 / 8, 8),
        (["result=won", "count=attempts"], 3 / 8, 8),
    ],
)
def test_attempts_beside_an_outcome_are_read_as_the_user_says(data, columns, rate, attempts):
    path = each_level("level,attempts,won", "{0},3,yes", "{0},5,no")
    with pytest.raises(InputError, match="could mean three things"):
        data(path)
    assert data(path, *columns)[:2] == ([rate] * 15, [attempts] * 15)


def test_any_heading_can_be_named(data):
    path = each_level("Niveau,Essais,Réussis", "{0},400,100")
    named = ("level=Niveau", "attempts=essais", "wins=Réussis")
    assert data(path, *named)[:2] == ([0.25] * 15, [400] * 15)
    with pytest.raises(InputError, match="no column 'Reusis'; did you mean 'Réussis'"):
        data(path, *named[:2], "wins=Reusis")


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ("level,win_rate\n{0},0.2\n{0},0.3", "line 3: 01-meadow already has a row, and rates"),
        ("level,attempts,wins,losses\n{0},400,100,100", "--column wins --column losses"),
        ("level,starts,attempts,wins\n{0},200,400,100", "50.0% by 'starts' and 'wins', but 25.0%"),
        ("level,attempts,wins,win_rate\n{0},400,100,0.9", "but 90.0% by 'win_rate'"),
        ("level,Win rate (iOS),Win rate (Android)\n{0},0.2,0.4", "but 40.0% by"),
        ("episode,level,attempts,wins\n1,{0},9,1\n2,{0},9,5", "line 3: .* another 'episode'"),
        ("level,bot,attempts,wins\n{0},greedy,9,1\n{0},random,9,5", "line 3: 'bot' is both"),
        ("level,result\n{0},win\n{0},start", "line 3: result: 'start' is neither"),
        ('level,attempts,wins,n\n{0},9,1,"a\n{0},9,1,b\n{0},9,1,5"', 'line 2: a " is opened'),
        ('level,attempts,wins,note\n\n{0},9,1,"a\nb"\n{0},9,x,c', "line 5: wins: 'x' will not"),
        ("level,attempts,wins\n{0},9,1\nlevel,wins,attempts", "line 3: a table with other col"),
        ("level,attempts,wins\n{0},1,200,300", "line 2: it has more cells"),
        ("level_id,level_number,win_rate\n1,{0},0.5", "line 3: .* give different levels"),
    ],
)
def test_rows_and_columns_that_cannot_be_reconciled_are_refused(data, lines, words):
    with pytest.raises(InputError, match=words):
        data(each_level(*lines.split("\n")))


def test_a_big_sheet_is_read_and_its_errors_name_the_line(data):
    rows = "".join(f"{player},{player % 15 + 1},4,1\n" for player in range(150_000))
    text = f"user,level,attempts,wins\n{rows}"
    assert data(write("d.csv", text))[:2] == ([0.25] * 15, [40_000] * 15)
    with pytest.raises(InputError, match="line 150002: 5 under 'wins' is more than 4 under"):
        data(write("d.csv", f"{text}x,3,4,5"))


def test_a_sheet_beyond_the_limits_or_damaged_is_refused(data):
    with open("d.csv", "wb") as file:
        file.truncate(500_000_001)
    with pytest.raises(InputError, match="limit of 500 MB"):
        data("d.csv")
    with pytest.raises(InputError, match="limit of 100,000,000 cells"):
        data(write("d.csv", "level,win_rate" + ",x" * 998 + "\n" * 100_001))
    with pytest.raises(InputError, match="not a workbook that can be read"):
        data(write("cut.xlsx", Path("sheets/book.xlsx").read_bytes()[:2000]))


def test_a_design_sheet_is_tuned_to_its_target_and_not_its_moves():
    shutil.copytree(ROOT / "scenarios/tutorial", "t")
    line = "tune t/pack.toml --vary move_limit=5..40 --targets sheets/design-targets.csv"
    code, out, err = command(line, "--write", "--json", "--games", 500)
    (target,) = json.loads(out)["targets"]
    assert (code, target["metric"], target["target"]) == (0, "win_rate", "0.7")
    assert "ignored: 'Moves'" in err


def test_targets_take_the_headings_of_players_results(saga):
    found = targets(Path("sheets/aps-targets.csv").read_text(), saga)
    assert len(found) == 15 and found["05-orchard"] == [("attempts_per_win", 2.5, 2.5)]
    found = read_targets(Path("sheets/book.xlsx"), saga, print)
    assert [own.least for (own,) in found.values()] == [wins / 100 for wins in WINS]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Level,Pass Rate\n1,70%", ("win_rate", 0.7, 0.7)),
        ("Level,targetWinRate\n1,0.7", ("win_rate", 0.7, 0.7)),
        ("Level,Win Rate,Win Rate (target)\n1,0.2,0.7", ("win_rate", 0.7, 0.7)),
        ("Level,Win Rate (actual),Win Rate\n1,0.2,0.7", ("win_rate", 0.7, 0.7)),
        ("Level,Score,APS,Target Win %\n1,9000,3,60-70", ("win_rate", 0.6, 0.7)),
        ("Level,Fail rate\n1,30% to 40%", ("win_rate", 0.6, 0.7)),
        ("Level,Move limit,Level moves,Win rate\n1,20,20,0.7", ("win_rate", 0.7, 0.7)),
        ("level,Target Moves\n1,20", ("moves", 20, 20)),
        ("level,Mean moves\n1,20", ("moves", 20, 20)),
        ("level,moves\n1,18–22", ("moves", 18, 22)),
        ("level,win_rate\n1,0.7\n2,TBD\n16,0.5\nAverage,0.6", ("win_rate", 0.7, 0.7)),
    ],
)
def test_the_target_is_found_among_other_columns(saga, text, expected):
    assert targets(text, saga) == {"01-meadow": [expected]}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Level,Moves\n1,20", "'Moves' could be a target, or what the level's rules set"),
        ("Level,Moves,Win Rate\n1,20,70%", "'Moves' could be a target"),
        ("Level,Win Rate,Target\n1,20%,70%", "'Target' does not say of what"),
        ("Level,Mean moves,Target Win Rtae\n1,20,70%", "did you mean 'win_rate'"),
        ("Level,Win Rate,Pass Rate\n1,20%,70%", "line 2: .* both give win_rate"),
        ("Level,Win Rate (%)\n1,0.7", "could be 70% or 0.7%"),
        ("Level,Win Rate\n1,#DIV/0!\n2,0.5", "line 2: Win Rate: .#DIV/0!. is a formula"),
        ('Level,Win Rate,Note\n1,0.7,"hard\n2,0.5,ok', 'line 2: a " is opened'),
        ("level,win_rate\n1,0.7\n,0.6\n3,0.5", "line 3: it has figures but no level"),
        (
            "act,level,win_rate\nI,1,.9\nI,2,.7\nI,,.8\nII,3,.6\nII,4,.4\nII,,.5",
            "line 4: it has fig",
        ),
        ("level,win_rate\n1,0.7\n02-haert,0.5", "line 3: .* did you mean '02-heart'"),
        ("level,win_rate\n1,0.7\nHeart,0.5", "did you mean '02-heart'"),
        ("level,win_rate\n1,0.7\n20-heart,0.5", "did you mean '02-heart'"),
        ("level,bot,win_rate\n1,gredy,0.7", "did you mean 'greedy'"),
    ],
)
def test_no_target_is_guessed(saga, text, words):
    with pytest.raises(InputError, match=words):
        targets(text, saga, required=False)


def test_a_score_is_in_doubt_only_where_one_wins_and_moves_where_they_are_limited():
    write("l/level_1.toml", "goals.score = 900\nmove_limit = 9")
    with pytest.raises(InputError, match="'Target Score' could be a target"):
        targets("level,Target Score\n1,900", simtiles.load({"game": "match3", "levels": "l/*"}))
    write("l/level_1.toml", "energy = 4")
    endless = simtiles.load({"game": "tapmerge", "levels": "l/*"})
    found = targets("level,moves,score\nlevel_1,60,900\nlevel_2,70,1000", endless)
    assert found == {"level_1": [("moves", 60, 60), ("score", 900, 900)]}


def test_what_a_run_was_narrowed_away_from_is_left_out_quietly(capsys):
    write("l/a.toml", "goals.score = 900\nmove_limit = 9")
    write("l/b.toml", "move_limit = 9")
    pack = {"game": "match3", "levels": "l/*", "bots": {"greedy": {}, "random": {}}}
    pack["variants"] = {"goal": {"goals": {"score": 500}}}
    text = "level,bot,win_rate,random:mean score\na,greedy,0.5,\nb,greedy,0.4,\na,random,0.1,700"
    only_random = simtiles.load(pack, bots=["random"])
    assert targets(text, only_random) == {"a": [("win_rate", 0.1, 0.1), ("score", 700, 700)]}
    stored = quick_run(only_random, games=10).scenario
    assert targets(text, stored) == targets(text, only_random)
    capsys.readouterr()
    unwinnable = simtiles.load(pack, levels=["b"], variants=["base"])
    assert targets(text, unwinnable, required=False) == {} and not capsys.readouterr().out
    with pytest.raises(InputError, match="no target for any level played"):
        targets(text, unwinnable)


def test_a_metric_of_a_level_that_is_not_played_is_left_out():
    write("l/a.toml", "goals.score = 900\nmove_limit = 9")
    write("l/b.toml", 'board = """\n' + ". . . . .\n" * 4 + 'rock . . . .\n"""\ngravity = "flow"')
    narrowed = simtiles.load({"game": "match3", "levels": "l/*"}, levels=["a"])
    assert targets("level,p90(rock_hits)\nb,0", narrowed, required=False) == {}


@pytest.mark.parametrize("codec", ["utf_8", "utf_8_sig", "utf_16", "cp1252"])
def test_any_file_may_be_in_any_usual_encoding(codec):
    write("l/café.toml", "# Größe\r\nmove_limit = 9\r\ngoals.score = 9".encode(codec))
    content = 'game = "match3"\r\ntitle = "Première"\rlevels = "l/*"\n'.encode(codec)
    scenario = simtiles.load(write("s.toml", content))
    assert scenario.title == "Première"
    assert list(targets("level,win_rate\nCafé,0.5".encode(codec), scenario)) == ["café"]
    text, found = files.decode(content, "s.toml")
    assert (found, text.encode(found), text[0]) == (codec, content, "g")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "é",
        "Ã©",
        "关卡",
        "ステージ",
        "░▒▓█ ╔═╗\n" * 400,
        "# coding: cp1252\né",
        "a" * 9000 + "é",
    ],
    ids=lambda text: ascii(text[:9]),
)
def test_utf_8_is_never_taken_for_anything_else(text):
    assert files.decode(text.encode(), "f") == (text, "utf_8")
