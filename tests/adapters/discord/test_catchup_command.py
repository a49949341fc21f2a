def test_catchup_sums_up_since_the_member_wrote_if_they_may_read_the_history(room):
    room.general.post(room.admin, "the old kettle is broken", age=300)
    room.general.post(room.ana, "back later", age=240)
    room.general.post(room.admin, "the picnic moves to **Sunday** at noon", age=120)
    summary = room.slash("catchup", room.ana)
    assert r"picnic moves to \*\*Sunday" in summary
    assert "kettle" not in summary
    room.general.deny("read_message_history", target=room.ana)
    assert "may not read this channel's history" in room.slash("catchup", room.ana)


def test_a_voice_channels_chat_is_summed_up_only_for_those_who_may_connect(room):
    voice = room.guild.add_voice_channel("lounge")
    room.slash("guildmate channel", channel=voice)
    voice.post(room.admin, "karaoke at nine", age=60)
    assert "karaoke" in room.slash("catchup", room.ana, voice)
    voice.deny("connect", target=room.ana)
    assert "may not read this channel's history" in room.slash("catchup", room.ana, voice)


def test_a_member_with_an_ignored_role_is_left_out_though_the_bot_never_saw_them_write(room):
    muted, ben = room.guild.add_role("Muted"), room.guild.add_member("ben")
    ben.give(muted)
    unread = room.general.post(ben, "buy my turnips", age=120)
    room.general.post(room.admin, "the picnic is on Sunday", age=60)
    room.slash("guildmate ignore", who=muted)
    summary = room.slash("catchup", room.ana)
    assert "picnic" in summary
    assert "turnips" not in summary
    room.discord.sent.wait(reply_to=room.ping("what did people say here earlier?").id)
    assert "picnic" in room.model.prompts[-1]
    assert "turnips" not in room.model.prompts[-1]
    quoting = room.general.post(room.ana, f"{room.guild.me.mention} is that so?", reply_to=unread)
    room.discord.sent.wait(reply_to=quoting.id)
    assert "turnips" not in room.model.prompts[-1]
    assert "is ignored" in room.slash("react", message=str(unread.id))
