"""Pools and studies, as a workspace shows, starts and stops them."""
import json
import os
import shutil
import signal
import statistics
from pathlib import Path

import pytest

from balancing import DOUBLED, SERVER, wait_for
from serving import serve
from studying import PARAMETERS, SERVE

DENSITY = PARAMETERS + f"""
[model]
serve = "{SERVE}"
name = "density"
returns = "log_likelihood"
[pool]
servers = 1
[sampler]
chains = 2
warmup = 40
"""
SHORT = DENSITY + "draws = 30\n"
ENDLESS = DENSITY + "draws = 1000000\n[[level]]\nconfig = { sleep = 0.002 }\n"


def first_pool(shown):
    return shown["live"]["pools"][0] if shown["live"] else {}


class Activities:
    def __init__(self, workspace):
        self.workspace = workspace
        self.folder = workspace.folder
        workspace.environment["SHOAL_IDLE_SECONDS"] = "120"
        workspace.simulator("true")
        shutil.copy(Path(__file__).with_name("ridge_server.py"), self.folder)

    def ask(self, *request, status=200):
        code, reply = self.workspace.api(*request)
        assert code == status, reply
        return reply

    def list(self):
        return self.ask("GET", "/api/activities")["items"]

    def when(self, activity, condition):
        def look():
            shown = self.ask("GET", "/api/activities/" + activity["id"])
            return condition(shown) and shown
        return wait_for(look)

    def ended(self, activity):
        return self.when(activity, lambda shown: shown["state"] != "running")

    def start(self, text, status=200, **keys):
        (self.folder / "problem.toml").write_text(text)
        request = {"method": "infer", "folder": str(self.folder), "problem": "problem.toml", "out": "out"}
        return self.ask("POST", "/api/studies", {**request, **keys}, status=status)

    def entry(self, activity):
        return self.workspace.path / "activities" / activity["id"] / "entry.json"

    def process(self, activity):
        return json.loads(self.entry(activity).read_text())["process"]["pid"]


@pytest.fixture
def activities(workspace):
    made = Activities(workspace)
    yield made
    workspace("status")
    for activity in made.list():
        made.ask("POST", f"/api/activities/{activity['id']}/stop")
        made.ended(activity)


def test_a_study_is_listed_with_its_report_and_draws_the_same_unwatched(activities, workspace):
    (workspace.folder / "problem.toml").write_text(SHORT)
    workspace("stop")
    workspace("infer", "problem.toml", "--out", "watched", status=3)
    workspace("infer", "problem.toml", "--out", "alone", "--workspace", "none", status=3)
    assert not (workspace.folder / "none").exists()
    assert len({(workspace.folder / out / "draws.csv").read_text() for out in ("watched", "alone")}) == 1

    workspace("status")
    activity, = activities.list()
    shown = activities.ended(activity)
    assert (shown["kind"], shown["state"], shown["exit_status"]) == ("infer", "finished", 3)
    assert shown["summary"] == json.loads((Path(shown["folder"]) / "summary.json").read_text())
    assert shown["report"]["parameter_names"] == ["x", "y"]
    activities.ask("DELETE", "/api/activities/" + activity["id"])
    assert activities.list() == [] and (workspace.folder / "watched" / "report.html").exists()


def test_a_started_study_outlives_the_owner_shows_its_draws_and_stops(activities, workspace):
    activity = activities.start(ENDLESS, seed=7)
    assert workspace.kill_owner()
    workspace("status")
    live = activities.when(activity, lambda shown: shown["live"] and shown["live"]["draws"])["live"]
    activities.ask("DELETE", "/api/activities/" + activity["id"], status=400)
    activities.ask("POST", f"/api/activities/{activity['id']}/stop")
    shown = activities.ended(activity)
    assert (shown["state"], shown["error"]) == ("stopped", None)

    rows = [line.split(",") for line in (workspace.folder / "out/draws.csv.part").read_text().split()[1:]]
    chains = [[float(row[2]) for row in rows if row[0] == chain][:live["draws_per_chain"]][::live["thinning"]]
              for chain in "01"]
    assert live["draws"][0] == chains
    assert live["parameters"]["x"]["mean"] == pytest.approx(statistics.mean(chains[0] + chains[1]))


def test_names_give_away_no_folder_above_the_work(activities):
    request = {"folder": str(activities.folder), "options": {"empty": True}}
    pool = activities.ask("POST", "/api/pools", request)
    assert (activities.start(SHORT)["name"], pool["name"]) == ("out", "pool")


