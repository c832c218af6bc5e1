"""Alerts reach a webhook and a mail server on loopback."""

import email
import email.policy
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller
from orchestration.helpers import eventually
from workspace.desk import BROKEN, configure, send, write

from rankwalk import InputError


@pytest.fixture
def webhook():
    bodies = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            bodies.append(json.loads(self.rfile.read(int(self.headers["content-length"]))))
            self.send_response(200)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield SimpleNamespace(host=f"127.0.0.1:{server.server_port}", bodies=bodies)
        server.shutdown()


@pytest.fixture
def mailbox():
    messages = []

    class Handler:
        async def handle_DATA(self, server, session, envelope):
            messages.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
            return "250 OK"

    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    controller = Controller(Handler(), hostname="127.0.0.1", port=port, ready_timeout=60)
    controller.start()
    yield SimpleNamespace(host=f"127.0.0.1:{port}", messages=messages)
    controller.stop()


def test_new_faults_make_one_message_to_each_address(
    pipeline, workspace, webhook, mailbox, monkeypatch
):
    mail = f"mailto://{mailbox.host}?from=rankwalk@example.org&to=lead@example.org"
    monkeypatch.setenv("RANKWALK_ALERTS", f"json://{webhook.host}/hook {mail}")
    for name in ("<b>one", "two"):
        write(workspace, f"inbox/w1/{name}.csv", BROKEN)
    pipeline()
    send(workspace, "w1/eve.csv", "AB")
    pipeline()
    [body], [message] = webhook.bodies, mailbox.messages
    assert "inbox/w1/<b>one.csv, row" in body["message"] and "two.csv" in body["message"]
    assert message["to"] == "lead@example.org" and workspace.name in message["subject"]
    assert message.get_content_type() == "text/plain" and "<b>one.csv" in message.get_content()

    configure(workspace, "no_such_setting = 1\n")
    for _ in range(2):
        with pytest.raises(InputError):
            pipeline()
    [_, failure] = webhook.bodies
    assert "no_such_setting" in failure["message"]


def test_a_mistyped_address_is_a_warning_that_shows_no_password(
    pipeline, workspace, api, monkeypatch
):
    monkeypatch.setenv("RANKWALK_ALERTS", "malto://lead:secret@127.0.0.1")
    write(workspace, "inbox/w1/broken.csv", BROKEN)
    assert pipeline()
    told = eventually(lambda: [w for w in api.warnings(api.runs()[-1]) if "RANKWALK_ALERTS" in w])
    assert "address 1" in told[0] and "secret" not in told[0]


def test_an_automation_on_the_events_calls_a_webhook(pipeline, workspace, api, webhook):
    from prefect.blocks.notifications import CustomWebhookNotificationBlock

    block = CustomWebhookNotificationBlock(
        name="hook", url=f"http://{webhook.host}", json_data={"text": "{{body}}"}
    )
    trigger = {"type": "event", "posture": "Reactive", "threshold": 1, "within": 0}
    trigger["expect"] = ["rankwalk.file.rejected"]
    trigger["match"] = {"prefect.resource.id": f"rankwalk.workspace.{workspace.slug}"}
    action = {"type": "send-notification", "body": "{{ event.payload.reason }}"}
    action["block_document_id"] = str(block.save("hook"))
    api.ask("automations/", name="alert", trigger=trigger, actions=[action])
    write(workspace, "inbox/w1/broken.csv", BROKEN)
    pipeline()
    assert "twice" in eventually(lambda: webhook.bodies)[0]["text"]
