"""Says what to install when a wheel is used on a machine that lacks one of its libraries.

Installing runs this file, to note which Debian package each library came from.
"""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

PACKAGES = Path(__file__).with_name("system_libraries.json")


def output_of(*command: str | Path) -> str:
    return subprocess.run(
        command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ).stdout.decode()


def libraries_of(*binaries: str | Path) -> dict[str, bool]:
    """Each library's name, and whether it is found."""
    if not shutil.which("ldd"):
        return {}
    lines = re.findall(r"(\S+) => (.*)", output_of("ldd", *binaries))
    return {name: place != "not found" for name, place in lines}


def packages_for(binaries: list[str]) -> dict[str, str]:
    if not shutil.which("dpkg-query"):
        return {}
    listing = output_of("dpkg-query", "-S", *(f"*/{name}" for name in libraries_of(*binaries)))
    lines = re.findall(r"^([^\s:]+)(?::\w+)?: (?:/usr)?/lib/.*/(.+)$", listing, re.MULTILINE)
    return {name: package for package, name in lines}


def complaint_about(binary: str | Path) -> str | None:
    """An error message that lists the binary's missing libraries, or None if it has all."""
    missing = [name for name, is_found in libraries_of(binary).items() if not is_found]
    if not missing:
        return None
    packages = json.loads(PACKAGES.read_text()) if PACKAGES.exists() else {}
    wanted = " ".join(sorted({packages[name] for name in missing if name in packages}))
    complaint = f"this machine lacks {', '.join(missing)}, which paddle was built with"
    return f"{complaint}. To install: apt install {wanted}" if wanted else complaint


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(json.dumps(packages_for(sys.argv[2:]), indent=1))
