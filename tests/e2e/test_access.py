"""Who may use the balancer and shoal's own servers."""
import json
import os
import re
import socket
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from balancing import DOUBLED, evaluation, reply_to, wait_for
from conftest import OWN_SERVER, PROGRAM, ROOT
from namespaces import Network

TOKEN = "a-token_0123456789"
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")


@contextmanager
def another_user():
    os.seteuid(65534)
    try:
        yield
    finally:
        os.seteuid(0)


def evaluate_at(url, headers={}):
    parts = urlsplit(url)
    connection = HTTPConnection(parts.hostname, parts.port, timeout=60)
    connection.request("POST", parts.path + "/Evaluate", evaluation(), headers)
    return reply_to(connection)


def bare(url):
    return url.partition("/t/")[0]


@pytest.fixture(params=["server", "balancer"])
def start(request, launch):
    """Starts either, with these variables in its environment."""
    balancer = [PROGRAM, "balance", "--port", 0, "--servers", 1, "--"] * (request.param == "balancer")
    return lambda *variables, inside=lambda *words: words: launch(
        *inside("env", "PORT=0", *variables, *balancer, OWN_SERVER))


@as_root
def test_by_default_only_the_owner_gets_in(start):
    target = start()
    with another_user():
        for url in (target.url, f"{target.url}/t/{TOKEN}"):
            status, body = evaluate_at(url)
            assert status == 403 and "another user" in body["error"]["message"]
    assert evaluate_at(target.url) == DOUBLED
    with socket.socket() as probe:
        assert probe.connect_ex(("127.0.0.2", target.port)) != 0


@as_root
def test_another_user_gets_in_with_the_token_and_only_so(start):
    target = start("SHOAL_LISTEN=127.0.0.2")
    token = re.fullmatch(r"http://127.0.0.2:\d+/t/([0-9a-f]{32})", target.url)[1]
    with another_user():
        assert evaluate_at(target.url) == DOUBLED
        assert evaluate_at(bare(target.url), {"Authorization": f"Bearer {token}"}) == DOUBLED
        assert evaluate_at(bare(target.url))[0] == evaluate_at(target.url[:-1])[0] == 403
        assert token not in json.dumps(evaluate_at(target.url + "/nowhere"))
    assert evaluate_at(bare(target.url)) == DOUBLED
    assert target.log.read_text().count(token) == 1


@as_root
def test_the_token_is_needed_for_each_request_on_a_connection(start):
    target = start(f"SHOAL_TOKEN={TOKEN}")
    with another_user():
        connection = target.send(f"/t/{TOKEN}/Info")
    assert "models" in json.load(connection.getresponse())
    connection.request("GET", "/Info")
    assert reply_to(connection)[0] == 403


def test_a_given_token_appears_in_no_output(launch, service, shoal, tmp_path):
    server = launch("env", "PORT=0", f"SHOAL_TOKEN={TOKEN}", OWN_SERVER)
    url = f"{bare(server.url)}/t/{TOKEN}"
    pool = service("balance", "--port", 0, "--url", url, "--trace", "trace.jsonl")
    assert pool.evaluate() == DOUBLED
    said = [shoal("eval", url + "x", "double", 1, 2, 3, status=1).stderr]
    assert "the token is wrong" in said[0]
    server.process.terminate()
    server.process.wait()
    doomed = pool.begin()
    wait_for(lambda: "/t/***" in pool.log.read_text())
    doomed.close()
    said += [json.dumps(pool.call("/Status")),
             pool.send("/metrics").getresponse().read().decode(),
             shoal("eval", url, "double", status=1).stderr,
             shoal("eval", url + "?", "double", status=2).stderr,
             shoal("balance", "--port", 0, "--url", url, status=2).stderr]
    pool.process.terminate()
    pool.process.wait()
    said += [file.read_text() for file in tmp_path.iterdir()]
    assert [text for text in said if TOKEN in text] == []


