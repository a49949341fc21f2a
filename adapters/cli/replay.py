"""`replay`: a chat log on a virtual clock."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace

from actors.inference.router import Models
from adapters.config.loading import Config
from adapters.logs import event_log
from adapters.logs.outcome_log import OutcomeLog
from adapters.replay.chat_log import LoggedMessage
from adapters.replay.player import REPLAY_ID, NoModel, Player, replay_file
from adapters.replay.report import ReplayReport
from models.errors import InputError

_FROM_THE_MODEL = ("emoji", "candidates", "text")


def run_replay(
    config: Config,
    read_log: Callable[[], Iterator[LoggedMessage]],
    seed: int,
    guild_id: int | None,
    *,
    use_model: bool,
    as_json: bool,
) -> None:
    if guild_id is not None and guild_id not in config.file.guilds:
        raise InputError(f"The settings file has no [guilds.{guild_id}]. Check --guild.")
    file, models = replay_file(config.file, guild_id), Models(NoModel())
    if use_model:
        from adapters.llm.factory import open_models

        sum(1 for _ in read_log())  # a bad line is found before minutes are spent
        models = replace(open_models(config.host, "small"), vision=None)
    player = Player(file, models, seed)
    if as_json:
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]
        event_log.configure(sys.stdout, now=player.now)
        hidden = (*(() if use_model else _FROM_THE_MODEL), "" if config.host.log_text else "heard")
        player.play(read_log(), OutcomeLog(hidden))
    else:
        event_log.configure()
        report = ReplayReport(sys.stdout, file.resolve(REPLAY_ID, {}), use_model)
        player.play(report.counting(read_log()), report)
        report.finish()
