from adapters.config.host_settings import HostSettings
from adapters.discord import help_text
from tests.scene import Scene


def test_help_and_privacy_follow_the_servers_settings(room):
    overview, privacy = room.slash("help", room.ana), room.slash("privacy", room.ana)
    for command in room.discord.commands.registered:
        if not command["default_member_permissions"] and command["name"] != "help":
            assert f"`/{command['name']}`" in overview
    parts = ("No pictures", "No direct messages", "Notes that you ask", "model server")
    assert all(part in privacy for part in (*parts, "A log without message text"))
    assert "Your choices" in privacy  # the end, so all of it fits one message
    assert "privacy policy" not in privacy
    assert room.model.url not in privacy

    room.slash("guildmate settings", key="memory", value="off")
    assert "/remember" not in room.slash("help", room.ana)
    assert "No new notes" in room.slash("privacy", room.ana)
    direct = room.discord.slash(room.ana, None, "help").wait_answer().text
    assert "servers only" in direct
    assert "/shush" not in direct


def test_privacy_follows_the_hosts_settings_and_links_the_policy(tmp_path):
    with Scene(tmp_path) as scene:
        scene.discord.privacy_policy_url = "https://tea.example/privacy"
        switches = {"GUILDMATE_DIRECT_MESSAGES": "true", "GUILDMATE_LOG_TEXT": "true"}
        scene.start(env=switches | {"GUILDMATE_READER": "none"})
        parts = ("Direct messages that you send", "includes the text", "Every message that")
        for channel in (scene.general, None):
            privacy = scene.discord.slash(scene.ana, channel, "privacy").wait_answer().text
            assert all(part in privacy for part in (*parts, "<https://tea.example/privacy>"))


def test_privacy_with_local_models_pictures_or_settings_that_cannot_be_read():
    def privacy(settings):
        facts = help_text.Facts(HostSettings.model_construct(), settings, True, True)
        return help_text.privacy(facts, None)

    assert "goes nowhere else" in privacy({"pictures": True})
    assert "Pictures in the messages" in privacy({"pictures": True})
    assert "pictures may be read" in privacy({})
    assert "Moderators are not told" in privacy({"danger_alert_channel": None})
    assert "Moderators get a link" in privacy({"danger_alert_channel": 5})
    assert "Moderators may get a link" in privacy({})
