"""Games that were written against release 0.1.0's `app.engine`."""

import hashlib
from importlib import import_module
from pathlib import Path

import pytest

from app.sdk import Ruleset
from app.sdk.testing import Table, check_everything
from tests import third_game
from tests.third_game import duel


def test_tug_is_the_file_that_was_released():
    text = Path(third_game.__file__).read_text(encoding="utf-8")
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "52b52ea8b7539197"


@pytest.mark.soak(but={"rules": third_game.RULESET})
@pytest.mark.parametrize("rules", [third_game.RULESET, duel.RULESET], ids=lambda rules: rules.id)
def test_it_passes_what_every_game_must(rules):
    check_everything(rules, seeds=2)


def test_an_old_name_warns_and_is_the_new_one():
    with pytest.deprecated_call(match="app.sdk"):
        assert import_module("app.engine.ruleset").Ruleset is Ruleset
    with pytest.raises(ImportError):
        from app.engine.ruleset import Nonesuch  # noqa: F401


@pytest.mark.parametrize("name", ["<phrase 0:0>", "{x} %s $t", "\ufdd0"])
def test_a_plain_sentence_keeps_secrets_whatever_its_characters_are_called(name):
    table = Table(duel.RULESET)
    ana = table.member()
    pc = table.character(name=name, kind="pc", guard=1, owner=ana)
    spy = table.character(name="Spy", kind="npc", guard=5, visibility="hidden")
    made = table.do("lunge", actor=pc, target=spy, visibility="public", script=[(6, 6)])
    assert made["summary"] == f"{name} lunges. Spy guards with 5. Spy has 29 left."
    assert table.log(ana)[-1]["summary"] == f"{name} lunges. Someone unseen guards somehow."
