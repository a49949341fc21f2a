import json
import time

from adapters.llm.files.fetch import fetch_model
from tests.standin import Upload


def test_lore_is_typed_uploaded_shown_and_removed_by_command(room):
    def lore(command, **options):
        return room.slash(f"guildmate lore {command}", **options)

    assert "no lore yet" in lore("list")
    assert "Added" in lore("add", name="Movie night", text="Fridays, @everyone.", keys="cinema")
    assert "already an entry" in lore("add", name="movie night", text="Never.")
    assert "Replaced" in lore("replace", name="movie night", text="Sundays, @everyone.")
    assert (
        lore("show", name="Movie night") == "Movie night\nSundays, @\u200beveryone.\nKeys: cinema"
    )
    rules = "# Règles\nNo pets in the hall."
    assert "1 passage" in lore("upload", file=Upload("rules.md", rules.encode()))
    assert "UTF-8" in lore("upload", file=Upload("rules.md", rules.encode("cp1252")))
    shown = room.discord.slash(room.admin, room.general, "guildmate lore show", name="rules.md")
    assert shown.wait_answer().files == {"rules.md": rules.encode()}
    assert "No pets" in lore("try", question="are pets allowed in the hall?")
    assert "Removed" in lore("remove", name="rules.md")
    assert "rules.md" not in lore("list")

    book = {"entries": [{"keys": ["owl"], "content": "The owl is called Hoot."}]}
    fields = {"name": "Rin", "description": "A witch.", "character_book": book}
    card = Upload("rin.json", json.dumps({"data": fields}).encode())
    assert "/guildmate lore upload" in room.slash("guildmate persona", card=card)
    assert "Added the lorebook" in lore("upload", file=card)
    assert "Hoot" in lore("try", question="nice owl")


def test_the_lore_model_runs_while_there_is_lore(scene):
    fetch_model("lore")
    bot = scene.start()
    assert not bot.events("lore_model.started")
    text = "Never post anyone's address, phone number or real name."
    scene.slash("guildmate lore add", name="Privacy", text=text)
    bot.wait_for("lore_model.started")
    deadline = time.monotonic() + 60
    while "yet to study" in scene.slash("guildmate lore list"):  # it tells only when asked
        assert time.monotonic() < deadline
    assert text in scene.slash("guildmate lore try", question="can I share where someone lives?")
    scene.slash("guildmate lore remove", name="Privacy")
    bot.wait_for("lore_model.stopped")
    assert not bot.events("lore_model.died")
