"""The workspace's API, as another client sees it."""
import re
import socket
from contextlib import closing
from http.client import IncompleteRead

import pytest

from campaigns import HELD


@pytest.fixture
def api(workspace):
    workspace.environment["SHOAL_IDLE_SECONDS"] = "120"
    workspace.simulator("cp _input.json _output.json")
    return workspace.api


@pytest.fixture
def large(workspace):
    """A table of 32 MB, which is more than the kernel holds for a client that does not read."""
    workspace.simulator("true", parameters={"x": 1, "text": "a" * 16000})
    workspace("host", "edit", "localhost", "--status", "disabled")
    workspace("sweep", "sim", "--runs", 2000, "--detach")
    return workspace


def test_a_client_sweeps_waits_and_reads(api):
    _, sweep = api("POST", "/api/sweeps", {"simulator": "sim", "ranges": {"x": "1:4:1"}})
    _, watch = api("POST", "/api/watches", {"sets": sweep["sets"]})
    while not api("GET", f"/api/watches/{watch['watch']}?seconds=10")[1]["done"]:
        pass
    _, page = api("GET", "/api/runs?simulator=sim&where=x%3E1&where=r.x%3C4&limit=5")
    assert [run["result"]["x"] for run in page["items"]] == [2, 3]
    assert api("GET", "/api/runs/" + page["items"][0]["id"])[1]["parameters"] == {"x": 2}
    assert [row["r.x"] for row in api("GET", "/api/results?format=json&mean")[1]] == [1, 2, 3, 4]

    status, refusal = api("DELETE", "/api/simulators/sim")
    assert (status, refusal["error"]["type"]) == (409, "NeedsConfirmation")
    assert api("DELETE", "/api/simulators/sim?confirmed=true") == (200, {"removed": 1})


def test_every_route_needs_the_token_and_its_own_origin(api, workspace):
    routes = api("GET", "/api")[1]["routes"]
    assert len(routes) > 40
    for route in routes:
        request = route["method"], re.sub("{.*?}", "sim", route["path"]) + "?confirmed=true"
        for headers in [{"Authorization": None}, {"Authorization": "Bearer " + "0" * 32},
                        {"Origin": "http://site.example"}, {"Origin": "null"}, {"Host": "site.example"},
                        {"X-Forwarded-Host": "site.example"}]:
            assert api(*request, headers=headers)[0] == 403

    owner = workspace.owner()
    own = {"Authorization": None, "Origin": f"http://127.0.0.1:{owner['port']}"}
    assert api("GET", f"/t/{owner['token']}/api/simulators/sim", headers=own)[0] == 200


def test_a_wrong_request_gets_its_status_and_its_cause(api):
    for request, status, cause in [
            (["GET", "/api/nothing"], 404, "no such route"),
            (["GET", "/api/simulators/other"], 404, "other"),
            (["GET", "/api/sweeps"], 405, "POST"),
            (["GET", "/api/runs?limt=1"], 400, "limit"),
            (["GET", "/api/runs?where=%zz"], 400, "%"),
            (["GET", "/api/results?where=x%3C%3C"], 400, "x"),
            (["GET", "/api/simulators/sim?name=other"], 400, "twice"),
            (["POST", "/api/sweeps", "{"], 400, "invalid JSON"),
            (["POST", "/api/sweeps", "[]"], 400, "object"),
            (["POST", "/api/sweeps", "[" * 100], 400, "nested"),
            (["POST", "/api/analyses/cancel", {}], 400, "analyzer")]:
        answer = api(*request)
        assert answer[0] == status and cause in answer[1]["error"]["message"], request
    assert api("GET", "/api/status")[1]["total"] == 0


def test_a_request_that_waits_holds_up_no_other(workspace):
    workspace.simulator(HELD)
    workspace("sweep", "sim", "--detach")
    watch = workspace.api("POST", "/api/watches", {})[1]["watch"]
    with closing(workspace.send("GET", f"/api/watches/{watch}?seconds=10")) as waiting:
        assert workspace.api("POST", "/api/runs/cancel", {}) == (200, {"cancelled": 1})
        assert b'"done":true' in waiting.getresponse().read()


def test_a_stalled_export_holds_up_nothing_and_goes_on(large):
    with closing(large.send("GET", "/api/results")) as export:
        response = export.getresponse()
        assert large.json("cancel") == {"cancelled": 2000}
        assert response.read().count(b",created,") == 2000


def test_an_export_that_breaks_off_is_not_taken_for_a_whole_one(large):
    command = large.start("results")
    assert command.stdout.readline().startswith("run_id")
    with closing(large.send("GET", "/api/results")) as export:
        response = export.getresponse()
        large.kill_owner()
        with pytest.raises((IncompleteRead, ConnectionResetError)):
            response.read()
    assert "incomplete" in command.communicate()[1] and command.returncode == 1


def test_an_export_is_refused_to_a_client_that_could_not_see_it_break(api, workspace):
    owner = workspace.owner()
    with socket.create_connection(("127.0.0.1", owner["port"]), timeout=60) as client:
        client.sendall(f"GET /t/{owner['token']}/api/results HTTP/1.0\r\n\r\n".encode())
        assert client.recv(100).startswith(b"HTTP/1.1 505")
    assert api("GET", "/api/status")[0] == 200


def test_a_table_that_cannot_be_written_fails_the_command(large):
    with open("/dev/full", "w") as full:
        command = large.start("results", stdout=full)
    assert "No space left" in command.communicate()[1] and command.returncode == 1
