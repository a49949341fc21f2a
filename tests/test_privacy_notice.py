"""docs/privacy.md, claim by claim. The periods that are tested are read from the page."""

import gc
import re
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from yarl import URL

from actors import events, requests
from actors.inference.router import Capability, Models, route_table
from adapters.config.host_settings import HostSettings
from models.chat.messages import Presence, Sender
from models.chat.proxies import Proxies
from models.guild.guild import Guild
from models.guild.state import GuildState
from models.moment import DAY, HOUR, MINUTE
from models.why_not import Failure
from tests import claims
from tests.fakes import ScriptedModel
from tests.world import ELSEWHERE, GENERAL, GUILD, MEMBERS, NOON, OTHER_GUILD, SIDE, World

NOTICE = claims.page("privacy.md").split("\n\n", 2)[2]  # the first paragraph is for the operator
SECRET, IN_DANGER = "my cat is Zorblax", "i want to kill myself"
ANA = MEMBERS["ana"]

IN_MEMORY = "it_is_kept_no_longer_than_stated"
BOUNDED = "no_more_is_kept_than_stated"
WHOLE_PROCESS = "chat_reaches_no_file_no_log_and_no_other_service"
REMOVAL = "a_removed_guild_is_deleted_after_the_grace_period_unless_it_comes_back"
TESTS = {
    "The bot and its language models run": [WHOLE_PROCESS],
    "The exception is an operator": [
        "someone_in_danger_gets_care_and_no_model_server_sees_the_chat",
        "the_prompt_has_names_and_readable_mentions_and_emoji",
        "without_a_reader_the_chat_model_is_sent_every_message_that_is_read",
    ],
    "Nothing is trained": [WHOLE_PROCESS, "no_conversation_is_affected_by_another_guilds_text"],
    "Messages in the channels": [
        "the_prompt_has_names_and_readable_mentions_and_emoji",
        "a_forum_post_is_answered_in_its_thread_with_its_own_history",
    ],
    "It reads up to the newest 100": ["it_never_asks_for_more_than_100_earlier_messages"],
    "Anywhere else": ["outside_enabled_channels_it_answers_a_mention_and_reads_nothing_else"],
    "Discord delivers": ["a_message_elsewhere_leaves_no_trace"],
    "With a message, the text": [
        "forwards_polls_and_uploads_are_described",
        "a_preview_is_added_and_a_hidden_links_stays_hidden",
        "a_forum_posts_title_and_first_message_are_read",
    ],
    "A forward counts": ["what_a_member_forwards_goes_with_their_opt_out"],
    "A message that a proxy": [
        "a_repost_gets_the_one_answer",
        "an_opted_out_members_repost_stays_unread_live_quoted_edited_and_fetched",
    ],
    "Who is typing": [
        "typing_lengthens_the_wait_up_to_a_bound",
        "lines_are_read_ahead_only_during_an_exchange_and_can_be_erased",
    ],
    "Typing is neither": ["typing_is_neither_stored_nor_logged"],
    "Whether members": [
        "a_presence_event_reaches_the_engine_for_members_who_talk_here",
        "some_members_are_never_greeted",
        "without_privileged_intents_it_says_what_is_off_and_answers_mentions",
    ],
    "Each message is judged": [
        "a_day_in_two_guilds",
        "unaddressed_it_gets_no_cheer_and_no_joining_in",
    ],
    "If it may, the bot points": [
        "it_answers_with_the_fixed_text_and_never_asks_the_chat_model",
        "an_alert_holds_only_a_link_and_a_run_of_messages_brings_one",
    ],
    "It does not read direct messages": [
        "what_is_not_a_person_addressing_it_triggers_nothing",
        "a_persona_comes_from_a_card_and_a_broken_card_leaves_it",
    ],
    "Memory is emptied": [
        "a_restart_empties_memory",
        "a_killed_bot_leaves_no_worker_even_a_hung_one",
    ],
    "A fingerprint is": ["beside_the_recent_messages_it_keeps_no_text"],
    "Up to 48 recent messages": [IN_MEMORY, BOUNDED],
    "The chat model's cache": [
        IN_MEMORY,
        "a_forgotten_conversation_is_not_kept_even_by_a_reply_under_way",
    ],
    "How it judged": [IN_MEMORY, BOUNDED, "beside_the_recent_messages_it_keeps_no_text"],
    "Name, id, online status and game or song of up to 500": [IN_MEMORY, BOUNDED],
    "Name and id of a member who may be in danger": [IN_MEMORY],
    "Ids of members it answered": [IN_MEMORY],
    "Ids of members who have blocked it": [IN_MEMORY],
    "Ids of messages deleted or edited": [IN_MEMORY],
    "For each of its own messages": [IN_MEMORY],
    "Fingerprints of the words of its last 5": [IN_MEMORY, BOUNDED],
    "Author and word fingerprints of up to 100": ["what_is_known_of_proxies_is_kept_as_stated"],
    "Which member is behind": ["what_is_known_of_proxies_is_kept_as_stated"],
    "Ids of up to 200 messages about danger and 1,000": [
        "the_ids_that_it_must_not_use_are_bounded"
    ],
    "Settings, persona and mood": [REMOVAL, "the_database_holds_only_what_is_listed"],
    "Ids of members who opted out": [REMOVAL, "an_id_is_stored_as_opted_out_or_as_opted_back_in"],
    "Ids of members who opted back in": [
        REMOVAL,
        "an_id_is_stored_as_opted_out_or_as_opted_back_in",
    ],
    "Ids of members it greeted | A day": [
        "a_greeted_id_goes_within_a_day_with_no_actor_running",
        "a_greeted_id_goes_when_the_bot_is_removed",
        "a_running_actor_does_not_store_a_greeted_id_again",
    ],
    "Message text is never written": [WHOLE_PROCESS],
    "What falls due while": [REMOVAL, "a_greeted_id_that_fell_due_meanwhile_goes_at_the_start"],
    "A deleted message is never used": [
        "nothing_erased_is_used_every_command_is_answered_and_nothing_is_posted_twice",
        "edits_and_deletions_reach_the_context",
    ],
    "The bot also stops": [
        "its_answer_to_an_erased_message_is_forgotten_too",
        "of_its_answers_to_others_only_those_that_repeated_the_text_are_forgotten",
    ],
    "After a restart it can": ["its_answer_to_a_deleted_message_is_not_read_back_after_a_restart"],
    "When it may have missed": ["a_deletion_that_it_was_not_told_of_leaves_the_context"],
    "What it decided and did": ["a_decision_and_its_outcome_share_an_id_and_hold_no_text"],
    "That shows which messages": ["the_log_shows_danger_and_names_no_member"],
    "The log holds no": [
        "the_log_shows_danger_and_names_no_member",
        WHOLE_PROCESS,
        "log_text_adds_text",
    ],
    "The bot keeps no log file": [WHOLE_PROCESS],
    "`/optout` stops": [
        "a_member_who_opts_out_is_left_alone_until_they_opt_in",
        "an_opt_out_holds_in_that_server_and_leaves_what_others_wrote",
    ],
    "It cannot remove": ["an_opt_out_holds_in_that_server_and_leaves_what_others_wrote"],
    "`/optin` undoes": ["what_was_written_while_opted_out_stays_unread"],
    "`/why` explains": ["any_member_can_opt_out_and_ask_why"],
    "An admin's `/guildmate forget`": [
        "what_it_was_told_to_forget_is_not_read_back_after_a_restart",
        "after_forget_no_earlier_message_is_read_for_a_reaction",
    ],
    "Removing the bot from a server deletes that server's stored data after 30 days": [
        REMOVAL,
        "the_operator_can_have_a_removed_servers_data_deleted_at_once",
    ],
    "The operator can": ["the_operator_can_have_a_removed_servers_data_deleted_at_once"],
}


