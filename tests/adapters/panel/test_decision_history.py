"""What is kept of the real actors' decisions, and what waits to be written."""

import asyncio
from contextlib import contextmanager

from actors.outcomes import Decided, GuildKind, GuildOutcome, NotDone, Posted
from actors.requests import Forget
from adapters.panel.decision_buffer import MAX_WAITING, Buffer
from adapters.panel.decision_history import UNSTORED_ROWS, DecisionHistory
from adapters.storage.decisions import KEPT_PER_GUILD, Kind, Row, Search, SqlDecisions, decisions
from adapters.storage.memory_database import MemoryDatabase
from adapters.subscribers import HostNotice
from models.chat.messages import ChatMessage
from models.moment import DAY, HOUR
from models.speaking.decision import Action, Decision, Trigger
from models.why_not import Failure
from tests.world import GENERAL, GUILD, NOON, OTHER_GUILD, World


def new_table():
    return SqlDecisions(MemoryDatabase(decisions))


def rows(history, **filters):
    history.close()
    return asyncio.run(history.find(Search(10_000, **filters))).rows


def on_disk(table):
    found = []
    table.find(Search(10_000), found.append)
    return found[0].rows


def published(outcome, guild=GUILD):
    return GuildOutcome(guild, GuildKind.DISCORD, NOON, outcome)


@contextmanager
def recorded(table=None, days=7, **settings):
    with World(**settings) as world:
        history = DecisionHistory(table or new_table(), days, world.clock.now)
        with world.subscribers.subscribed(history.record):
            yield world, history


def test_a_silence_towards_someone_who_addressed_it_outlasts_any_amount_of_chatter():
    with recorded(sleep_hours="11:00-15:00", time_zone="UTC") as (world, history):
        asked = [world.ping("ana", "are you there?"), world.post("ben", "Miku, are you up?")]
        world.wait(30)
        chatter = [world.post("cai", f"Line {n} is here.") for n in range(600)]
        kept = {row.message_id for row in rows(history)}
    assert {each.id for each in (*asked, chatter[-1])} <= kept
    assert chatter[0].id not in kept


def test_a_reply_is_one_row_first_under_way_and_then_with_its_outcome():
    with recorded() as (world, history):
        world.model.holding = True
        message = world.ping("ana", "what is your favourite tea?", 555, parent_id=GENERAL)
        (begun,) = rows(history, reason="mention")
        world.release_model()
        (done,) = rows(history, reason="mention")
    assert (begun.kind, done.kind, done.id) == (Kind.UNDER_WAY, Kind.SPOKE, begun.id)
    assert (done.channel_id, done.thread_id, done.message_id) == (GENERAL, 555, message.id)
    assert done.sent_id and done.detail


def test_no_row_holds_words_names_or_a_members_id():
    history = DecisionHistory(new_table(), 7)
    message = ChatMessage(1, 2, 987654, "secret", "secret", NOON, thread_title="secret")
    decision = Decision(Trigger.PRESENCE, Action.ENGAGE, "presence", "", 2, message, 987654)
    decision = decision._replace(subject="secret", fixed_text="secret")
    for outcome in (
        Decided("a", decision),
        Posted("a", decision, 1, 3, "secret", False),
        NotDone(decision, Failure("model_error", "It cannot read: secret")),
    ):
        history.record(published(outcome))
    history.record(HostNotice("actor.crashed", "error", NOON, GUILD, "secret", "secret"))
    kept = rows(history)
    assert len(kept) == 3 and "secret" not in str(kept) and "987654" not in str(kept)


def test_forgetting_clears_what_is_stored_what_waits_and_what_is_under_way():
    with recorded() as (world, history):
        history.record(HostNotice("guild.joined", "info", NOON, OTHER_GUILD, None, None))
        world.ping("ana", "hello there, how are you?")
        assert rows(history, guild_id=GUILD)
        world.model.holding = True
        world.ping("ben", "and what about the weather?")
        world.ask(Forget())
        world.release_model()
        assert [row.guild_id for row in rows(history)] == [OTHER_GUILD]


def test_old_rows_are_hidden_at_once_and_then_deleted():
    table = new_table()
    with recorded(table, days=0.5) as (world, history):
        message = world.ping("ana", "hello there, how are you?")
        world.wait(DAY / 2 - 60)
        assert rows(history, message_id=message.id)
        world.wait(120)
        assert not rows(history, message_id=message.id)
        asyncio.run(history.expire())
    assert on_disk(table) and message.id not in {row.message_id for row in on_disk(table)}


def test_with_zero_days_what_was_stored_is_deleted_and_the_newest_are_only_in_memory():
    table = new_table()
    table.add([Row(GUILD, Kind.SPOKE, int(NOON * 1e6), "message.sent", "info", "mention")])
    history = DecisionHistory(table, 0, lambda: NOON)
    asyncio.run(history.expire())
    for guild in range(1, UNSTORED_ROWS + 50):
        history.record(HostNotice("guild.joined", "info", NOON, guild, None, None))
    assert (len(rows(history)), on_disk(table)) == (UNSTORED_ROWS, [])


def test_an_idle_timer_that_repeats_itself_is_stored_once_an_hour():
    now = NOON
    history = DecisionHistory(new_table(), 7, lambda: now)
    idle = Decided("a", Decision(Trigger.TIMER, Action.NONE, "no_opening", ""))
    for now in range(int(NOON), int(NOON + 2 * HOUR), 60):  # noqa: B007 (the clock reads it)
        history.record(published(idle))
        history.record(published(idle, OTHER_GUILD))
    assert [row.guild_id for row in rows(history)] == [OTHER_GUILD, GUILD] * 2


def test_a_flood_fills_the_buffer_no_further_and_rare_rows_are_written_first():
    buffer, flooding = Buffer(), range(1, 21)
    for number in range(KEPT_PER_GUILD[Kind.PASSED_OVER] + 100):
        for guild in flooding:
            buffer.add(Row(guild, Kind.PASSED_OVER, number, "decision", "info", "roll"))
    assert len(buffer) == MAX_WAITING
    quiet, rare = (Row(99, kind, 1, "", "", "") for kind in (Kind.PASSED_OVER, Kind.HELD_BACK))
    buffer.add(quiet)
    buffer.add(rare)
    batches = [buffer.take(200) for _ in range(len(flooding) + 1)]
    assert batches[0][0] == rare and quiet in batches[-1]
