"""Notifications, in the list and to a webhook on this machine."""
import re
import shutil
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from balancing import wait_for
from serving import Webhook, serve


@pytest.fixture
def webhook(workspace):
    workspace.environment["no_proxy"] = "127.0.0.1"
    workspace.simulator("sh -c 'exit $0'", support_input_json=False)
    with Webhook() as hook:
        yield hook


def lines(webhook):
    return [line for message in webhook.messages for line in message["text"].splitlines()]


@pytest.mark.parametrize("level, jobs, sets, ends", [(0, 0, 0, 0), (1, 0, 0, 1), (2, 0, 2, 1), (3, 4, 2, 1)])
def test_each_level_tells_what_it_promises(workspace, webhook, level, jobs, sets, ends):
    workspace("settings", "--notification-level", level, "--public-url", "https://lab.example/shoal",
              "--webhook-url", "-", input=webhook.url)
    workspace("sweep", "sim", "x=0,1", "--runs", 2, status=None)
    workspace("stop")  # What was held back goes now.
    told = lines(webhook)
    assert sorted(line.split()[0] for line in told) == ["Run"] * jobs + ["Set"] * sets + ["sim"] * ends
    last = "sim is done: 2 finished, 2 failed. <https://lab.example/shoal/#/simulators/sim|Open>"
    assert told[-1:] == [last] * ends

    client = serve(workspace)
    page = client.get("api/notifications")
    assert [each["text"] for each in reversed(page["items"])] == [line.partition(" <")[0] for line in told]
    assert page["unread"] == len(told) == client("POST", "api/notifications/read")["read"]
    assert client.get("api/notifications")["unread"] == 0


def test_a_level_and_a_webhook_that_are_saved_together_take_effect_together(workspace, webhook):
    def save(level):
        settings = {"notification_level": level, "webhook_url": f"{webhook.url}/{level}"}
        assert workspace.api("PATCH", "/api/settings", settings)[0] == 200

    workspace("status")
    save(0)
    with ThreadPoolExecutor() as threads:
        saving = threads.submit(lambda: [save(turn % 4) for turn in range(100)])
        while not saving.done():
            shown = workspace.api("GET", "/api/settings")[1]
            assert shown["webhook_url"] == f"{webhook.url}/{shown['notification_level']}"
        saving.result()


def test_many_runs_make_few_messages_that_miss_none(workspace, webhook):
    workspace("settings", "--notification-level", 3, "--webhook-url", webhook.url)
    workspace("sweep", "sim", "x=0", "--runs", 200)
    workspace("stop")
    counts = [int(many[1]) if (many := re.match(r"(\d+) jobs", line)) else line.startswith("Run ")
              for line in lines(webhook)]
    assert sum(counts) == 200 and len(webhook.messages) < 10


def test_a_webhook_that_fails_stops_nothing_and_its_url_stays_private(workspace, webhook):
    webhook.status = 500
    workspace("settings", "--webhook-url", webhook.url)
    assert "status 500" in workspace("settings", "--test", status=1).stderr
    workspace("sweep", "sim", "x=0")
    wait_for(lambda: "status 500" in (workspace.path / "owner.log").read_text().partition("notification")[2])
    workspace("backup", "backup")
    holders = [file for file in workspace.folder.rglob("*")
               if file.is_file() and b"/hook/key" in file.read_bytes()]
    assert holders == [workspace.path / ".owner" / "webhook"]


@pytest.mark.skipif(not shutil.which("openssl"), reason="it needs openssl")
def test_https_is_spoken_and_an_unknown_certificate_refused(workspace, webhook):
    subprocess.run("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=127.0.0.1 "
                   "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out own.pem".split(),
                   cwd=workspace.folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(workspace.folder / "own.pem", workspace.folder / "key.pem")
    with Webhook(context) as secure:
        workspace("settings", "--webhook-url", secure.url)
        assert "certificate" in workspace("settings", "--test", status=1).stderr and not secure.messages
        workspace("stop")
        workspace("settings", "--test", env={"SSL_CERT_FILE": str(workspace.folder / "own.pem")})
        assert len(secure.messages) == 1


@pytest.mark.parametrize("flag, value", [("--webhook-url", "file:///hook"), ("--webhook-url", "http://a b"),
                                         ("--public-url", "javascript:1"), ("--notification-level", "4")])
def test_a_wrong_setting_changes_nothing(workspace, webhook, flag, value):
    workspace("settings", flag, value, status=2)
    assert workspace.json("settings") == {"notification_level": 1, "webhook_url": "", "public_url": ""}
