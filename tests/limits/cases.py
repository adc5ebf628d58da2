"""Each limit, at it and just past it. The numbers are spelled out, as the manual has them."""

import json
from contextlib import ExitStack
from functools import partial
from itertools import islice
from typing import NamedTuple

from tests.limits.stage import STRICT, require_refusal
from tests.support.cast import KIRA, OGRE, TROLL, check_by
from tests.support.client import Client
from tests.support.large import DUELLIST, as_body, at_once, empty_parts, heavy_sheet, modifiers, overlapping_rolls
from tests.support.services import Service, try_joining

MIB = 2**20
CASES = []


class Case(NamedTuple):
    # The first cell of its row in the manual.
    row: str
    run: object
    is_quick: bool


def case(row, *, quick=True):
    return lambda run: CASES.append(Case(row, run, quick))


def npcs(gm, count):
    groups = (gm.post("G/characters/group", **OGRE, count=min(50, count - made)) for made in range(0, count, 50))
    return [character["id"] for group in groups for character in group["characters"]]


def importing(server, content):
    return lambda: server.http.post("/v1/campaigns/import", content=content)


@case("A JSON body")
def body(stage):
    gm = stage.gm()

    def sending(content):
        return lambda: gm.send("POST", "rolls", content=content, headers={"Content-Type": "application/json"})

    roll = as_body({"notation": "d6"})
    sending(roll.ljust(256 * 1024))().raise_for_status()
    stage.refused(sending(roll.ljust(256 * 1024 + 1)), "body_too_large", "262,144")
    # No field is this deep, so the body at the limit gets as far as being checked against the schema.
    stage.refused(sending(b'{"label":' + b"[" * 15 + b"]" * 15 + b"}"), "invalid_request", "Give some text")
    stage.refused(sending(b'{"label":' + b"[" * 16 + b"]" * 16 + b"}"), "invalid_json", "16 deep")
    faults = {"notation": "d6", "dice": {str(n): [[]] * 900 for n in range(90)}}
    stage.refused(sending(as_body(faults)), "invalid_request", "Give a whole number")


@case("An import of sheets")
def sheets(stage):
    gm = stage.gm()
    stage.bound(gm, "G/characters/import", lambda n: {"characters": [OGRE] * n}, 200)
    send = partial(gm.send, "POST", "G/characters/import", headers={"Content-Type": "application/json"})
    send(content=as_body({"characters": [OGRE]}).ljust(MIB)).raise_for_status()
    stage.refused(lambda: send(content=b"{}".ljust(MIB + 1)), "body_too_large", "1,048,576")


@case("`metadata` on the rolls of one command")
def metadata_on_rolls(stage):
    gm = stage.gm()
    ids, heavy = npcs(gm, 5), {f"{n:02}": "x" * 2_000 for n in range(32)}
    hazard = {"attribute": "agility", "target_number": 10, "damage": 1, "metadata": heavy}
    stage.refused_post(gm, "G/rolls/hazard", hazard | {"targets": ids}, "invalid_request", "256 KiB")
    assert [roll["metadata"] for roll in gm.post("G/rolls/hazard", **hazard, targets=ids[:4])["rolls"]] == [heavy] * 4


@case("A name, a line (label, reason), notes or a journal")
def text(stage):
    gm = stage.gm()
    stage.bound(gm, "G/characters", lambda n: OGRE | {"name": "x" * n}, 100)
    stage.bound(gm, "rolls", lambda n: {"notation": "d6", "label": "x" * n}, 500)
    stage.bound(gm, "G/characters", lambda n: OGRE | {"notes": "x" * n}, 10_000)
    stage.bound(gm, "G/characters", lambda n: KIRA | {"journal": "x" * n}, 10_000)


@case("A message")
def message(stage):
    stage.bound(stage.gm(), "messages", lambda n: {"text": "x" * n}, 2_000)


@case("An amount, a score")
def numbers(stage):
    gm = stage.gm()
    for field, limit in (("max_vitality", 1_000_000), ("defense", 1_000), ("defense", -1_000)):
        stage.bound(gm, "G/characters", lambda n, field=field: OGRE | {field: n}, limit)


