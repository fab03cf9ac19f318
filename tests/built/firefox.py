"""A tab of a stock Firefox, driven by WebDriver BiDi. Playwright needs its own patched build."""

import contextlib
import json
import os
import re
import subprocess
from itertools import count
from threading import Thread

import websocket

# Left alone, Firefox asks Mozilla for settings and tests the network. These stop it.
OFFLINE = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}


@contextlib.contextmanager
def open_tab(program, profile):
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in OFFLINE.items())
    (profile / "user.js").write_text("".join(lines), encoding="utf-8")
    environment = os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}  # or it ignores that server
    command = [program, "--headless", "--no-remote", "--profile", profile]
    with subprocess.Popen(
        [*command, "--remote-debugging-port", "0"], stderr=subprocess.PIPE, env=environment
    ) as process:
        try:
            said = (re.search(rb"listening on (ws://\S+)", line) for line in process.stderr)
            address = next(filter(None, said))[1].decode()
            Thread(target=process.stderr.read, daemon=True).start()  # A full pipe would stall it.
            socket = websocket.create_connection(
                f"{address}/session", timeout=300, suppress_origin=True, http_no_proxy=["*"]
            )
            with contextlib.closing(socket):
                yield Tab(socket)
        finally:
            process.terminate()


class Tab:
    """The few methods of Playwright's page that the tests of both browsers use."""

    def __init__(self, socket):
        self.socket, self.numbers = socket, count()
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.numbers), "method": method, "params": params}))
        reply = json.loads(self.socket.recv())
        assert reply["type"] == "success", reply
        return reply["result"]

    def set_viewport_size(self, size):
        self.send("browsingContext.setViewport", context=self.context, viewport=size)

    def goto(self, url):
        self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def evaluate(self, expression):
        done = self.send(
            "script.evaluate",
            expression=f"(async () => JSON.stringify(await ({expression}) ?? null))()",
            target={"context": self.context},
            awaitPromise=True,
        )
        assert done["type"] == "success", done
        return json.loads(done["result"]["value"])

    def type(self, selector, text):
        self.evaluate(f"document.querySelector({selector!r}).focus()")
        keys = [{"type": kind, "value": key} for key in text for kind in ("keyDown", "keyUp")]
        actions = [{"type": "key", "id": "keyboard", "actions": keys}]
        self.send("input.performActions", context=self.context, actions=actions)
