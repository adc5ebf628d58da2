"""Each kind of tampering is caught by the check meant for it, at the right entry."""

import json
import random

import pytest

from app.audit.chain import GENESIS, export_line, seal
from app.audit.checkpoint import Signer
from app.audit.links import Unreadable
from app.dice.draw import commitment, derive_face
from app.engine.log.history import VOID_NOTICE
from app.sdk.testing.table import SIGNER
from app.text.translator import core_wording
from tests.audit.forgery import (
    ANAS_CHECK,
    DAMAGE,
    HIDDEN_CHECK,
    LAST_CHECK,
    PRIVATE_CHECK,
    REVEAL,
    at,
    audit,
    forged,
    game,
)

views = pytest.mark.parametrize("as_player", [False, True], ids=["gm", "player"])


def lines_of(as_player=False):
    table, ana = game()
    return table.export(ana if as_player else None).splitlines(keepends=True)


def caught(export, **options):
    report = audit(export if isinstance(export, bytes) else b"".join(export), **options)
    assert not report.sound
    return report.failure.check, report.failure.seq


def forged_for(as_player, tamper, **more):
    return forged(tamper, by=game()[1] if as_player else None, **more)


def test_the_honest_log_is_sound_and_a_player_is_told_what_went_unchecked():
    whole, players = audit(b"".join(lines_of())), audit(b"".join(lines_of(as_player=True)))
    assert (whole.sound, whole.view, whole.rules.passed, whole.dice.passed) == (True, "gm", REVEAL, 4)
    assert (players.sound, players.view, players.dice.passed) == (True, f"member:{game()[1]}", 4)
    assert (players.rules.passed, players.rules.unchecked) == (REVEAL - 2, 2)
    assert audit(forged(lambda *_: None)).sound


@pytest.mark.soak(but={"as_player": True})
@views
def test_any_changed_byte_fails_the_chain_at_its_own_entry(as_player):
    lines, rng = lines_of(as_player), random.Random(1)
    for index, line in enumerate(lines):
        # The header is short beside the bodies, and is where naming the right entry is hard.
        places = [*rng.sample(range(min(len(line), 420)), 25), *rng.sample(range(len(line)), 10)]
        for place in places:
            altered = (
                line[:place] + bytes([rng.choice([b for b in b'019xyz{"' if b != line[place]])]) + line[place + 1 :]
            )
            check, seq = caught([*lines[:index], altered, *lines[index + 1 :]])
            assert seq == min(index + 1, REVEAL), (index, place, altered[max(0, place - 20) : place + 20])
            assert check == "chain"


@views
def test_a_dropped_swapped_or_repeated_entry(as_player):
    lines = lines_of(as_player)
    for index in range(REVEAL):
        assert caught(lines[:index] + lines[index + 1 :]) == ("chain", index + 1)
        assert caught(lines[: index + 1] + lines[index:]) == ("chain", index + 2)
    assert caught([*lines[:3], lines[4], lines[3], *lines[5:]]) == ("chain", 4)


@views
def test_a_cut_tail(as_player):
    lines = lines_of(as_player)
    assert caught(lines[:-1]) == ("chain", REVEAL + 1)
    assert caught(lines[:6]) == caught([*lines[:6], lines[6][:500]]) == caught([*lines[:6], lines[-1]]) == ("chain", 7)


def without_part(line, index):
    entry = json.loads(line)
    return export_line(entry | {"parts": [part for part in entry["parts"] if part["index"] != index]})


def test_a_withheld_part():
    for as_player, seq, told in (
        (False, 5, {}),
        (True, DAMAGE, {}),
        (True, PRIVATE_CHECK, {"view": f"member:{game()[1]}"}),
    ):
        lines = lines_of(as_player)
        lines[seq - 1] = without_part(lines[seq - 1], 0)
        assert caught(lines, **told) == ("chain", seq)
    assert caught(lines_of(as_player=True), view="gm") == ("chain", 5)


def change_face(body, *, in_draw, in_roll):
    face = body["draw"]["dice"][0]["face"] % 20 + 1
    for die in [body["draw"]["dice"][0]] * in_draw + [body["rolls"][0]["dice"][0]] * in_roll:
        die["face"] = face


@views
@pytest.mark.parametrize(("in_draw", "in_roll"), [(True, True), (True, False), (False, True)])
def test_a_changed_face(as_player, in_draw, in_roll):
    tamper = at(ANAS_CHECK, lambda body: change_face(body, in_draw=in_draw, in_roll=in_roll))
    assert caught(forged_for(as_player, tamper)) == ("dice", ANAS_CHECK)


