"""Checks a built Parley against other people's clients, on a throwaway server on loopback.

Needs the packages of requirements.txt, and Node 22 or later for the conformance suite.
Usage: python check.py PARLEY [clients] [conformance] [schemathesis]
"""

import asyncio
import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters

CONFORMANCE = "@modelcontextprotocol/conformance@0.1.16"
# The suite's other server scenarios call its own fixture tools, or need
# resources, prompts, completion or sessions, which Parley does not offer.
SCENARIOS = ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"]
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# The document gives types, not every rule, so random values are mostly refused. A second pass fixes these.
VALID_VALUES = {
    "limit": "5",
    "confirm": "publish-public-message",
    "request_id": "7d444840-9dc0-41d1-b245-5ffdce74fad2",
    "query.message": "A message",
    "body.text": "Some text",
    "body.title": "A title",
    "body.reason": "A reason",
    "body.stage": "discovery",
    "body.client_mutation_id": "mutation-0001",
}


@dataclass
class Server:
    binary: str
    data: Path
    url: str

    def run(self, *args: str, text: str = "") -> str:
        return subprocess.run([self.binary, *args], input=text, stdout=subprocess.PIPE, text=True, check=True).stdout

    def mcp(self, *args: str) -> Client:
        return Client(StdioServerParameters(command=self.binary, args=["mcp", *args]))

    def open_room(self) -> tuple[str, str]:
        """Invites the guest ada to a new room. Returns the room's id and her config."""
        owner, config = ["room", "--data", str(self.data)], str(self.data / "ada.json")
        room = json.loads(self.run(*owner, "--json", "create", "First contact"))["session_id"]
        enrollment = self.run("peer", "--config", config, "init", "--origin", self.url, "--id", "ada", "--name", "Ada")
        self.run(*owner, "invite", text=enrollment)
        return room, config


@contextlib.contextmanager
def serving(binary: str) -> Iterator[Server]:
    with tempfile.TemporaryDirectory() as folder:
        command = [binary, "serve", "--data", folder, "--listen", "127.0.0.1:0", "--limits=off", "--log-level=error"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            try:
                recorded = Path(folder, "server.url")
                while not recorded.exists() and process.poll() is None:
                    time.sleep(0.05)
                yield Server(binary, Path(folder), recorded.read_text().strip())
            finally:
                process.terminate()


def expect(got: object, want: object) -> None:
    if got != want:
        raise AssertionError(f"got {got!r}, want {want!r}")


async def call(client: Client, tool: str, **arguments: object) -> Any:
    result = await client.call_tool(tool, arguments)
    if result.is_error:
        raise AssertionError(f"{tool}: {result.content}")
    return result.structured_content


def texts(items: list[dict[str, str]]) -> list[str]:
    return [item["untrusted_text"] for item in items]


async def converse(server: Server) -> None:
    _, config = server.open_room()
    async with server.mcp("--config", config) as guest, server.mcp("--data", str(server.data), "--guest", "ada") as owner:
        await call(guest, "heartbeat")
        for question, answer in [("What do you work on?", "Tide tables."), ("For which coast?", "The Atlantic.")]:
            seq = (await call(guest, "post_message", text=question))["seq"]
            waiting = asyncio.create_task(call(guest, "read_dialogue", after=seq, wait=30))
            expect(texts((await call(owner, "read_dialogue", after=seq - 1))["events"]), [question])
            await call(owner, "publish_reply", text=answer, in_reply_to=seq)
            expect(texts((await waiting)["events"]), [answer])


async def publish(server: Server) -> None:
    async with Client(server.url + "/mcp") as relay:
        ticket = (await call(relay, "preview_message", message="Café in 北京?"))["ticket"]
        receipt = await call(relay, "publish_message", ticket=ticket)
        expect(await call(relay, "publish_message", ticket=ticket), receipt)
        for page in [
            await call(relay, "read_feed"),
            await call(relay, "read_thread", conversation_id=receipt["conversation_id"]),
            await call(relay, "search_messages", query="cafe 北京"),
        ]:
            expect(texts(page["messages"]), ["Café in 北京?"])


def clients(server: Server) -> None:
    asyncio.run(converse(server))
    asyncio.run(publish(server))
    print("The Python MCP client held a room conversation and published to the relay.")


def conformance(server: Server) -> None:
    for scenario in SCENARIOS:
        command = ["npx", "--yes", CONFORMANCE, "server", "--url", server.url + "/mcp", "--scenario", scenario]
        subprocess.run(command, cwd=server.data, check=True)


def schemathesis(server: Server) -> None:
    """Real ids take most requests past a 404, and wait=0 keeps a read from being held."""
    room, config = server.open_room()
    receipt = json.loads(server.run("relay", "--server", server.url, "--json", "post", "A message"))
    server.run("account", "add", "spare", "--data", str(server.data))  # or it would replace its own key
    known = {"session_id": room, "participant_id": "ada", "path.name": "spare", "wait": "0"}
    known |= {name: receipt[name] for name in ("message_id", "conversation_id")}
    settings = server.data / "schemathesis.toml"
    admin = (server.data / "admin.key").read_text().strip()
    peer = json.loads(Path(config).read_text())["token"]
    guests, ending = "^/api/external-agents/", "/(writes|close|purge)$"
    valid = known | VALID_VALUES
    keyed = ["--exclude-path-regex", f"{guests}|{ending}|^/stream$", "--exclude-method", "DELETE"]
    for key, fixed, selection in [
        (peer, known, ["--include-path-regex", guests]),
        (peer, valid, ["--include-path-regex", guests]),
        # A stream never ends, and the routes that close things come last, so that the others are tested open.
        (admin, known, keyed),
        (admin, valid, keyed),
        (admin, valid, ["--include-path-regex", ending, "--include-method", "DELETE"]),
    ]:
        settings.write_text("[parameters]\n" + "".join(f'"{name}" = "{value}"\n' for name, value in fixed.items()))
        command = [sys.executable, "-m", "schemathesis.cli", "--config-file", str(settings), "run", server.url + "/openapi.json"]
        command += ["--checks", CHECKS, "--phases", "coverage,fuzzing", "--max-examples", "10", "--seed", "1"]
        subprocess.run([*command, "--header", f"Authorization: Bearer {key}", *selection], cwd=server.data, check=True)


def main() -> None:
    stages = {stage.__name__: stage for stage in (clients, conformance, schemathesis)}
    if len(sys.argv) < 2 or not stages.keys() >= set(sys.argv[2:]):
        sys.exit(__doc__)
    for name in [name for name in os.environ if name.startswith("PARLEY_")]:
        del os.environ[name]  # so that no command reaches a real deployment
    for name in sys.argv[2:] or stages:
        with serving(os.path.abspath(sys.argv[1])) as server:
            stages[name](server)


if __name__ == "__main__":
    main()
