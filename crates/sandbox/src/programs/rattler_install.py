"""Installs conda packages with py-rattler, for machines that have no conda client."""

import argparse
import asyncio
import os
from pathlib import Path

from rattler import Gateway, VirtualPackage, install, solve


async def create(prefix: Path, specs: list[str], channel: str, cache: Path) -> None:
    """Solves `specs` for this machine and links the result into `prefix`."""
    records = await solve(
        [channel],
        specs,
        gateway=Gateway(cache_dir=cache / "repodata"),
        virtual_packages=VirtualPackage.detect(),
    )
    await install(records, prefix, cache_dir=cache / "packages", show_progress=False)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prefix", type=Path, required=True)
    parser.add_argument("--channel", required=True)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("specs", nargs="+")
    args = parser.parse_args()
    asyncio.run(create(args.prefix, args.specs, args.channel, args.cache))
    # Rattler's native threads may still call into Python while it shuts down.
    os._exit(0)


if __name__ == "__main__":
    main()
