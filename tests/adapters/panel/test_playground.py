"""The playground beside Discord, and what the panel keeps private."""

import json

import pytest
from playwright.sync_api import expect

from models.chat.messages import DIRECT_MESSAGES
from tests.adapters.panel.browser import open_view, signed_in
from tests.adapters.panel.client import Client
from tests.scene import Scene

NOTE = "my locker number is 4471"


@pytest.fixture(scope="module")
def scripted(tmp_path_factory):
    """Ana has a note in the Tea room, whose persona is Rin."""
    with Scene(tmp_path_factory.mktemp("playground")) as scene:
        env = {"GUILDMATE_MODEL_API_KEY": "hunter2", "GUILDMATE_DIRECT_MESSAGES": "true"}
        bot = scene.start(config="chattiness = 0", env=env | {"GUILDMATE_VISION_MODEL": "none"})
        scene.api = Client.of(bot, scene.data_dir)
        scene.guild.path = f"/api/guilds/{scene.guild.id}"
        scene.api.change(scene.guild, persona={"name": "Rin", "description": "A loud drummer."})
        scene.ping(f"remember that {NOTE}")
        assert "4471" in scene.discord.sent.wait().content
        yield scene


@pytest.fixture
def page(browser, scripted):
    with signed_in(browser, scripted.api) as page:
        yield page


def say(page, text):
    page.get_by_label("Message", exact=True).fill(text)
    page.keyboard.press("Enter")
    return page.locator(".messages > li", has_text=text)


def test_a_chosen_server_lends_its_persona_and_never_its_notes(page, scripted):
    open_view(page, "Playground", scripted.guild)
    seen = len(scripted.model.prompts)
    say(page, "what is my locker number?")
    expect(page.locator(".messages .own")).to_have_text("Rin")
    prompts = "".join(scripted.model.prompts[seen:])
    assert "A loud drummer." in prompts and "4471" not in prompts
    page.get_by_label("Server", exact=True).select_option(label="Default persona")
    expect(page.get_by_text("Say something to Miku")).to_be_visible()
    say(page, "how are you today?")
    expect(page.locator(".messages .own")).to_have_text("Miku")
    assert "drummer" not in scripted.model.prompts[-1]


def test_no_question_of_three_quick_ones_is_left_with_a_promise(page, scripted):
    open_view(page, "Playground")
    scripted.model.may_answer.clear()
    say(page, "what is the tallest mountain?")
    second = say(page, "where do penguins live?")
    expect(second).to_contain_text("will answer")
    third = say(page, "who painted the Mona Lisa?")
    expect(third).to_contain_text("will answer")
    scripted.model.may_answer.set()
    expect(page.get_by_text("is thinking")).to_have_count(0)
    expect(page.get_by_text("will answer")).to_have_count(0)


def test_the_tryers_own_notes_are_listed_and_deleted(page, scripted):
    open_view(page, "Playground", scripted.guild)
    say(page, "remember that I am vegetarian")
    notes = page.get_by_label("Your notes").get_by_role("listitem")
    expect(notes).to_have_text(["I am vegetarianDelete"])
    notes.get_by_role("button").click()
    expect(notes).to_have_count(0)
    assert scripted.api.get("/api/playground")["notes"] == []


def test_a_picture_that_cannot_be_seen_says_so(page):
    open_view(page, "Playground")
    file = {"name": "cat.png", "mimeType": "image/png", "buffer": b"not a picture"}
    page.get_by_label("Add a picture").set_input_files(file)
    expect(say(page, "what is in this photo?")).to_contain_text("The picture was not seen.")


def test_no_route_gives_a_note_a_direct_message_or_a_secret(scripted):
    api, guild = scripted.api, scripted.guild
    direct = scripted.discord.direct_message(scripted.ana, "my cousin is called Zebedee")
    scripted.discord.sent.wait(channel_id=direct.channel.id)
    scripted.expect_reaction()
    below = ("", "/settings", "/forget", "/stats", "/lore")
    paths = [
        f"/api/{name}"
        for name in ("guilds", "decisions", "playground", "host/settings", "overview")
    ]
    shown = json.dumps([api.get(path) for path in paths + [guild.path + each for each in below]])
    with api.events() as events:
        last = scripted.expect_reaction()
        while (event := next(events)).get("message_id") != str(last.id):
            shown += json.dumps(event)
    for private in (NOTE, "Zebedee", str(direct.channel.id), "hunter2", api.token):
        assert private not in shown

    for path in below:
        assert api.send("GET", f"/api/guilds/{DIRECT_MESSAGES}{path}").status == 404
    for method, path in (("PATCH", "settings"), ("POST", "forget")):
        assert api.send(method, f"/api/guilds/{DIRECT_MESSAGES}/{path}", {}).status == 404
    for path in ("events", "decisions"):
        assert api.send("GET", f"/api/{path}?guild_id={DIRECT_MESSAGES}").status in (400, 404)
    assert api.send("PUT", "/api/playground/server", {"server_id": 0}).status == 400
    assert api.act("wake", guild_id=DIRECT_MESSAGES).status == 400
    assert api.act("wake").json["round"]["total"] == api.get("/api/guilds")["total"] == 1
