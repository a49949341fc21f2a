import discord
import pytest

from tests.standin import StandIn
from tests.standin.bare_client import BareClient


def test_a_message_arrives_with_its_author_mentions_and_reply(guild, ana, client):
    first = guild.general.post(guild.me, "tea?")
    guild.general.post(ana, f"yes {guild.bot_role.mention} @everyone", reply_to=first)
    client.next("message")
    message = client.next("message")
    assert message.author.display_name == "Ana"
    assert message.mentions == [client.user]
    assert message.role_mentions == [message.guild.self_role]
    assert message.mention_everyone
    assert message.reference.resolved.content == "tea?"


def test_webhooks_stickers_and_system_messages_are_marked(guild, ana, client):
    guild.general.post(guild.add_webhook("bridge"), "relayed")
    guild.general.post(ana, sticker=True)
    guild.general.post(ana, type=7)
    assert client.next("message").webhook_id
    assert client.next("message").stickers
    assert client.next("message").is_system()


def test_edits_deletions_and_presences_arrive(guild, ana, client):
    one, two = guild.general.post(ana, "one"), guild.general.post(ana, "two")
    one.edit("uno")
    one.delete()
    guild.general.bulk_delete([two])
    ana.set_presence(playing="Chess")
    assert client.next("raw_message_edit").message.content == "uno"
    assert client.next("raw_message_delete").message_id == one.id
    assert client.next("raw_bulk_message_delete").message_ids == {two.id}
    assert client.next("raw_presence_update").activities[0].name == "Chess"


def test_content_is_withheld_without_the_intent_unless_the_bot_is_mentioned(standin, guild, ana):
    with BareClient(discord.Intents.default()).running(standin) as client:
        client.next("ready")
        guild.general.post(ana, "private")
        guild.general.post(ana, guild.me.mention)
        standin.direct_message(ana, "psst")
        texts = [client.next("message").content for _ in range(3)]
    assert texts == ["", guild.me.mention, "psst"]


def test_nothing_arrives_from_a_channel_the_bot_cannot_view(guild, ana, client):
    hidden = guild.add_channel("staff")
    hidden.deny("view_channel", target=guild.everyone)
    hidden.post(ana, "unseen")
    hidden.allow("view_channel", target=guild.bot_role)
    hidden.post(ana, "seen")
    assert client.next("message").content == "seen"


def test_the_client_reads_live_permission_changes(standin, guild, client):
    thread = guild.add_forum("help").add_thread("kettle")
    guild.general.deny("add_reactions")
    guild.everyone.revoke("send_messages_in_threads")
    standin.gateway.catch_up()
    me = client.get_guild(guild.id).me
    general = client.get_channel(guild.general.id).permissions_for(me)
    assert (general.add_reactions, general.send_messages) == (False, True)
    assert not client.get_channel(thread.id).permissions_for(me).send_messages_in_threads


def test_joins_outages_and_removals_are_told_apart(standin, client):
    guild = standin.add_guild("New")
    assert client.next("guild_join").name == "New"
    guild.begin_outage()
    assert client.next("guild_unavailable").id == guild.id
    guild.end_outage()
    assert client.next("guild_available").id == guild.id
    guild.general.delete()
    assert client.next("guild_channel_delete").id == guild.general.id
    guild.leave()
    assert client.next("guild_remove").id == guild.id


def test_a_resume_replays_what_was_missed(standin, guild, ana, client):
    with standin.changed:
        standin.gateway.drop()
        guild.general.post(ana, "while away")
    assert client.next("message").content == "while away"
    assert standin.resumes.wait(accepted=True).replayed == 1
    assert len(standin.identifies) == 1


def test_a_lost_session_identifies_again_and_loses_events(standin, guild, ana, client):
    with standin.changed:
        standin.gateway.drop(resumable=False)
        guild.general.post(ana, "lost")
    standin.identifies.wait_count(2)
    guild.general.post(ana, "back")
    assert client.next("message").content == "back"
    assert not standin.resumes[0].accepted


def test_guilds_are_spread_over_shards():
    with StandIn(shards=3, compress=False) as standin:
        guilds = [standin.add_guild() for _ in range(6)]
        with BareClient().running(standin) as client:
            client.next("ready")
            assert [client.get_guild(guild.id).shard_id for guild in guilds] == [0, 1, 2] * 2
            standin.flood([guild.general for guild in guilds], 6)
            assert {client.next("message").guild.id for _ in guilds} == set(standin.guilds)


def test_an_intent_that_was_not_granted_is_final():
    with StandIn(privileged=()) as standin, BareClient().running(standin) as client:
        assert isinstance(client.finished.exception(10), discord.PrivilegedIntentsRequired)


def test_a_wrong_token_is_refused(standin):
    with BareClient().running(standin, token="wrong") as client:
        assert isinstance(client.finished.exception(10), discord.LoginFailure)
    assert standin.invalid_requests == 1


@pytest.mark.parametrize(("guilds", "shard", "code"), [(2500, 0, 4011), (1, 1, 4010)])
def test_wrong_sharding_is_final(standin, guilds, shard, code):
    for _ in range(guilds):
        standin.add_guild()
    with BareClient(shard_count=1, shard_ids=[shard]).running(standin) as client:
        assert client.finished.exception(10).code == code


def test_a_failed_handshake_is_followed_by_a_good_one(standin, client):
    standin.gateway.fail_handshakes(1)
    with pytest.raises(Exception, match="503"):
        client.do(client.http.ws_connect(standin.gateway_url))
    socket = client.do(client.http.ws_connect(standin.gateway_url))
    assert client.do(socket.receive_json())["op"] == 10


def test_heartbeats_and_the_bots_presence_are_recorded():
    with StandIn(heartbeat_seconds=0.05) as standin, BareClient().running(standin) as client:
        client.next("ready")
        client.do(client.change_presence(status=discord.Status.idle))
        assert standin.presences.wait().status == "idle"
        assert standin.heartbeats.wait(shard=0).sequence


def test_a_flood_is_read_whole_kept_nowhere_and_can_be_reacted_to(standin, guild, client):
    standin.flood(guild.general, 1200, text=str)
    messages = [client.next("message") for _ in range(1200)]
    assert [message.content for message in messages] == [str(n) for n in range(1200)]
    assert not guild.general.messages
    client.do(messages[0].add_reaction("🍵"))
    assert standin.reactions.wait().message_id == messages[0].id


def test_a_wait_that_runs_out_says_what_it_saw(standin):
    with pytest.raises(AssertionError, match=r"reactions with \{'emoji': '🍵'\}, and found 0"):
        standin.reactions.wait(emoji="🍵", timeout=0.01)