@case("Characters in a campaign", quick=False)
def characters(stage):
    gm = stage.gm()
    last = npcs(gm, 5_000)[-1]
    stage.refused_post(gm, "G/characters", OGRE, "campaign_full", "5,000")
    removal = gm.delete(f"G/characters/{last}")["seq"]
    npcs(gm, 1)
    stage.refused_post(gm, "undo", {"seq": removal}, "campaign_full", "5,000")


@case("Members of a campaign, revoked ones included", quick=False)
def members(stage):
    gm = stage.gm()
    added = [gm.member() for _ in range(499)]
    gm.delete(f"members/{added[-1].id}")
    stage.refused_post(gm, "members", {"name": "Late", "role": "player"}, "campaign_full", "500")


@case("Participants in an encounter")
def participants(stage):
    gm = stage.gm()
    encounter = gm.post("G/encounters", name="Siege", participants=npcs(gm, 200))["id"]
    stage.refused_post(gm, "G/characters/group", OGRE | {"count": 1, "encounter": encounter}, "encounter_full", "200")


@case("Characters in a group, a hazard or a roll request")
def groups(stage):
    gm = stage.gm()
    ids = npcs(gm, 51)
    stage.bound(gm, "G/characters/group", lambda n: OGRE | {"count": n}, 50)
    stage.bound(gm, "G/rolls/hazard", lambda n: {"targets": ids[:n], "damage": 1}, 50)
    stage.bound(gm, "G/roll-requests", lambda n: {"characters": ids[:n], "attribute": "force"}, 50)


@case("Open roll requests")
def roll_requests(stage):
    gm = stage.gm()
    first, *others = npcs(gm, 51)
    for _ in range(50):
        gm.post("G/roll-requests", characters=[first])
    stage.refused_post(gm, "G/roll-requests", {"characters": [first]}, "too_many_roll_requests", "50")
    for _ in range(19):
        gm.post("G/roll-requests", characters=others)
    stage.refused_post(gm, "G/roll-requests", {"characters": others[:1]}, "too_many_roll_requests", "1,000")


@case("Effects on a character")
def effects_on_a_character(stage):
    gm = stage.gm()
    target = gm.post("G/characters", **KIRA | {"attributes": modifiers(60)})["id"]
    effect = {"name": "Hex", "duration": "until_ended", "target": target}
    for n in range(99):
        gm.post("G/effects", **effect, modifiers=modifiers(60 if n < 10 else 0))
    stage.refused_post(gm, "G/effects", effect | {"modifiers": modifiers(1)}, "too_many_effects", "600")
    gm.post("G/effects", **effect)
    stage.refused_post(gm, "G/effects", effect, "too_many_effects", "100")


@case("Timed effects in an encounter")
def effects(stage):
    gm = stage.gm()
    target = gm.post("G/characters", **KIRA | {"attributes": modifiers(60)})["id"]
    encounter = gm.post("G/encounters", name="Siege", participants=[{"character": target, "initiative": 1}])["id"]
    gm.post(f"G/encounters/{encounter}/start")
    path, effect = f"G/encounters/{encounter}/effects", {"name": "Hex", "duration": "encounter", "target": target}
    for _ in range(89):
        gm.post(path, **effect)
    for _ in range(10):
        gm.post(path, **effect, modifiers=modifiers(60))
    stage.refused_post(gm, path, effect | {"modifiers": modifiers(1)}, "too_many_effects", "600")
    gm.post(path, **effect)
    stage.refused_post(gm, path, effect, "too_many_effects", "100")


@case("Stats on a Freeform sheet")
def stats(stage):
    gm = stage.gm("freeform")
    stage.bound(gm, "G/characters", lambda n: TROLL | {"stats": {f"s{k}": k for k in range(n)}}, 200)


@case("Dice for a Freeform encounter's initiative")
def initiative_dice(stage):
    gm = stage.gm("freeform")
    trolls = [troll["id"] for troll in gm.post("G/characters/group", **TROLL, count=10)["characters"]]
    horde = {"name": "Horde", "participants": trolls}
    stage.refused_post(gm, "G/encounters", horde | {"initiative": "999d6"}, "notation_over_limit", "10,000")
    gm.post(f"G/encounters/{gm.post('G/encounters', **horde, initiative='998d6')['id']}/start")


