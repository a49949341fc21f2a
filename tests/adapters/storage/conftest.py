import pytest

from adapters.storage.database import parse_url, sqlite_url


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    if request.param == "sqlite":
        return sqlite_url(tmp_path)
    return parse_url(request.getfixturevalue("postgres").new_database())
