"""Toolroom's own counter, run through the ignored tests in the tokens crate's `fitting.rs`."""

import functools
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT.parent / "shared" / "data"
FITTED = ROOT / "src-tauri/crates/tokens/data"

type Record = dict[str, Any]


@functools.cache
def executable() -> str:
    command = ["cargo", "test", "-p", "toolroom-tokens", "--lib", "--no-run", "--message-format", "json"]
    output = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout
    built = (json.loads(line) for line in output.splitlines())
    return next(artifact["executable"] for artifact in built if artifact.get("executable"))


def ask(job: str, questions: list[Any], fitted: Record | None = None) -> list[Any]:
    """One answer for each question, with the weights as they are on disk and `fitted` for `fitted.json`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "in.jsonl").write_text("".join(json.dumps(question) + "\n" for question in questions))
        (folder / "fitted.json").write_text(json.dumps(fitted or {}))
        for weights in FITTED.glob("*.weights"):
            shutil.copy(weights, folder)
        command = [executable(), "--ignored", "--exact", f"fitting::{job}", "--nocapture"]
        subprocess.run(command, env={**os.environ, "FIT_FOLDER": name}, check=True, stdout=subprocess.DEVNULL)
        return read_lines(folder / "out.jsonl")


def ask_about(job: str, records: list[Record], fitted: Record | None = None) -> list[Record]:
    """The same for the request of each record."""
    return ask(
        job, [{key: record[key] for key in ("request", "dialect", "model")} for record in records], fitted
    )


def read_lines(path: Path) -> list[Any]:
    with path.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def spread(errors: list[float]) -> list[float]:
    """The median and the 95th percentile of some shares, in percent."""
    return (100 * np.percentile(np.abs(errors), [50, 95])).round(1).tolist()


def row(*cells: object) -> None:
    shown = (" / ".join(map(str, cell)) if isinstance(cell, list) else str(cell) for cell in cells)
    print("| " + " | ".join(shown) + " |")
