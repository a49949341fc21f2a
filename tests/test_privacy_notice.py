"""docs/privacy.md, claim by claim. The periods that are tested are read from the page."""

import gc
import re
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
import sqlalchemy as sa
from yarl import URL

from actors import events, requests
from actors.guild.catch_up import CatchUps
from actors.guild.feedback import Feedback
from actors.guild.note_erasure import NoteEraser
from actors.guild.stats import Stats
from actors.inference.router import Capability, Models, route_table
from actors.note_requests import ListNotes, Remember
from adapters.config.host_settings import HostSettings
from adapters.discord.direct_messages import DirectMessages
from adapters.storage.database import file_url, open_database
from models.chat.messages import Presence, Sender
from models.chat.proxies import Proxies
from models.guild import counts
from models.guild.guild import Guild
from models.guild.state import GuildState
from models.moment import DAY, HOUR, MINUTE
from models.settings.guild_settings import GuildSettings
from models.why_not import Failure
from tests import claims
from tests.actors.test_feedback import react
from tests.actors.test_pictures import ScriptedVision, attached
from tests.adapters.panel.test_decision_history import recorded, rows
from tests.fakes import ScriptedModel
from tests.world import ELSEWHERE, GENERAL, GUILD, MEMBERS, NOON, OTHER_GUILD, SIDE, World

NOTICE = claims.page("privacy.md").split("\n\n", 2)[2]  # the first paragraph is for the host
SECRET, IN_DANGER = "my cat is Zorblax", "i want to kill myself"
ANA = MEMBERS["ana"]

