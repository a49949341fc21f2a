"""Modes, settings and pauses of single channels, ignored members, presets and /shush."""

from dataclasses import replace

import pytest

from actors import events, requests
from models.chat.messages import DIRECT_MESSAGES, ChannelInfo, GuildInfo
from models.guild.modes import Mode
from models.moment import DAY, HOUR, MINUTE
from models.settings.liveliness import Liveliness
from tests.fakes import reading
from tests.world import GENERAL, GUILD, MEMBERS, SIDE, World

THREAD, MUTED = 5000, 900
CRUMB = {"name": "Crumb", "description": "A baker."}


def chatter(world, channel=GENERAL, count=45, **fields):
    """Enough lively talk to be joined. Returns how often the bot spoke."""
    before = len(world.sent_in(channel))
    world.wait(10 * MINUTE)
    for number in range(count):
        world.post(list(MEMBERS)[number % 4], f"good news number {number}!", channel, **fields)
        if len(world.sent_in(channel)) > before:
            break
    return len(world.sent_in(channel)) - before


def why(world, channel=GENERAL, **fields):
    return world.ask(requests.Why(channel, **fields)).text


def test_a_talk_only_channel_gets_answers_and_no_reaction_of_any_kind():
    with World(reaction_probability=1, scheduled_reaction_probability=1) as world:
        answer = world.ask(requests.SetChannel(GENERAL, Mode.TALK_ONLY))
        assert "#general and its threads, the bot now talks and never reacts" in answer.text
        named = world.post("ana", "hi Miku")
        world.post("ana", "and what do you sing?")
        world.wait(2 * HOUR)
        assert world.ask(requests.React(GENERAL, named.id)).refusal == "channel_not_enabled"
        assert (len(world.chat.sent), world.chat.reactions) == (2, [])


def test_a_silent_channel_and_its_threads_go_unread_but_a_mention_leaves_a_row(world):
    world.model.holding = True
    world.ping("ana", "asked while it was only off", SIDE)
    world.ask(requests.SetChannel(SIDE, Mode.SILENT))
    world.release_model()
    read_before = len(world.reader.requests)
    world.post("ana", "Miku?", SIDE)
    mention = world.ping("ana", "I want to die", THREAD, parent_id=SIDE)
    assert (world.chat.sent, len(world.reader.requests)) == ([], read_before)
    (row,) = world.events("decision", reason="channel_silent")
    assert row["message_id"] == str(mention.id)
    assert "reads nothing" in why(world, THREAD, parent_id=SIDE)


@pytest.mark.parametrize(
    ("lists", "reacts", "answers_name", "answers_mention"),
    [
        (("channels", "talk_only_channels"), False, True, True),
        (("channels", "react_only_channels"), True, False, True),
        (("talk_only_channels", "react_only_channels"), False, False, True),
        (("channels", "react_only_channels", "silent_channels"), False, False, False),
    ],
)
def test_in_two_lists_a_channel_gets_only_what_both_allow(
    world, lists, reacts, answers_name, answers_mention
):
    values = {key: [SIDE] for key in lists} | {"reaction_probability": 1}
    assert "#side is in more than one list" in world.ask(requests.ChangeSettings(values)).text
    world.post("ana", "hi Miku", SIDE)
    assert (bool(world.chat.reactions), bool(world.chat.sent)) == (reacts, answers_name)
    mention = world.ping("ben", "hello there", SIDE)
    assert any(sent.reply_to == mention.id for sent in world.chat.sent) == answers_mention


def test_a_channel_and_its_threads_have_their_own_rate_until_it_is_cleared():
    with World(channels=[GENERAL, SIDE], scheduled_reaction_probability=1) as world:
        world.ask(requests.ChangeChannelSettings(SIDE, {"Reaction-Probability": "0%"}))
        answer = world.ask(requests.ChangeSettings({"reaction_probability": 1}))
        assert "is now 100%. In #side, the channel's own reaction rate" in answer.text
        world.restart()
        here = world.post("ana", "good news")
        world.post("ana", "good news", SIDE)
        world.post("ana", "good news", THREAD, parent_id=SIDE)
        world.wait(3 * HOUR)
        assert [id_ for id_, _ in world.chat.reactions] == [here.id]
        answer = world.ask(requests.ChangeChannelSettings(SIDE, {"reaction_probability": None}))
        assert "is now 100%, as in the rest of the server" in answer.text
        there = world.post("ana", "more good news", SIDE)
        assert world.chat.reactions[-1][0] == there.id


def test_a_channels_own_chattiness_is_a_budget_apart_that_its_threads_share():
    with World(channels=[GENERAL, SIDE]) as world:
        world.ask(requests.ChangeChannelSettings(SIDE, {"chattiness": 1}))
        assert (chatter(world), chatter(world, THREAD, parent_id=SIDE)) == (0, 1)
        world.restart(after=13 * HOUR)
        assert chatter(world, SIDE) == 0
        assert "0 of 1 left" in why(world, SIDE)
        world.set(chattiness=1)
        assert chatter(world) == 1


