"""A running `pick` command, as a user's script would drive it. The benchmarks use it too."""

import subprocess
import tempfile
import threading
from contextlib import contextmanager

from tests.scene import GUILDMATE, clean_environment


@contextmanager
def picking(*options):
    """Yields a function from messages, which are all sent at once, to their emoji."""
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(
            [*GUILDMATE, "pick", *map(str, options)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            cwd=folder,
            env=clean_environment(),
        ) as process,
    ):

        def send(texts):
            process.stdin.write("".join(f"{' '.join(text.split())}\n" for text in texts))
            process.stdin.flush()

        def pick(*texts):
            threading.Thread(target=send, args=(texts,)).start()  # or both pipes could fill
            lines = [process.stdout.readline() for _ in texts]
            assert all(lines), "pick ended early"
            return [line.strip() for line in lines]

        pick("warming up")
        yield pick
