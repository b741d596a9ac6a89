"""The texts that the weights are taught and scored on. None is from a recording or from an MCP server.

Languages come from the translation catalogues of ordinary packages, and code from their sources.
"""

import base64
import collections
import csv
import functools
import gettext
import json
import os
import random
import re
import subprocess
import sys
import unicodedata
import uuid
import zlib
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from counter import DATA, Record, ask, read_lines

PACKAGES = ["django==6.1.4", "wagtail==8.1.1", "sphinx==9.1.1"]
# Its catalogues are only scored on, and so is one message in five of the others.
UNTAUGHT = "sphinx"
LINE_NUMBERS = ["{line}"] * 4 + [
    "{n:6}\t{line}",
    "{n:6}→{line}",
    "{n}\t{line}",
    "{n}: {line}",
    "{n:4} | {line}",
]
SOURCE_FILES = {"py": 140, "js": 40, "html": 30, "css": 10, "txt": 10}


@functools.cache
def packages() -> Path:
    folder = Path(os.environ["PEERS"]) / "text" / "+".join(PACKAGES)
    if not folder.exists():
        install = ["install", "-q", "--root-user-action", "ignore", "--no-deps", "--no-compile", "--target"]
        subprocess.run([sys.executable, "-m", "pip", *install, folder, *PACKAGES], check=True)
    return folder


@functools.cache
def messages(taught: bool) -> dict[str, list[str]]:
    """Each language's messages, in a fixed order that mixes their sources."""
    found = collections.defaultdict(set)
    for path in packages().rglob("*.mo"):
        try:
            with path.open("rb") as file:
                catalogue = gettext.GNUTranslations(file)._catalog
        except ValueError:
            continue  # A few have a rule for plurals that does not parse.
        is_untaught = path.is_relative_to(packages() / UNTAUGHT)
        for original, message in catalogue.items():
            if original and taught != (is_untaught or zlib.crc32(str(original).encode()) % 5 == 0):
                found[re.split("[_@]", path.parts[-3])[0]].add(message)
                found["en"].add(original if isinstance(original, str) else original[0])
    return {
        language: sorted(own, key=lambda message: (zlib.crc32(message.encode()), message))
        for language, own in sorted(found.items())
    }


def languages(taught: bool, length: int, most: int) -> dict[str, list[str]]:
    """For each language, at most so many passages of about this many characters."""
    rng, passages = random.Random(0), collections.defaultdict(list)
    for language, own in messages(taught).items():
        passage = ""
        for message in own:
            passage += rng.choice("  \n") + message
            if len(passage) > length and len(passages[language]) < most:
                passages[language].append(passage.strip())
                passage = ""
    return passages


def code(rng: random.Random) -> Iterator[str]:
    """Files as an agent's tools return them: plain, with line numbers, or inside JSON."""
    for ending, number in SOURCE_FILES.items():
        paths = [
            path for path in sorted(packages().glob(f"django/**/*.{ending}")) if path.stat().st_size > 1500
        ]
        for path in rng.sample(paths, min(number, len(paths))):
            text = path.read_text(encoding="utf-8")[:3000].replace(
                "    ", rng.choice(["    ", "    ", "  ", "\t"])
            )
            form, first = rng.choice(LINE_NUMBERS), rng.choice([1, 1, rng.randrange(2000)])
            lines = [form.format(n=n, line=line) for n, line in enumerate(text.split("\n"), first)]
            text = rng.choice(["\n"] * 15 + ["\r\n"]).join(lines)
            yield json.dumps(text, ensure_ascii=False) if rng.random() < 0.15 else text


def prose() -> Iterator[str]:
    """English sentences from docstrings, whose uncommon words the catalogues lack."""
    for path in sorted(packages().rglob("*.py")):
        for docstring in re.findall(r'"""(.*?)"""', path.read_text(encoding="utf-8"), flags=re.DOTALL):
            yield from re.findall(r"[A-Z][\w ,'()-]{30,160}[.?]", " ".join(docstring.split()))


