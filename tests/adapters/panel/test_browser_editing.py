"""Settings, channels and personas in a browser: nothing is left out, and no edit is lost."""

import re
from typing import get_args

from playwright.sync_api import expect

from models.guild.guild import Mode
from models.settings.guild_settings import ChannelSettings, GuildSettings
from models.settings.liveliness import PRESETS
from tests.adapters.panel.browser import answering, open_view


def edited_settings(scope):
    marked = scope.locator("[data-settings]")
    expect(marked.first).to_be_attached()
    return set(marked.evaluate_all("all => all.flatMap(one => one.dataset.settings.split(' '))"))


def options(select):
    return set(select.locator("option").evaluate_all("all => all.map(one => one.value)"))


def test_every_setting_mode_and_preset_has_its_control(page, api, guild):
    open_view(page, "Settings", guild)
    found = edited_settings(page)
    assert edited_settings(page.locator(".one-channel")) == set(ChannelSettings.model_fields)
    assert options(page.locator(f"#channel-{guild.general.id}")) == set(Mode)
    lengths = get_args(GuildSettings.model_fields["reply_length"].annotation)
    assert options(page.locator("#reply_length")) == set(lengths)
    for preset, values in PRESETS.items():
        page.get_by_role("button", name=preset.title(), exact=True).click()
        expect(page.locator("#chattiness")).to_have_value(str(values["chattiness"]))
    for view in ("Persona", "Feeds"):
        open_view(page, view)
        found |= edited_settings(page)
    assert found == set(GuildSettings.model_fields) == set(api.values(guild))


def test_every_switch_and_the_lists_of_ids_are_saved(page, api, guild):
    before = api.values(guild)
    wanted = {key: not value for key, value in before.items() if isinstance(value, bool)}
    del wanted["pictures"]  # which would fetch a model
    open_view(page, "Settings", guild)
    for key in wanted:
        page.locator(f"#{key}").click()
    page.locator("#ignored_members").fill("5, 6")
    page.locator("#ignored_roles").fill("7")
    page.keyboard.press("Enter")
    page.locator("#danger_alert_channel").select_option(label="#general")
    expect(page.locator("#danger_alert_channel-status")).to_have_text("Saved.")
    wanted |= {"ignored_members": ["5", "6"], "ignored_roles": ["7"]}
    assert api.values(guild) == before | wanted | {"danger_alert_channel": str(guild.general.id)}


def test_one_channel_has_its_own_mode_rate_chattiness_pause_and_persona(page, api, guild):
    open_view(page, "Settings", guild)
    for mode in ("silent", "off", "talk-only"):
        page.get_by_label("#general").select_option(mode)
    page.get_by_label("Reaction rate here", exact=True).fill("0.2")
    page.get_by_label("Chattiness here", exact=True).fill("3")
    page.get_by_role("button", name="Pause").click()
    expect(page.get_by_text("Paused for another 15 min")).to_be_visible()
    page.get_by_role("button", name="Reset Reaction rate here").click()
    expect(page.get_by_label("Reaction rate here", exact=True)).to_have_value("1")
    page.get_by_role("link", name="Edit").click()
    page.get_by_label("Name", exact=True).fill("Rin")
    page.get_by_role("button", name="Save persona").click()
    expect(page.get_by_role("status")).to_have_text("Saved.")
    values, status = api.values(guild), api.get(guild.path)["status"]
    own = values["channel_settings"][str(guild.general.id)]
    assert (own.get("reaction_probability"), own["chattiness"]) == (None, 3)
    assert (own["persona"]["name"], values["persona"]["name"]) == ("Rin", "Miku")
    assert (status["state"], status["channels"][0]["mode"]) == ("awake", "talk-only")


def test_a_change_while_the_bot_is_down_goes_back_and_can_be_retried(page, api, guild):
    open_view(page, "Settings", guild)
    field, switch = page.locator("#follow_ups"), page.locator("#memory")
    mode = page.get_by_label("#general")
    page.context.set_offline(True)
    mode.select_option("silent")
    switch.click()
    field.fill("9")
    field.press("Enter")
    expect(page.get_by_text("Not saved, as the bot does not answer.")).to_have_count(3)
    expect(field).to_have_value("6")
    expect(switch).to_be_checked()
    expect(mode).to_have_value("full")
    page.context.set_offline(False)
    field.press("Enter")
    expect(field).to_have_value("9")
    page.locator("#memory-status").get_by_role("button", name="Try again").click()
    expect(switch).not_to_be_checked()
    assert [api.values(guild)[key] for key in ("follow_ups", "memory")] == [9, False]


def test_a_slow_click_after_typing_counts_and_keeps_the_focus(page, api, guild):
    def type_and_click(text, target):
        """The save that leaving the field starts is answered while the button is still down."""
        page.locator("#follow_ups").fill(text)
        target.hover()
        with page.expect_response(lambda response: response.request.method == "PATCH"):
            page.mouse.down()
        page.evaluate("new Promise(requestAnimationFrame)")
        page.mouse.up()

    page.set_viewport_size({"width": 380, "height": 900})  # where a refusal takes several lines
    open_view(page, "Settings", guild)
    switch = page.locator("#engage_members")
    for text, checked in (("3", False), ("very many " * 9, True)):
        type_and_click(text, switch)
        expect(switch).to_be_checked(checked=checked)
        expect(switch).to_be_focused()
    type_and_click("4", page.get_by_role("button", name="Reset Follow ups"))
    expect(page.locator("#follow_ups")).to_have_value("6")
    expect(page.locator(".row:has(#follow_ups) :focus")).to_have_count(1)
    assert api.values(guild)["follow_ups"] == 6


