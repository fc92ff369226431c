"""Fuzz the readers, the summary parser and the pipeline, guided by coverage.

    pip install atheris
    python tests/fuzz/run_atheris.py FOLDER -max_total_time=600

FOLDER keeps the inputs that it finds, and any that fails. Other arguments go to libFuzzer.
"""

import sys
from pathlib import Path

import atheris

TESTS = Path(__file__).parents[1]
sys.path += [str(TESTS), str(TESTS / "formats")]

with atheris.instrument_imports(include=["compactor"]):
    import targets

if __name__ == "__main__":
    folder = Path(sys.argv[1])
    (inputs := folder / "inputs").mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(targets.seeds()):
        (inputs / f"seed-{number}").write_bytes(seed)
    limits = ["-max_len=8192", "-timeout=20", "-rss_limit_mb=1500", f"-artifact_prefix={folder}/"]
    atheris.Setup([sys.argv[0], str(inputs), *limits, *sys.argv[2:]], targets.check)
    atheris.Fuzz()
