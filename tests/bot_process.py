"""Runs the unmodified bot as its own process against the stand-in Discord."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from tests.standin.records import matches

RUN_PY = Path(__file__).parents[1] / "run.py"
TIMEOUT = 60


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class BotProcess:
    """`config` is the text of the settings file. A None in `env` unsets that variable.

    `log` holds the JSON lines of standard output, `other_output` the rest, and `stderr` that
    stream's text. Fields to look for may be values or predicates; an int matches an id's string.
    """

    def __init__(self, standin, data_dir, *args, config=None, env=None):
        self.log, self.other_output, self.stderr = [], [], ""
        self.panel_port = free_port()
        self._config = config or ""
        self._arguments = [
            *("--data-dir", data_dir),
            *("--discord-api", standin.api_url),
            *("--discord-gateway", standin.gateway_url),
            *("--panel-port", self.panel_port),
            *args,
        ]
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("GUILDMATE_")}
        wanted = inherited | {"DISCORD_TOKEN": standin.token} | (env or {})
        self._env = {name: str(value) for name, value in wanted.items() if value is not None}
        self._changed = threading.Condition()
        self._output_ended = False

    def __enter__(self):
        self._directory = tempfile.TemporaryDirectory(prefix="guildmate-")
        config = Path(self._directory.name, "guildmate.toml")
        config.write_text(self._config, encoding="utf-8")
        self.process = subprocess.Popen(
            [sys.executable, RUN_PY, "serve", "--config", config, *map(str, self._arguments)],
            cwd=self._directory.name,
            env=self._env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        )
        self.pid = self.process.pid
        self._readers = [
            threading.Thread(target=read, daemon=True)
            for read in (self._read_stdout, self._read_stderr)
        ]
        for reader in self._readers:
            reader.start()
        return self

    def __exit__(self, kind, error, traceback):
        # The whole group, so that no model process outlives a failed test.
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)
        self.wait()
        self._directory.cleanup()
        if error:
            error.add_note(self.describe())

    def events(self, event=None, *, after=0, **fields):
        wanted = {
            name: str(value) if name.endswith("_id") and isinstance(value, int) else value
            for name, value in fields.items()
        }
        if event:
            wanted = {"event": event} | wanted  # first, so that predicates see only such lines
        return [line for line in self.log[after:] if matches(line.get, wanted)]

    def wait_for(self, event, *, timeout=TIMEOUT, after=0, **fields):
        """The first such line from index `after` on. Fails at once if the bot has ended."""
        found = []

        def settled():
            nonlocal after
            found.extend(self.events(event, after=after, **fields))
            after = max(after, len(self.log))
            return found or self._output_ended

        with self._changed:
            self._changed.wait_for(settled, timeout)
        why = "before it ended" if self._output_ended else f"within {timeout} s"
        assert found, f"The bot logged no {event} with {fields} {why}."
        return found[0]

    def wait(self, timeout=TIMEOUT):
        """The exit status, once the process has ended and its output has been read."""
        status = self.process.wait(timeout)
        for reader in self._readers:
            reader.join(2)  # an orphan may hold the pipes open
        return status

    def stop(self, signal=signal.SIGTERM, timeout=TIMEOUT):
        self.process.send_signal(signal)
        return self.wait(timeout)

    def kill(self):
        """Kills the bot alone, so that a test can see what becomes of its children."""
        return self.stop(signal.SIGKILL)

    def describe(self):
        log = [json.dumps(line, ensure_ascii=False) for line in self.log[-30:]]
        return "\n".join(
            ["The bot's last output:", *log, *self.other_output[-10:], self.stderr[-4000:]]
        )

    def _read_stdout(self):
        with self.process.stdout as lines:
            for line in lines:
                try:
                    record = json.loads(line)
                except ValueError:
                    record = None
                with self._changed:
                    if isinstance(record, dict):
                        self.log.append(record)
                    else:
                        self.other_output.append(line.rstrip("\n"))
                    self._changed.notify_all()
        with self._changed:
            self._output_ended = True
            self._changed.notify_all()

    def _read_stderr(self):
        with self.process.stderr as lines:
            for line in lines:
                self.stderr += line
