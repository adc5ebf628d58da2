"""Where the time goes, on SQLite, for the figures that miss their targets or come near."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from functools import partial
from uuid import uuid4

from app.audit.chain import seal
from app.db import campaigns
from app.db.packing import pack
from app.engine.commands.registry import commands_of
from app.engine.log.layout import lay_out
from app.engine.play.executing import Call, execute
from app.games import load_games
from app.services.access import Ticket, Visit, admit
from app.services.appending import now
from app.services.dice_secrets import dealer_for
from app.services.log import SEARCH_ENTRIES
from app.services.rollbook import Rollbook
from app.services.writing import Order
from app.settings import Settings
from benchmarks import load, read_floor
from benchmarks.floor import floor_server
from benchmarks.growth import SHORT, grown
from benchmarks.places import cpu_seconds, new_database, report_ratio
from benchmarks.tables import Table
from benchmarks.throughput import SETTINGS
from tests.support.server import Server

CONNECTIONS, EACH, ROUNDS = 16, 10, 15
# The seconds that each part took for one request, and last, those of what they are measured against.
Round = tuple[Mapping[str, float], float]


def report_rounds(title: str, play: Callable[[], Round]) -> None:
    print(title)
    _, *rounds = (play() for _ in range(ROUNDS + 1))
    for part in rounds[0][0]:
        report_ratio(f"  {part}", [(parts[part] * 1e3, under * 1e3) for parts, under in rounds], "ms")


def cpu_of(work: Callable[[], object]) -> float:
    before = time.process_time()
    work()
    return time.process_time() - before


def ticket_of(table: Table) -> Ticket:
    return Ticket(table.path.rpartition("/")[2], table.player)


def attack_of(rollbook: Rollbook, table: Table) -> Call:
    command = commands_of(rollbook.games[table.game])["attack"]
    return Call(command, command.request.model_validate(table.attack.body))


def without_http(rollbook: Rollbook, tables: Sequence[Table]) -> float:
    async def attacks(ticket: Ticket, call: Call) -> None:
        for _ in range(EACH):
            await rollbook.write(ticket, Order(call, str(uuid4())))

    async def at_once() -> None:
        await asyncio.gather(*(attacks(ticket_of(table), attack_of(rollbook, table)) for table in tables))

    return cpu_of(lambda: asyncio.run(at_once())) / (len(tables) * EACH)


def rules_and_sealing(visit: Visit, call: Call) -> tuple[float, float]:
    """With the campaign's records at hand, as a writer has them, and nothing stored."""
    entries, count = [], CONNECTIONS * EACH

    def play() -> None:
        for _ in range(count):
            dealer = dealer_for(visit, str(uuid4()))
            entries.append(lay_out(execute(visit.rules, visit.entities, visit.moment, call, dealer)))

    def seal_all() -> None:
        for parts in entries:
            sealed = seal(visit.head.id, visit.head.seq + 1, visit.head.hash, now(), parts, {})
            pack(sealed.header, sealed.parts)

    return cpu_of(play) / count, cpu_of(seal_all) / count


def an_attack(server: Server, rollbook: Rollbook, tables: Sequence[Table], floor_url: str) -> Round:
    floor = 1 / load.run(floor_url, [load.Call("POST", "/insert")] * CONNECTIONS, EACH * 4).rate
    before = cpu_seconds(server.process.pid)
    whole = 1 / load.run(server.url, [table.attack for table in tables], EACH).rate
    cpu = (cpu_seconds(server.process.pid) - before) / (CONNECTIONS * EACH)
    below_http = without_http(rollbook, tables)
    with rollbook.database.reading() as connection:
        visit = admit(connection, rollbook.games, ticket_of(tables[0]), None)
        rules, sealing = rules_and_sealing(visit, attack_of(rollbook, tables[0]))
    return {
        "the rules, with each audience's view": rules,
        "hashing and compressing the entry": sealing,
        "the token, the rows, the kept answer and the commit": below_http - rules - sealing,
        "HTTP, with the log line, metrics and the rate limit": cpu - below_http,
        "waiting, for the disk or a core": whole - cpu,
        "in all": whole,
    }, floor


def commands(server: Server, tables: Sequence[Table], floor_url: str) -> Round:
    def after(write: Callable[[Table], load.Call] | None) -> float:
        if write:
            load.run(server.url, list(map(write, tables)), 1)
        return 1 / load.run(server.url, [table.read(f"characters/{table.hero}/commands") for table in tables], 1).rate

    def rename(table: Table) -> load.Call:
        return load.Call("PATCH", f"{table.path}/{table.game}/characters/{table.hero}", table.gm, {"name": uuid4().hex})

    return {
        "after a change to the character: every trial": after(rename),
        "after its attack: the Reroll's, and those aimed at a foe that it hit": after(lambda table: table.attack),
        "repeated: no trial": after(None),
    }, 1 / load.run(floor_url, [load.Call("GET", "/rows/1")] * CONNECTIONS, EACH * 2).rate


def a_search(server: Server, rollbook: Rollbook, short: Table, long: Table) -> Round:
    def search(table: Table) -> float:
        return 1 / load.run(server.url, [table.read("log?q=nowhere")], 3).rate

    with rollbook.database.reading() as connection:
        entries = partial(campaigns.entries_backwards, connection, ticket_of(long).campaign, 0, SEARCH_ENTRIES)
        unpacking = cpu_of(lambda: sum(1 for _ in entries()))
    return {"fetching and decompressing them": unpacking, "in all": search(long)}, search(short)


def main() -> None:
    with (
        new_database("SQLite") as database,
        Server(database, **SETTINGS) as server,
        closing(Rollbook(Settings(database=database), load_games())) as rollbook,
    ):
        tables = [Table.open(server.http) for _ in range(CONNECTIONS)]
        with floor_server(database) as url:
            report_rounds("  An attack ÷ the floor's request", partial(an_attack, server, rollbook, tables, url))
        with floor_server(database, read_floor.__name__) as url:
            report_rounds("  A character's commands ÷ the read floor's request", partial(commands, server, tables, url))
        searches = partial(a_search, server, rollbook, grown(server, SHORT), grown(server, SEARCH_ENTRIES))
        report_rounds(f"  A search of {SEARCH_ENTRIES:,} entries that finds nothing ÷ one of {SHORT}", searches)
