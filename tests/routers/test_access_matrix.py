"""Every route, by every kind of caller. The routes come from the OpenAPI document."""

import json
import re
from itertools import product
from typing import NamedTuple

import pytest

from tests.support import contract
from tests.support.cast import OPEN_CHECKS, party
from tests.support.client import Client
from tests.support.random_games import GAMES
from tests.support.server import Server
from tests.support.services import Service, device_of

# The least that a write takes. One that is in none of these fails the test, so a new route cannot be left out.
MEMBER_ITSELF = {"rotate_token", "add_token", "list_tokens", "revoke_token", "delete_invite"}
ANY_PLAYER = {"create_character", "roll_dice", "message"}
ITEMS = ("gear", "weapon", "power", "inventory_item", "counter")
OWNER = {
    *("answer_decision", "edit_character", "remove_character", "check", "attack", "heal", "spend_astral_essence"),
    *(
        "declare",
        "withdraw",
        "resistance",
        "power",
        "death",
        "stabilize",
        "initiative",
        "second_wind",
        "narrative_edit",
    ),
    *("end_turn", "move", "sprint", "stabilize_in_encounter", "minor", "use_ability", "add_effect"),
    *("adjust", "give", "reroll", "reload", "delay", "start_effect", "remove_effect"),
    *(f"{verb}_{item}" for verb in ("put", "delete") for item in ITEMS),
}
GM = {
    *("edit_campaign", "delete_campaign", "create_invite", "import_characters", "edit_encounter"),
    *("add_member", "edit_member", "revoke_member", "reveal", "disclose", "undo", "amend", "create_group", "override"),
    *("edit_house_rules", "request_roll", "damage", "restore", "degrade", "repair", "impose_fatigue", "end_cycle"),
    *("care", "add_consequence", "create_encounter", "join_encounter", "leave_encounter", "set_range", "resolve"),
    *("end_encounter", "group_attack", "hazard", "award_flaw", "start_session", "clear_death_counters"),
    *("enter_initiative", "start_encounter", "reorder", "grant_slot", "end_effect", "judge", "set_turn", "rest"),
}
# These work in an archived campaign, besides the reads.
WHEN_ARCHIVED = {"delete_campaign", "revoke_member", "rotate_token", "revoke_token", "delete_invite", "delete_webhook"}
# These refuse `View-As`, besides the webhooks'.
NOT_VIEWABLE = {
    *("rotate_token", "add_token", "list_tokens", "revoke_token"),
    *("create_invite", "list_invites", "delete_invite", "delete_campaign"),
}
# Their examples hold a judgment, which an owner needs a roll request for.
JUDGED = ("target_number", "modifiers", "difficulty")


def operations(game):
    others = [f"/{other}/" for other in (*GAMES, "tug") if other != game]
    for path, item in contract.document()["paths"].items():
        if "{campaign_id}" in path and not any(other in path for other in others):
            for method, operation in item.items():
                name = operation["operationId"].removeprefix(game.replace("-", "_") + "_").removeprefix("preview_")
                body = operation.get("requestBody", {}).get("content", {}).get("application/json")
                yield method.upper(), path, name, body and next(iter(body["examples"].values()))["value"]


def allowed(method, name):
    if "webhook" in name or name in GM:
        return {"gm"}
    if method == "GET" and name not in MEMBER_ITSELF:
        return {"spectator", "other", "owner", "gm"}
    if name in ANY_PLAYER:
        return {"other", "owner", "gm"}
    assert name in OWNER | MEMBER_ITSELF, f"say who may call {name}"
    return {"owner", "gm"}


class Caller(NamedTuple):
    token: str | None
    # The role whose rights it has, or the status that it gets from every route.
    counts_as: str | int
    act_as: str | None = None
    view_as: str | None = None

    @property
    def headers(self):
        sent = {"Authorization": self.token and f"Bearer {self.token}", "Act-As": self.act_as, "View-As": self.view_as}
        return {name: value for name, value in sent.items() if value}


