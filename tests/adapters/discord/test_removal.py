def test_a_cross_mark_from_the_person_answered_or_a_moderator_removes_the_bots_message(room):
    discord, moderator = room.discord, room.guild.add_member("mod")
    moderator.give(room.guild.add_role("mods", "manage_messages"))
    room.guild.bot_role.grant("manage_messages")
    asked = [room.guild.add_member(name) for name in ("ben", "cleo", "dev")]
    kept, by_asker, by_moderator = (
        discord.sent.wait(reply_to=room.ping(f"who is {each.user.name}?", member=each).id).message
        for each in asked
    )
    room.expect_reaction()
    room.general.deny("read_message_history", "send_messages")  # deleting needs neither

    kept.react(room.ana, "❌")
    kept.reply_to.react(moderator, "❌")
    by_asker.react(asked[1], "❌")
    by_moderator.react(moderator, "❌")
    deleted = discord.deleted.wait_count(2, guild_id=room.guild.id)
    assert {each.message_id for each in deleted} == {by_asker.id, by_moderator.id}
    assert {kept.id, kept.reply_to.id} <= room.general.messages.keys()


def test_a_note_goes_with_the_thread_that_it_was_given_in_but_not_when_that_is_hidden(room):
    aside = room.guild.add_channel("aside")
    thread = room.general.add_thread("plans")
    room.slash("remember", by=room.ana, at=thread, note="my locker number is 7781")
    room.slash("remember", by=room.ana, at=aside, note="my parrot is called Zorblat")
    aside.deny("view_channel")
    thread.delete()
    listed = room.slash("memories", by=room.ana)
    assert "Zorblat" in listed and "7781" not in listed
    aside.delete()
    assert "Zorblat" not in room.slash("memories", by=room.ana)