def redraw(body, secret):
    body["draw"]["secret"] = secret.hex()
    body["draw"]["dice"][0]["face"] = body["rolls"][0]["dice"][0]["face"] = derive_face(secret, "", 0, 20)


@views
def test_a_secret_chosen_after_the_commitment(as_player):
    assert caught(forged_for(as_player, at(ANAS_CHECK, lambda body: redraw(body, bytes(32))))) == ("dice", ANAS_CHECK)


def test_a_secret_used_twice():
    used = []

    def tamper(seq, bodies, commitments):
        if seq == ANAS_CHECK:
            used.append(bytes.fromhex(bodies[0]["draw"]["secret"]))
            commitments[game()[1]] = commitment(used[0])
        if seq == PRIVATE_CHECK:
            redraw(bodies[0], used[0])

    failure = audit(forged(tamper)).dice.failure
    assert (failure.seq, "used before" in failure.reason) == (PRIVATE_CHECK, True)


def test_a_die_with_no_draw_one_drawn_and_hidden_and_one_taken_from_an_earlier_roll():
    earlier = game()[0].log()[ANAS_CHECK - 1]["rolls"][0]["dice"]

    def draw_another(body):
        secret = bytes.fromhex(body["draw"]["secret"])
        body["draw"]["dice"].append({"sides": 20, "face": derive_face(secret, "", 1, 20)})

    def recycle(body):
        del body["draw"]
        body["rolls"][0]["dice"] = earlier

    for edit in (lambda body: body.pop("draw"), draw_another, recycle):
        assert caught(forged(at(LAST_CHECK, edit))) == ("dice", LAST_CHECK)


def soften(body):
    for change in body["changes"]:
        if change["path"] == "/sheet/vitality":
            change["after"] += 5
        if change["path"] == "/resources":
            change["after"][0]["current"] += 5


@views
def test_a_changed_damage_figure(as_player):
    report = audit(forged_for(as_player, at(DAMAGE, soften)))
    assert (report.failure.check, report.failure.seq) == ("rules", DAMAGE)
    assert report.chain.failure is report.dice.failure is report.state.failure is None


@views
@pytest.mark.parametrize(
    "edit",
    [
        lambda body: body["rolls"][0].update(total=99),
        lambda body: body.update(summary="Zoé rolls a natural 20."),
        lambda body: body["command"].update(attribute="instinct"),
        lambda body: body["command"].update(modifier=5),
        lambda body: body.update(type="cheat"),
        lambda body: body.pop("command"),
        lambda body: body.update(rules_version=0),
        lambda body: body.update(type="void"),
    ],
)
def test_a_roll_that_the_rules_would_not_give(as_player, edit):
    assert caught(forged_for(as_player, at(ANAS_CHECK, edit))) == ("rules", ANAS_CHECK)


@views
def test_a_before_that_does_not_match(as_player):
    def edit(body):
        next(change for change in body["changes"] if change["path"] == "/sheet/vitality")["before"] = 25

    assert caught(forged_for(as_player, at(DAMAGE, edit))) == ("state", DAMAGE)


def test_a_history_that_differs_from_a_saved_checkpoint():
    table, _ = game()
    saved = SIGNER.sign(table.campaign, DAMAGE, table.entries[DAMAGE - 1].hash)
    assert audit(table.export(), saved=saved).sound
    assert caught(forged(lambda *_: None), saved=saved) == ("chain", DAMAGE)
    shortened = [
        *lines_of()[:5],
        export_line({"checkpoint": SIGNER.sign(table.campaign, 5, table.entries[4].hash).model_dump()}),
    ]
    assert audit(b"".join(shortened)).sound
    assert caught(shortened, saved=saved) == ("chain", 6)


def test_a_signature_by_another_key():
    export = game()[0].export()
    assert audit(export, public_key=SIGNER.public_key).sound
    assert caught(export, public_key=Signer(bytes(32)).public_key) == ("chain", REVEAL)


def test_a_reveal_of_something_that_was_never_in_the_log():
    """The forger's salts are new, so the honest reveal no longer matches its part."""
    assert caught(forged_for(True, lambda *_: None, through=REVEAL)) == ("chain", REVEAL)


def test_a_hidden_face_that_was_chosen_shows_once_it_is_revealed():
    table, ana = game()
    entries, prev = [], GENESIS
    for entry in table.entries:
        header, parts = json.loads(entry.header), entry.bodies()
        if entry.seq == HIDDEN_CHECK:
            change_face(parts[0].body, in_draw=True, in_roll=True)
        if entry.seq == REVEAL:
            hidden = entries[HIDDEN_CHECK - 1].parts[0]
            parts[0].body["reveal"][0].update(salt=hidden.salt, body=hidden.body)
            parts[0].body["rolls"][0]["dice"] = json.loads(hidden.body)["rolls"][0]["dice"]
        entries.append(seal(table.campaign, entry.seq, prev, header["at"], parts, header.get("commitments", {})))
        prev = entries[-1].hash
    lines = [entry.line(table.viewer(ana).hears) for entry in entries]
    assert caught([*lines, export_line({"checkpoint": SIGNER.sign(table.campaign, REVEAL, prev).model_dump()})]) == (
        "dice",
        REVEAL,
    )