class Scene:
    """In a service's campaign, Ana's PC is acting in an encounter, and has a roll open."""

    def __init__(self, server, game):
        self.service, another = Service.new(server), Service.new(server)
        another.campaign(game=game)
        created = self.service.create(game=game).json()
        self.p = p = party(server, game, Client(server.http, created["id"], game, created["member"], created["token"]))
        revoked, sam, key = p.gm.member("Gone"), p.gm.member("Sam", "spectator"), self.service.key
        lost, lost_id = device_of(p.ana)
        p.gm.delete(f"members/{p.ana.id}/tokens/{lost_id}")
        p.gm.delete(f"members/{revoked.id}")
        p.gm.patch(f"members/{p.ben.id}", external_id="ben")
        self.callers = {
            "none": Caller(None, 401),
            "revoked": Caller(revoked.token, 401),
            "revoked device": Caller(lost.token, 401),
            "outsider": Caller(Client.new_campaign(server, game).token, 404),
            "another service": Caller(another.key, 404),
            "another service as the owner": Caller(another.key, 404, act_as=p.ana.id),
            "owner as the gm": Caller(p.ana.token, 403, act_as=p.gm.id),
            "owner for the gm's eyes": Caller(p.ana.token, 403, view_as=p.gm.id),
            "service as the revoked": Caller(key, 409, act_as=revoked.id),
            "spectator": Caller(sam.token, "spectator"),
            "service as the spectator": Caller(key, "spectator", act_as=sam.id),
            "other": Caller(p.ben.token, "other"),
            "service as the other": Caller(key, "other", act_as="external:ben"),
            "service as the other, for the gm's eyes": Caller(key, "other", act_as=p.ben.id, view_as=p.gm.id),
            "owner": Caller(p.ana.token, "owner"),
            "owner's device": Caller(device_of(p.ana)[0].token, "owner"),
            "gm as the owner": Caller(p.gm.token, "owner", act_as=p.ana.id),
            "gm": Caller(p.gm.token, "gm"),
            "service": Caller(key, "gm"),
            "service for the table": Caller(key, "gm", view_as="table"),
        }
        seats = [{"character": p.hero, "initiative": 9}, {"character": p.foe, "initiative": 1}]
        has_turns = game != "sol-fracta"
        seats = seats if has_turns else [{"character": seat["character"]} for seat in seats]
        fight = p.gm.post("G/encounters", name="Fight", participants=seats)["id"]
        self.turn = p.gm.post(f"G/encounters/{fight}/start")["encounters"][0]["turn"] if has_turns else ""
        opened = p.ana.post("G/rolls/check", actor=p.hero, **OPEN_CHECKS[game])
        effect = p.ana.post("G/effects", name="Wary", source=p.hero, target=p.hero, duration="until_ended")
        self.ids = {
            "effect_id": effect["characters"][0]["effects"][0]["id"],
            "campaign_id": p.gm.campaign,
            "character_id": p.hero,
            "item_id": "spare",
            "member_id": p.ana.id,
            "encounter_id": fight,
            "roll_id": opened["rolls"][0]["id"],
            "decision_id": opened["decisions"][0]["id"],
            "token_id": device_of(p.ana)[1],
            "invite_id": p.ana.post("invites", member=p.ana.id)["id"],
            "webhook_id": p.gm.post("webhooks", url="https://receiver.example/hook")["id"],
        }

    def answer(self, who, method, path, example):
        """Its status, and its code if it is a refusal."""
        text = (
            json.dumps(example).replace("chr_00000003000a1b2", self.p.hero).replace("chr_00000004000c3d4", self.p.foe)
        )
        body = json.loads(re.sub(r"turn_\w+", self.turn, text))
        body = body and {key: value for key, value in body.items() if key not in JUDGED}
        return answer(self.p.gm.http, self.callers[who], method, path.format(**self.ids), body)


def answer(http, caller, method, url, body):
    with http.stream(method, url, json=body, headers=caller.headers) as response:
        return response.status_code, json.loads(response.read())["code"] if response.is_error else None


def in_a_safe_order(routes):
    """Last come those that take away what the others need."""
    last = ("answer_decision", "end_turn", "leave_encounter", "end_encounter", "remove_character")
    last += ("revoke_member", "delete_campaign")
    return sorted(routes, key=lambda r: (r[0] != "GET", r[0] == "DELETE", r[2] in last and last.index(r[2]) + 1))


