import time

import discord
import pytest

from tests.standin import StandIn
from tests.standin.bare_client import BareClient


def refusal(client, coroutine):
    with pytest.raises(discord.HTTPException) as caught:
        client.do(coroutine)
    return caught.value.status, caught.value.code


def send(client, channel, *args, **options):
    return client.get_partial_messageable(channel.id).send(*args, **options)


def history(client, channel, **options):
    async def read():
        return [each async for each in client.get_channel(channel.id).history(**options)]

    return client.do(read())


def test_only_real_fully_qualified_emoji_are_accepted(standin, guild, ana, client):
    message = client.partial(guild.general.post(ana, "hi"))
    custom = guild.add_emoji("kettle")
    for emoji in ("❤️", "#️⃣", str(custom)):
        client.do(message.add_reaction(emoji))
    assert [each.emoji for each in standin.reactions] == ["❤️", "#️⃣", f"kettle:{custom.id}"]
    for emoji in ("hello", "🍵🍵", "❤", "🏽", ":smile:", "kettle:1"):
        assert refusal(client, message.add_reaction(emoji)) == (400, 10014)
    assert all(reaction.me for reaction in client.do(message.fetch()).reactions)


def test_reacting_follows_permissions_and_the_cap(standin, guild, ana, client):
    message = guild.general.post(ana, "hi")
    react = client.partial(message).add_reaction
    for offset in range(20):
        message.react(ana, chr(ord("😀") + offset))
    assert refusal(client, react("🍵")) == (400, 30010)
    guild.general.deny("add_reactions", "use_external_emojis")
    assert refusal(client, react("🍵")) == (403, 50013)
    assert refusal(client, react(str(standin.add_guild().add_emoji("far")))) == (403, 50013)
    client.do(react("😀"))
    message.delete()
    assert refusal(client, react("😀")) == (404, 10008)
    guild.general.deny("view_channel")
    assert refusal(client, react("😀")) == (403, 50001)
    guild.general.delete()
    assert refusal(client, react("😀")) == (404, 10003)
    assert standin.invalid_requests == 3


def test_threads_and_forums_have_their_own_rules(guild, ana, client):
    forum = guild.add_forum("help")
    thread = forum.add_thread("kettle")
    message = client.partial(thread.post(ana, "it leaks"))
    thread.set_state(archived=True)
    assert refusal(client, message.add_reaction("🍵")) == (400, 50083)
    client.do(send(client, thread, "oh no"))
    assert not thread.archived
    thread.set_state(archived=True, locked=True)
    assert refusal(client, send(client, thread, "still?")) == (403, 160005)
    assert refusal(client, send(client, forum, "hello")) == (400, 40058)


def test_mentions_notify_unless_they_are_turned_off(standin, guild, ana, client):
    target = client.partial(guild.general.post(guild.owner, "hi"))
    text = f"@everyone {ana.mention} {guild.bot_role.mention}"
    client.do(target.reply(text))
    client.do(target.reply(text, allowed_mentions=discord.AllowedMentions.none()))
    assert standin.sent[0].notified == {"everyone", ana.id, guild.bot_role.id, guild.owner.id}
    assert standin.sent[1].notified == set()
    client.next("message")
    assert client.next("message").author == client.user


def test_bad_messages_are_refused(standin, guild, ana, client):
    general = guild.general
    gone, system = general.post(ana, "oops"), general.post(ana, type=7)
    gone.delete()
    assert refusal(client, send(client, general, "x" * 2001)) == (400, 50035)
    assert refusal(client, send(client, general, " ")) == (400, 50006)
    assert refusal(client, client.partial(gone).reply("hi")) == (400, 50035)
    assert refusal(client, client.partial(system).reply("hi")) == (400, 50035)
    lenient = client.partial(gone).to_reference(fail_if_not_exists=False)
    client.do(send(client, general, "hi", reference=lenient))
    assert standin.sent.wait().reply_to is None
    guild.me.time_out(60)
    assert refusal(client, send(client, general, "hi")) == (403, 50013)


def test_history_is_paged_back_dated_and_empty_without_permission(guild, ana, client):
    for hours in range(1, 131):
        guild.general.post(ana, str(hours), age=hours * 3600)
    messages = history(client, guild.general, limit=120)
    assert [message.content for message in messages] == [str(n) for n in range(1, 121)]
    assert round((time.time() - messages[12].created_at.timestamp()) / 3600) == 13
    oldest = history(client, guild.general, limit=2, after=discord.Object(1))
    assert [message.content for message in oldest] == ["130", "129"]
    guild.general.deny("read_message_history")
    assert history(client, guild.general) == []


def test_typing_and_nicknames_are_recorded(standin, guild, client):
    client.do(client.http.send_typing(guild.general.id))
    me = client.get_guild(guild.id).me
    client.do(me.edit(nick="Miku 🍵"))
    assert standin.typing.wait().channel_id == guild.general.id
    assert standin.nicknames.wait().nick == client.next("member_update").nick == "Miku 🍵"
    assert refusal(client, me.edit(nick="x" * 33)) == (400, 50035)


def test_a_send_that_worked_but_answered_500_is_not_doubled_by_the_retry(standin, guild, client):
    standin.faults.fail("send", 500, carried_out=True)
    client.do(send(client, guild.general, "once"))
    assert [each.status for each in standin.requests.where(route="send")] == [500, 200]
    assert len(standin.sent) == 1


@pytest.mark.parametrize(
    ("scope", "invalid"), [({}, 1), ({"is_global": True}, 1), ({"shared": True}, 0)]
)
def test_an_arranged_429_is_retried(standin, guild, client, scope, invalid):
    standin.faults.rate_limit("send", 0.01, **scope)
    client.do(send(client, guild.general, "hi"))
    assert [each.status for each in standin.requests.where(route="send")] == [429, 200]
    assert standin.invalid_requests == invalid


def test_a_fault_can_be_kept_to_one_channel(standin, guild, client):
    other = guild.add_channel("other")
    standin.faults.fail("send", 400, 200000, channel=other, times=None)
    client.do(send(client, guild.general, "fine"))
    assert [refusal(client, send(client, other, "no")) for _ in range(2)] == [(400, 200000)] * 2


def test_a_held_request_takes_effect_when_released(standin, guild, client):
    hold = standin.faults.hold("send")
    sending = client.begin(send(client, guild.general, "slow"))
    hold.wait()
    assert not standin.sent
    hold.release()
    assert sending.result(10).content == "slow"


def test_route_headers_pace_a_client_and_the_global_limit_bites():
    with StandIn() as standin, BareClient().running(standin) as client:
        guild = standin.add_guild()
        client.next("ready")
        message = client.partial(guild.general.post(guild.owner, "hi"))
        for emoji in "🍵🍰🍪":
            client.do(message.add_reaction(emoji))
        assert standin.invalid_requests == 0
        channels = [guild.add_channel(str(n)) for n in range(110)]
        for channel in channels:
            client.begin(client.http.send_typing(channel.id))
        assert standin.requests.wait(status=429).route == "typing"