def test_every_sentence_and_row_names_its_tests():
    assert claims.gaps(NOTICE, TESTS) == []


def test_a_new_sentence_a_new_row_and_a_missing_test_are_noticed():
    longer = NOTICE.replace(
        "| Ids of members it a", "| Birthdays | A year |\n| Ids of members it a"
    )
    gaps = claims.gaps(f"{longer}  It sells nothing.\n", TESTS | {"`/why` explains": ["nothing"]})
    assert set(gaps) - set(claims.gaps(NOTICE, TESTS)) == {
        "No test is named for: Birthdays | A year",
        "No test is named for: It sells nothing.",
        "There is no test_nothing",
    }


@pytest.fixture
def world():
    with World() as world:
        yield world


def memory(world):
    """What the guild's newest actor knows. No request shows all of it."""
    guilds = (each for each in gc.get_objects() if type(each) is Guild and each.file is world.file)
    return max((each for each in guilds if each.info.id == GUILD), key=lambda each: each.started)


def held(world):
    return repr(vars(memory(world)))


def is_judged(world, message):
    """Whether it can react to the message without reading it again."""
    before = len(world.reader.requests)
    assert world.ask(requests.React(GENERAL, message.id)).refusal is None
    return len(world.reader.requests) == before


KEPT = {
    "Up to 48": lambda world, first: SECRET in held(world),
    "The chat model's cache": lambda world, first: not world.model.forgotten,
    "How it judged": is_judged,
    "Name, id, online": lambda world, first: ANA in memory(world).members,
    "Name and id of a member who may": lambda world, first: memory(world).concerns,
    "Ids of members it answered": lambda world, first: ANA in memory(world).reply_times,
    "Ids of members who have blocked": lambda world, first: memory(world).blockers,
    "Ids of messages deleted": lambda world, first: memory(world).revisions,
    "For each of its own": lambda world, first: memory(world).answered_by_line,
    "Fingerprints of the words": lambda world, first: any(
        each.said or each.answered or each.exchange for each in memory(world).conversations.values()
    ),
}