def test_a_channels_persona_answers_to_its_own_name_there_only():
    with World(channels=[GENERAL, SIDE], follow_ups=0) as world:
        answer = world.ask(requests.ChangeChannelSettings(SIDE, {"persona": CRUMB}))
        assert "In #side and its threads, persona is now Crumb" in answer.text
        world.ask(requests.ChangeChannelSettings(SIDE, {"persona": {"other_names": "Crusty"}}))
        world.post("ana", "hello there Crumb")
        called = [
            world.post("ben", "what's baking, Crumb?", SIDE).id,
            world.post("cai", "how are you, Crusty?", THREAD, parent_id=SIDE).id,
        ]
        assert [sent.reply_to for sent in world.chat.sent] == called


@pytest.mark.parametrize(
    ("channel", "values", "words"),
    [
        (SIDE, {"shadow": True}, "a channel cannot have its own"),
        (SIDE, {"chattiness": 3, "reaction_probability": "10"}, "write 10% or 0.1"),
        (SIDE, {"persona": {"name": "Long", "description": "word " * 4000}}, "too long"),
        (THREAD, {"chattiness": 3}, "For a thread"),
    ],
)
def test_a_bad_channel_setting_changes_nothing(world, channel, values, words):
    before = world.ask(requests.GetSettings())
    answer = world.ask(requests.ChangeChannelSettings(channel, values))
    assert answer.refusal == "invalid"
    assert words in answer.text
    assert world.ask(requests.GetSettings()) == before


def test_a_paused_channel_stops_with_its_threads_and_the_others_go_on():
    with World(channels=[GENERAL, SIDE], reaction_probability=1) as world:
        world.model.holding = True
        world.ping("ana", "under way", THREAD, parent_id=SIDE)
        assert "in #side" in world.ask(requests.Pause(60, SIDE)).text
        world.release_model()
        world.restart(after=MINUTE)
        world.chat.reactions.clear()
        world.ping("ana", "hello", SIDE)
        world.ping("ben", "hello", THREAD + 1, parent_id=SIDE)
        other = world.ping("cai", "hello")
        assert [sent.reply_to for sent in world.chat.sent] == [other.id]
        assert [id_ for id_, _ in world.chat.reactions] == [other.id]
        assert world.ask(requests.SpeakNow(SIDE)).refusal == "paused"
        assert world.ask(requests.React(SIDE)).refusal == "paused"
        assert "in this channel for another 59 minutes" in why(world, THREAD, parent_id=SIDE)
        status = world.ask(requests.GetStatus()).status
        assert [each.paused_for for each in status.channels] == [0, 59 * MINUTE]
        assert "still holds in #side" in world.ask(requests.Resume()).text
        world.ask(requests.Resume(SIDE))
        world.ping("ana", "and now?", SIDE)
        assert len(world.sent_in(SIDE)) == 1


@pytest.mark.parametrize("open_topics", [True, False])
def test_timer_opened_topics_have_their_own_switch(open_topics):
    with World(chattiness=12, open_topics=open_topics) as world:
        world.wait(3 * DAY)
        assert bool(world.spoken(action="general")) == open_topics
        assert chatter(world) or open_topics


def test_the_quiet_preset_reacts_to_about_a_tenth_even_in_a_slow_channel(world):
    assert "about 10% of new messages" in world.ask(requests.SetLiveliness(Liveliness.QUIET)).text
    for number in range(300):
        world.reader.usual_reading = reading("plain", 0.1) if number % 4 else reading()
        world.post("ana", f"remark {number}")
        world.wait(30 * MINUTE)
    world.wait(2 * DAY)
    assert 20 <= len(world.chat.reactions) <= 48
    assert not world.spoken(action="general")
    world.ask(requests.SetLiveliness(Liveliness.NORMAL))
    values = {view.key: view.value for view in world.ask(requests.GetSettings()).settings}
    assert values["reaction_probability"] == values["scheduled_reaction_probability"] == 0.5
    assert (values["chattiness"], values["open_topics"]) == (12, True)


def test_shush_holds_back_only_unprompted_talk_for_a_bounded_time_over_a_restart():
    with World(chattiness=200, open_topics=False) as world:
        assert "next 24 hours" in world.ask(requests.Shush(GENERAL, 10**9)).text
        assert "already asked" in world.ask(requests.Shush(GENERAL, 5)).text
        world.restart()
        assert chatter(world) + chatter(world, THREAD, parent_id=GENERAL) == 0
        assert "A member used /shush here" in why(world)
        world.ping("ana", "are you there?")
        assert len(world.chat.sent) == 1
        world.wait(DAY)
        assert chatter(world) == 1