def test_a_persona_is_not_lost_by_leaving_or_by_one_click(page, api, shared, guild):
    api.change(guild, persona={"name": "Rin", "description": "Drums."}, blocked_words="heck")
    open_view(page, "Persona", guild)
    character = page.get_by_label("Character", exact=True)
    character.fill("Drums, loudly.")
    expect(page.get_by_role("status")).to_have_text("Not saved yet.")
    for leave in (
        page.get_by_role("link", name="Feeds").click,
        lambda: page.get_by_label("Server", exact=True).select_option(label="Tea room"),
        lambda: page.get_by_label("For", exact=True).select_option(label="#general"),
        page.get_by_role("button", name="Reset persona").click,
        page.get_by_role("button", name="Sign out").click,
        lambda: page.evaluate("location.reload()"),
    ):
        with answering(page, accept=False):
            leave()
        expect(character).to_have_value("Drums, loudly.")
        expect(page).to_have_url(re.compile(f"#/persona/{guild.id}$"))
    api.change(guild, persona={"name": "Len"})
    page.get_by_role("button", name="Save persona").click()
    expect(page.get_by_role("status")).to_have_text("Saved.")
    assert api.values(guild)["persona"] == {"name": "Len", "description": "Drums, loudly."}
    with answering(page, accept=True):
        page.get_by_role("button", name="Reset persona").click()
    expect(page.get_by_label("Name", exact=True)).to_have_value("Miku")
    open_view(page, "Settings")
    for name in ("Reset Blocked words", "Reset channels"):
        with answering(page, accept=False):
            page.get_by_role("button", name=name).click()
    assert api.values(guild)["blocked_words"] == ["heck"]


def test_forget_says_what_it_will_delete_and_asks_first(page, api, shared, guild):
    def forgets():
        return shared.bot.events("guild.changed", guild_id=guild.id, reason="Forget")

    open_view(page, "Settings", guild)
    with answering(page, accept=False) as asked:
        page.get_by_role("button", name="Forget…").click()
    assert api.get(f"{guild.path}/forget")["message"] in asked[0]
    expect(page.get_by_text("Nothing was deleted.")).to_be_visible()
    assert not forgets()
    with answering(page, accept=True):
        page.get_by_role("button", name="Forget…").click()
    shared.bot.wait_for("guild.changed", guild_id=guild.id, reason="Forget")


def test_a_save_that_hangs_goes_back_too(page, guild):
    open_view(page, "Settings", guild)
    page.clock.install()
    page.route("**/settings", lambda route: route.request.method == "PATCH" or route.continue_())
    with page.expect_request(lambda request: request.method == "PATCH"):
        page.locator("#memory").click()
    page.clock.fast_forward("01:00")
    expect(page.locator("#memory-status")).to_contain_text("Not saved")
    expect(page.locator("#memory")).to_be_checked()


def test_text_that_is_still_being_typed_is_not_lost_to_back_or_a_reload(page, api, guild):
    open_view(page, "Settings", guild)
    field = page.locator("#danger_follow_up")
    field.fill("Please talk to someone near you.")
    for leave in ("history.back()", "location.reload()"):
        field.focus()
        with answering(page, accept=False):
            page.evaluate(leave)
        expect(field).to_have_value("Please talk to someone near you.")
    open_view(page, "Feeds")
    api.until(f"{guild.path}/settings", lambda answer: "someone near you" in str(answer))


def test_a_persona_outlasts_being_signed_out_in_another_tab(page, api, guild):
    open_view(page, "Persona", guild)
    page.get_by_label("Name", exact=True).fill("Rin")
    other = page.context.new_page()
    other.goto(api.url)
    other.get_by_role("button", name="Sign out").click()
    expect(other.get_by_role("heading", name="Sign in")).to_be_visible()
    page.get_by_role("button", name="Save persona").click()
    expect(page.get_by_role("status")).to_contain_text("You are signed out")
    other.goto(api.link)
    page.get_by_role("button", name="Save persona").click()
    expect(page.get_by_role("status")).to_have_text("Saved.")
    assert api.values(guild)["persona"]["name"] == "Rin"


def test_choices_and_list_items_are_taken_as_people_type_them(api, guild):
    def send(method, path, body=None):
        return api.send(method, f"{guild.path}/{path}", body).status

    assert send("PUT", "liveliness", {"liveliness": " Quiet"}) == 200
    assert send("PUT", f"channels/{guild.general.id}", {"mode": "Talk only"}) == 200
    api.change(guild, ignored_members=[5, 6])
    assert send("DELETE", "settings/ignored_members/%3C@5%3E") == 200
    assert send("DELETE", "settings/ignored_members/ana") == 400
    values = api.values(guild)
    assert (values["open_topics"], values["ignored_members"]) == (False, ["6"])
    assert values["talk_only_channels"] == [str(guild.general.id)]
