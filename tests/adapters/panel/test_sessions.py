import os

from adapters.panel.sessions import FOLDER, MAX_SESSIONS, Sessions


def test_a_session_outlives_a_restart_but_not_its_token_or_thirty_days(tmp_path):
    cookie = Sessions(tmp_path, b"one").begin()
    assert Sessions(tmp_path, b"one").is_open(cookie)
    assert not Sessions(tmp_path, b"two").is_open(cookie)
    (file,) = (tmp_path / FOLDER).iterdir()
    assert cookie not in file.name
    os.utime(file, (0, file.stat().st_mtime - 31 * 86400))
    assert not Sessions(tmp_path, b"one").is_open(cookie)


def test_the_number_of_sessions_is_bounded(tmp_path):
    sessions = Sessions(tmp_path, b"one")
    cookies = [sessions.begin() for _ in range(MAX_SESSIONS + 5)]
    assert sum(map(sessions.is_open, cookies)) == MAX_SESSIONS
    assert sessions.is_open(cookies[-1])
