def setting(room, key):
    return room.slash("guildmate settings", key=key)


def test_each_mode_is_set_and_a_missing_permission_is_named_once(room):
    art = room.guild.add_channel("art")
    lists = {"full": "channels", "react-only": "react_only_channels"}
    lists |= {"talk-only": "talk_only_channels", "silent": "silent_channels"}
    for mode, key in lists.items():
        room.slash("guildmate channel", channel=art, mode=mode)
        assert art.mention in setting(room, key)
    room.slash("guildmate channel", channel=art, mode="off")
    assert art.mention not in room.slash("guildmate status")
    art.deny("add_reactions")
    assert room.slash("guildmate channel", channel=art).count("Add Reactions") == 1
    assert "Add Reactions" in room.slash("guildmate status")
    room.slash("guildmate channel", channel=art, mode="talk-only")
    assert "Add Reactions" not in room.slash("guildmate status")


def test_a_channel_gets_values_of_its_own_and_goes_back_to_the_servers(room):
    here, thread = room.general.mention, room.general.add_thread("aside")
    room.slash("guildmate channel", mode="talk-only")
    room.slash("guildmate channel", at=thread, reaction_rate="20 %", chattiness=0)
    room.slash("guildmate persona", channel=room.general, name="Crumb", text="A baker.")
    own = f"{here} has reaction rate 20%, chattiness 0, the persona Crumb"
    assert own in setting(room, "channel_settings")
    room.slash("guildmate channel", mode="silent", reaction_rate="lots")
    assert f"{here}: the bot talks and never reacts" in room.slash("guildmate status")

    room.slash("guildmate persona", channel=room.general, add_names="Loaf")
    shown = room.slash("guildmate persona", channel=room.general)
    assert all(part in shown for part in ("of its own", "A baker.", "Loaf"))
    assert "Crumb" not in room.slash("guildmate persona")

    room.slash("guildmate channel", follow_server="persona")
    assert f"{here} has reaction rate 20%, chattiness 0 *" in setting(room, "channel_settings")
    room.slash("guildmate channel", follow_server="all")
    assert "`channel_settings`: none" in setting(room, "channel_settings")


def test_one_channel_is_paused_and_resumed_and_any_member_can_shush(room):
    art = room.guild.add_channel("art")
    room.slash("guildmate channel", channel=art)
    room.slash("guildmate pause", duration="2h", channel=art)
    room.slash("shush", room.ana, duration="10m")
    lines = room.slash("guildmate status").splitlines()
    assert [art.mention in line for line in lines if "paused" in line] == [True]
    assert [room.general.mention in line for line in lines if "/shush" in line] == [True]
    room.slash("guildmate resume", channel=art)
    room.expect_reaction(art)
    assert "not a duration" in room.slash("shush", room.ana, duration="for ever")


def test_members_and_roles_are_ignored_and_why_tells_them(room):
    muted = room.guild.add_role("Muted")
    room.ana.give(muted)
    for who, key in ((room.ana, "ignored_members"), (muted, "ignored_roles")):
        room.slash("guildmate ignore", who=who)
        assert who.mention in setting(room, key)
        assert "ignore" in room.slash("why", room.ana)
        ignored = room.ping()
        room.expect_reaction()
        assert not room.discord.sent.where(reply_to=ignored.id)
        room.slash("guildmate unignore", who=who)
        assert who.mention not in setting(room, key)
    room.discord.sent.wait(reply_to=room.ping("still there?").id)
    assert "pause it" in room.slash("guildmate ignore", who=room.guild.everyone)


def test_stats_count_what_the_bot_did_and_liveliness_sets_the_rate(room):
    assert "has not spoken or reacted" in room.slash("guildmate stats")
    room.expect_reaction()
    room.slash("guildmate speak")
    counts = f"{room.general.mention}: the bot posted 1 message"
    assert all(part in room.slash("guildmate stats") for part in (counts, "added 1 reaction."))
    room.slash("guildmate liveliness", preset="quiet")
    assert "`open_topics`: off" in setting(room, "open_topics")


def test_an_ignored_member_cannot_shush(room):
    muted = room.guild.add_role("Muted")
    room.ana.give(muted)
    room.slash("guildmate ignore", who=muted)
    assert "nothing has changed" in room.slash("shush", room.ana)
    assert "/shush" not in room.slash("guildmate status")


def test_a_new_character_takes_over_neither_the_built_in_examples_nor_the_servers_names(room):
    assert "**Examples:** none" in room.slash("guildmate persona", text="A grumpy witch.")
    room.slash("guildmate persona", add_names="Hex", examples="hi => Go away.")
    own = room.slash("guildmate persona", channel=room.general, name="Crumb", text="A baker.")
    assert "**Answers to:** Crumb, Miku\n**Examples:** none" in own
    assert room.slash("help", room.ana).startswith("**Crumb**")


def test_status_promises_only_what_the_settings_allow(room):
    promises = ("may react to an earlier message", "may speak up by itself")
    assert all(each in room.slash("guildmate status") for each in promises)
    room.slash("guildmate liveliness", preset="quiet")
    assert not any(each in room.slash("guildmate status") for each in promises)


def test_an_unknown_setting_a_thread_and_an_unread_dm_are_explained(room):
    assert "/guildmate settings lists" in room.slash("guildmate reset", key="zzz")
    thread = room.general.add_thread("side talk")
    assert "in a thread" in room.slash("guildmate speak", at=thread)
    why = room.discord.slash(room.ana, None, "why").wait_answer().text
    assert why.startswith("This bot doesn't read direct messages")


def test_a_mode_and_a_rate_given_together_are_answered_as_they_now_stand(room):
    memes = room.guild.add_channel("memes")
    said = room.slash("guildmate channel", channel=memes, mode="react-only", reaction_rate="20%")
    assert all(part in said for part in ("now only reacts", "reaction rate is now 20%"))
    assert "no effect" not in said
    room.slash("guildmate channel", channel=memes, follow_server="all")
    assert "none *(default)*" in setting(room, "channel_settings")
