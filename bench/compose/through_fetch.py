"""Writes one keyboard message through PyPI's mcp-server-fetch, against a server that it starts on loopback.

    pip install mcp-server-fetch && go build ./cmd/parley
    python bench/compose/through_fetch.py ./parley

The fetcher obeys robots.txt: it must be refused at first, and succeed once --welcome-fetcher names it.
It keeps a page's links only where Node is installed; without Node, only the plain-text pages are tried.
"""

from __future__ import annotations

import asyncio
import contextlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from urllib.parse import urljoin
from urllib.request import urlopen

from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

ENTRY = "/predictive-keyboard/html/"
# Each label, and the draft that its page must then show.
STEPS = [
    ("Start a private draft", ""),
    ("Thank", "Thank"),
    ("you", "Thank you"),
    ("!", "Thank you!"),
    ("Undo last step", "Thank you"),
    (".", "Thank you."),
    ("Review (stages a private draft)", "Thank you."),
    ("Publish this message publicly", ""),
]


@contextlib.contextmanager
def serve(binary: str, *flags: str) -> Iterator[str]:
    with tempfile.TemporaryDirectory() as data:
        command = [binary, "serve", "--listen", "127.0.0.1:0", "--data", data, "--database", "", "--public-url", "", *flags]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                yield server.stdout.readline().split()[-1]
            finally:
                server.terminate()


def find_link(page: str, label: str) -> str | None:
    """Reads a link from Markdown, or from a plain-text page."""
    match = re.search(rf"\[\\?{re.escape(label)}\]\((\S+)\)|^{re.escape(label)} (http\S+)$", page, re.MULTILINE)
    return (match[1] or match[2]) if match else None


async def fetch(session: ClientSession, origin: str, url: str, start: int = 0) -> str:
    if not url.startswith(origin + "/"):
        sys.exit(f"{url} leaves the server under test")
    result = await session.call_tool("fetch", {"url": url, "start_index": start})
    return str(result.content[0].model_dump()["text"])


async def write(session: ClientSession, origin: str, url: str) -> int:
    """Follows STEPS at the tool's default window of 5,000 characters, and returns the fetches that it took."""
    page, fetches = await fetch(session, origin, url), 1
    for label, draft in STEPS:
        while not (href := find_link(page, label)):
            more = re.search(r"start_index of (\d+)", page[-300:])
            if not more or label.startswith(("Review", "Undo", "Publish")):
                sys.exit(f"no link {label!r} where it should be:\n{page}")
            _, window = (await fetch(session, origin, url, int(more[1]))).split(f"Contents of {url}:\n", 1)
            page, fetches = page[: page.rindex("\n\n<error>")] + window, fetches + 1
        url = urljoin(url, href)
        page, fetches = await fetch(session, origin, url), fetches + 1
        if draft not in page:
            sys.exit(f"the draft {draft!r} did not survive extraction:\n{page}")
    return fetches


async def main(binary: str) -> None:
    # The fetcher's documented switch for a development server: it takes only public addresses otherwise.
    fetcher = StdioServerParameters(command=sys.executable, args=["-m", "mcp_server_fetch", "--allow-private-ips"])
    async with stdio_client(fetcher) as streams, ClientSession(*streams) as session:
        await session.initialize()
        with serve(binary) as origin:
            if "robots.txt" not in await fetch(session, origin, origin + ENTRY):
                sys.exit("the default robots rules let the fetcher in")
            print("default robots rules: refused")
        for form in ["HTML", "plain text"] if shutil.which("node") else ["plain text"]:
            with serve(binary, "--welcome-fetcher", "ModelContextProtocol") as origin:
                entry = origin + ENTRY
                if form == "plain text":
                    shown = re.search(r"as plain text: <?(http[^\s>]+)", await fetch(session, origin, entry))
                    entry = shown[1] if shown else sys.exit("the entry page does not spell out its plain-text address")
                fetches = await write(session, origin, entry)
                with urlopen(origin + "/poll") as feed:
                    bodies = [entry["body"] for entry in json.load(feed)["entries"]]
                if bodies != ["Thank you."]:
                    sys.exit(f"the relay holds {bodies}")
                print(f"{form}: published {bodies[0]!r} in {fetches} fetches")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    asyncio.run(main(sys.argv[1]))
