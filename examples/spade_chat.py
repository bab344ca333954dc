"""The SPADE side of `spade_chat.rs`: it greets the Rust agent and prints the answers.

Run it as `python spade_chat.py [PORT]`.
"""

import sys

import spade
from spade.agent import Agent
from spade.behaviour import OneShotBehaviour
from spade.message import Message

HOST = "host@localhost"


class Chat(OneShotBehaviour):  # type: ignore[misc]
    async def run(self) -> None:
        for line in ("hello", "¿qué tal?", "bye"):
            request = {"performative": "request"}
            await self.send(Message(HOST, body=line, thread="chat", metadata=request))
            answer = await self.receive(timeout=60)
            print(f"{HOST}: {answer.body}" if answer else "no answer", flush=True)


async def main() -> None:
    agent = Agent("guest@localhost", "guest", port=int(sys.argv[1]) if sys.argv[1:] else 5222)
    chat = Chat()
    agent.add_behaviour(chat)
    await agent.start()
    await chat.join()
    await agent.stop()


spade.run(main())
