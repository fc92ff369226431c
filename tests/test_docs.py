"""The manual's examples run as written, and its reference matches the program."""

import json
import os
import re
import shlex
import shutil
import subprocess
import time
from pathlib import Path

import pytest
from support import COMMAND, ROOT, run

from compactor.llm.catalogue import _row

USAGE = (ROOT / "docs" / "usage.md").read_text(encoding="utf-8")
PYTHON = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
SECTIONS = dict(re.findall(r"(?ms)^#+ (.*?)\n(.*?)(?=^#+ |\Z)", USAGE))
RUN_BELOW = {
    "Using the command",
    "What was lost",
    "Searching the original",
    "With jq",
    "With find and xargs",
    "A nightly job that skips live sessions",
    "An agent loop",
}
AGENT = """jq '.messages += [{role: "assistant", content: "Step done."}]' "$1" > step.tmp && mv step.tmp "$1\""""


def examples(text, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text)


@pytest.fixture
def shell(samples, tmp_path):
    """Runs a section's example in a folder with the sample chats, and another copy in `chats/`."""
    if os.name != "posix" or not all(map(shutil.which, ("bash", "jq"))):
        pytest.skip("the recipes need bash and jq")
    shutil.copytree(samples, tmp_path / "copy").rename(samples / "chats")
    programs = tmp_path / "bin"
    programs.mkdir()
    for name, script in (("compact", f'exec {shlex.join(COMMAND)} "$@"'), ("agent", AGENT)):
        (programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (programs / name).chmod(0o755)

    def run_section(title):
        (script,) = examples(SECTIONS[title], "sh")
        env = {**os.environ, "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"}
        command = ["bash", "-eo", "pipefail", "-c", script]
        done = subprocess.run(command, cwd=samples, env=env, capture_output=True, encoding="utf-8", timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run_section


def test_the_option_reference_lists_what_help_does_in_its_order():
    in_help = re.findall(r"(?m)^ {2,6}((?:-\w, )?--[\w-]+(?: [A-Z]+\b)?)", run("--help").out)
    assert len(in_help) > 20 and re.findall(r"(?m)^\| `(-[^`]+)` \|", SECTIONS["Options"]) == in_help


def test_every_json_key_is_documented(samples):
    assert all(f"`{key}`" in SECTIONS["Output"] for key in run(samples / "billing.json", "--json").report)


def test_no_shell_example_goes_untested():
    assert {title for title, text in SECTIONS.items() if examples(text, "sh")} == RUN_BELOW


def test_the_opening_examples(shell, samples):
    shell("Using the command")
    assert len(list((samples / "small").iterdir())) == len(list((samples / "chats").iterdir()))
    assert "# Chat Summary" in (samples / "small.json").read_text(encoding="utf-8")


def test_the_lost_examples(shell):
    assert re.search(r'(?s)^statements: kept.*\npaths\t#\d+.*"total": \d+', shell("What was lost"))


def test_the_search_examples(shell):
    assert re.search(r"(?s)^#\d+ .*pg_trgm.*\n\d+\n$", shell("Searching the original"))


def test_the_jq_recipe(shell, samples):
    run(samples / "chats" / "support.json")
    *summary, saved = shell("With jq").splitlines()
    assert "# Chat Summary" in summary and int(saved) > 10_000


def test_the_xargs_recipe(shell, samples):
    written = shell("With find and xargs").split()
    assert written and all(path.startswith("small/") and (samples / path).is_file() for path in written)


def test_the_nightly_recipe_takes_only_big_idle_sessions(shell):
    project = Path.home() / ".claude" / "projects" / "shop"
    project.mkdir(parents=True)
    for name, repeats, idle_hours in (("big", 150_000, 3), ("live", 150_000, 0), ("small", 10, 3)):
        result = {"type": "tool_result", "tool_use_id": "1", "content": " ok" * repeats}
        contents = ["Run the checks.", [result]]
        lines = [
            {"type": "user", "uuid": str(number), "sessionId": name, "message": {"role": "user", "content": content}}
            for number, content in enumerate(contents)
        ]
        path = project / f"{name}.jsonl"
        path.write_text("".join(json.dumps(line) + "\n" for line in lines))
        os.utime(path, (time.time() - idle_hours * 3600,) * 2)
    shell("A nightly job that skips live sessions")
    reports = map(json.loads, (Path.home() / "compact.log").read_text().splitlines())
    assert {Path(r["source"]).stem: r["status"] for r in reports} == {"big": "written", "small": "skipped"}


def test_the_agent_loop_recipe(shell, samples):
    assert "visibility_timeout" in shell("An agent loop")
    (result,) = samples.glob("billing_*.json")
    assert result.read_text(encoding="utf-8").count("Step done.") == 3


def test_the_python_examples(samples, monkeypatch):
    monkeypatch.chdir(samples)
    names = {}
    for example in examples(PYTHON, "python"):
        exec(example, names)
    assert {"result", "outcome", "memory"} <= names.keys()


def test_the_readmes_example_lines_are_in_the_real_result():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    (example,) = examples(readme, "markdown")
    summary = json.loads(run(ROOT / "sample_chats" / "billing.json", "-o", "-").out)["messages"][0]["content"]
    assert [line for line in example.splitlines() if line not in summary] == []


def test_the_models_named_are_current():
    pages = [(ROOT / name).read_text(encoding="utf-8") for name in ("README.md", "docs/models.md")]
    names = set(re.findall(r"-m (\w+/[a-z][\w.-]+)", " ".join([*pages, run("--help").out])))
    assert names and [name for name in names if not _row(name) or "deprecation_date" in _row(name)] == []


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", ROOT / "CHANGELOG.md", *(ROOT / "docs").glob("*.md")]:
        for target, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text(encoding="utf-8")):
            text = (page.parent / target if target else page).read_text(encoding="utf-8")
            headings = {re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in re.findall(r"(?m)^#+ (.*)", text)}
            assert not anchor or anchor in headings, (page.name, target, anchor)
