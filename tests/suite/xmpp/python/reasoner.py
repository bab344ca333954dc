"""An ordinary spade-bdi agent, which runs `reasoner.asl` until its input ends."""

import asyncio
import sys
from pathlib import Path

import spade
from spade_bdi.bdi import BDIAgent


async def main() -> None:
    plans = str(Path(__file__).with_suffix(".asl"))
    agent = BDIAgent("bdi@localhost", "secret", plans, port=int(sys.argv[1]), verify_security=True)
    await agent.start()
    await asyncio.to_thread(sys.stdin.read)
    await agent.stop()


spade.run(main())
