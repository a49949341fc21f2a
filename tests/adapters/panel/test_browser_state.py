"""What a browser shows is the present state, and says which server it is about."""

from playwright.sync_api import expect

from tests.adapters.panel.browser import open_view


def test_a_servers_page_follows_an_outage_and_a_removal(page, api, shared, guild):
    main = page.get_by_role("main")
    page.goto(f"{api.url}#/servers/{guild.id}")
    expect(main).to_contain_text("Running")
    guild.begin_outage()
    expect(main).to_contain_text("Cut off from Discord")
    expect(main).not_to_contain_text("Running")
    guild.end_outage()
    page.context.set_offline(True)
    expect(main).to_contain_text("does not answer")
    page.context.set_offline(False)
    expect(main).to_contain_text("Running")
    guild.leave()
    expect(main).to_contain_text("The bot is not in the server")
    expect(main).not_to_contain_text("Running")
    guild.rejoin()


def test_feeds_follow_their_state_and_a_change_made_elsewhere_is_kept(page, api, shared, guild):
    open_view(page, "Feeds", guild)
    news = page.locator(".feed", has_text="news")
    expect(news).to_contain_text("1 post")
    api.change(guild, feeds=["gone"])
    page.get_by_label("news").check()
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert api.values(guild)["feeds"] == ["gone", "news"]
    expect(page.get_by_label("gone")).to_be_checked()
    away = (shared.folder / "rss").rename(shared.folder / "away")
    try:
        expect(news).to_contain_text("Failing")
    finally:
        away.rename(shared.folder / "rss")
    page.context.set_offline(True)
    expect(news).to_contain_text("Not known just now")
    api.until("/api/feeds", lambda answer: answer["feeds"][0]["state"] == "ok")


def test_a_search_ignores_accents_is_kept_and_tells_namesakes_apart(page, api, shared):
    cafes = [shared.join("Café Noël") for _ in range(2)]
    labels = [f"Café Noël ({each.id})" for each in cafes]
    page.get_by_role("searchbox").fill(" CAFE noel")
    expect(page.get_by_role("status")).to_have_text("2 servers found")
    page.get_by_role("link", name=labels[1]).click()
    expect(page.get_by_text(f"Server {cafes[1].id}")).to_be_visible()
    page.go_back()
    expect(page.get_by_role("searchbox")).to_have_value(" CAFE noel")
    expect(page.get_by_role("status")).to_have_text("2 servers found")
    open_view(page, "Actions")
    expect(page.get_by_role("option", name="Café")).to_have_text(labels)
    for each in cafes:
        each.leave()
    api.until("/api/guilds", lambda answer: answer["total"] == 1)


def test_a_double_click_acts_once(page, api, guild):
    sent = []
    open_view(page, "Actions", guild)
    page.on("request", lambda request: request.method == "POST" and sent.append(request.url))
    page.get_by_role("button", name="React to Message").dblclick()
    expect(page.get_by_label("Outcomes")).to_contain_text("Reacted with")
    assert len(sent) == 1
    open_view(page, "Lore", guild)
    page.locator("#lore-name").fill("Movie night")
    page.locator("#lore-text").fill("Fridays at eight.")
    page.get_by_role("button", name="Save entry").dblclick()
    expect(page.get_by_role("button", name="Edit Movie night")).to_be_visible()
    assert len(sent) == 2


def test_names_are_found_as_typed_and_lookalikes_are_told_apart(page, api, shared, guild):
    names = ("Łódź Ørsted", "Zoë’s  Café", "ZOE's cafe\u0301")
    polish, *alike = joined = [shared.join(name) for name in names]

    def found(query):
        return {each["label"] for each in api.get(f"/api/guilds?q={query}")["guilds"]}

    labels = {f"{each.name} ({each.id})" for each in alike}
    assert (found("lodz+orsted"), found("zoe's+cafe")) == ({polish.name}, labels)
    api.until("/api/decisions", lambda got: labels <= {row["guild"] for row in got["decisions"]})
    twin = guild.add_channel("general")
    api.until(guild.path, lambda answer: len(answer["channels"]) == 2)
    open_view(page, "Decisions", guild)
    expect(page.get_by_label("Channel").get_by_role("option").last).to_have_text(
        f"#general ({twin.id})"
    )
    for each in joined:
        each.leave()
    api.until("/api/guilds", lambda answer: answer["total"] == 2)