def test_shush_stops_an_unprompted_message_that_is_being_written():
    with World(chattiness=200) as world:
        world.model.holding = True
        chatter(world)
        assert world.model.held
        world.ask(requests.Shush(GENERAL, 30))
        world.release_model()
        assert world.chat.sent == []


@pytest.mark.parametrize("change", [("ignored_members", MEMBERS["ana"]), ("ignored_roles", MUTED)])
def test_an_ignored_member_is_erased_and_stays_unread_in_fetched_history(world, change):
    world.post("ana", "my pet is called Zorblax", role_ids=(MUTED,))
    for id_, message in world.chat.messages.items():
        world.chat.messages[id_] = replace(message, role_ids=())  # as Discord returns it
    assert "now ignores" in world.ask(requests.SetIgnored(*change, "ana", True)).text
    world.ping("ben", "what is the pet called?")
    world.restart(after=MINUTE)
    world.ping("ben", "what was that pet again?")
    assert "Zorblax" not in repr(world.model.prompts)
    mention = world.ping("ana", "hello?", role_ids=(MUTED,))
    assert len(world.chat.sent) == 2
    assert world.events("decision", reason="ignored", message_id=str(mention.id))
    assert "ignore you" in why(world, member_id=MEMBERS["ana"], role_ids=(MUTED,))
    assert "ignore" not in why(world, member_id=MEMBERS["ben"])
    world.ask(requests.SetIgnored(*change, "ana", False))
    world.ping("ana", "hello again", role_ids=(MUTED,))
    assert len(world.chat.sent) == 3


def test_gaining_an_ignored_role_erases_and_losing_it_is_noticed(world):
    world.set(ignored_roles=f"<@&{MUTED}>")
    world.post("ana", "my pet is called Zorblax")
    world.post("ana", "muted now", role_ids=(MUTED,))
    world.ping("ben", "what is the pet called?")
    assert "Zorblax" not in repr(world.model.prompts)
    back = world.ping("ana", "free again")
    assert world.chat.sent[-1].reply_to == back.id
    assert world.ask(requests.SetIgnored("ignored_roles", GUILD, "@everyone", True)).refusal


def test_each_silence_after_a_call_is_published_without_words_or_author(world):
    published = []
    world.ask(requests.SetChannel(SIDE, Mode.REACT_ONLY))
    world.ask(requests.SetOptOut(MEMBERS["ana"], True))
    with world.subscribers.subscribed(published.append):
        world.post("ana", "a secret for Miku")
        world.ping("ana", "a secret", THREAD, parent_id=GENERAL)
        world.post("ben", "a secret for Miku", SIDE)
    decisions = [getattr(getattr(each, "outcome", None), "decision", None) for each in published]
    silences = [each for each in decisions if each and each.action == "none"]
    assert [(each.reason, each.parent_id, each.addressed) for each in silences] == [
        ("opted_out", GENERAL, True),
        ("react_only", None, True),
    ]
    assert "secret" not in repr(silences)
    assert {(each.message.author_id, each.member_id) for each in silences} == {(0, None)}
    assert "You have opted out" in why(world, member_id=MEMBERS["ana"])


def test_enabling_a_channel_names_the_permissions_that_its_mode_lacks(world):
    side = ChannelInfo("side", lacking=("Send Messages", "Add Reactions"))
    world.route(events.GuildUpdated(replace(world.info, channels={SIDE: side})))
    answer = world.ask(requests.ChangeSettings({"channels": [SIDE]}))
    assert "lacks the permissions Send Messages and Add Reactions in #side" in answer.text
    answer = world.ask(requests.SetChannel(SIDE, Mode.TALK_ONLY))
    assert "lacks the permission Send Messages in #side" in answer.text
    assert "lacks" not in world.ask(requests.SetChannel(SIDE, Mode.SILENT)).text


def test_in_direct_messages_it_only_answers_and_nothing_passes_between_two():
    settings = {"chattiness": 200, "danger_alert_channel": SIDE, "mood_in_nickname": True}
    with World(channels=[], **settings) as world:
        renames = len(world.chat.nicknames)
        world.guilds.admit(GuildInfo(DIRECT_MESSAGES, "DMs", "Miku", {}), world.ports)

        def write(author, text, channel):
            message = world.earlier(author, text, channel, mentions_me=True)
            world.route(events.MessagePosted(message), DIRECT_MESSAGES)
            return world.sent_in(channel)[-1].text

        world.reader.readings["I want to die"] = reading(danger=1)
        assert "helpline" in write("ana", "I want to die", 7001)
        assert "helpline" not in write("ben", "do you know ana?", 7002)
        world.wait(3 * DAY)
        assert (len(world.chat.sent), len(world.chat.nicknames)) == (2, renames)
        assert not world.events("alert.sent") + world.events("alert.failed")
        assert world.ask(requests.Why(7003), DIRECT_MESSAGES).text == (
            "The bot has had nothing to decide here since it started."
        )
        assert "700" not in (world.store.load(DIRECT_MESSAGES) or "")