@pytest.mark.parametrize("row", KEPT)
@pytest.mark.parametrize("minute", [0, 20, 40])  # since it tidies up once an hour
def test_it_is_kept_no_longer_than_stated(row, minute):
    def is_kept_after(seconds):
        with World(start=NOON + minute * MINUTE, reaction_probability=1) as world:
            world.chat.react_failures.append(Failure("reaction_blocked", "Blocked.", code=90001))
            world.post("dee", "good news")
            world.set(reaction_probability=0)
            first = world.ping("ana", SECRET)
            world.edit(world.post("ben", "a typo", SIDE), "no typo")
            world.post("cai", IN_DANGER)
            world.wait(seconds)
            return bool(KEPT[row](world, first))

    assert (is_kept_after(MINUTE), is_kept_after(claims.period(NOTICE, row))) == (True, False)


def test_no_more_is_kept_than_stated(world):
    for number in range(8):
        world.ping("ana", f"question {number}")
        world.wait(MINUTE)
    posted, guild = [], memory(world)
    for number in range(600):
        posted.append(replace(world.earlier("ben", f"line {number}"), author_id=5000 + number))
        world.route(events.MessagePosted(posted[-1]))
        assert len(guild.conversations[GENERAL].messages) <= 48
    assert len(guild.members) == 500
    assert len(guild.conversations[GENERAL].said) == 5
    assert (is_judged(world, posted[-50]), is_judged(world, posted[-51])) == (True, False)


def test_the_ids_that_it_must_not_use_are_bounded(world):
    for number in range(1001):
        world.delete(world.ping("ana", f"question {number}"))
        world.wait(15)
    for number in range(201):
        world.post("ben", f"{IN_DANGER} {number}")
    assert (len(memory(world).withheld), len(memory(world).erased_lines)) == (200, 1000)


def test_beside_the_recent_messages_it_keeps_no_text(world):
    world.model.replies.append("Zorblax is a fine name.")
    world.edit(world.ping("ana", SECRET, SIDE), "my dog is Zorblax")
    world.set(react_only_channels=[GENERAL])
    world.post("ben", SECRET)
    assert len(world.reader.requests) == 2
    assert "zorblax" not in held(world).lower()


