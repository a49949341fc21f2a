import pytest
from typer.testing import CliRunner

from adapters.cli import options
from adapters.cli.app import app
from adapters.config.host_settings import HostSettings


def test_every_shared_flag_is_a_host_setting():
    assert set(options.ALL) <= HostSettings.model_fields.keys()


@pytest.mark.parametrize(
    ("in_file", "flags", "expected"),
    [
        ("", [], False),
        ("", ["--direct-messages"], True),
        ("direct_messages = true", [], True),
        ("direct_messages = true", ["--no-direct-messages"], False),
    ],
)
def test_a_switch_wins_over_the_file_only_when_given(
    tmp_path, monkeypatch, in_file, flags, expected
):
    served = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("adapters.cli.serve.run_serve", served.append)
    (tmp_path / "guildmate.toml").write_text(in_file)
    assert CliRunner().invoke(app, ["serve", *flags]).exit_code == 0
    assert served[0].host.direct_messages is expected
