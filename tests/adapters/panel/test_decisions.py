"""Stored decisions and the channel counts, in the API and in Chromium, with the real process."""

import re
from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.adapters.panel.browser import open_view
from tests.adapters.panel.client import Client


def path(**filters):
    return f"/api/decisions?{urlencode(filters)}"


def link_to(guild, channel, message):
    return f"https://discord.com/channels/{guild.id}/{channel.id}/{message.id}"


def rows_of(page):
    return page.get_by_role("list", name="Decisions").get_by_role("listitem")


def stored_bytes(scene):
    return b"".join(file.read_bytes() for file in scene.data_dir.glob("guildmate.db*"))


def both_decided(api, message):
    """Waits for the decisions on whether to react to it and whether to speak."""
    return api.until(
        path(message=message.id),
        lambda found: sum(row["outcome"] != "working" for row in found["decisions"]) == 2,
    )["decisions"]


def test_decisions_outlast_traffic_and_a_restart_until_the_host_keeps_none(scene, browser):
    def start(**env):
        bot = scene.start(config="chattiness = 0", env={"GUILDMATE_LOG_TEXT": "true"} | env)
        return Client.of(bot, scene.data_dir)

    other = scene.discord.add_guild("Busy room")
    start()
    scene.model.replies.append("The orchids are doing well.")
    asked = scene.ping("how are the orchids?")
    scene.bot.wait_for("message.sent", message_id=asked.id)
    for guild in (scene.guild, other):
        for number in range(60):
            last = guild.general.post(guild.owner, f"Here is line {number}.")
        scene.bot.wait_for("decision", message_id=last.id)
    assert scene.bot.stop() == 0
    assert b"orchids" not in stored_bytes(scene) and b"message.sent" in stored_bytes(scene)

    api = start()
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(f"{api.link}#/decisions/{scene.guild.id}")
        expect(rows_of(page)).to_have_count(25)
        expect(page.get_by_text("kept for up to 7 days")).to_be_visible()
        page.get_by_label("Rule").select_option(label="Mentioned")
        expect(rows_of(page)).to_have_count(1)
        expect(rows_of(page).get_by_role("link", name="Message")).to_have_attribute(
            "href", link_to(scene.guild, scene.general, asked)
        )
    assert scene.bot.stop() == 0

    api = start(GUILDMATE_KEEP_DECISIONS_DAYS="0")
    assert both_decided(api, scene.expect_reaction())
    assert api.get(path(reason="mention")) | {"rules": None} == {
        "decisions": [],
        "older": None,
        "rules": None,
        "stored_days": 0,
    }
    assert scene.bot.stop() == 0
    assert b"message.sent" not in stored_bytes(scene) and b"reaction.added" not in stored_bytes(
        scene
    )


def test_paging_and_the_filters(page, api, guild):
    side = guild.add_channel("side")
    api.until(guild.path, lambda answer: len(answer["channels"]) == 2)
    api.send("PUT", f"{guild.path}/channels/{side.id}", {"mode": "full"})
    api.send("PATCH", f"{guild.path}/settings", {"reaction_probability": 0})
    both_decided(api, side.post(guild.owner, "The first line is here."))
    for number in range(15):
        both_decided(api, guild.general.post(guild.owner, f"Here is line {number}."))
    open_view(page, "Decisions", guild)
    rows, older = rows_of(page), page.get_by_role("button", name="Older")
    expect(rows).to_have_count(25)
    expect(rows.filter(has_text="#side")).to_have_count(0)
    older.click()
    expect(rows.filter(has_text="#side")).to_have_count(2)
    expect(older).to_be_disabled()
    page.get_by_role("button", name="Newer").click()
    expect(rows).to_have_count(25)
    page.get_by_label("Channel").select_option(label="#side")
    expect(rows).to_have_count(2)
    expect(rows.first.locator("time")).to_contain_text(re.compile(r"20\d\d$"))
    page.get_by_label("Show routine silences").uncheck()
    expect(page.get_by_text("Nothing matches")).to_be_visible()


