"""Enacts Purchase on bspl, and prints the nanoseconds that it took and the sum of the parcels.

Usage: peer.py store PURCHASES
       peer.py udp PURCHASES IN_FLIGHT
"""

import asyncio
import gc
import multiprocessing
import sys
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from time import perf_counter_ns
from typing import Any

import bspl
import uvloop
from bspl.adapter import Adapter
from bspl.adapter.message import Message
from bspl.adapter.store import Store

HOST = "127.0.0.1"
PATIENCE_SECONDS = 120
SYSTEM = "shop"
PURCHASE = bspl.load_file(str(Path(__file__).with_name("purchase.bspl"))).protocols["Purchase"]
SYSTEMS = {SYSTEM: {"protocol": PURCHASE, "roles": {r: n for n, r in PURCHASE.roles.items()}}}
REQUEST, QUOTE, ACCEPT, DELIVER = (
    PURCHASE.messages[name] for name in ("request", "quote", "accept", "deliver")
)

Payload = dict[str, Any]

# A store never frees anything, so the collector would only walk it again and again.
gc.disable()


def request(number: int) -> Payload:
    return {"id": number, "item": "pen"}


def quote(heard: Payload) -> Payload:
    return {"id": heard["id"], "item": heard["item"], "price": heard["id"] + len(heard["item"])}


def accept(heard: Payload) -> Payload:
    return {"id": heard["id"], "price": heard["price"], "payment": heard["price"] + 1}


def deliver(heard: Payload) -> Payload:
    return {"id": heard["id"], "payment": heard["payment"], "parcel": 2 * heard["payment"]}


def through_stores(purchases: int) -> tuple[int, int]:
    buyer, seller = Store(SYSTEMS), Store(SYSTEMS)
    # Making the messages is not the store's work, so it is not timed.
    script = []
    for number in range(1, purchases + 1):
        payload = request(number)
        script.append((buyer, seller, Message(REQUEST, payload, system=SYSTEM)))
        for sender, receiver, schema, answer in (
            (seller, buyer, QUOTE, quote),
            (buyer, seller, ACCEPT, accept),
            (seller, buyer, DELIVER, deliver),
        ):
            payload = answer(payload)
            script.append((sender, receiver, Message(schema, payload, system=SYSTEM)))

    began = perf_counter_ns()
    for sender, receiver, message in script:
        if not sender.check_emissions((message,)):
            sys.exit(f"the sender refused {message}")
        sender.add(message)
        if receiver.is_duplicate(message) or not receiver.check_integrity(message):
            sys.exit(f"the receiver refused {message}")
        receiver.add(message)
    elapsed = perf_counter_ns() - began
    return elapsed, sum(message["parcel"] for message in buyer.messages(DELIVER))


class Player:
    """An adapter that answers with reactions, which spare it a search for enabled messages."""

    def __init__(self, role: str) -> None:
        self.adapter = Adapter(role, SYSTEMS, {role: [(HOST, 0)]})
        self.outbox: list[Message] = []
        self.posted = asyncio.Event()

    async def meet(self, other: Connection) -> None:
        """Starts listening, and swaps addresses with the other player once it listens too."""
        await self.adapter.run(self.send_in_batches())
        other.send(self.adapter.receivers[0].transport.get_extra_info("sockname"))
        self.destination = await asyncio.to_thread(other.recv)

    def answer(self, heard: object, schema: object, payload: Callable[[Payload], Payload]) -> None:
        async def react(message: Message) -> None:
            self.post(schema, payload(message.payload))

        self.adapter.reaction(heard)(react)

    def post(self, schema: object, payload: Payload) -> None:
        # The adapter copies a message that has no destination.
        self.outbox.append(Message(schema, payload, dest=self.destination, system=SYSTEM))
        self.posted.set()

    async def send_in_batches(self) -> None:
        """Messages share a datagram only if they are sent in one call."""
        while await self.posted.wait():
            self.posted.clear()
            batch, self.outbox = self.outbox, []
            await self.adapter.send(*batch)


async def sell(buyer: Connection) -> None:
    player = Player("Seller")
    player.answer(REQUEST, QUOTE, quote)
    player.answer(ACCEPT, DELIVER, deliver)
    await player.meet(buyer)
    buyer.send("ready")
    await asyncio.to_thread(buyer.poll, None)  # Until the buyer hangs up.


async def buy(seller: Connection, purchases: int, in_flight: int) -> tuple[int, int]:
    player = Player("Buyer")
    unopened = iter(range(1, purchases + 1))
    parcels: list[int] = []
    done = asyncio.Event()

    def open_next() -> None:
        if number := next(unopened, None):
            player.post(REQUEST, request(number))

    async def delivered(message: Message) -> None:
        parcels.append(message["parcel"])
        open_next()
        if len(parcels) == purchases:
            done.set()

    player.answer(QUOTE, ACCEPT, accept)
    player.adapter.reaction(DELIVER)(delivered)
    await player.meet(seller)
    await asyncio.to_thread(seller.recv)

    began = perf_counter_ns()
    for _ in range(in_flight):
        open_next()
    await asyncio.wait_for(done.wait(), PATIENCE_SECONDS)
    return perf_counter_ns() - began, sum(parcels)


def run_seller(buyer: Connection) -> None:
    uvloop.run(sell(buyer))


def over_udp(purchases: int, in_flight: int) -> tuple[int, int]:
    seller, buyer = multiprocessing.Pipe()
    multiprocessing.get_context("spawn").Process(target=run_seller, args=(buyer,)).start()
    buyer.close()
    with seller:
        # This is the event loop that `Adapter.start` chooses.
        result: tuple[int, int] = uvloop.run(buy(seller, purchases, in_flight))
    return result


if __name__ == "__main__":
    workloads: dict[str, Callable[..., tuple[int, int]]] = {
        "store": through_stores,
        "udp": over_udp,
    }
    print(*workloads[sys.argv[1]](*map(int, sys.argv[2:])))
