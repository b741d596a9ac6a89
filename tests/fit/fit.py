"""Writes the token counter's weights and `fitted.json`, and prints the tables of `docs/tokens.md`.

Run it with `./x fit`.
"""

import collections
import json
import math
import sys
import zlib
from collections.abc import Callable, Hashable

import numpy as np
import peers
import weights
from counter import DATA, FITTED, Record, ask, ask_about, row, spread
from scipy import optimize, sparse

FOLDS = 5
# Each provider's last recorded generation, and a model of the one before.
GENERATIONS = {
    "Anthropic": ("Claude from 4.7", "claude-sonnet-4-6"),
    "OpenAI": ("GPT-5", "gpt-4o"),
    "Google": ("Gemini 3", "gemini-2.5-flash"),
    "Amazon": ("Nova 2", "amazon.nova-lite-v1:0"),
}
PROVIDERS = {"Claude": "Anthropic", "GPT": "OpenAI", "Gemini": "Google", "Nova": "Amazon"}


def by[Key: Hashable](key: Callable[[Record], Key], records: list[Record]) -> dict[Key, list[Record]]:
    groups = collections.defaultdict(list)
    for record in records:
        groups[key(record)].append(record)
    return dict(sorted(groups.items()))


def load() -> list[Record]:
    """The recordings of known families. Those that share a tool share a fold; the rest go by their source."""
    [records] = ask("recordings", [None])
    for record, rendered in zip(records, ask_about("renderings", records), strict=True):
        record.update(rendered, group=rendered["has_tools"] and record.get("tool_group") or record["source"])
        record["provider"] = PROVIDERS.get(record["family"].replace("-", " ").split()[0])
        record["fold"] = zlib.crc32(record["group"].encode()) % FOLDS
    for record, count in zip(records, ask_about("counts", records), strict=True):
        record.update(text=count["total"], unfamiliar=count["unfamiliar"], caveat=count["caveat"])
    return [record for record in records if record["provider"]]


def fixed_costs(records: list[Record], of_text: list[int]) -> dict[str, int]:
    """Whole numbers of least absolute error. A tool set that was recorded often counts for less each time."""
    seen = collections.Counter(name for record in records for name in record["charges"])
    # A cost that only one recording has would explain that recording and nothing else.
    names = sorted(name for name, count in seen.items() if count > 1)
    times = np.array([[record["charges"].get(name, 0) for name in names] for record in records], float)
    rest = np.array([record["input_tokens"] for record in records]) - of_text
    sizes = collections.Counter(record["group"] for record in records)
    care = [sizes[record["group"]] ** -0.5 * 1000 / max(record["input_tokens"], 50) for record in records]
    slack = sparse.identity(len(records))
    solved = optimize.linprog(
        np.r_[np.full(2 * len(names), 0.05), care, care],
        A_eq=sparse.hstack([times, -times, slack, -slack]),
        b_eq=rest,
    ).x
    costs = (solved[: len(names)] - solved[len(names) : 2 * len(names)]).round()
    return {name: int(cost) for name, cost in zip(names, costs, strict=True) if cost}


def whole(records: list[Record]) -> list[Record]:
    """Those whose total is not just a lower bound."""
    return [record for record in records if not record["caveat"]]


def fit(records: list[Record]) -> Record:
    return {
        family: {"costs": fixed_costs(own, [record["text"] for record in own])}
        for family, own in by(lambda record: record["family"], whole(records)).items()
    }


def count_unseen(records: list[Record], fitted: Record) -> None:
    """Counts each record with costs that were fitted without its fold.

    A cost that no other fold has, as for a feature that one library recorded, stays as it was fitted to all.
    """
    for fold, unseen in by(lambda record: record["fold"], records).items():
        seen = whole([record for record in records if record["fold"] != fold])
        charged = collections.Counter((one["family"], name) for one in seen for name in one["charges"])
        without = fit(seen)
        for family, own in fitted.items():
            unique = {name: cost for name, cost in own["costs"].items() if charged[family, name] < 2}
            without.setdefault(family, {"costs": {}})["costs"].update(unique)
        for record, count in zip(unseen, ask_about("counts", unseen, without), strict=True):
            record["ours"] = count["total"]


def error(records: list[Record], counter: str = "ours") -> list[float]:
    return spread([own[counter] / own["input_tokens"] - 1 for own in records if own[counter] is not None])


def mcp_tools() -> dict[str, list[Record]]:
    """For each taught family, the tools of real MCP servers, each as a record whose count is the teacher's."""
    lists = [json.loads(path.read_bytes())["tools"] for path in sorted(DATA.glob("tools/mcp-*.json"))]
    found = {}
    for teacher in weights.TEACHERS.values():
        for model in teacher.models:
            asked = [{"request": tool, "model": model} for tools in lists for tool in tools]
            pairs = list(zip(ask("renderings", asked), ask("counts", asked), strict=True))
            found[pairs[0][0]["family"]] = records = [
                {
                    "input_tokens": sum(map(teacher.count, rendered["texts"])) + rendered["specials"],
                    "ours": count["tools"],
                    "unfamiliar": count["unfamiliar"],
                }
                for rendered, count in pairs
            ]
            row(model, len(records), error(records))
    return found


