"""One tool cycle through each SDK named on the command line. It prints each final answer on a line."""

import asyncio
import json
import sys

QUESTION = "When is high tide at Hull?"
SCHEMA = {"type": "object", "properties": {"port": {"type": "string"}}, "required": ["port"]}
TOOL = {"name": "get_tide", "description": "The next high tide at a port."}
# OpenAI Agents keeps one client, whose connections belong to the loop that opened them.
LOOP = asyncio.new_event_loop()


def get_tide(port: str) -> str:
    """The next high tide at a port."""
    return f"At six in {port}."


def chat(stream):
    import openai

    client, messages = openai.OpenAI(), [{"role": "user", "content": QUESTION}]
    tools = [{"type": "function", "function": {**TOOL, "parameters": SCHEMA}}]
    for _ in range(3):
        request = {"model": "gpt-5", "tools": tools, "messages": messages}
        if stream:
            with client.chat.completions.stream(**request) as events:
                message = events.get_final_completion().choices[0].message
        else:
            message = client.chat.completions.create(**request).choices[0].message
        if not message.tool_calls:
            return message.content
        messages.append(message)
        for call in message.tool_calls:
            result = get_tide(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})


def responses(stream):
    import openai

    def create(**request):
        request |= {"model": "gpt-5", "tools": [{"type": "function", **TOOL, "parameters": SCHEMA}]}
        if not stream:
            return openai.OpenAI().responses.create(**request)
        with openai.OpenAI().responses.stream(**request) as events:
            return events.get_final_response()

    first = create(input=QUESTION)
    call = first.output[-1]
    result = {
        "type": "function_call_output",
        "call_id": call.call_id,
        "output": get_tide(**json.loads(call.arguments)),
    }
    return create(previous_response_id=first.id, input=[result]).output_text


def anthropic(stream):
    import anthropic

    client = anthropic.Anthropic()

    def create(messages):
        request = {"model": "claude-opus-5", "max_tokens": 100, "tools": [{**TOOL, "input_schema": SCHEMA}]}
        if not stream:
            return client.messages.create(messages=messages, **request)
        with client.messages.stream(messages=messages, **request) as events:
            return events.get_final_message()

    messages = [{"role": "user", "content": QUESTION}]
    content = create(messages).content
    result = {"type": "tool_result", "tool_use_id": content[-1].id, "content": get_tide(**content[-1].input)}
    return (
        create([*messages, {"role": "assistant", "content": content}, {"role": "user", "content": [result]}])
        .content[0]
        .text
    )


def runner(stream):
    import anthropic

    request = {"model": "claude-opus-5", "max_tokens": 100, "tools": [anthropic.beta_tool(get_tide)]}
    messages = [{"role": "user", "content": QUESTION}]
    running = anthropic.Anthropic().beta.messages.tool_runner(messages=messages, stream=stream, **request)
    return running.until_done().content[0].text


def generate(stream):
    from google import genai
    from google.genai import types

    client = genai.Client()
    tools = [{"function_declarations": [{**TOOL, "parameters_json_schema": SCHEMA}]}]
    session = client.chats.create(model="gemini-3-flash", config={"tools": tools})

    def send(message):
        return list(session.send_message_stream(message))[-1] if stream else session.send_message(message)

    call = send(QUESTION).function_calls[0]
    return send(
        types.Part.from_function_response(name=call.name, response={"output": get_tide(**call.args)})
    ).text


def interactions(stream):
    from google import genai

    client = genai.Client()
    request = {"model": "gemini-3-flash", "tools": [{"type": "function", **TOOL, "parameters": SCHEMA}]}
    first = client.interactions.create(input=QUESTION, **request)
    call = first.steps[-1]
    result = {
        "type": "function_result",
        "call_id": call.id,
        "name": call.name,
        "result": get_tide(**call.arguments),
    }
    second = client.interactions.create(
        previous_interaction_id=first.id, input=[result], stream=stream, **request
    )
    if stream:
        return "".join(event.delta.text for event in second if event.event_type == "step.delta")
    return second.steps[-1].content[0].text


def agents(stream):
    from agents import Agent, Runner, function_tool

    agent = Agent(name="Harbour", model="gpt-5", tools=[function_tool(get_tide)])

    async def run():
        if not stream:
            return await Runner.run(agent, QUESTION)
        result = Runner.run_streamed(agent, QUESTION)
        async for _ in result.stream_events():
            pass
        return result

    return LOOP.run_until_complete(run()).final_output


for argument in sys.argv[1:]:
    name, _, stream = argument.partition("-")
    print(globals()[name](bool(stream)), flush=True)
