import pytest

from tests.standin import StandIn
from tests.standin.bare_client import BareClient


@pytest.fixture
def standin():
    with StandIn(rate_limits=False) as standin:
        yield standin


@pytest.fixture
def guild(standin):
    return standin.add_guild()


@pytest.fixture
def ana(guild):
    return guild.add_member("ana", nick="Ana")


@pytest.fixture
def client(standin, ana):
    with BareClient().running(standin) as client:
        client.next("ready")
        yield client