def stated_error(records: list[Record], taught: list[Record], doubt: list[float]) -> Record:
    """What the counter is to say of a family's requests, so that 95 in 100 of each set are within it."""

    def unexplained(record: Record) -> float:
        return max(abs(record["ours"] - record["input_tokens"]) - doubt[1] / 100 * record["unfamiliar"], 0)

    def most(errors: list[float], percentile: int = 95) -> float:
        return float(np.percentile(errors, percentile)) if errors else 0

    sets = by(lambda record: record["set"], records)
    added = sets.pop("added tools", [])
    with_tools = [[record for record in own if record["has_tools"]] for own in sets.values()] + [taught]
    share = max(most([unexplained(record) / record["ours"] for record in own]) for own in with_tools)

    def beyond(own: list[Record]) -> list[float]:
        return [unexplained(one) * (unexplained(one) > share * one["ours"]) for one in own]

    # A set has too few requests without tools for a 95th percentile of its own.
    plain = [beyond([record for record in own if not record["has_tools"]]) for own in sets.values()]
    slack = max(1, most([tokens for own in plain for tokens in own]), *(most(own, 91) for own in plain))
    median = error([record for record in records if record["has_tools"]])[0]
    return {
        "error": [median, max(median, math.ceil(1000 * share) / 10)],
        "slack": math.ceil(slack),
        "addedToolsSlack": math.ceil(most(beyond(added))),
        "unfamiliarError": doubt,
    }


def state_errors(fitted: Record, records: list[Record]) -> None:
    doubts, taught = weights.unfamiliar_errors(), mcp_tools()
    for provider, (newest, older) in GENERATIONS.items():
        new = [record for record in records if record["family"].startswith(newest) and record["has_tools"]]
        as_older = ask_about("counts", [{**record, "model": older} for record in new], fitted)
        wide = error([{**one, "ours": count["total"]} for one, count in zip(new, as_older, strict=True)])
        families = by(lambda one: one["family"], [one for one in records if one["provider"] == provider])
        for name, own in families.items():
            vocabulary, tooled = own[0]["vocabulary"], [record for record in own if record["has_tools"]]
            doubt = doubts.get("borrowed" if own[0]["borrows_vocabulary"] else vocabulary, [0, 0])
            stated = stated_error(own, taught.get(name, []), doubt)
            stated["unmeasuredError"] = np.maximum(wide, stated["error"]).tolist()
            fitted[name]["doubt"] = {**stated, "measured": sorted({record["plain_id"] for record in tooled})}
            row(name, len(tooled), error(tooled), stated["error"][1], doubt[1], stated["unmeasuredError"])


def score_sets(records: list[Record]) -> None:
    def label(record: Record) -> tuple[str, str, str]:
        kind = "at least" if record["caveat"] else "with tools" if record["has_tools"] else "without tools"
        return record["set"], record["provider"], kind

    for labels, own in by(label, records).items():
        row(*labels, len(own), error(own))
    agents = [
        record for record in records if record["set"] == "agents" and len(record["chat"].get("tools", [])) > 7
    ]
    row("agents with eight tools or more, at least or not", len(agents), error(agents))


def against_peers(records: list[Record]) -> None:
    tooled = [record for record in records if record["set"] == "exchanges" and record["has_tools"]]
    chats = [(record["plain_id"], record["chat"]) for record in tooled]
    for record, theirs in zip(tooled, peers.by_ai_tokenizer(chats), strict=True):
        record.update({"ai-tokenizer": theirs, "litellm": peers.by_litellm(record["model"], record["chat"])})
    for provider, own in by(lambda record: record["provider"], tooled).items():
        row(provider, len(own), error(own), error(own, "litellm"), error(own, "ai-tokenizer"))
    failed = {peer: sum(record[peer] is None for record in tooled) for peer in ("litellm", "ai-tokenizer")}
    print("Left out, because the peer failed:", failed)


def fit_costs() -> list[Record]:
    records = load()
    fitted = fit(records)
    count_unseen(records, fitted)
    state_errors(fitted, whole(records))
    (FITTED / "fitted.json").write_text(json.dumps(fitted), encoding="utf-8")
    score_sets(records)
    return records


def main() -> None:
    if not DATA.exists():
        sys.exit("This reads ../shared/data, which is absent.")
    weights.teach()
    against_peers(fit_costs())


if __name__ == "__main__":
    main()
