import socket
from contextlib import closing

import pytest
from sqlalchemy import text

from app.db.database import Database
from app.db.urls import Unusable, database_url

pytestmark = pytest.mark.both_databases


@pytest.mark.parametrize(
    ("setting", "driver"),
    [
        ("postgresql://u:p@h/d", "postgresql+psycopg"),
        ("postgres://u@h/d", "postgresql+psycopg"),
        ("postgresql://u@server:p@h/d?application_name=a@b", "postgresql+psycopg"),
        ("host=db password=x", "postgresql+psycopg"),
        ("sqlite:///a.db", "sqlite"),
        ("sqlite:///a,b@c.db", "sqlite"),
        ("a?.db", "sqlite"),
        ("ghost=1.db", "sqlite"),
    ],
)
def test_ordinary_urls_and_paths_are_understood(setting, driver):
    assert database_url(setting).drivername == driver


@pytest.mark.parametrize(
    "setting",
    [
        "postgresql://u:p@hunter2@h/d",
        "postgresql://u:p@hunter2/x@h/d",
        "postgresql://u:p@hunter2?x@h/d",
        "postgresql://u:p@hunter2?x=y@h/d",
        "postgresql://u:p@hunter2,x@h/d",
        "postgresql://u:p@x:hunter2@h/d",
        "postgresql://u:hunter2@a:x,b/d",
        "postgresql://u:hunter2@/d?host=a,b&port=1,2,3",
        "postgresql:/u:hunter2@h/d",
        "jdbc:postgresql://h/d?password=hunter2",
        "host=db password=x hunter2",
        "host=db;password=hunter2",
        "Host=db;Password=hunter2",
    ],
)
def test_a_setting_that_would_be_misread_is_refused_without_its_password(setting):
    with pytest.raises(Unusable) as refusal:
        Database(setting)
    assert "hunter2" not in str(refusal.value)


def test_an_escaped_password_and_each_kind_of_host_are_read():
    url = database_url("postgresql://u:p%40ss@a,[::1]:5433,%2Frun/d?target_session_attrs=read-write")
    assert (url.password, url.database) == ("p@ss", "d")
    assert url.query == {"host": "a,::1,/run", "port": "5432,5433,5432", "target_session_attrs": "read-write"}


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://rollbook:hunter2@127.0.0.1:{down},127.0.0.1:{up}/{name}?target_session_attrs=read-write",
        "postgresql://rollbook:hunter2@/{name}?host=127.0.0.1:{down}&host=127.0.0.1:{up}",
        "host=127.0.0.1,127.0.0.1 port={down},{up} user=rollbook dbname={name} password='hunter2 @://'",
        "host=127.0.0.1,127.0.0.1 port={up} user=rollbook dbname={name} sslpassword=hunter2",
    ],
)
def test_the_first_host_that_answers_is_used(postgres, form):
    name = postgres.new_database().rpartition("/")[2]
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        setting = form.format(down=deaf.getsockname()[1], up=postgres.port, name=name)
        with closing(Database(setting)) as database, database.reading() as connection:
            assert connection.scalar(text("SELECT current_database()")) == name
            assert "hunter2" not in database.location


def test_a_file_that_is_named_like_keywords_still_opens(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "host=db").touch()
    assert database_url("host=db").database == str(tmp_path.resolve() / "host=db")
