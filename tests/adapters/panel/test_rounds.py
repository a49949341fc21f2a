"""Requests for all servers."""

import pytest
from playwright.sync_api import expect

from adapters.panel.rounds import MAX_UNFINISHED_IN_LANE
from tests.adapters.panel.browser import answering, open_view, signed_in
from tests.adapters.panel.client import Client
from tests.scene import Scene

GUILDS = 40


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    with Scene(tmp_path_factory.mktemp("rounds"), rate_limits=False) as scene:
        for number in range(GUILDS - 1):
            scene.discord.add_guild(f"Room {number}")
        bot = scene.start(config="scheduled_reaction_probability = 0\nchattiness = 0")
        scene.api = Client.of(bot, scene.data_dir)
        yield scene


def stop_all(api):
    for each in api.get("/api/rounds")["rounds"]:
        api.send("DELETE", f"/api/rounds/{each['id']}")


def test_a_round_of_reactions_is_narrow_is_not_stacked_and_lets_live_chat_by(many):
    api, discord, seen = many.api, many.discord, len(many.discord.requests)
    hold = discord.faults.hold("history")
    first = api.act("react").json["round"]
    hold.wait()
    assert api.act("react").json["round"]["id"] == first["id"]
    many.expect_reaction()
    stopped = api.send("DELETE", f"/api/rounds/{first['id']}").json["round"]
    assert (stopped["state"], stopped["total"]) == ("stopped", GUILDS)
    hold.release()
    discord.requests.wait(route="history", after=seen)
    many.expect_reaction()
    assert len(discord.requests.where(route="history", after=seen)) <= 2 + stopped["answered"]


def test_changes_reach_every_server_in_the_order_they_were_asked_for(many):
    api = many.api
    api.act("pause", minutes=5), api.act("resume"), api.act("mood", mood="shy")
    assert [each["counts"] for each in api.finished_rounds()[:3]] == [{"done": GUILDS}] * 3
    statuses = [each["status"] for each in api.get("/api/guilds?per_page=100")["guilds"]]
    assert {(each["state"], each["mood"]) for each in statuses} == {("awake", "shy")}


def test_the_page_counts_shadow_apart_names_each_failure_and_counts_what_stop_let_finish(
    many, browser
):
    api, shadowed = many.api, many.discord.add_guild("Zinc")
    shadowed.path = f"/api/guilds/{shadowed.id}"
    api.until(shadowed.path, lambda answer: "actor" in answer)
    api.change(shadowed, shadow=True, channels=[shadowed.general.id])
    api.act("sleep"), api.finished_rounds(), api.act("wake", guild_id=shadowed.id)

    def speak_everywhere():
        with answering(page, accept=True):
            page.get_by_role("button", name="Speak Now").click()

    with signed_in(browser, api) as page:
        open_view(page, "Actions")
        newest = page.locator(".entries > li").first
        speak_everywhere()
        expect(newest).to_contain_text("Shadow mode, nothing posted: 1")
        expect(newest).to_contain_text(f"Asleep: {GUILDS}")
        expect(newest).not_to_contain_text("Done")
        assert api.get("/api/rounds")["rounds"][0]["rules"]["asleep"] == "Asleep"
        newest.get_by_role("button", name="more").click()
        expect(newest.get_by_role("link")).to_have_count(GUILDS + 1)

        shadowed.leave()
        api.until(shadowed.path, lambda answer: "actor" not in answer)
        api.act("wake"), api.finished_rounds()
        many.model.may_answer.clear()
        speak_everywhere()
        expect(newest).to_contain_text("Under way: 1")
        newest.get_by_role("button", name="Stop").click()
        expect(newest).to_contain_text(f"Never asked: {GUILDS - 1}")
        many.model.may_answer.set()
        expect(newest).to_contain_text("Done: 1")
    many.model.prompts.clear(), many.model.asked.clear()


def test_only_a_few_rounds_may_wait(many):
    many.model.may_answer.clear()
    statuses = [many.api.act(action).status for action in ("speak", "share") * 3]
    assert statuses[: MAX_UNFINISHED_IN_LANE + 1] == [202] * MAX_UNFINISHED_IN_LANE + [429]
    assert many.model.asked.wait(30)
    assert len(many.model.prompts) == 1
    stop_all(many.api)
    many.model.may_answer.set()
    many.api.until("/api/rounds", lambda answer: not any(r["under_way"] for r in answer["rounds"]))