@pytest.mark.soak(but={"game": "sol-fracta"})
@pytest.mark.parametrize("game", GAMES)
def test_every_route_admits_exactly_whom_it_should(server, game):
    scene = Scene(server, game)
    before = scene.p.gm.get("snapshot")
    routes = list(operations(game))
    assert len(routes) > 60
    for method, path, name, example in routes:
        forbidden = 404 if "{webhook_id}" in path or "{invite_id}" in path else 403
        for who, caller in scene.callers.items():
            if caller.counts_as not in allowed(method, name):
                expected = caller.counts_as if isinstance(caller.counts_as, int) else forbidden
                assert scene.answer(who, method, path, example)[0] == expected, (who, method, path)
    assert scene.p.gm.get("snapshot") == before

    for method, path, name, example in in_a_safe_order(routes):
        for who, caller in scene.callers.items():
            if caller.counts_as not in allowed(method, name):
                continue
            status, code = scene.answer(who, method, path, example)
            refuses_view = caller.view_as == "table" and (name in NOT_VIEWABLE or "webhook" in name)
            assert (code == "not_viewable") == refuses_view, (who, method, path, code)
            is_admitted = status == 200 if method == "GET" else status not in (401, 403) and status < 500
            # An owner gets as far as the item's numbers, which are the GM's.
            is_admitted |= "{item_id}" in path and caller.counts_as == "owner" and code == "gm_judgment"
            assert refuses_view or is_admitted, (who, method, path, status)


@pytest.mark.soak
@pytest.mark.parametrize("game", GAMES)
def test_an_archived_campaign_is_read_as_before_and_refuses_every_other_write(server, game):
    scene = Scene(server, game)
    scene.p.gm.patch("", archived=True)
    before, routes = scene.p.gm.get("snapshot"), in_a_safe_order(operations(game))
    for method, path, name, example in routes:
        for who, caller in scene.callers.items():
            is_outside, may = isinstance(caller.counts_as, int), caller.counts_as in allowed(method, name)
            if may and (name in WHEN_ARCHIVED or (caller.view_as and (name in NOT_VIEWABLE or "webhook" in name))):
                continue
            status, code = scene.answer(who, method, path, example)
            if is_outside:
                assert status == caller.counts_as, (who, method, path)
            elif method == "GET":
                assert (status == 200) == may, (who, method, path)
            else:
                assert code == "archived" or (not may and status in (403, 404)), (who, method, path, code)
    assert scene.p.gm.get("snapshot") == before
    for method, path, name, example in routes:
        if name in WHEN_ARCHIVED:
            assert scene.answer("service", method, path, example) == (200, None), name


ADMIN_KEY = "an-admin-key-that-is-long-enough-to-be-allowed"
ANYONE = {"none", "member", "device", "service", "another service", "admin"}
# These are the same for everyone, and ignore `Act-As` and `View-As`.
IMPERSONAL = {"list_games", "get_game", "get_dice_odds", "get_signing_key", "check_health", "check_ready"}
# Who gets past each route outside a campaign, on a server with an admin key.
OUTSIDE = {
    **dict.fromkeys((*IMPERSONAL, "join_campaign"), ANYONE),
    **dict.fromkeys(("create_campaign", "import_campaign", "list_campaigns"), ("service", "another service", "admin")),
    **dict.fromkeys(("create_service", "list_services"), ("admin",)),
    **dict.fromkeys(("rotate_service_key", "delete_service"), ("service", "admin")),
    "follow_feed": ("service", "another service"),
    "get_me": ("member", "device"),
}


@pytest.mark.soak
def test_every_route_outside_a_campaign_admits_exactly_whom_it_should(new_database):
    paths = {path: item for path, item in contract.document()["paths"].items() if "{campaign_id}" not in path}
    routes = [(method.upper(), path, operation) for path, item in paths.items() for method, operation in item.items()]
    assert {operation["operationId"] for *_, operation in routes} == OUTSIDE.keys()
    with Server(new_database(), admin_key=ADMIN_KEY) as server:
        for (method, path, operation), who in product(routes, sorted(ANYONE)):
            name, service = operation["operationId"], Service.new(server, ADMIN_KEY)
            gm = service.campaign()
            ana = gm.member()
            token = {
                "none": None,
                "member": ana.token,
                "device": device_of(ana)[0].token,
                "service": service.key,
                "another service": Service.new(server, ADMIN_KEY).key,
                "admin": ADMIN_KEY,
            }[who]
            url = path.format(service_id=service.id, game=gm.game) + ("?notation=d6" if "odds" in path else "")
            body = {
                "create_campaign": {"name": "New", "game": gm.game},
                "create_service": {"name": "New"},
                "join_campaign": {"name": "New", "code": gm.post("invites")["code"]},
            }.get(name)
            for sent in ({"act_as": ana.id}, {"view_as": "table"}):
                status, _ = answer(server.http, Caller(token, who, **sent), method, url, body)
                assert (status == 422) == (name not in IMPERSONAL), (who, name, sent)
            status, code = answer(server.http, Caller(token, who), method, url, body)
            is_admitted = status < 300 or code == "export_unreadable"
            assert is_admitted if who in OUTSIDE[name] else status in (401, 403, 404), (who, name, status, code)