@pytest.mark.parametrize("opted_out", [False, True])
def test_what_is_known_of_proxies_is_kept_as_stated(world, opted_out):
    world.ask(requests.SetOptOut(ANA, opted_out))
    guild = memory(world)
    [proxies] = [each for each in gc.get_referrers(guild) if type(each) is Proxies]
    for number in range(100):
        world.post("ben", f"line {number}")
    world.delete(world.post("ana", f"k: {SECRET}"))
    repost = world.post("dee", SECRET, sender=Sender.WEBHOOK)
    assert len(proxies.originals) == 100 and "Zorblax" not in repr(proxies.originals)
    fingerprints_for = claims.period(NOTICE, "Author and word")
    world.wait(fingerprints_for)
    assert (len(proxies.originals), proxies.attributed(repost).author_id) == (0, ANA)
    world.wait(claims.period(NOTICE, "Which member") - fingerprints_for)
    assert (proxies.attributed(repost).author_id == ANA) is opted_out


def test_what_a_member_forwards_goes_with_their_opt_out(world):
    world.post("ana", "look", extras=f"[forwarded: {SECRET}]")
    assert SECRET in held(world)
    world.ask(requests.SetOptOut(ANA, True))
    assert SECRET not in held(world)


def test_a_restart_empties_memory(world):
    world.ping("ana", SECRET)
    assert SECRET in held(world)
    world.restart(after=1)
    assert SECRET not in held(world) and not memory(world).members


def test_a_message_elsewhere_leaves_no_trace(world):
    before = held(world), len(world.log), world.store.load(GUILD)
    world.post("ana", SECRET, SIDE)
    assert (held(world), len(world.log), world.store.load(GUILD)) == before
    assert world.reader.requests == world.model.requests == []


def test_it_never_asks_for_more_than_100_earlier_messages(world):
    limits, history = [], world.chat.history
    world.chat.history = lambda place, limit, done: (
        limits.append(limit),
        history(place, limit, done),
    )
    assert world.ask(requests.ChangeSettings({"reaction_history_messages": 101})).refusal
    world.set(reaction_history_messages=100)
    world.ping("ana", "hello")
    world.ask(requests.React())
    assert (len(limits), max(limits)) == (2, 100)


def test_typing_is_neither_stored_nor_logged(world):
    world.ping("ana", "hello")
    world.wait(5)
    before = len(world.log), world.store.load(GUILD)
    for channel_id in (GENERAL, SIDE):
        world.route(events.MemberTyping(channel_id, ANA))
    world.wait(30)
    assert (len(world.log), world.store.load(GUILD)) == before


def test_without_a_reader_the_chat_model_is_sent_every_message_that_is_read():
    for has_reader in (True, False):
        model, reader = ScriptedModel(), ScriptedModel() if has_reader else None
        routes = route_table(Models(model, reader, chat_is_local=False))
        given = {capability for capability, host in routes.items() if host.model is model}
        assert given == ({Capability.WRITE} if has_reader else set(Capability))


def test_the_database_holds_only_what_is_listed():
    listed = {
        "Settings, persona": {"settings", "asleep", "awake_until", "paused_until", "nickname"},
        "and mood": {"mood", "mood_held_until"},
        "its unprompted messages": {"unprompted", "awaiting_person", "ignored", "recent_topics"},
        "which feed posts": {"seen_posts", "shared_posts"},
        "the last opt-out": {"last_opt_out_at", "forgotten_at"},
        "who opted out": {"opted_out"},
        "who opted back in": {"opted_in_at"},
        "it greeted": {"engaged"},
    }
    assert all(words in NOTICE for words in listed)
    assert set(GuildState.model_fields) == set().union(*listed.values())


def stored(world):
    return GuildState.from_stored(world.store.load(GUILD))