@pytest.mark.parametrize(
    "edit",
    [
        lambda bodies: bodies[-1]["rolls"][0].update(total=99),
        lambda bodies: bodies[0]["rolls"][0].update(outcome="success"),
        lambda bodies: [body["rolls"][0].update(status="undone") for body in bodies],
        lambda bodies: [body.update(by=game()[1]) for body in bodies],
        lambda bodies: bodies[0].update(summary="Zoé rolls a natural 20."),
    ],
)
def test_a_reveal_that_shows_anything_but_the_roll_that_was_made(edit):
    table, _ = game()
    last, parts = table.entries[-1], table.entries[-1].bodies()
    edit([part.body for part in parts])
    entry = seal(table.campaign, REVEAL, table.entries[-2].hash, json.loads(last.header)["at"], parts, {})
    checkpoint = export_line({"checkpoint": SIGNER.sign(table.campaign, REVEAL, entry.hash).model_dump()})
    assert caught([*lines_of()[:-2], entry.line(lambda _: True), checkpoint]) == ("rules", REVEAL)


def test_a_roll_passed_off_as_void_is_listed_and_the_rules_check_cannot_be_switched_off():
    def void(body):
        del body["rolls"]
        body.update(
            type="void", summary=core_wording().english.text(VOID_NOTICE.full), words=[VOID_NOTICE.full], command={}
        )

    assert audit(forged(at(LAST_CHECK, void))).voids == [LAST_CHECK]
    assert caught(forged(at(1, lambda body: body.pop("command")))) == ("rules", 1)


@pytest.mark.parametrize(
    "junk", [None, 7, "text", [], [[]], {}, {"id": 1}, [{"id": []}], [{"entity": "x", "path": "", "after": 3}]]
)
def test_junk_under_any_key_is_a_failure_and_never_a_crash(junk):
    for seq, keys in ((3, ("changes", "views", "command", "by", "type")), (ANAS_CHECK, ("rolls", "draw", "summary"))):
        for key in keys:
            assert caught(forged(at(seq, lambda body, key=key: body.update({key: junk}))))[1] == seq, key


@pytest.mark.parametrize("content", [b"", b"\n\n", b"Dear diary", b'{"items": []}', b"\x89PNG\r\n\x1a\n\x00\x00"])
def test_what_is_no_export_is_unreadable_rather_than_altered(content):
    with pytest.raises(Unreadable):
        audit(content)


@views
@pytest.mark.parametrize(
    "edit",
    [
        lambda body: body["events"][0].update(amount=1),
        lambda body: body.pop("events"),
        lambda body: body.update(words=[{"key": "out_of_sight"}]),
        lambda body: body.pop("wording"),
        lambda body: [body.pop(key) for key in ("wording", "engine_version")],
        lambda body: (body.update(wording="0.0"), body["events"][0].update(amount=1)),
        lambda body: (body.update(wording="0.0"), body["changes"][0]["after"][0].update(current=19)),
        lambda body: (body.update(wording="0.0"), body["changes"][0].update(after=["vitality", "stress", "luck", "x"])),
        lambda body: body.update(wording="0.0", words=[{"no key": 1}]),
    ],
)
def test_forged_events_or_words_fail_whatever_wording_is_claimed(as_player, edit):
    assert caught(forged_for(as_player, at(DAMAGE, edit), through=DAMAGE)) == ("rules", DAMAGE)


def test_text_under_an_unknown_wording_is_reported_as_not_compared():
    report = audit(forged(at(DAMAGE, lambda body: body.update(wording="0.0", summary="Nothing happens."))))
    assert (report.sound, report.other_wording) == (True, 1)


@pytest.mark.parametrize("edit", [lambda roll: roll.pop("summary"), lambda roll: roll.update(words=[{"key": None}])])
def test_a_roll_under_an_unknown_wording_must_still_be_readable(edit):
    tamper = at(ANAS_CHECK, lambda body: (body.update(wording="0.0"), edit(body["rolls"][0])))
    assert caught(forged(tamper)) == ("rules", ANAS_CHECK)


def test_a_call_that_the_rules_did_not_make_is_caught():
    assert caught(forged(at(ANAS_CHECK, lambda body: body.update(calls_on=["gm"])))) == ("rules", ANAS_CHECK)
