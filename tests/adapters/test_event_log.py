import json
import logging

import structlog

from adapters.logs import event_log
from adapters.logs.writer import LogWriter


def written(tmp_path, act, level="info"):
    with (tmp_path / "log").open("wb") as file:
        writer = LogWriter(file.fileno(), ["a-long-secret"])
        event_log.configure(writer, level=level)
        act(structlog.get_logger())
        writer.close(10)
    return [json.loads(line) for line in (tmp_path / "log").read_bytes().splitlines()]


def test_text_stays_inside_its_field_on_one_line(tmp_path):
    text = 'x"}\n{"event": "forged'
    [line] = written(tmp_path, lambda log: log.info("decision", heard=text))
    assert list(line) == ["timestamp", "level", "event", "heard"]
    assert line["heard"] == text


def test_libraries_share_the_stream_but_not_their_debug_records(tmp_path):
    def act(log):
        logging.getLogger("discord.gateway").debug("message text")
        logging.getLogger("discord.http").warning("slow %s", "down")

    [line] = written(tmp_path, act)
    assert (line["event"], line["logger"], line["detail"]) == (
        "library",
        "discord.http",
        "slow down",
    )


def test_a_traceback_shows_neither_locals_nor_secrets(tmp_path):
    def act(log):
        private = "what someone " + "wrote"
        try:
            raise ValueError(f"bad token a-long-secret {len(private)}")
        except ValueError:
            log.exception("timer.failed")

    [line] = written(tmp_path, act)
    assert line["level"] == "error"
    assert "bad token [secret]" in line["exception"]
    assert "someone wrote" not in line["exception"]


def test_the_level_setting_filters(tmp_path):
    lines = written(tmp_path, lambda log: (log.info("quiet"), log.error("loud")), "warning")
    assert [line["event"] for line in lines] == ["loud"]
