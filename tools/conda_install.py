"""Installs conda-forge packages on a machine without micromamba: PREFIX SPEC..."""

import asyncio
import os
import sys

import rattler


async def install(prefix: str, specs: list[str]) -> None:
    platform = rattler.Platform(os.environ.get("CONDA_SUBDIR") or str(rattler.Platform.current()))
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        platforms=[platform, "noarch"],
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, platform=platform, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(sys.argv[1], sys.argv[2:]))
