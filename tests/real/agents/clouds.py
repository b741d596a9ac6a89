"""Asks one question through each client named on the command line, and prints each call that comes back."""

import json
import sys
from typing import Any

QUESTION = "When is high tide at Hull?"
MESSAGES = [{"role": "user", "content": QUESTION}]
TO_CLAUDE = {"max_tokens": 100, "messages": MESSAGES}
ON_BEDROCK = "us.anthropic.claude-opus-5-v1:0"


def ask_claude(client: Any, model: str) -> str:
    whole = client.messages.create(model=model, **TO_CLAUDE)
    with client.messages.stream(model=model, **TO_CLAUDE) as events:
        assert events.get_final_message().content[-1].input == whole.content[-1].input
    return whole.content[-1].name


def module() -> str:
    import openai

    message = openai.chat.completions.create(model="gpt-5", messages=MESSAGES).choices[0].message
    return message.tool_calls[0].function.name


def langchain_azure() -> str:
    from langchain_openai import AzureChatOpenAI

    return AzureChatOpenAI(azure_deployment="gpt-5").invoke(QUESTION).tool_calls[0]["name"]


def bedrock() -> str:
    from anthropic import AnthropicBedrock

    return ask_claude(AnthropicBedrock(aws_access_key="own", aws_secret_key="own"), ON_BEDROCK)


def mantle() -> str:
    from anthropic import AnthropicBedrockMantle

    return ask_claude(AnthropicBedrockMantle(), "claude-opus-5")


def vertex() -> str:
    from anthropic import AnthropicVertex

    return ask_claude(AnthropicVertex(region="global", project_id="p", access_token="own"), "claude-opus-5")


def foundry() -> str:
    from anthropic import AnthropicFoundry

    return ask_claude(AnthropicFoundry(), "claude-opus-5")


def boto3() -> str:
    import boto3

    client = boto3.client("bedrock-runtime")
    try:
        client.invoke_model(
            modelId=ON_BEDROCK, body=json.dumps({"messages": [{"role": "user", "content": "?"}]})
        )
    except client.exceptions.ValidationException as refusal:
        assert "Toolroom" in str(refusal)
    reply = client.converse(modelId=ON_BEDROCK, messages=[{"role": "user", "content": [{"text": QUESTION}]}])
    return reply["output"]["message"]["content"][-1]["toolUse"]["name"]


for name in sys.argv[1:]:
    print(globals()[name](), flush=True)