def rows(rng: random.Random) -> Iterator[str]:
    """Ids, dates and amounts, which fill real results."""
    for number in range(30):
        made_up = [
            {
                "id": str(uuid.UUID(bytes=rng.randbytes(16))) if number % 2 else rng.randrange(10**9),
                "at": datetime.fromtimestamp(rng.randrange(2**31), UTC).isoformat(),
                "totals": {
                    "amount": round(rng.uniform(0, 10 ** rng.randrange(6)), 2),
                    "paid": rng.random() < 0.5,
                },
                "cursor": base64.b64encode(rng.randbytes(rng.randrange(24))).decode(),
            }
            for _ in range(10)
        ]
        yield json.dumps(made_up, indent=number % 3 * 2 or None)


def characters(first: int, end: int) -> list[str]:
    return [chr(code) for code in range(first, end) if unicodedata.category(chr(code))[0] != "C"]


def signs(rng: random.Random) -> Iterator[str]:
    """Emoji and symbols among words, runs of one character, and a little of every script in Unicode."""
    emoji = characters(0x1F300, 0x1F650) + characters(0x1F680, 0x1F6C6) + characters(0x1F90C, 0x1FA00)
    symbols = characters(0x2190, 0x2200) + characters(0x2500, 0x27C0) + list("“”‘’–—…•·°×€£©®™") * 20
    flags = characters(0x1F1E6, 0x1F200)
    words = [word for message in messages(True)["en"] for word in message.split()]
    for _ in range(600):
        one, other, symbol = rng.choice(emoji), rng.choice(emoji), rng.choice(symbols)
        forms = [one, one, one + other, f"{one}\u200d{other}", "".join(rng.sample(flags, 2))]
        sign = rng.choice([*forms, symbol, symbol, symbol, symbol + "\ufe0f"])
        before, after = (" ".join(rng.sample(words, rng.randrange(4))) for _ in range(2))
        yield f"{before}{rng.choice(['', ' ', ' ', '\n'])}{sign} {after}".strip()
    yield from (f"a{run * length}b" for run in " \t\n-=.a─" for length in range(2, 400, 9))
    for first in range(0x80, 0x20080, 0x80):
        block = characters(first, first + 0x80)
        # The catalogues have Chinese and Korean as they are really written.
        if block and not 0x3400 <= first < 0xD800:
            yield from (" ".join("".join(rng.choices(block, k=4)) for _ in range(2)) for _ in range(4))


def requests() -> list[Record]:
    cases = [case for path in sorted(DATA.glob("bfcl/*.jsonl")) for case in read_lines(path)]
    asked = [{"messages": case["question"][0], "tools": case["function"]} for case in cases]
    return asked + [json.loads(path.read_bytes()) for path in sorted(DATA.glob("bfcl/functions/*"))]


def cut(text: str) -> list[str]:
    """The text in pieces of a few words, which tell the traits apart better than long ones do."""
    found = re.findall(r".{40,}?\w(?= \S)|.{120,}?\n(?=\S)|.+", text, flags=re.DOTALL)
    return [piece for piece in found if piece.strip() and len(piece) < 3000]


def lessons(models: list[str]) -> list[str]:
    """Everything that one vocabulary is taught on. Tools are rendered as they are for these models."""
    rng = random.Random(0)
    translated = [passage for own in languages(True, 60, 250).values() for passage in own]
    texts = [*code(rng), *rows(rng), *signs(rng), *messages(True)["en"], *prose()]
    texts += [text.upper() for text in translated[::60]] + [json.dumps(text) for text in translated[::80]]
    for path in sorted(DATA.glob("openapi/*")):
        texts.append(path.read_text(encoding="utf-8")[:100_000])
    with (DATA / "toole/checks.csv").open(encoding="utf-8", newline="") as table:
        texts += [cell for cells in csv.reader(table) for cell in cells]
    asked = [{"request": request, "model": model} for request in requests() for model in models]
    asked += [
        {"request": path.read_text(encoding="utf-8"), "model": model}
        for path in sorted(DATA.glob("openapi/*"))
        for model in models
    ]
    texts += [text for rendered in ask("renderings", asked) if rendered for text in rendered["texts"]]
    return sorted({*translated, *(piece for text in texts for piece in cut(text))})