IN_MEMORY = "it_is_kept_no_longer_than_stated"
BOUNDED = "no_more_is_kept_than_stated"
WHOLE_PROCESS = "chat_reaches_no_file_no_log_and_no_other_service"
REMOVAL = "a_removed_guild_is_deleted_after_the_grace_period_unless_it_comes_back"
NO_FILE = "an_erased_note_is_in_no_file_of_the_data_folder"
APART = "nothing_crosses_between_members_servers_or_direct_messages"
LISTED = "the_database_holds_only_what_is_listed"
AT_ONCE = "removal_takes_notes_and_decisions_at_once_and_the_rest_after_the_grace"
OWN_NOTES = "a_member_lists_corrects_exports_and_deletes_only_their_own_notes"
OTHERS_WORDS = "an_opt_out_holds_in_that_server_and_leaves_what_others_wrote"
OUT_OR_IN = "an_id_is_stored_as_opted_out_or_as_opted_back_in"
PROXIES = "what_is_known_of_proxies_is_kept_as_stated"
PICTURES = "pictures_from_the_switch_to_a_reaction_and_an_answer"
FAVOURITES = "favourites_are_counted_without_ids_or_a_write_for_each_until_forget"
NOT_IN_THE_PANEL = "no_route_gives_a_note_a_direct_message_or_a_secret"
LOG = "the_log_shows_danger_and_names_no_member"
TESTS = {
    "Suppose you write": ["a_request_in_the_members_own_words_is_kept_and_confirmed"],
    "The bot stores the note": ["a_note_outlasts_the_chat_and_only_a_request_makes_one"],
    "Besides such notes": [WHOLE_PROCESS, NO_FILE],
    "`/optout` makes": ["a_member_who_opts_out_is_left_alone_until_they_opt_in", NO_FILE],
    "`/privacy` shows": ["help_and_privacy_follow_the_servers_settings"],
    "The host is whoever": [],  # a definition
    "Its language models run": [WHOLE_PROCESS],
    "Nothing is trained": [WHOLE_PROCESS, "no_conversation_is_affected_by_another_guilds_text"],
    "The exception is a host": [APART],
    "That server receives": [
        APART,
        "the_prompt_has_names_and_readable_mentions_and_emoji",
        "a_question_is_shown_the_picture_that_it_is_about",
        "catchup_sums_up_since_the_member_wrote_if_they_may_read_the_history",
    ],
    "If the host also": ["without_a_reader_the_chat_model_is_sent_every_message_that_is_read"],
    "Nothing that you say": [APART],
    "Messages in the channels": [
        "the_prompt_has_names_and_readable_mentions_and_emoji",
        "a_forum_post_is_answered_in_its_thread_with_its_own_history",
        "a_message_has_its_authors_nickname_and_roles_and_knows_a_private_thread",
    ],
    "It also fetches up to 100": ["it_never_asks_for_more_than_100_earlier_messages"],
    "Anywhere else": ["outside_enabled_channels_it_answers_a_mention_and_reads_nothing_else"],
    "Discord delivers": ["a_message_elsewhere_leaves_no_trace"],
    "In a channel that admins": [
        "a_silent_channel_and_its_threads_go_unread_but_a_mention_leaves_a_row"
    ],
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
    "Reactions in enabled": [
        FAVOURITES,
        "a_cross_mark_removes_every_part_for_the_asker_or_a_moderator_only",
        "a_thumbs_down_ends_the_exchange_and_one_member_cannot_keep_it_quiet",
    ],
    "Who is typing": [
        "typing_lengthens_the_wait_up_to_a_bound",
        "lines_are_read_ahead_only_during_an_exchange_and_can_be_erased",
    ],
    "Typing is neither": ["typing_is_neither_stored_nor_logged"],
    "For `/catchup`, up to 100": [
        "it_reads_the_newest_hundred_and_drops_none_of_them",
        "it_sums_up_what_came_after_the_members_last_message_in_private",
    ],
    "That member must": ["catchup_sums_up_since_the_member_wrote_if_they_may_read_the_history"],
    "The summary leaves": [
        "opted_out_members_bots_and_danger_are_left_out_and_a_few_lines_are_quoted",
        "a_catch_up_leaves_only_the_askers_id_until_a_later_one",
    ],
    "These are read only if": ["the_defaults_are_those_that_the_notice_states"],
    "Pictures, if": ["with_the_setting_off_nothing_is_loaded_or_fetched"],
    "The bot downloads": [PICTURES, "only_discords_media_hosts_count"],
    "The file is not stored": [
        "a_picture_is_not_stored_and_its_description_goes_with_the_text",
        "a_description_is_erased_with_its_message",
    ],
    "The bot does not say who": ["it_does_not_say_who_a_person_is"],
    "Direct messages, if": ["a_members_dm_is_answered_from_its_own_context_alone"],
    "Otherwise a direct": ["with_the_switch_off_a_dm_goes_unread_and_a_flood_gets_few_notices"],
    "Whether members": [
        "a_presence_event_reaches_the_engine_for_members_who_talk_here",
        "some_members_are_never_greeted",
        "without_privileged_intents_it_says_what_is_off_and_answers_mentions",
    ],
    "Other files are opened": [
        "forwards_polls_and_uploads_are_described",
        "a_persona_comes_from_a_card_and_a_broken_card_leaves_it",
        "lore_is_typed_uploaded_shown_and_removed_by_command",
    ],
    "Each message that the bot reads": [
        "a_day_in_two_guilds",
        "unaddressed_it_gets_no_cheer_and_no_joining_in",
    ],
    "If such a message": ["it_answers_with_the_fixed_text_and_never_asks_the_chat_model"],
    "Moderators get a link": [
        "an_alert_holds_only_a_link_and_a_run_of_messages_brings_one",
        "the_defaults_are_those_that_the_notice_states",
        "danger_gets_the_fixed_answer_and_alerts_no_server",
    ],
    "Where the bot only overheard": ["why_does_not_tell_anyone_that_a_member_spoke_of_suicide"],
    "Apart from an alert": [
        "no_stored_decision_says_that_a_message_spoke_of_suicide",
        "talk_of_suicide_leaves_no_mark_in_the_database",
    ],
    "The host's log does": [LOG],
    "A note is kept only": ["a_note_outlasts_the_chat_and_only_a_request_makes_one", OWN_NOTES],
    "Your notes are used only": [APART, "a_note_is_recalled_for_its_owner_in_that_server_alone"],
    "Such an answer": [APART],
    "If not everyone": ["a_note_from_a_closed_channel_or_a_private_thread_stays_there"],
    "No command or page": [OWN_NOTES, NOT_IN_THE_PANEL],
    "The host can read": [NO_FILE],
    "Deleting the message that asked": [
        NO_FILE,
        "a_pin_or_a_preview_changes_no_note_and_a_deleted_channel_takes_its_own",
    ],
    "If the bot was offline": [
        "a_message_that_was_deleted_or_mended_while_the_bot_was_away_counts_too"
    ],
    "Leaving a server": [NO_FILE],
    "A fingerprint is": ["beside_the_recent_messages_it_keeps_no_text"],
    "Your notes, each": [LISTED, NO_FILE],
    "Lore: the rules": [
        LISTED,
        AT_ONCE,
        "removed_and_replaced_lore_leaves_the_files",
        "a_reply_is_shown_the_lore_that_fits_and_only_in_its_own_server",
    ],
    "What the bot decided and why": [
        LISTED,
        AT_ONCE,
        "no_row_holds_words_names_or_a_members_id",
        "old_rows_are_hidden_at_once_and_then_deleted",
        "the_defaults_are_those_that_the_notice_states",
        "forgetting_clears_what_is_stored_what_waits_and_what_is_under_way",
    ],
    "Settings, persona and mood": [REMOVAL, LISTED],
    "Daily counts": [
        "stats_count_for_a_week_over_a_restart_with_threads_in_their_channel",
        "the_counts_hold_no_members_id",
        REMOVAL,
    ],
    "How often each emoji": [FAVOURITES, REMOVAL],
    "Ids of members who opted out": [REMOVAL, OUT_OR_IN],
    "Ids of members who opted back in": [REMOVAL, OUT_OR_IN],
    "Ids of members whom admins": [REMOVAL, "an_ignored_members_id_is_stored_only_meanwhile"],
    "Ids of members whom the bot greeted": [
        "a_greeted_id_goes_within_a_day_with_no_actor_running",
        "a_greeted_id_goes_when_the_bot_is_removed",
        "a_running_actor_does_not_store_a_greeted_id_again",
    ],
    "What falls due while": [REMOVAL, "a_greeted_id_that_fell_due_meanwhile_goes_at_the_start"],
    "With the default database": [NO_FILE, "erased_text_and_embeddings_are_in_no_file"],
    "A backup that": ["a_backup_beside_a_running_bot_restores_every_table"],
    "All of this is gone": [
        "a_restart_empties_memory",
        "a_killed_bot_leaves_no_worker_even_a_hung_one",
    ],
    "Up to 48 recent messages": [IN_MEMORY, BOUNDED],
    "The chat model's cache": [
        IN_MEMORY,
        "a_forgotten_conversation_is_not_kept_even_by_a_reply_under_way",
    ],
    "How the bot judged": [IN_MEMORY, BOUNDED, "beside_the_recent_messages_it_keeps_no_text"],
    "Name, id, roles, online status and game or song of up to 500": [IN_MEMORY, BOUNDED],
    "Name and id of a member who may be in danger": [IN_MEMORY],
    "Ids of members whom the bot answered": [IN_MEMORY],
    "Ids of members who have blocked": [IN_MEMORY],
    "Ids of members who used `/catchup`": [
        "a_catch_up_leaves_only_the_askers_id_until_a_later_one"
    ],
    "Ids of messages deleted or edited": [IN_MEMORY],
    "For each of the bot's messages": [
        IN_MEMORY,
        "whom_an_answer_was_for_is_not_kept_past_a_day_or_an_erasure",
    ],
    "Which notes went": [IN_MEMORY],
    "Fingerprints of the words of the bot's last 5": [IN_MEMORY, BOUNDED],
    "Fingerprints of who reacted": [IN_MEMORY, "the_counts_hold_no_members_id"],
    "Author and word fingerprints of up to 100": [PROXIES],
    "Which member is behind": [PROXIES],
    "Ids of up to 200 messages about danger and 1,000": [
        "the_ids_that_it_must_not_use_are_bounded"
    ],
    "Ids of people whose direct message was turned away | A day": [
        "who_was_told_that_dms_are_off_is_forgotten_after_a_day_with_no_further_dm"
    ],
    "With direct messages on, the ids of up to 20,000": [
        "where_people_wrote_is_noted_only_with_direct_messages_on"
    ],
    "The log says what": ["a_decision_and_its_outcome_share_an_id_and_hold_no_text"],
    "It holds no message text": [LOG, WHOLE_PROCESS, "log_text_adds_text"],
    "The bot keeps no log file": [WHOLE_PROCESS],
    "The host's control panel": [NOT_IN_THE_PANEL],
    "Anyone who can open": ["one_members_message_is_found_by_its_link_or_id"],
    "So the log and the panel": [
        "each_silence_after_a_call_is_published_without_words_or_author",
        "one_members_message_is_found_by_its_link_or_id",
    ],
    "Delete a message": [
        "nothing_erased_is_used_every_command_is_answered_and_nothing_is_posted_twice",
        "edits_and_deletions_reach_the_context",
    ],
    "The bot also stops": [
        "its_answer_to_an_erased_message_is_forgotten_too",
        "of_its_answers_to_others_only_those_that_repeated_the_text_are_forgotten",
    ],
    "After a restart it can": ["its_answer_to_a_deleted_message_is_not_read_back_after_a_restart"],
    "When it may have missed": ["a_deletion_that_it_was_not_told_of_leaves_the_context"],
    "`/memories` lists": [OWN_NOTES],
    "`/optout` stops": [
        "a_member_who_opts_out_is_left_alone_until_they_opt_in",
        OTHERS_WORDS,
        NO_FILE,
    ],
    "It cannot remove": [OTHERS_WORDS],
    "Used in a direct message": ["opting_out_of_dms_holds_there_alone_until_opting_in"],
    "Neither deleting": ["decisions_and_counts_outlast_a_deletion_and_an_opt_out"],
    "`/optin` lets": ["what_was_written_while_opted_out_stays_unread"],
    "`/why` explains": [
        "any_member_can_opt_out_and_ask_why",
        "why_tells_only_the_member_that_they_opted_out",
    ],
    "An admin's `/guildmate forget`": [
        NO_FILE,
        "forgetting_clears_what_is_stored_what_waits_and_what_is_under_way",
        "what_it_was_told_to_forget_is_not_read_back_after_a_restart",
        "after_forget_no_earlier_message_is_read_for_a_reaction",
    ],
    "Removing the bot": [
        AT_ONCE,
        NO_FILE,
        "the_defaults_are_those_that_the_notice_states",
    ],
    "The host can choose": ["the_operator_can_have_a_removed_servers_data_deleted_at_once"],
}


