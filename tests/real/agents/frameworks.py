"""Asks two questions through each framework named on the command line, with its default settings, and prints the answers."""

import asyncio
import sys
from collections.abc import Iterator

QUESTIONS = ["When is high tide at Hull?", "When is high tide at Leith?"]
# OpenAI Agents keeps one client, whose connections belong to the loop that opened them.
LOOP = asyncio.new_event_loop()


def get_tide(port: str) -> str:
    """The next high tide at a port."""
    return f"At six in {port}."


def openai_chat() -> Iterator[str]:
    import openai
    from pydantic import BaseModel

    class Place(BaseModel):
        port: str

    tools, messages = [openai.pydantic_function_tool(Place, name="get_tide")], []
    for question in QUESTIONS:
        messages.append({"role": "user", "content": question})
        while True:
            reply = openai.chat.completions.parse(model="gpt-5", tools=tools, messages=messages)
            messages.append(message := reply.choices[0].message)
            if not message.tool_calls:
                break
            for call in message.tool_calls:
                result = get_tide(call.function.parsed_arguments.port)
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
        yield message.content


def openai_responses() -> Iterator[str]:
    import openai
    from pydantic import BaseModel

    class Place(BaseModel):
        port: str

    client, earlier = openai.OpenAI(), None
    request = {"model": "gpt-5", "tools": [openai.pydantic_function_tool(Place, name="get_tide")]}
    for said in QUESTIONS:
        while said:
            reply = client.responses.parse(input=said, previous_response_id=earlier, **request)
            earlier, calls = reply.id, [item for item in reply.output if item.type == "function_call"]
            results = [(call.call_id, get_tide(call.parsed_arguments.port)) for call in calls]
            said = [{"type": "function_call_output", "call_id": id, "output": text} for id, text in results]
        yield reply.output_text


def tool_runner() -> Iterator[str]:
    import anthropic

    for question, stream in [(question, stream) for stream in [False, True] for question in QUESTIONS]:
        runner = anthropic.Anthropic().beta.messages.tool_runner(
            model="claude-opus-5",
            max_tokens=100,
            tools=[anthropic.beta_tool(get_tide)],
            messages=[{"role": "user", "content": question}],
            stream=stream,
        )
        yield runner.until_done().content[0].text


def genai() -> Iterator[str]:
    from google.genai import Client

    client = Client()
    chat = client.chats.create(model="gemini-3-flash", config={"tools": [get_tide]})
    yield chat.send_message(QUESTIONS[0]).text
    yield "".join(chunk.text or "" for chunk in chat.send_message_stream(QUESTIONS[1]))


def openai_agents() -> Iterator[str]:
    from agents import Agent, GuardrailFunctionOutput, Runner, function_tool, input_guardrail
    from pydantic import BaseModel

    class Verdict(BaseModel):
        is_about_tides: bool
        reason: str

    @input_guardrail
    async def on_topic(_context: object, _agent: Agent, said: str | list) -> GuardrailFunctionOutput:
        judge = Agent(name="Judge", instructions="Say whether this is about tides.", output_type=Verdict)
        verdict = (await Runner.run(judge, said)).final_output
        return GuardrailFunctionOutput(verdict.reason, tripwire_triggered=not verdict.is_about_tides)

    harbour = Agent(name="Harbour", instructions="Look the tide up.", tools=[function_tool(get_tide)])
    triage = Agent(name="Triage", instructions="Pass it on.", handoffs=[harbour], input_guardrails=[on_topic])

    async def run() -> list:
        first = await Runner.run(triage, QUESTIONS[0])
        second = Runner.run_streamed(
            triage, [*first.to_input_list(), {"role": "user", "content": QUESTIONS[1]}]
        )
        async for _ in second.stream_events():
            pass
        return [first, second]

    for result in LOOP.run_until_complete(run()):
        yield f"{result.final_output} {result.input_guardrail_results[0].output.output_info}"


def langgraph() -> Iterator[str]:
    from langchain.agents import create_agent
    from langgraph.checkpoint.memory import InMemorySaver

    for model in ["openai:gpt-5", "anthropic:claude-opus-5"]:
        agent = create_agent(model, [get_tide], checkpointer=InMemorySaver())
        for question in QUESTIONS:
            yield agent.invoke({"messages": [question]}, {"configurable": {"thread_id": "1"}})["messages"][
                -1
            ].text


def pydantic_ai() -> Iterator[str]:
    from pydantic_ai import Agent

    for model in ["openai:gpt-5", "anthropic:claude-opus-5", "google:gemini-3-flash"]:
        agent, history = Agent(model, tools=[get_tide]), []
        for question in QUESTIONS:
            result = LOOP.run_until_complete(agent.run(question, message_history=history))
            history = result.all_messages()
            yield result.output


for name in sys.argv[1:]:
    for answer in globals()[name]():
        print(answer, flush=True)
