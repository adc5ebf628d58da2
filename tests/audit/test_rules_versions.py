"""Golden logs: a change of behaviour fails here until the game has a revision for it. A change of words does not.

CONTRIBUTING.md says how to add one.
"""

import io
import re
import shutil
from dataclasses import replace
from importlib.resources import files

import pytest

from app.audit.auditor import Auditor
from app.audit.export import numbered_lines
from app.engine.commands.registry import commands_of
from app.games.sol_fracta import healing
from app.games.sol_fracta.grading import Outcome
from app.games.surge_d20 import luck
from app.sdk.testing import Table, play_at_random
from app.text import translator
from app.text.catalog import Catalog
from tests.audit.golden import path_of, types_in
from tests.audit.test_pinned import CASES, EVERY_GAME, PINNED, audit
from tests.sdk import heist
from tests.support.random_games import GAMES


@pytest.mark.parametrize("rules", GAMES.values(), ids=GAMES)
def test_the_current_version_has_a_log_that_uses_every_command(rules):
    assert set(commands_of(rules)) - types_in(path_of(rules)) == set()


@pytest.fixture(scope="module")
def reworded(tmp_path_factory):
    """The games with another letter at each end of every English sentence."""

    def catalog_in(package):
        folder = shutil.copytree(str(files(package) / "text"), tmp_path_factory.mktemp("catalog") / "text")
        for path in (folder / "en").glob("*.po"):
            text = re.sub(r'^(msgstr(?:\[\d\])? ")(.+)"$', r'\1q\2q"', path.read_text("utf-8"), flags=re.MULTILINE)
            path.write_text(text, "utf-8")
        return Catalog(folder)

    games = {id: replace(rules) for id, rules in EVERY_GAME.items()}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(translator, "catalog_in", catalog_in)
        for rules in games.values():
            vars(rules)["wording"] = translator.Wording(catalog_in(rules.text) if rules.text else None)
    return games


@pytest.mark.soak(but={"name": "releases/0.1.0/surge-d20.jsonl.gz"})
@pytest.mark.parametrize(("name", "reader"), CASES)
def test_rewording_every_sentence_costs_no_entry_its_rules_check(reworded, name, reader):
    report = audit(name, reader, reworded)
    assert report.sound, report.failure
    assert report.rules.passed >= PINNED[name][reader]
    assert report.rules.passed / 2 < report.other_wording <= report.rules.passed


@pytest.mark.soak(but={"is_reworded": False, "version": 3})
@pytest.mark.parametrize("version", [1, 3])
@pytest.mark.parametrize("is_reworded", [False, True], ids=["same words", "reworded"])
def test_a_changed_number_fails_with_no_revision(reworded, monkeypatch, is_reworded, version):
    games = reworded if is_reworded else GAMES
    monkeypatch.setitem(healing.EV_RESTORED, Outcome.PARTIAL_SUCCESS, 2)
    monkeypatch.setattr(luck, "EDIT_COST", 1)
    for id in ("sol-fracta", "surge-d20"):
        assert audit(f"audit/golden/{id}-v{version}.jsonl.gz", "gm", games).failure.check == "rules"


def audit_of(table, rules):
    return Auditor({rules.id: rules}).run(numbered_lines(io.BytesIO(table.export())))


def test_a_revised_rule_is_replayed_as_each_entry_was_played():
    table = Table(heist.RULESET)
    vik = table.character(name="Vik", kind="pc")
    before = table.do("grab", actor=vik, stake=5)["rolls"][0]
    table.rules = revised = replace(heist.RULESET, revisions={2: "A grab adds 1."})
    after = table.do("grab", actor=vik, stake=5)["rolls"][0]
    assert [roll["total"] - roll["dice"][0]["face"] for roll in (before, after)] == [0, 1]
    assert [entry["rules_version"] for entry in table.log()[-2:]] == [2, 3]
    report = audit_of(table, revised)
    assert (report.sound, report.rules.passed, report.rules.unchecked) == (True, 4, 0)
    assert audit_of(table, heist.RULESET).older_rules == 1


def test_a_revision_that_lists_commands_leaves_their_older_entries_unchecked():
    table = Table(heist.RULESET)
    play_at_random(table, moves=40)
    report = audit_of(table, replace(heist.RULESET, revisions={2: ["grab"]}))
    assert report.sound, report.failure
    assert report.older_rules == report.rules.unchecked == sum(entry["type"] == "grab" for entry in table.log()) > 0