@case("Counters, and items in an inventory")
def things(stage):
    gm = stage.gm()
    stage.bound(
        gm, "G/characters", lambda n: OGRE | {"counters": [{"key": f"c{k}", "current": 1} for k in range(n)]}, 50
    )
    laden = gm.post("G/characters", **OGRE, inventory=[{"name": f"Coin {k}"} for k in range(99)])["id"]
    gm.post("G/resources/give", to=laden, item="Rope")
    stage.refused_post(gm, "G/resources/give", {"to": laden, "item": "Key"}, "no_room", "100")


@case("A player's unapproved characters")
def unapproved(stage):
    gm = stage.gm()
    gm.patch("G/house-rules", approve_characters=True)
    ana = gm.member()
    for _ in range(10):
        ana.post("G/characters", **KIRA)
    stage.refused_post(ana, "G/characters", KIRA, "too_many_unapproved", "10")


@case("An entry of the log")
def entry(stage):
    gm, sheet = stage.gm(), heavy_sheet(246_000)
    stage.refused_post(gm, "G/characters/group", sheet | {"count": 50}, "entry_too_large", "8 MiB")
    gm.post("G/characters/group", **sheet, count=1)
    one = _size_of_last_entry(gm)
    gm.post("G/characters/group", **sheet, count=2)
    each = _size_of_last_entry(gm) - one
    fitting = 1 + (8 * MIB - one) // each
    gm.post("G/characters/group", **sheet, count=fitting)
    assert 8 * MIB - each < _size_of_last_entry(gm) <= 8 * MIB
    stage.refused_post(gm, "G/characters/group", sheet | {"count": fitting + 1}, "entry_too_large", "8 MiB")
    assert gm.get("log/audit")["sound"]


def _size_of_last_entry(gm):
    line = gm.export(after=gm.get("")["seq"] - 1).splitlines()[0]
    return sum(len(part["body"].encode()) for part in json.loads(line)["parts"])


@case("Webhooks of a campaign")
def webhooks(stage):
    # The stage's servers deliver none.
    gm, hook = stage.gm(), {"url": "https://example.com/rollbook"}
    for _ in range(10):
        gm.post("webhooks", **hook)
    stage.refused_post(gm, "webhooks", hook, "too_many_webhooks", "10")


@case("Items on a page")
def pages(stage):
    gm = stage.gm()
    npcs(gm, 1_001)
    assert len(gm.get("characters", limit=1_000)["items"]) == 1_000
    stage.refused(lambda: gm.send("GET", "characters", params={"limit": 1_001}), "invalid_request", "1000")
    gm = stage.gm()
    for _ in range(12):
        gm.post("G/characters", **heavy_sheet(246_000))
    page = gm.send("GET", "log")
    assert "next" in page.json()
    assert 1.5 * MIB < len(page.content) < 2.5 * MIB


@case("Characters that change hands in one request")
def handover(stage):
    gm = stage.gm()
    ana = gm.member()
    sheet = KIRA | {"owner": ana.id, "journal": "\N{GRINNING FACE}" * 10_000}
    groups = [gm.post("G/characters/group", **sheet, count=count) for count in (50, 50, 1)]
    ids = [character["id"] for group in groups for character in group["characters"]]
    first = gm.delete(f"members/{ana.id}")
    assert len(first["characters"]) == 100
    assert "again" in first["warnings"][0]
    assert len(gm.delete(f"members/{ana.id}")["characters"]) == 1
    assert gm.refused("DELETE", f"members/{ana.id}")["code"] == "member_revoked"
    stage.bound(gm, "members", lambda n: {"name": "Cy", "role": "player", "characters": ids[:n]}, 100)


@case("Devices of a member")
def devices(stage):
    gm = stage.gm()
    code = gm.post("invites", member=gm.id)["code"]
    for _ in range(20):
        gm.post(f"members/{gm.id}/tokens")
    stage.refused_post(gm, f"members/{gm.id}/tokens", {}, "too_many_tokens", "20")
    stage.refused(lambda: try_joining(stage.server, code), "too_many_tokens", "20")