def test_every_sentence_and_row_names_its_tests():
    assert claims.gaps(NOTICE, TESTS) == []


def test_a_new_sentence_a_new_row_and_a_missing_test_are_noticed():
    longer = NOTICE.replace("| Daily counts", "| Birthdays | A year |\n| Daily counts")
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


def part(world, kind):
    """One of the things that the guild's actor is made of."""
    guild = memory(world)
    return next(e for e in gc.get_objects() if type(e) is kind and e._context.guild is guild)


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
    "How the bot judged": is_judged,
    "Name, id, roles": lambda world, first: ANA in memory(world).members,
    "Name and id of a member who may": lambda world, first: memory(world).concerns,
    "Ids of members whom the bot answered": lambda world, first: ANA in memory(world).reply_times,
    "Ids of members who have blocked": lambda world, first: memory(world).blockers,
    "Ids of messages deleted": lambda world, first: memory(world).revisions,
    "For each of the bot's": lambda world, first: (
        memory(world).answered_by_line or memory(world).spoken_to
    ),
    "Which notes went": lambda world, first: part(world, NoteEraser)._uses,
    "Fingerprints of who reacted": lambda world, first: (
        part(world, Feedback)._tallies
        or part(world, Feedback)._backed_off_at
        or part(world, Stats)._unanswered
    ),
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
            world.ask(Remember(ANA, "call me Annie", GENERAL))
            first = world.ping("ana", SECRET)
            react(world, "ben", world.chat.sent[-1], "👎")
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
    always_local = {Capability.SEE, Capability.EMBED_LORE}
    for has_reader in (True, False):
        model, reader = ScriptedModel(), ScriptedModel() if has_reader else None
        routes = route_table(Models(model, reader, chat_is_local=False))
        given = {capability for capability, host in routes.items() if host.model is model}
        assert given == ({Capability.WRITE} if has_reader else set(Capability) - always_local)


