"""`panel`: prints the link that signs a browser in."""

from adapters.config.host_settings import HostSettings
from adapters.panel.sign_in import TOKEN_FILE, chosen_token, panel_token, panel_url, sign_in_link
from models.errors import InputError


def run_panel(host: HostSettings, token_only: bool) -> None:
    # A token made here, in the wrong folder, would give a link that the running bot refuses.
    if not chosen_token(host) and not (host.data_dir / TOKEN_FILE).exists():
        raise InputError(
            f"There is no panel token in {host.data_dir} yet. Start the bot once, "
            "or give the --data-dir that it runs with."
        )
    if token_only:
        print(panel_token(host))
    elif host.panel_port == 0:
        raise InputError(
            "Port 0 takes any free port. Give --panel-port the one in the log's panel.listening."
        )
    else:
        print(sign_in_link(panel_url(host, host.panel_port), panel_token(host)))
