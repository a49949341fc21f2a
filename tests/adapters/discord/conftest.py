import pytest

from tests.scene import Scene


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Scene(tmp_path_factory.mktemp("scene")) as scene:
        feed = f"{scene.model.url}/rss"
        scene.start(config=f"replies_per_minute = 60\n[feeds]\nnews = '{feed}'")
        yield scene


@pytest.fixture
def room(running):
    """A fresh guild, with its general channel enabled, on a bot that the module's tests share."""
    scene = running
    scene.guild = scene.join("Another room")
    scene.general = scene.guild.general
    scene.admin = scene.guild.add_member("admin", admin=True)
    scene.ana = scene.guild.add_member("ana", nick="Ana")
    scene.bot.wait_for("guild.joined", guild_id=scene.guild.id)
    assert "reacts and talks" in scene.slash("guildmate channel")
    yield scene
    assert not scene.bot.events(level="error", exception=lambda text: bool(text))
