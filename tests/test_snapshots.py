"""The sample chats' results, as a reader sees them. `RENEW_SNAPSHOTS=1 pytest` rewrites them; read the diff."""

import os

import pytest
from support import ROOT, SAMPLES, run

SNAPSHOTS = ROOT / "tests" / "snapshots"


@pytest.mark.parametrize("ratio", ["40", "20"])
@pytest.mark.parametrize(
    "name", ["billing.json", "qt_plugin.json", "search_migration.jsonl", "support.json", "viagem.json"]
)
def test_a_sample_gives_its_snapshot(name, ratio):
    result = run("-", "--to", "markdown", "--ratio", f"{ratio}%", stdin=(SAMPLES / name).read_bytes())
    snapshot = SNAPSHOTS / f"{name.partition('.')[0]}-{ratio}.md"
    if os.environ.get("RENEW_SNAPSHOTS"):
        snapshot.write_text(result.out, encoding="utf-8")
    assert result.code == 0 and result.out == snapshot.read_text(encoding="utf-8")
