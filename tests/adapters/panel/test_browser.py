"""The panel in headless Chromium, against the real process and the stand-in Discord."""

import json
import re

from playwright.sync_api import expect

from tests.adapters.panel.browser import open_view

MARKUP = '<img src=x onerror="alert(1)"><b>bold</b>'
VIEWS = (
    "Servers",
    "Actions",
    "Decisions",
    "Settings",
    "Persona",
    "Lore",
    "Feeds",
    "Playground",
    "Host",
)


def test_react_to_message_arrives_at_discord_and_shows_its_outcome(page, shared, guild):
    open_view(page, "Actions", guild)
    page.get_by_role("button", name="React to Message").click()
    emoji = shared.discord.reactions.wait(message_id=guild.earlier.id).emoji
    expect(page.get_by_label("Outcomes")).to_contain_text(f"Reacted with {emoji}")
    page.get_by_role("button", name="React to Message").click()
    expect(page.get_by_label("Outcomes")).to_contain_text("the newest 50 messages")


def test_react_to_message_in_all_servers_shows_its_progress(page, shared, guild):
    open_view(page, "Actions")
    page.get_by_label("Server", exact=True).select_option(label="All Servers")
    page.get_by_role("button", name="React to Message").click()
    emoji = shared.discord.reactions.wait(message_id=guild.earlier.id).emoji
    newest = page.locator(".entries > li").first
    expect(newest).to_contain_text(f"{guild.name}: Reacted with {emoji}")
    expect(newest).to_contain_text("2 of 2 servers")


def test_a_setting_is_changed_refused_and_reset(page, shared, guild):
    def in_discord():
        return shared.slash("guildmate status", by=guild.owner, at=guild.general)

    open_view(page, "Settings", guild)
    field, status = page.get_by_label("Chattiness", exact=True), page.locator("#chattiness-status")
    field.fill("37")
    field.press("Enter")
    expect(status).to_have_text("Saved.")
    assert "37 of 37" in in_discord()
    field.fill("999")
    field.press("Enter")
    expect(status).to_contain_text("200")
    expect(field).to_have_value("999")
    page.get_by_role("button", name="Reset Chattiness").click()
    expect(field).to_have_value("0")
    assert "37 of 37" not in in_discord()


def test_a_channel_and_a_feed_are_chosen(page, api, guild):
    open_view(page, "Settings", guild)
    page.get_by_label("#general").select_option(label="Only reacts")
    expect(page.get_by_text("Saved.")).to_be_visible()
    open_view(page, "Feeds")
    expect(page.get_by_text("answered HTTP 404")).to_be_visible()
    page.get_by_label("news").check()
    expect(page.get_by_text("Saved.")).to_be_visible()
    settings = api.get(f"{guild.path}/settings")["settings"]
    assert settings["react_only_channels"]["value"] == [str(guild.general.id)]
    assert settings["feeds"]["value"] == ["news"]


def test_a_card_is_uploaded_and_its_persona_edited(page, api, guild):
    def upload(data):
        file = {"name": "rin.json", "mimeType": "application/json", "buffer": data.encode()}
        page.get_by_label("Character card").set_input_files(file)

    open_view(page, "Persona", guild)
    upload("{")
    expect(page.get_by_role("status")).to_contain_text("not valid JSON")
    upload(json.dumps({"name": "Rin", "description": "A drummer.", "first_mes": "Yo.\nHi."}))
    expect(page.get_by_label("Character", exact=True)).to_have_value("A drummer.")
    page.get_by_label("Name").fill("Len")
    page.get_by_label("Also answers to").fill("Lenny, Little Len")
    page.get_by_role("button", name="Add an example").click()
    page.get_by_label("Someone says").last.fill("play something")
    page.get_by_label("The bot answers").last.fill("Ba-dum.")
    page.get_by_role("button", name="Save persona").click()
    expect(page.get_by_role("status")).to_have_text("Saved.")
    assert api.get(guild.path)["status"]["persona"] == "Len"
    assert api.get(f"{guild.path}/settings")["settings"]["persona"]["value"] == {
        "name": "Len",
        "description": "A drummer.",
        "other_names": ["Lenny", "Little Len"],
        "examples": [
            {"said": "", "answer": "Yo.\nHi."},
            {"said": "play something", "answer": "Ba-dum."},
        ],
    }