def test_one_members_message_is_found_by_its_link_or_id(page, shared, api, guild):
    member, quiet = guild.add_member("ben"), guild.add_channel("quiet")
    thread, closed = guild.general.add_thread("plans"), guild.add_channel("closed")
    api.until(guild.path, lambda answer: len(answer["channels"]) == 3)
    api.send("PUT", f"{guild.path}/channels/{quiet.id}", {"mode": "react-only"})
    in_thread = thread.post(guild.owner, "We could meet on Sunday.")
    by_name = quiet.post(guild.owner, "Miku, what do you think?")
    unheard = closed.post(guild.owner, "Nobody reads this.")
    shared.slash("optout", by=member, at=guild.general)
    opted_out = guild.general.post(member, f"{guild.me.mention} hello?")
    open_view(page, "Decisions", guild)
    find, rows = page.get_by_label("Find a message"), rows_of(page)

    find.fill(f" <{link_to(guild, thread, in_thread)}> ")
    expect(rows).to_have_count(2)
    expect(rows.first).to_contain_text(re.compile("#general.*in a thread"))
    expect(rows.first.get_by_role("link")).to_have_attribute(
        "href", link_to(guild, thread, in_thread)
    )
    find.fill(str(opted_out.id))
    expect(rows).to_have_text([re.compile("Stay silent.*The member opted out")])
    find.fill(f"{quiet.id}-{by_name.id}")
    expect(rows.filter(has_text="Stay silent")).to_contain_text("only reacts")
    find.fill(link_to(guild, closed, unheard))
    expect(page.get_by_text("No row for that message")).to_be_visible()
    expect(page.get_by_text("in a channel that is not enabled")).to_be_visible()
    find.fill("ben's message")
    expect(page.get_by_role("search").get_by_role("alert")).to_contain_text("Copy Message Link")


def test_eight_tabs_of_live_views_all_work(page, shared, api, guild):
    tabs = [page.context.new_page() for _ in range(8)]
    for tab in tabs:
        tab.goto(f"{api.url}#/playground")
        expect(tab.get_by_label("Message", exact=True)).to_be_visible()
    for tab in tabs:
        tab.goto(f"{api.url}#/decisions/{guild.id}")
        expect(tab.get_by_role("status")).to_have_text("Live")
    shared.expect_reaction(guild.general, guild.owner)
    for tab in tabs:
        expect(rows_of(tab).filter(has_text="New message")).to_have_count(1)


def test_bad_filters_are_refused_and_the_playground_is_left_out(api, shared, guild):
    elsewhere = link_to(shared.guild, guild.general, guild.earlier)
    for filters in (
        {"channel_id": guild.general.id},
        {"guild_id": guild.id, "message": elsewhere},
        {"message": elsewhere.rpartition("/")[0]},
        {"message": "9" * 19},
        {"before": "yesterday"},
        {"reason": "\0"},
        {"per_page": 201},
        {"rule": "roll"},
    ):
        assert api.send("GET", path(**filters)).json["reason"] == "invalid", filters
    playground = api.send("POST", "/api/playground", {"text": "good evening"}).json["guild_id"]
    assert api.send("GET", path(guild_id=playground)).status == 404
    assert playground not in {row["guild_id"] for row in api.get(path(per_page=200))["decisions"]}


def test_a_servers_page_shows_how_members_respond(page, shared, api, guild):
    asked = guild.general.post(guild.owner, f"{guild.me.mention} do you like tea?")
    sent_id = shared.bot.wait_for("message.sent", message_id=asked.id)["sent_id"]
    guild.general.messages[int(sent_id)].react(guild.owner, "👍")
    guild.earlier.react(guild.owner, "🍋")
    stats = api.until(
        f"{guild.path}/stats",
        lambda stats: "🍋" in str(stats["favourite_emoji"]) and stats["channels"][0]["thumbs_up"],
    )
    (counts,) = stats["channels"]
    assert (counts["id"], counts["said"], counts["thumbs_down"]) == (str(guild.general.id), 1, 0)
    page.goto(f"{api.url}#/servers/{guild.id}")
    row = page.get_by_role("region", name="Counts for each channel").get_by_role("row").last
    expect(row).to_have_text(re.compile(r"#general10\d\d\d10"))
    expect(row.get_by_role("img")).to_have_accessible_name(re.compile("of 1 answered"))
    expect(page.get_by_role("list", name="Favourite emoji")).to_contain_text("🍋1")


def test_forgetting_and_direct_messages_leave_nothing_to_see(scene):
    scene.start(config="chattiness = 0", env={"GUILDMATE_DIRECT_MESSAGES": "true"})
    api = Client.of(scene.bot, scene.data_dir)
    both_decided(api, scene.expect_reaction())
    direct = scene.discord.direct_message(scene.ana, "good morning, how are you?")
    scene.bot.wait_for("message.sent", message_id=direct.id)
    warning = scene.discord.slash(scene.admin, scene.general, "guildmate forget").wait_answer()
    warning.click("Forget it all").wait_answer("forgotten")
    assert api.get(path())["decisions"] == []
    assert b"reaction.added" not in stored_bytes(scene)
    with api.events() as events:
        assert next(events)["reason"] == "Forget"
