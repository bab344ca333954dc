"""Plays one role of Purchase on the bspl adapter, and prints how each purchase ends.

Usage: trader.py Buyer|Seller PORT_OF_THE_OTHER_ROLE [ITEM ...]

The first line printed is the port that it listens at. It starts buying on reading a line,
and exits when its input ends.
"""

import asyncio
import sys
from pathlib import Path

import bspl
from bspl.adapter import Adapter
from bspl.adapter.message import Message, Partial

HOST = "127.0.0.1"
DEAREST = 2.0
PURCHASE = bspl.load_file(str(Path(__file__).with_name("purchase.bspl"))).protocols["Purchase"]


def say(line: object) -> None:
    print(line, flush=True)


def play_seller(adapter: Adapter) -> None:
    async def quote(form: Partial) -> Message:
        return form.bind(price=len(form["item"].encode()) / 3)

    async def deliver(form: Partial) -> Message:
        say(f"{form['orderID']} sold {form['item']}")
        return form.bind(outcome="delivered")

    async def rejected(message: Message) -> None:
        say(f"{message['orderID']} {message['outcome']}")

    adapter.enabled(PURCHASE.messages["quote"])(quote)
    adapter.enabled(PURCHASE.messages["deliver"])(deliver)
    adapter.reaction(PURCHASE.messages["reject"])(rejected)


def play_buyer(adapter: Adapter) -> None:
    async def decide(accept: Partial, reject: Partial) -> Message:
        if accept["price"] <= DEAREST:
            return accept.bind(accepted=True, decided=True)
        say(f"{reject['orderID']} too dear")
        return reject.bind(outcome="too dear", decided=True)

    async def delivered(message: Message) -> None:
        say(f"{message['orderID']} {message['outcome']} {message['item']}")

    adapter.enabled(PURCHASE.messages["accept"], PURCHASE.messages["reject"])(decide)
    adapter.reaction(PURCHASE.messages["deliver"])(delivered)


async def trade(role: str, other_port: int, items: list[str]) -> None:
    players = {PURCHASE.roles[name]: name for name in ("Buyer", "Seller")}
    addresses = {name: [(HOST, 0 if name == role else other_port)] for name in players.values()}
    adapter = Adapter(role, {"shop": {"protocol": PURCHASE, "roles": players}}, addresses)
    {"Buyer": play_buyer, "Seller": play_seller}[role](adapter)
    await adapter.run()
    say(adapter.receivers[0].transport.get_extra_info("sockname")[1])

    await asyncio.to_thread(sys.stdin.readline)
    rfq = PURCHASE.messages["rfq"]
    if items:
        await adapter.send(*(rfq(orderID=order, item=item) for order, item in enumerate(items)))
    await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    asyncio.run(trade(sys.argv[1], int(sys.argv[2]), sys.argv[3:]))