STORED = {  # by the opening words of each row of the notice
    "Your notes, each": "notes: guild_id id owner_id time channel_id parent_id message_id only_in "
    "embedder padding text embedding",
    "Lore: ": "lore_sources: guild_id key name kind first_number passages characters padding text; "
    "lore_passages: guild_id number embedder padding passage embedding part_embeddings",
    "What the bot decided and why": "decisions: guild_id kind id event level reason detail trigger "
    "action channel_id thread_id message_id sent_id emoji latency_ms shadow",
    "Settings, persona": "guilds: guild_id state removed_at; "
    "state: settings nickname mood mood_held_until asleep awake_until paused_until "
    "channels_paused_until shushed_until backed_off_until unprompted awaiting_person ignored "
    "recent_topics seen_posts shared_posts last_opt_out_at forgotten_at has_used_notes",
    "Daily counts": "state: daily_counts",
    "How often each emoji": "state: favourite_emoji",
    "Ids of members who opted out": "state: opted_out",
    "Ids of members who opted back in": "state: opted_in_at",
    "Ids of members whom admins": "state: ignored_by_role",
    "Ids of members whom the bot greeted": "state: engaged",
}


def test_the_database_holds_only_what_is_listed(tmp_path):
    """It looks at a migrated database, so a table that no module declares is noticed too."""
    engine = open_database(file_url(tmp_path / "guildmate.db"))
    schema = sa.inspect(engine)
    found = {
        (table, column["name"])
        for table in set(schema.get_table_names()) - {"alembic_version"}
        for column in schema.get_columns(table)
    }
    engine.dispose()
    found |= {("state", name) for name in GuildState.model_fields}
    parts = [table.split(": ") for each in STORED.values() for table in each.split("; ")]
    assert found == {(table, name) for table, names in parts for name in names.split()}
    assert all(f"\n| {opening}" in NOTICE for opening in STORED)


