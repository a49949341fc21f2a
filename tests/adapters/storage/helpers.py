import queue

from adapters.storage.database import open_database
from adapters.storage.shard_claim import Shards
from adapters.storage.store import open_store
from adapters.storage.tables import TABLES
from models.memory.notes import MemberNote

_SAMPLES = {int: 1, float: 1e10 + 0.25, str: "é 💀", bytes: b"\0\xff", bool: True}


def opened(url, shards=None, keep_days=30):
    return open_store(url, shards or Shards(), keep_days)


def ask(method, *arguments):
    answers = queue.SimpleQueue()
    method(*arguments, answers.put)
    return answers.get(timeout=20)


def note(id_, owner_id=7, text="I keep bees", **more):
    return MemberNote(id_, owner_id, text, **{"time": float(id_), "channel_id": 5} | more)


def fill_every_table(url, *guild_ids):
    engine = open_database(url)
    with engine.begin() as connection:
        for table in TABLES:
            row = {each.name: _SAMPLES.get(each.type.python_type) for each in table.columns}
            row |= {"state": "{}", "removed_at": None} if table.name == "guilds" else {}
            connection.execute(table.insert(), [row | {"guild_id": id_} for id_ in guild_ids])
    engine.dispose()


def contents(url):
    engine = open_database(url)
    with engine.connect() as connection:
        found = {
            table.name: connection.execute(table.select().order_by(*table.primary_key)).all()
            for table in TABLES
        }
    engine.dispose()
    return found
