import pytest

from tests.scene import Scene, assert_one_clear_line


@pytest.mark.parametrize(
    ("token", "words"), [(None, "is not set"), ("wrong-token", "refused"), ("tökén", "refused")]
)
def test_a_missing_or_wrong_token_is_one_clear_line(scene, token, words):
    bot = scene.launch(env={"DISCORD_TOKEN": token})
    assert bot.wait() == 2
    assert_one_clear_line(bot.stderr, "DISCORD_TOKEN", words, "Reset Token")


@pytest.mark.parametrize(("code", "words"), [(4014, "Message Content"), (4004, "Reset Token")])
def test_a_final_close_is_one_clear_line_and_no_second_try(scene, code, words):
    bot = scene.start()
    scene.discord.gateway.close(code)
    assert bot.wait() == 2
    assert_one_clear_line(bot.stderr, words)
    assert len(scene.discord.identifies) == 1


def test_without_privileged_intents_it_says_what_is_off_and_answers_mentions(tmp_path):
    with Scene(tmp_path, privileged=()) as scene:
        bot = scene.start()
        scene.discord.sent.wait(reply_to=scene.ping().id)
        missing = [event["intent"] for event in bot.events("intent.missing")]
        assert missing == ["message_content", "presences"]


def test_a_file_that_is_no_gguf_or_is_cut_short_is_one_clear_line(scene, tiny_gguf):
    cut, wrong = scene.folder / "cut.gguf", scene.folder / "page.gguf"
    with tiny_gguf.open("rb") as whole:
        cut.write_bytes(whole.read(20_000_000))
    wrong.write_text("<html>Not found</html>")
    for path in (cut, wrong):
        bot = scene.launch(gguf=path)
        assert bot.wait() == 2
        assert_one_clear_line(bot.stderr, path.name)


def test_a_data_folder_that_cannot_be_made_is_one_clear_line(scene):
    scene.data_dir.write_text("a file in the way")
    bot = scene.launch()
    assert bot.wait() == 1
    assert_one_clear_line(bot.stderr, "data folder", "--data-dir")


def test_shards_are_automatic_in_one_process(tmp_path):
    with Scene(tmp_path, shards=2) as scene:
        other = scene.discord.add_guild("Next door")
        assert other.shard(2) != scene.guild.shard(2)
        assert scene.start().wait_for("ready")["count"] == 2
        scene.expect_reaction()
        scene.expect_reaction(other.general, other.add_member("ben"))