def test_the_defaults_are_those_that_the_notice_states():
    host, server = HostSettings.model_construct(), GuildSettings()
    assert host.keep_decisions_days * DAY == claims.period(NOTICE, "What the bot decided and")
    assert host.keep_removed_days * DAY == claims.period(NOTICE, "Settings, persona")
    assert host.keep_removed_days * DAY == claims.period(NOTICE, "Removing the bot")
    assert claims.period(NOTICE, "Daily counts") == counts.DAYS_KEPT * DAY
    assert not any((host.direct_messages, host.log_text, host.model_url))
    assert not any((server.pictures, server.danger_alert_channel))


def test_a_note_outlasts_the_chat_and_only_a_request_makes_one(world):
    world.ping("ana", "remember that I'm vegetarian")
    world.ping("ana", SECRET)
    world.wait(HOUR)
    world.post("ana", "remember that my locker is 41")  # not said to the bot
    world.wait(40 * DAY)
    assert SECRET not in held(world)
    assert [note.text for note in world.ask(ListNotes(ANA)).notes] == ["I'm vegetarian"]


def test_a_catch_up_leaves_only_the_askers_id_until_a_later_one(world):
    world.earlier("ben", SECRET)
    before = world.store.load(GUILD), len(world.log)
    assert SECRET in world.ask(requests.CatchUp(ANA, GENERAL)).text
    assert SECRET not in held(world) and (world.store.load(GUILD), len(world.log)) == before
    world.wait(MINUTE)
    world.ask(requests.CatchUp(MEMBERS["cai"], GENERAL))
    assert list(part(world, CatchUps)._asked_at) == [MEMBERS["cai"]]