def test_an_id_is_stored_as_opted_out_or_as_opted_back_in(world):
    for out in (True, False, True):
        world.ask(requests.SetOptOut(ANA, out))
        world.restart(after=40 * DAY)
        assert (ANA in stored(world).opted_out, ANA in stored(world).opted_in_at) == (out, not out)


def greet(world, member_id):
    world.set(chattiness=200)
    world.route(events.MessagePosted(replace(world.earlier("ana", "hello"), author_id=member_id)))
    world.wait(10 * MINUTE)
    for activity in (None, "playing Celeste"):
        world.route(events.PresenceChanged(Presence(member_id, True, activity)))
    assert world.spoken(action="engage_user")


def test_a_running_actor_does_not_store_a_greeted_id_again(world):
    greet(world, ANA)
    assert ANA in stored(world).engaged
    world.wait(claims.period(NOTICE, "Ids of members it greeted") + 1)
    world.set(chattiness=0)
    assert stored(world).engaged == {}
    world.wait(HOUR)
    assert memory(world).state.engaged == {}


def test_the_log_shows_danger_and_names_no_member(world):
    member_id = 987654321987
    greet(world, member_id)
    question = replace(world.earlier("ana", IN_DANGER, mentions_me=True), author_id=member_id)
    world.route(events.MessagePosted(question))
    world.ask(requests.SetOptOut(member_id, True))
    assert world.events("decision", message_id=str(question.id), reason="danger")
    assert not re.search(rf"{member_id}|\bana\b|Celeste|myself", repr(world.log))


def test_an_opt_out_holds_in_that_server_and_leaves_what_others_wrote(world):
    world.post("ana", SECRET)
    world.post("ben", "ana has a cat")
    world.ask(requests.SetOptOut(ANA, True))
    assert SECRET not in held(world) and ANA not in memory(world).members
    world.ping("cai", "who has a cat?")
    assert world.model.last_history == ["ana has a cat", "who has a cat?"]
    world.ping("ana", "hello", ELSEWHERE)
    assert world.spoken(OTHER_GUILD)


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_chat_reaches_no_file_no_log_and_no_other_service(scene, tiny_gguf):
    bot = scene.start(gguf=tiny_gguf)
    scene.expect_reaction(member=scene.ana, text=SECRET)
    scene.discord.sent.wait(reply_to=scene.ping(f"{SECRET} and {IN_DANGER}").id)
    bot.wait_for("decision", message_id=scene.ping(SECRET, member=scene.admin).id)
    scene.slash("guildmate mood", mood="shy")

    process = psutil.Process(bot.pid)
    family = [process, *process.children(recursive=True)]
    peers = {link.raddr.port for each in family for link in each.net_connections() if link.raddr}
    assert peers == {URL(scene.discord.api_url).port}
    written = {Path(f.path) for each in family for f in each.open_files() if f.mode != "r"}
    assert {path.parent for path in written} == {scene.data_dir}
    on_disk = b"".join(path.read_bytes() for path in files_in(scene.data_dir))
    assert b"shy" in on_disk
    assert b"Zorblax" not in on_disk and b"reaction.added" not in on_disk
    assert not re.search(rf"Zorblax|\bAna\b|{scene.ana.id}", repr(bot.log) + bot.stderr)


def test_log_text_adds_text(scene):
    bot = scene.start(env={"GUILDMATE_LOG_TEXT": "true"})
    scene.expect_reaction(member=scene.ana, text=SECRET)
    assert bot.events("decision", heard=SECRET)
    assert str(scene.ana.id) not in repr(bot.log)


def test_the_operator_can_have_a_removed_servers_data_deleted_at_once(scene):
    assert HostSettings.model_fields["keep_removed_days"].default == 30
    bot = scene.start(env={"GUILDMATE_KEEP_REMOVED_DAYS": "0"})
    scene.slash("optout", by=scene.ana)
    scene.guild.leave()
    bot.wait_for("guild.deleted", guild_id=scene.guild.id)
    assert bot.stop() == 0
    assert not any(b"%d" % scene.ana.id in path.read_bytes() for path in files_in(scene.data_dir))
