"""Runs a parser on damaged and oversized input, in a child process with capped time and memory."""

import multiprocessing
import random
import resource
import signal
import time
import traceback
from concurrent.futures import ProcessPoolExecutor

import psutil

from models.errors import InputError

_ODD_BYTES = [b"\0", b"\xff", b"\xef\xbb\xbf", b"\xed\xa0\x80", b"\r", b"9" * 5000, "🫖".encode()]


class OutOfTime(BaseException):
    """Not an Exception, so that a parser that skips what raises cannot swallow it."""


def mutations(samples, pieces=(), *, count, seed=0):
    """Each is a sample with a few parts cut out, repeated, or replaced by one of the pieces."""
    rng, pieces = random.Random(seed), [*pieces, *_ODD_BYTES]
    for _ in range(count):
        data = rng.choice(samples)
        for _ in range(rng.randint(1, 3)):
            start = rng.randrange(len(data) + 1)
            end = start + rng.choice((0, 0, 1, 2, 8, 40))
            piece = rng.choice(pieces)
            repeated = rng.choice((piece, data[start:end]))[:40] * rng.choice((2, 50, 2000))
            patch = rng.choice((b"", rng.randbytes(1), piece, piece, piece, repeated))
            data = data[:start] + patch + data[end:]
        yield data


def run_capped(parse, inputs, *, seconds=2.0, megabytes=200):
    """What `parse` gave for each input: its result, or its InputError.

    Any other exception fails the test, as does more CPU time for one input, or more added memory,
    than given. `parse` must be importable, and may assert on its own result.
    """
    # A fresh process, as forking one with threads can deadlock.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as child:
        return child.submit(_run_all, parse, list(inputs), seconds, megabytes).result()


def assert_read_or_refused(parse, inputs, **caps):
    refused = [isinstance(result, InputError) for result in run_capped(parse, inputs, **caps)]
    assert 0.03 < sum(refused) / len(refused) < 0.97, "the inputs reach too little of the parser"


def _run_all(parse, inputs, seconds, megabytes):
    def out_of_time(*_signal):
        raise OutOfTime(f"more than {seconds} s")

    signal.signal(signal.SIGPROF, out_of_time)
    # Twice the cap, so that a parser that swallows MemoryError still shows in the peak.
    _lower(resource.RLIMIT_AS, psutil.Process().memory_info().vms + (2 * megabytes << 20))
    results, start = [], _peak_megabytes()
    for number, data in enumerate(inputs):
        # The timer's handler waits for C code to return. This limit ends the process regardless.
        _lower(resource.RLIMIT_CPU, int(time.process_time() + seconds) + 3)
        signal.setitimer(signal.ITIMER_PROF, seconds)
        try:
            try:
                results.append(parse(data))
            except InputError as error:
                assert "\n" not in str(error), "a refusal is one line"
                results.append(InputError(str(error)))
            assert _peak_megabytes() - start <= megabytes, f"more than {megabytes} MB"
        except BaseException:
            shown = f"Input {number}, {len(data)} bytes: {data[:600]!r}"
            raise AssertionError(f"{shown}\n{traceback.format_exc(-4)}") from None
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    return results


def _lower(kind, limit):
    resource.setrlimit(kind, (limit, resource.getrlimit(kind)[1]))


def _peak_megabytes():
    # Not getrusage, whose peak starts at that of the parent process.
    with open("/proc/self/status") as status:  # noqa: PTH123
        return next(int(line.split()[1]) >> 10 for line in status if line.startswith("VmHWM"))
