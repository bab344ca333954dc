"""Round trips between two SPADE agents, each in a process of its own.

`spade_peer.py echo PORT` answers until its input ends. `spade_peer.py ask PORT TRIPS IN_FLIGHT`
prints the nanoseconds that the trips took, and the sum of the numbers that came back.
"""

import asyncio
import gc
import sys
import time

import spade
from spade.agent import Agent
from spade.behaviour import CyclicBehaviour, OneShotBehaviour
from spade.message import Message

ECHO = "echo@localhost"
PATIENCE = 60


async def next_message(behaviour: CyclicBehaviour) -> Message:
    """Sets a timer only when there is nothing to read."""
    return await behaviour.receive() or await behaviour.receive(timeout=PATIENCE)


class Echo(CyclicBehaviour):  # type: ignore[misc]
    async def run(self) -> None:
        while message := await next_message(self):
            await self.send(message.make_reply())


class Ask(OneShotBehaviour):  # type: ignore[misc]
    async def ask(self, number: int) -> None:
        await self.send(Message(ECHO, body=f"{number:032}", metadata={"performative": "request"}))

    async def run(self) -> None:
        trips, in_flight = int(sys.argv[3]), int(sys.argv[4])
        await self.ask(0)
        await next_message(self)

        total = 0
        began = time.perf_counter_ns()
        for number in range(1, min(in_flight, trips) + 1):
            await self.ask(number)
        for number in range(in_flight + 1, in_flight + trips + 1):
            total += int((await next_message(self)).body)
            if number <= trips:
                await self.ask(number)
        print(time.perf_counter_ns() - began, total, flush=True)


async def main() -> None:
    is_echo = sys.argv[1] == "echo"
    agent = Agent(ECHO if is_echo else "asker@localhost", "secret", port=int(sys.argv[2]))
    behaviour = Echo() if is_echo else Ask()
    agent.add_behaviour(behaviour)
    await agent.start()
    # The collector need not walk what the imports made.
    gc.freeze()
    if is_echo:
        # The answer shows that the server has taken the presence that went before.
        await agent.client.get_roster()
        print("ready", flush=True)
        await asyncio.to_thread(sys.stdin.read)
    else:
        await behaviour.join()
    await agent.stop()


spade.run(main())