def test_eval_takes_the_token_from_the_environment_if_its_url_says_so(launch, shoal, monkeypatch):
    url = launch("env", "PORT=0", f"SHOAL_TOKEN={TOKEN}", OWN_SERVER).url
    assert "is not set" in shoal("eval", url, "double", 1, 2, 3, status=2).stderr
    monkeypatch.setenv("SHOAL_TOKEN", TOKEN)
    assert json.loads(shoal("eval", url, "double", 1, 2, 3).stdout) == DOUBLED[1]["output"]


@as_root
def test_an_allowed_network_needs_no_token_but_web_pages_stay_out(balance):
    pool = balance("--allow", "127.0.0.1", "--servers", 1, "--", OWN_SERVER)
    with another_user():
        assert evaluate_at(pool.url) == DOUBLED
        assert evaluate_at(pool.url, {"Origin": "http://site.example"})[0] == 403
        assert evaluate_at(pool.url, {"Host": "site.example"})[0] == 403
        assert reply_to(from_address("127.0.0.3", pool.port))[0] == 403


def from_address(source, port):
    connection = HTTPConnection("127.0.0.1", port, timeout=60, source_address=(source, 0))
    connection.request("GET", "/Info")
    return connection


@as_root
def test_another_users_stalled_connections_cannot_crowd_out_the_owner(launch):
    server = launch("sh", "-c", f'ulimit -n 64; PORT=0 SHOAL_TOKEN={TOKEN} exec "$0"', OWN_SERVER)
    with another_user():
        silent = [server.socket() for _ in range(300)]
    for each in silent:
        each.sendall(b"G")
    assert server.evaluate() == DOUBLED
    for each in silent:
        each.close()


@pytest.mark.parametrize("option, message", [
    (["--allow", "10.0.0.0/8"], "needs --listen"),
    (["--listen", "127.0.0.1", "--allow", "10.1"], "no address or network"),
    (["--listen", "127.0.0.1:80"], "takes no port"),
])
def test_access_that_cannot_work_is_refused_at_the_start(shoal, option, message):
    scenario = ROOT / "examples" / "tohoku" / "scenario.toml"
    assert message in shoal("tsunami", "serve", scenario, "--port", 0, *option, status=2).stderr
    assert message in shoal("balance", "--port", 0, *option, "--", OWN_SERVER, status=2).stderr


@pytest.mark.system
def test_other_machines_need_the_token_or_an_allowed_address(launch, tmp_path):
    with Network(tmp_path) as net:
        login, near, far = net.machine("login"), net.machine("near"), net.machine("far")
        net.connect(login, near)
        second_address = net.connect(login, far)[0]
        access = ["--listen", "0.0.0.0", "--allow", f"{near.address}/24"]
        pool = launch(*login.command(PROGRAM, "balance", *access, "--servers", 1, "--", OWN_SERVER))
        assert re.fullmatch(r"http://login:4242/t/\w+", pool.url)

        def status(machine, url):
            return subprocess.call(machine.command(PROGRAM, "eval", url, "double", 1, 2, 3), timeout=60)
        assert status(near, pool.url) == status(near, bare(pool.url)) == status(login, bare(pool.url)) == 0
        from_far = pool.url.replace("login", second_address)
        assert status(far, from_far) == 0
        with far.network():
            assert evaluate_at(bare(from_far))[0] == 403


@pytest.mark.system
@pytest.mark.parametrize("address", ["::1", "::"])
def test_the_owner_is_known_over_ipv6_too(start, tmp_path, address):
    with Network(tmp_path) as net:
        machine = net.machine("six")
        if "::1" not in machine.run("ip", "address"):
            pytest.skip("this kernel has no IPv6")
        target = start(f"SHOAL_LISTEN={address}", inside=machine.command)
        with machine.network():
            for host in ["[::1]", "127.0.0.1"][:1 + (address == "::")]:
                assert evaluate_at(f"http://{host}:{target.port}") == DOUBLED
                with another_user():
                    assert evaluate_at(f"http://{host}:{target.port}")[0] == 403
