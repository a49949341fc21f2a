import json
import re
import subprocess

from adapters.sandbox.terminal import SAMPLE_CHAT
from tests.scene import GUILDMATE, clean_environment


def test_the_sandboxs_sample_question_gets_a_sensible_answer_over_ten_seeds(tmp_path, small_gguf):
    """Each day's chat is forgotten by the next, and each reply draws a new seed."""
    lines = (
        {
            "time": f"2026-03-{3 * day + 1:02}T12:0{minute}:00Z",
            "author": author,
            "text": text.format(name="Miku"),
        }
        for day in range(10)
        for minute, (author, text) in enumerate(SAMPLE_CHAT)
    )
    (tmp_path / "chat.jsonl").write_text("\n".join(map(json.dumps, lines)))
    (tmp_path / "guildmate.toml").write_text("[defaults]\nchattiness = 0\nrotate_moods = false\n")
    log = subprocess.check_output(
        [*GUILDMATE, "replay", "chat.jsonl", "--json", "--model", small_gguf],
        cwd=tmp_path,
        env=clean_environment(),
    )
    events = map(json.loads, log.splitlines())
    replies = [each["text"].lower() for each in events if each["event"] == "message.sent"]
    assert len(replies) == 10
    for reply in replies:
        assert re.search("music|song|listen|classical|jazz|piano|album|playlist|beat", reply), reply
        assert not re.search(r"sorry|\bcat\b|sick", reply), reply
