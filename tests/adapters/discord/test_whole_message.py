import discord
import pytest

from adapters.discord.extras import clipped
from tests.standin import parts


def prompt_for(room, message):
    room.discord.sent.wait(reply_to=message.id)
    return room.model.prompts[-1]


def test_forwards_polls_and_uploads_are_described(room):
    prompt_for(room, room.ping("first"))
    source = room.guild.add_channel("aside").post(room.admin, "the ferry is ||late||")
    room.general.post(room.admin, **parts.forward(source))
    room.general.post(room.admin, **parts.poll("Lunch?", "Soup", "Bread"))
    room.general.post(room.admin, **parts.attachment("image/png"))
    room.general.post(room.admin, **parts.attachment("application/pdf"))
    room.general.post(room.admin, **parts.attachment("audio/ogg", parts.VOICE_MESSAGE))
    room.general.post(room.admin, sticker=True)
    prompt = prompt_for(room, room.ping("what is all this?"))
    described = "[forwarded: the ferry is [a hidden spoiler]]", "[poll: Lunch? Soup / Bread]"
    for part in (*described, "[picture:", "[file:", "[voice message:", "[sticker: wave]"):
        assert part in prompt


def test_a_preview_is_added_and_a_hidden_links_stays_hidden(room):
    link = room.general.post(room.admin, "https://example.org/a")
    hidden = room.general.post(room.admin, "||https://example.org/b||")
    prompt_for(room, room.ping("first"))
    link.set_embeds({"type": "article", "title": "Leeks", "description": "A soup"})
    hidden.set_embeds({"type": "link", "title": "The butler"})
    prompt = prompt_for(room, room.ping("what are those?"))
    assert "[link preview: Leeks - A soup]" in prompt
    assert "[link preview: [a hidden spoiler]]" in prompt and "butler" not in prompt


def test_a_long_embed_that_is_replied_to_is_read_and_cut(room):
    embed = {"type": "rich", "title": "Plot", "description": "||" + "twist " * 600 + "||"}
    card = room.general.post(
        room.guild.add_member("helper", bot=True), "today:", embeds=[embed] * 10
    )
    room.general.post(room.admin, "hm")
    asked = room.general.post(room.ana, f"{room.guild.me.mention} explain", reply_to=card)
    prompt = prompt_for(room, asked)
    assert "[embed: Plot - ||twist" in prompt
    assert prompt.count("twist") < 50


@pytest.mark.parametrize("limit", range(6, 30))
def test_a_cut_leaves_no_spoiler_open(limit):
    cut = clipped("so ||the butler|| did it, ||with the rope||", limit)
    assert len(cut) <= limit
    assert cut.count("|") in (0, 4, 8)


def test_tags_are_readable_and_its_own_mention_is_removed(room):
    me, role = room.guild.me.mention, room.guild.bot_role.mention
    text = f"{me}, is </tea brew:12> at <t:86400:R> or <t:9999999999999> fine {role}?"
    prompt = prompt_for(room, room.general.post(room.ana, text))
    assert "Ana: is /tea brew at Friday 2 January 1970, 00:00 UTC or a far-off date fine?" in prompt


def test_a_bare_mention_is_answered_with_or_without_a_picture(room):
    prompt_for(room, room.general.post(room.ana, room.guild.me.mention))
    other = room.guild.add_channel("aside")
    asked = other.post(room.admin, room.guild.me.mention, **parts.attachment("image/png"))
    assert "[picture: you can't see it]" in prompt_for(room, asked)


def test_a_member_has_one_name_live_and_in_fetched_history(room):
    member = room.guild.add_member("account7", nick="Robin")
    old = room.general.post(member, "earlier words", age=600)
    room.general.post(room.admin, f"ask {member.mention}", age=500)
    asked = room.general.post(
        member, f"{room.guild.me.mention} remember?", reply_to=old, ping=False
    )
    prompt = prompt_for(room, asked)
    assert "Robin: earlier words" in prompt
    assert "ask @Robin" in prompt
    assert "account7" not in prompt


def test_a_forum_posts_title_and_first_message_are_read(room):
    forum = room.guild.add_forum("help")
    room.slash("guildmate channel", channel=forum)
    post = forum.add_post("Flat loaves", room.admin, "it never rises", age=600)
    prompt = prompt_for(room, room.ping("any idea?", post))
    assert "[thread title: Flat loaves]" in prompt
    assert "it never rises" in prompt


def test_the_first_message_of_an_old_forum_post_is_read(room):
    forum = room.guild.add_forum("help")
    room.slash("guildmate channel", channel=forum)
    post = forum.add_post("Flat loaves", room.admin, "it never rises", age=3 * 86400)
    assert "it never rises" in prompt_for(room, room.ping("any idea?", post))


def test_the_message_that_a_thread_was_started_from_is_read_until_it_is_deleted(room):
    start = room.general.post(room.admin, "it never rises")
    thread = room.general.add_thread("Flat loaves", start=start)
    assert "it never rises" in prompt_for(room, room.ping("any idea?", thread))
    start.delete()
    assert "it never rises" not in prompt_for(room, room.ping("and now what?", thread))


def test_a_proxied_mention_is_answered_without_the_copy_of_what_it_replies_to(room):
    vex = room.guild.add_webhook("Proxy").named("Vex")
    copy = {"type": "rich", "author": {"name": "Someone ↩️"}, "description": "their words"}
    room.model.may_answer.clear()
    original = room.general.post(room.ana, f"v: {room.guild.me.mention} any soup?")
    repost = room.general.post(vex, f"{room.guild.me.mention} any soup?", embeds=[copy])
    original.delete()
    room.discord.wait_until(
        lambda: room.discord.reactions.where(message_id=repost.id), "a reaction"
    )
    room.model.may_answer.set()
    room.discord.sent.wait(reply_to=repost.id)
    assert any("Vex: any soup?" in prompt for prompt in room.model.prompts)
    assert not any("their words" in prompt for prompt in room.model.prompts)
    assert len(room.discord.sent.where(guild_id=room.guild.id)) == 1


def test_a_member_already_in_a_game_who_goes_idle_is_no_news(room):
    room.ana.set_presence("online", playing="Celeste")
    room.expect_reaction(member=room.ana)
    room.ana.set_presence("idle", playing="Celeste")
    room.ana.set_presence("online", playing="Celeste")
    room.expect_reaction()
    assert not room.bot.events("decision", guild_id=room.guild.id, trigger="presence")


def test_it_asks_to_hear_typing_and_survives_it(room):
    assert room.discord.identifies[-1].intents & discord.Intents.guild_typing.flag
    room.general.type(room.ana)
    room.general.add_thread("aside").type(room.admin)
    room.expect_reaction()
    assert not room.bot.events("gateway.bad_event") + room.bot.events("actor.crashed")
