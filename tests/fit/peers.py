"""litellm and ai-tokenizer, given each request in the form that they take.

peers.py FILE    counts a Chat Completions request with litellm, as a whole process
"""

import json
import os
import subprocess
import sys
from pathlib import Path

os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"


def by_litellm(model: str, chat: dict) -> int | None:
    import litellm

    prefix = "gemini/" if model.startswith("gemini") else ""
    try:
        return litellm.token_counter(
            model=prefix + model,
            messages=chat["messages"],
            tools=chat.get("tools"),
            tool_choice=chat.get("tool_choice"),
        )
    except (ValueError, KeyError, TypeError, AttributeError):
        return None


def by_ai_tokenizer(requests: list[tuple[str, dict]]) -> list[int | None]:
    script = Path(__file__).with_name("ai-tokenizer.mjs")
    return json.loads(
        subprocess.run(
            ["node", script], input=json.dumps(requests), stdout=subprocess.PIPE, text=True, check=True
        ).stdout
    )


if __name__ == "__main__":
    print(by_litellm("claude-sonnet-4-5", json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))))