@case("Open invites")
def invites(stage):
    gm = stage.gm()
    stage.bound(gm, "invites", lambda n: {"uses": n}, 500)
    stage.bound(gm, "invites", lambda n: {"expires_in": n}, 365 * 24 * 60 * 60)
    for _ in range(98):
        gm.post("invites")
    stage.refused_post(gm, "invites", {}, "too_many_invites", "100")


@case("`metadata`")
def metadata(stage):
    gm = stage.gm()
    gm.patch("", metadata={f"{n:040}": "x" * 2_000 for n in range(50)})
    for sent, naming in ({"one more": "x"}, "50"), ({"k" * 41: ""}, "40"), ({"k": "x" * 2_001}, "2000"):
        stage.refused(lambda sent=sent: gm.send("PATCH", "", {"metadata": sent}), "invalid_request", naming)


@case("Campaigns of a service", quick=False)
def campaigns_of_a_service(stage):
    bot, body = Service.new(stage.server), {"name": "Table", "game": "surge-d20"}
    for _ in range(200):
        assert all(
            answer.is_success for answer in at_once(stage.server.url, 50, "POST", "/v1/campaigns", body, bot.key)
        )
    stage.refused(bot.create, "service_full", "10,000")
    with bot.feed() as heads:
        assert len(dict(islice(heads, 10_000))) == 10_000


@case("Feeds of a service")
def feeds(stage):
    bot = Service.new(stage.server)
    with ExitStack() as held:
        for _ in range(20):
            held.enter_context(bot.feed())
        stage.refused(lambda: bot.send("GET", "/v1/feed"), "too_many_streams", "20")


@case("Entries that one filtered read of the log looks at")
def search(stage):
    gm = stage.gm()
    for _ in range(999):
        gm.post("messages", text="Hay")
    assert gm.get("log", q="needle") == {"items": [], "through": 1_000}
    gm.post("messages", text="Needle")
    assert gm.get("log", q="needle") == {"items": [], "next": "1000", "through": 1_000}
    gm = stage.gm()
    ana = gm.member()
    for _ in range(40):
        gm.post("G/characters", **heavy_sheet(246_000) | {"kind": "npc", "visibility": "hidden"})
    assert 10 < int(gm.get("log", q="needle")["next"]) < 40
    assert ana.get("log", q="needle") == {"items": [], "through": 42}


@case("Streams and long polls of a token")
def streams(stage):
    gm = stage.gm()
    with ExitStack() as held:
        for _ in range(20):
            held.enter_context(gm.stream())
        stage.refused(lambda: gm.send("GET", "log/stream"), "too_many_streams", "20")


