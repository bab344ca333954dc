"""An ordinary SPADE agent. It prints what it sees, and does what each line of its input says."""

import asyncio
import json
import sys
from typing import Any

import spade
from spade.agent import Agent
from spade.behaviour import CyclicBehaviour
from spade.message import Message
from spade.presence import PresenceShow, PresenceType


def say(*what: object) -> None:
    print(json.dumps(what, ensure_ascii=False), flush=True)


class Answer(CyclicBehaviour):  # type: ignore[misc]
    async def run(self) -> None:
        message = await self.receive(timeout=60)
        if message:
            keys = ("performative", "größe")
            metadata = {key: message.get_metadata(key) for key in keys}
            say("message", message.sender.bare, message.body, message.thread, metadata)
            if message.get_metadata("performative") != "inform":
                reply = message.make_reply()
                reply.body = message.body.upper()
                await self.send(reply)


def on_available(peer: str, info: Any, _last: Any) -> None:  # noqa: ANN401
    say("available", str(peer).split("/")[0], info.show.value, info.status)


def on_unavailable(peer: str, _info: object, _last: object) -> None:
    say("unavailable", str(peer).split("/")[0])


async def main() -> None:
    agent = Agent("spade@localhost", "secret", port=int(sys.argv[1]), verify_security=True)
    answer = Answer()
    agent.add_behaviour(answer)
    await agent.start()
    agent.presence.on_available = on_available
    agent.presence.on_unavailable = on_unavailable
    # The answer shows that the server has taken the presence that went before.
    await agent.client.get_roster()
    say("ready")
    while line := await asyncio.to_thread(sys.stdin.readline):
        match json.loads(line):
            case ["send", fields]:
                await answer.send(Message(**fields))
            case ["subscribe", jid]:
                agent.presence.subscribe(jid)
            case ["busy", status]:
                agent.presence.set_presence(PresenceType.AVAILABLE, PresenceShow.DND, status, 2)
            case other:
                raise ValueError(other)
    await agent.stop()


spade.run(main())
