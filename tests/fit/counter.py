"""Toolroom's own counter, run through the ignored tests in the core's `tokens/fitting.rs`."""

import functools
import json
import os
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT.parent / "shared" / "data"


@functools.cache
def executable() -> str:
    command = "cargo test --workspace --no-run --message-format json".split()
    lines = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout.splitlines()
    built = (json.loads(line) for line in lines)
    return next(a["executable"] for a in built if a.get("executable") and a["target"]["name"] == "toolroom_core")


def ask(job: str, questions: list, fitted: dict | None = None) -> list:
    """One answer for each question. `fitted` stands in for the built-in figures."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "in.jsonl").write_text("".join(json.dumps(question) + "\n" for question in questions))
        (folder / "fitted.json").write_text(json.dumps(fitted or {"families": {}, "weights": {}}))
        env = {**os.environ, "FIT_FOLDER": name, "FITTED": str(folder / "fitted.json")}
        command = [executable(), "--ignored", "--exact", f"tokens::fitting::{job}"]
        subprocess.run(command, env=env, check=True, stdout=subprocess.DEVNULL)
        return read_lines(folder / "out.jsonl")


def read_lines(path: Path) -> list:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]
