"""Sends each line of its input as a stanza. Prints answers to queries, and the ids of messages."""

import asyncio
import sys

import spade
from slixmpp.xmlstream import StanzaBase
from spade.agent import Agent


def show(stanza: StanzaBase) -> StanzaBase:
    if stanza.name == "iq" and stanza["id"].startswith("query"):
        print(stanza["id"], stanza["type"], flush=True)
    elif stanza.name == "message":
        print(stanza["id"], flush=True)
    return stanza


async def main() -> None:
    agent = Agent("raw@localhost", "secret", port=int(sys.argv[1]), verify_security=True)
    await agent.start()
    agent.client.add_filter("in", show)
    while line := await asyncio.to_thread(sys.stdin.readline):
        agent.client.send_raw(line.strip())
    await agent.stop()


spade.run(main())