def test_a_picture_is_not_stored_and_its_description_goes_with_the_text():
    with World(vision=ScriptedVision(), pictures=True) as world:
        world.ping("ana", "what's this?", **attached(world, SECRET))
        world.wait(10)
        assert SECRET in held(world)
        assert "Zorblax" not in f"{world.store.load(GUILD)}{world.log}"
        world.wait(claims.period(NOTICE, "Up to 48"))
        assert SECRET not in held(world)


def test_an_ignored_members_id_is_stored_only_meanwhile(world):
    def is_stored():
        return "987654321987" in (world.store.load(GUILD) or "")

    def write(*role_ids):
        message = replace(world.earlier("ana", "hi", role_ids=role_ids), author_id=987654321987)
        world.route(events.MessagePosted(message))
        return is_stored()

    assert not write(900)
    world.set(ignored_roles=[900])
    assert (write(900), write(901), write(900)) == (True, False, True)
    world.set(ignored_roles=[])
    assert not is_stored()
    world.set(ignored_members=[987654321987])
    assert is_stored()
    world.set(ignored_members=[])
    assert not is_stored()


def test_where_people_wrote_is_noted_only_with_direct_messages_on(world):
    for switched_on in (False, True):
        direct = DirectMessages(switched_on, world.guilds, world.ports, None, None, world.clock)
        for user_id in range(20_001):
            direct.note_seen(user_id, GUILD)
        assert len(direct._membership._leads) == 20_000 * switched_on


def test_talk_of_suicide_leaves_no_mark_in_the_database():
    with recorded(chattiness=200) as (world, history):
        world.wait(HOUR)
        world.post("ana", IN_DANGER)
        world.ping("ben", IN_DANGER)
        for number in range(30):
            world.post("cai", f"good news everyone, I passed exam {number}!")
        assert world.spoken(reason="danger")
        kept = f"{rows(history)}{world.store.load(GUILD)}"
    assert not re.search("danger|suicide|self-harm|too serious", kept, re.I)


def test_decisions_and_counts_outlast_a_deletion_and_an_opt_out():
    with recorded() as (world, history):
        asked = world.ping("ana", SECRET)
        world.delete(asked)
        world.ask(requests.SetOptOut(ANA, True))
        assert rows(history, message_id=asked.id)
        assert world.ask(requests.GetStats()).stats.channels[0].said == 1


def test_why_tells_only_the_member_that_they_opted_out(world):
    world.ask(requests.SetOptOut(ANA, True))
    world.ping("ana", "hello")
    told = [world.ask(requests.Why(GENERAL, None, MEMBERS[each])).text for each in ("ana", "ben")]
    assert ["opted out" in text for text in told] == [True, False]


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
    world.wait(claims.period(NOTICE, "Ids of members whom the bot greeted") + 1)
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
    assert b"Zorblax" not in on_disk and b'"timestamp"' not in on_disk
    assert not re.search(rf"Zorblax|\bAna\b|{scene.ana.id}", repr(bot.log) + bot.stderr)


def test_log_text_adds_text(scene):
    bot = scene.start(env={"GUILDMATE_LOG_TEXT": "true", "GUILDMATE_DIRECT_MESSAGES": "true"})
    scene.discord.direct_message(scene.ana, "a private word")
    bot.wait_for("decision", heard="a private word")
    scene.expect_reaction(member=scene.ana, text=SECRET)
    assert bot.events("decision", heard=SECRET)
    assert str(scene.ana.id) not in repr(bot.log)


def test_the_operator_can_have_a_removed_servers_data_deleted_at_once(scene):
    bot = scene.start(env={"GUILDMATE_KEEP_REMOVED_DAYS": "0"})
    scene.slash("optout", by=scene.ana)
    scene.guild.leave()
    bot.wait_for("guild.deleted", guild_id=scene.guild.id)
    assert bot.stop() == 0
    assert not any(b"%d" % scene.ana.id in path.read_bytes() for path in files_in(scene.data_dir))