@case("Entries back that an undo, amendment or opposed roll can reach", quick=False)
def reach(stage):
    gm = stage.gm()
    pcs = [gm.post("G/characters", **DUELLIST)["id"] for _ in range(2)]
    check = "POST", "G/rolls/check", check_by(pcs[0])
    (roll,) = gm.ok(*check, key="first")["rolls"]
    for_the_table = partial(gm.send, *check, key="first", headers={"View-As": "table"})
    last = overlapping_rolls(lambda **body: gm.post("G/rolls/power", **body), gm.answer, pcs, 2_000)
    assert last - roll["seq"] == 1_999
    assert len(gm.post("undo", seq=last, cascade=True, dry_run=True)["undoes"]) == 1_999
    gm.post("undo", seq=roll["seq"], dry_run=True)
    assert for_the_table().json()["rolls"][0]["dice"] == roll["dice"]
    gm.post("rolls", notation="d6")
    stage.refused(for_the_table, "too_long_ago", f"entry {roll['seq']}")
    assert gm.ok(*check, key="first")["rolls"] == [roll]
    stage.refused_post(gm, "undo", {"seq": roll["seq"]}, "too_long_ago", "2,000")
    stage.refused_post(gm, f"G/rolls/{roll['id']}/amend", {"label": "Late"}, "too_long_ago", "2,000")
    opposed = check_by(gm.post("G/characters", **KIRA)["id"], against=roll["id"])
    stage.refused_post(gm, "G/rolls/check", opposed, "too_long_ago", "2,000")

    gm = stage.gm()
    undo = {"seq": gm.post("rolls", notation="d6")["seq"], "dry_run": True}
    gm.post("G/characters/group", **heavy_sheet(246_000), count=4)
    for _ in range(32 * MIB // _size_of_last_entry(gm) - 1):
        gm.post("G/characters/group", **heavy_sheet(246_000), count=4)
    gm.post("undo", **undo)
    gm.post("G/characters/group", **heavy_sheet(246_000), count=4)
    stage.refused_post(gm, "undo", undo, "too_long_ago", "32 MiB")


@case("Entries back that a Reroll can reach")
def reroll(stage):
    gm = stage.gm()
    kira = gm.post("G/characters", **KIRA)["id"]
    gm.post("G/rolls/check", **check_by(kira))
    for _ in range(199):
        gm.post("rolls", notation="d6")
    gm.post("G/resources/reroll/preview", character=kira)
    gm.post("rolls", notation="d6")
    stage.refused_post(gm, "G/resources/reroll", {"character": kira}, "no_roll", "200")


@case("A line of an import", quick=False)
def import_line(stage):
    def line(size):
        return b'{"header":"' + b"x" * (size - 13) + b'"}\n'

    # These are no entries, so one within the limit gets as far as the audit.
    stage.refused(importing(stage.server, line(64 * MIB)), "export_altered", "chain")
    stage.refused(importing(stage.server, line(64 * MIB + 1)), "export_unreadable", "64 MiB")
    stage.refused(importing(stage.server, empty_parts(2_999_994)), "export_altered", "chain")
    stage.refused(importing(stage.server, empty_parts(2_999_997)), "export_unreadable", "2,000,000")


@case("Downloads, audits or odds that wait in a worker", quick=False)
def background(stage):
    gm = stage.gm()
    for _ in range(3):
        gm.post("rolls", notation="1000d6")
    for path in (gm.url("rolls.csv"), gm.url("log/audit"), "/v1/dice/odds?notation=200d6"):
        assert all(answer.is_success for answer in at_once(stage.server.url, 64, "GET", path, token=gm.token))
        # The queue drains as it fills, so only a crowd is sure to pass its end.
        crowd = at_once(stage.server.url, 200, "GET", path, token=gm.token)
        require_refusal(max(crowd, key=lambda answer: answer.status_code), "overloaded", "64")


@case("`ROLLBOOK_MAX_IMPORT_BYTES`")
def import_size(stage):
    gm, limit = stage.gm(), STRICT["max_import_bytes"]
    importing(stage.strict, gm.export().ljust(limit))().raise_for_status()
    stage.refused(importing(stage.strict, gm.export().ljust(limit + 1)), "body_too_large", f"{limit:,}")
    stage.refused(importing(stage.server, empty_parts(1_000_000)), "export_altered", "parts.0")


@case("`ROLLBOOK_MAX_WAITING`")
def waiting(stage):
    gm, limit = Client.new_campaign(stage.strict, "surge-d20"), STRICT["max_waiting"]
    roll = "POST", gm.url("rolls"), {"notation": "d6"}, gm.token
    gm.get("")
    assert all(answer.is_success for answer in at_once(stage.strict.url, limit, *roll))
    crowd = at_once(stage.strict.url, 100, *roll)
    require_refusal(max(crowd, key=lambda answer: answer.status_code), "overloaded", str(limit))


@case("`ROLLBOOK_RATE_LIMIT`")
def rate(stage):
    gm, limit = Client.new_campaign(stage.strict, "surge-d20"), STRICT["rate_limit"]
    # The allowance comes back as it is spent, so a few more than the limit get through.
    answers = [gm.send("GET", "") for _ in range(limit + limit // 2)]
    assert all(answer.is_success for answer in answers[:limit])
    require_refusal(max(answers, key=lambda answer: answer.status_code), "rate_limited", str(limit))