def test_the_settings_for_replies_and_the_nickname_are_edited(page, api, guild):
    open_view(page, "Settings", guild)
    page.locator("#reply_length").select_option("long")
    page.locator("#nickname_follows_persona").check()
    for key, typed in (("follow_ups", "2"), ("blocked_words", "heck,darn")):
        page.locator(f"#{key}").fill(typed)
        page.keyboard.press("Enter")
    expect(page.locator("#blocked_words")).to_have_value("heck, darn")
    settings = api.get(f"{guild.path}/settings")["settings"]
    keys = ("reply_length", "nickname_follows_persona", "follow_ups", "blocked_words")
    assert [settings[key]["value"] for key in keys] == ["long", True, 2, ["heck", "darn"]]


def test_a_decision_appears_live_and_then_its_outcome(page, shared, guild):
    open_view(page, "Decisions", guild)
    expect(page.get_by_role("status")).to_have_text("Live")
    shared.expect_reaction()
    message = guild.general.post(guild.owner, "what a sunny morning")
    row = page.get_by_role("listitem").filter(has_text="reacts to 100% of new messages")
    expect(row).to_contain_text(shared.discord.reactions.wait(message_id=message.id).emoji)
    expect(row).to_contain_text("#general")


def test_the_playground_answers_and_shows_the_runners_up(page):
    open_view(page, "Playground")
    page.get_by_label("Message", exact=True).fill("Hello! Do you like the rain?")
    page.keyboard.press("Enter")
    mine = page.locator(".messages > li").filter(has_text="Hello! Do you like the rain?").first
    expect(mine.locator(".scores li").nth(1)).to_have_text(re.compile(r"\S+[01]\.\d\d"))
    expect(mine.locator("+ li .own")).to_have_text("Miku")


def test_names_and_messages_stay_text(page, shared, api):
    hostile = shared.discord.add_guild(MARKUP)
    hostile.add_channel(MARKUP)
    path = f"/api/guilds/{hostile.id}"
    api.until(path, lambda answer: len(answer.get("channels", ())) == 2)
    api.act("wake", guild_id=hostile.id)
    api.send("POST", "/api/playground", {"text": MARKUP, "server_id": hostile.id})
    for view in ("servers", "decisions", "settings", "playground"):
        page.goto(f"{api.url}#/{view}/{hostile.id}")
        expect(page).to_have_title(re.compile(view, re.IGNORECASE))
        expect(page.locator("main :is(bdi, label, p)", has_text=MARKUP).first).to_be_visible()
        expect(page.locator("main img")).to_have_count(0)
    hostile.leave()
    api.until(path, lambda answer: "actor" not in answer)


def test_among_many_servers_one_is_found_by_paging_or_search(page, shared, api):
    crowd = [shared.discord.add_guild(f"Hall {number:03}") for number in range(120)]
    api.until("/api/guilds", lambda answer: answer["total"] == 121)
    page.reload()
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_role("link", name="Hall 020")).to_be_visible()
    expect(page.get_by_role("button", name="Next")).to_be_focused()
    page.get_by_role("searchbox").fill("hall 11")
    expect(page.get_by_role("status")).to_have_text("10 servers found")
    open_view(page, "Actions")
    with page.expect_event("dialog") as asked:
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.get_by_role("button", name="Sleep").click()
    assert "121 servers" in asked.value.message
    page.get_by_role("searchbox").fill("hall 119")
    expect(page.get_by_role("heading", name="Hall 119")).to_be_visible()
    assert "sleep" not in [each["action"] for each in api.get("/api/rounds")["rounds"]]
    for each in crowd:
        each.leave()
    api.until("/api/guilds", lambda answer: answer["total"] == 1)


def test_an_action_takes_only_the_keyboard(page, api, guild):
    def tab_to(target):
        expect(target).to_be_visible()
        for _ in range(40):
            page.keyboard.press("Tab")
            if target.evaluate("node => node === document.activeElement"):
                return page.keyboard.press("Enter")
        raise AssertionError(f"Tab never reached {target}")

    page.reload()
    tab_to(page.get_by_role("link", name=guild.name))
    tab_to(page.get_by_role("main").get_by_role("link", name="Actions"))
    tab_to(page.get_by_role("button", name="Sleep"))
    expect(page.get_by_label("Outcomes")).to_contain_text("asleep")
    assert api.get(guild.path)["status"]["state"] == "asleep"


def test_no_view_is_wider_than_a_small_phone(page, guild):
    page.set_viewport_size({"width": 340, "height": 640})
    for view in VIEWS:
        open_view(page, view)
        assert page.evaluate("document.documentElement.scrollWidth") <= 340, view


def test_a_bot_that_stops_answering_is_said_to(page):
    expect(page.get_by_text("Model ready")).to_be_visible()
    page.context.set_offline(True)
    page.get_by_role("link", name="Settings").click()
    expect(page.get_by_role("main")).to_contain_text("does not answer")
    page.context.set_offline(False)
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_label("Chattiness", exact=True)).to_be_visible()