def test_a_problem_may_be_posted_as_an_object(activities):
    problem = {"parameters": {"x": {"uniform": [-200, 200]}, "y": {"uniform": [-200, 200]}},
               "model": {"serve": SERVE, "name": "density", "returns": "log_likelihood"},
               "pool": {"servers": 1}, "sampler": {"chains": 2, "warmup": 20, "draws": 10}}
    shown = activities.ended(activities.start("", problem=problem, seed=5, options={"same_model": True}))
    assert (shown["state"], shown["summary"]["seed"], shown["summary"]["draws"]) == ("finished", 5, 10)


@pytest.mark.parametrize("text, keys, cause", [
    (SHORT + "darws = 1", {}, "darws"),
    (SHORT, {"options": {"no_such": 1}}, "--no-such"),
    (SHORT, {"options": {"workspace": "/"}}, "workspace"),
    (SHORT, {"method": "serve"}, "serve"),
    (SHORT, {"folder": "here"}, "absolute"),
    (SHORT, {"seed": -1}, "--seed"),
], ids=["key", "option", "workspace", "method", "folder", "seed"])
def test_bad_input_is_refused_with_its_cause_and_leaves_no_entry(activities, text, keys, cause):
    assert cause in activities.start(text, status=400, **keys)["error"]["message"]
    assert list(activities.workspace.path.glob("activities/*")) == []


def test_a_study_that_fails_says_why(activities):
    shown = activities.ended(activities.start(SHORT.replace(SERVE, "echo no licence; exit 4")))
    assert shown["state"] == "failed" and "no licence" in shown["error"]


def test_a_dead_process_does_not_look_alive(activities):
    activity = activities.start(ENDLESS)
    os.kill(activities.process(activity), signal.SIGKILL)
    assert "was killed" in activities.ended(activity)["error"]

    record = json.loads(activities.entry(activity).read_text())
    record["process"].update(host="another-node", boot="another boot")
    for silence, state in [(0, "running"), (600, "failed")]:
        record["reported_at"] -= silence
        activities.entry(activity).write_text(json.dumps(record))
        assert activities.list()[0]["state"] == state


def test_work_goes_on_where_it_cannot_report(activities, workspace):
    (workspace.path / "activities").write_text("in the way")
    (workspace.folder / "problem.toml").write_text(SHORT)
    assert "after 2 x 30 draws" in workspace("infer", "problem.toml", "--out", "out", status=3).stdout


def test_a_pool_shows_its_work_and_never_its_token(activities, workspace, balance, monkeypatch):
    monkeypatch.setenv("SHOAL_WORKSPACE", str(workspace.path))
    pool = balance("--listen", "127.0.0.1", "--servers", 1, "--", *SERVER)
    token = pool.url.partition("/t/")[2].strip("/")
    request = {"options": {"url": [pool.url]}}
    outer = activities.when(activities.ask("POST", "/api/pools", request), lambda shown: shown["url"])
    for _ in range(5):
        done = workspace("eval", outer["url"], "double", 1, 2, 3)
        assert json.loads(done.stdout) == DOUBLED[1]["output"]

    for activity in activities.list():
        live = activities.when(activity, lambda shown: first_pool(shown).get("answered") == 5)["live"]
        assert live["timeline"]["level"] == [0] * 5 and live["history"]["done"][-1] == 5
    assert len(token) >= 32
    assert not any(token in file.read_text() for file in workspace.path.glob("activities/*/*.json"))


def test_a_reader_learns_no_address_path_or_message(activities, workspace):
    request = {"folder": str(workspace.folder), "command": SERVER, "options": {"servers": 1}}
    pool = activities.ask("POST", "/api/pools", request)
    full = activities.when(pool, lambda shown: shown["url"] and first_pool(shown).get("models"))
    reader = serve(workspace, "--read-only", "--public")
    shown = reader.get("api/activities/" + pool["id"])
    assert first_pool(shown)["servers"][0]["state"] == "idle"
    for secret in full["url"], full["folder"], first_pool(full)["servers"][0]["address"]:
        assert secret not in json.dumps([shown, reader.get("api/activities")])
    assert reader.status("POST", f"api/activities/{pool['id']}/stop") == 403


@pytest.mark.parametrize("method, options", [("sensitivity", {"samples": 64}), ("propagate", {"samples": 64}),
                                             ("optimize", {"minimize": 0, "budget": 12})])
def test_other_methods_report_too(activities, method, options):
    text = PARAMETERS + f'[model]\nserve = "{SERVE}"\n[pool]\nservers = 1\n'
    shown = activities.ended(activities.start(text, method=method, options=options))
    assert shown["kind"] == shown["report"]["summary"]["method"] == method
    assert shown["state"] == "finished" and "solves" in shown["progress"]["text"]
