"""Every app that takes a hook."""

from compactor.errors import UsageError
from compactor.hosts.claude_host import ClaudeHost
from compactor.hosts.codex_host import CodexHost
from compactor.hosts.host import Host
from compactor.hosts.pi_host import PiHost

HOSTS: dict[str, Host] = {host.name: host for host in (ClaudeHost(), CodexHost(), PiHost())}


def find_host(name: str, *, replace: bool = False) -> Host:
    if not (host := HOSTS.get(name.lower())):
        raise UsageError(f"unknown host {name!r}; choose from {', '.join(HOSTS)}")
    if replace and not host.can_replace:
        raise UsageError(f"{host.title} lets nothing replace its summary; leave out --replace")
    return host
