from contextlib import closing

import pytest
from sqlalchemy import bindparam, select

from app.db import driver, schema
from app.db.database import Database
from app.db.tables import ServerRow, table_of

pytestmark = pytest.mark.both_databases

SERVER = table_of(ServerRow)


@pytest.fixture
def database(new_database):
    with closing(Database(new_database())) as opened:
        schema.prepare(opened)
        yield opened


def test_a_statement_keeps_the_values_that_it_was_built_with(database):
    insert = SERVER.insert().values(value="100%")
    query = select(SERVER.c.name).where(SERVER.c.value == "100%", SERVER.c.name > bindparam("after")).limit(1)
    with database.writing() as connection:
        driver.execute(connection, insert, [{"name": "a"}])
        driver.execute(connection, insert, [{"name": "b"}, {"name": "c"}])
        assert driver.fetch(connection, query.order_by(SERVER.c.name), {"after": "a"}) == [("b",)]
        with pytest.raises(ValueError, match="depends on its values"):
            driver.fetch(connection, query.where(SERVER.c.name.in_(["a"])), {"after": ""})


def test_a_transaction_that_fails_leaves_nothing_for_the_next_to_commit(database):
    def store(name, *, fails=False):
        with database.writing() as connection:
            driver.execute(connection, SERVER.insert(), [{"name": name, "value": "x"}])
            if fails:
                raise LookupError

    store("first")
    with pytest.raises(LookupError):
        store("lost", fails=True)
    store("next")
    with database.reading() as connection:
        assert sorted(connection.scalars(select(SERVER.c.name).where(SERVER.c.value == "x"))) == ["first", "next"]
