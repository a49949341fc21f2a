"""`replay`: a chat log on a virtual clock."""

import sys
from pathlib import Path

from actors.inference.router import Models
from adapters.config.loading import Config
from adapters.logs import event_log
from adapters.logs.writer import json_line
from adapters.replay.chat_log import read_chat_log
from adapters.replay.player import GUILD_ID, NoModel, play, replay_file
from adapters.replay.report import Report
from models.errors import InputError

_FROM_THE_MODEL = ("emoji", "candidates", "text")


def run_replay(
    config: Config, path: Path, seed: int, guild_id: int | None, *, use_model: bool, as_json: bool
) -> None:
    if guild_id is not None and guild_id not in config.file.guilds:
        raise InputError(f"The settings file has no [guilds.{guild_id}]. Check --guild.")
    file = replay_file(config.file, guild_id)
    report = Report(sys.stdout, file.resolve(GUILD_ID, {}))
    hidden = [*(() if use_model else _FROM_THE_MODEL)]
    hidden += ["heard"] if as_json and not config.host.log_text else []

    def show(event: event_log.Event) -> None:
        for field in hidden:
            event.pop(field, None)
        if as_json:
            sys.stdout.buffer.write(json_line(event))
        else:
            report(event)

    with event_log.listening(show):
        if use_model:
            from adapters.llm.factory import open_models

            sum(1 for _ in read_chat_log(path))  # a bad line is found before minutes are spent
            play(
                report.counting(read_chat_log(path)), file, open_models(config.host, "small"), seed
            )
        else:
            play(report.counting(read_chat_log(path)), file, Models(NoModel()), seed)
    if not as_json:
        report.finish()
