from adapters.discord.interactions import NOT_ADMIN


def open_setup(room):
    menu = room.discord.slash(room.admin, room.general, "guildmate setup").wait_answer()
    assert menu.ephemeral
    return menu


def test_setup_leads_through_channels_liveliness_and_time_zone_to_a_summary(room):
    art, locked = room.guild.add_channel("art"), room.guild.add_channel("locked")
    locked.deny("send_messages")
    first = open_setup(room)
    assert f"{room.general.mention}: the bot reacts and talks" in first.text
    menu = first.choose("Add channels", art, locked).wait_answer(art.mention)
    assert f"permissions in {locked.mention}: Send Messages." in menu.text

    menu = menu.click("Next").wait_answer("about 100% of messages")
    menu = menu.choose("how lively", "Quiet").wait_answer("opens no topics")
    menu = menu.click("Next").wait_answer("The time zone is UTC")
    menu = menu.choose("time zone", "Tokyo").wait_answer("The time zone is Asia/Tokyo")
    menu.click("Type another").submit("Atlantis").wait_answer("Europe/Berlin")
    menu.click("Type another").submit("cordoba").wait_answer("Several time zones")
    menu = menu.click("Type another").submit(" Hồ Chí  minh ").wait_answer("Minh")

    summary = menu.click("Finish").wait_answer("Setup is finished")
    expected = (room.general.mention, art.mention, "Send Messages", "no topics", "Asia/Ho")
    assert all(part in summary.text for part in expected)
    assert (summary.labels, summary.reply) == ([], first.reply)
    assert "Minh *(changed here)*" in room.slash("guildmate settings", key="time_zone")


def test_setup_changes_only_the_channels_that_are_chosen(room):
    menu = open_setup(room)
    art, hush, new = (room.guild.add_channel(name) for name in ("art", "hush", "new"))
    room.slash("guildmate channel", channel=art, mode="react-only")  # while the menu is open
    room.slash("guildmate channel", channel=hush, mode="silent")
    menu = menu.choose("Add channels", art, hush, new).wait_answer("has kept it")
    menu = menu.choose("Remove channels", room.general, hush).wait_answer("has kept it")
    assert {line for line in menu.text.splitlines() if line.startswith("- ")} == {
        f"- {art.mention}: the bot only reacts, and answers an @mention",
        f"- {hush.mention}: the bot reads nothing and says nothing, even to an @mention",
        f"- {new.mention}: the bot reacts and talks",
    }


def test_setup_fits_in_a_message_and_keeps_more_channels_than_a_list_holds(room):
    channels = [room.guild.add_channel(f"room-{number}") for number in range(60)]
    ids = " ".join(str(each.id) for each in channels)
    room.slash("guildmate settings", key="channels", value=ids)
    menu = open_setup(room).choose("Add channels", room.general).wait_answer("all 61 channels")
    for label in ("Next", "Next", "Finish"):
        menu = menu.click(label).wait_answer()
    assert "all 61 channels" in menu.text


def test_a_click_needs_the_permission_and_a_menu_that_has_not_timed_out(room):
    art, menu = room.guild.add_channel("art"), open_setup(room)
    late = menu.choose("Add channels", art, later=16 * 60).wait_answer("timed out")
    assert ("/guildmate setup" in late.text, late.labels) == (True, [])
    forget = room.discord.slash(room.admin, room.general, "guildmate forget").wait_answer()
    room.admin.take(room.admin.roles[0])
    assert menu.choose("Add channels", art).wait_answer().text == NOT_ADMIN
    assert forget.click("Forget it all").wait_answer().text == NOT_ADMIN
    assert art.mention not in room.slash("guildmate status", room.guild.owner)
