"""A workspace of many simulators, analyzers, hosts and filters, and the calls that take no input."""
from contextlib import closing
from http.client import HTTPConnection
from typing import Any

from .floors import Floor
from .stage import Stage


def definition(kind: str, name: str) -> dict[str, Any]:
    program = {"command": "true", "description": "Some words about it. " * 50, "parameter_definitions": [
        {"key": f"p{i}", "type": "Float", "default": i} for i in range(40)]}
    fields: dict[str, Any] = {
        "simulator": program, "analyzer": {**program, "simulator": "simulator0", "type": "on_run"},
        "host": {"status": "disabled"}, "group": {"hosts": ["localhost", "host0"]}}
    return {"name": name, **fields[kind]}


def fixed_costs(stage: Stage) -> None:
    floors = stage.floors
    stage.time("shoal --version", lambda: stage.run("shoal --version"), lambda _: floors.shell("sh", ":", 3))
    stage.cli("shoal completion bash", repeat=True)
    stage.run("shoal example traffic")
    stage.cli("shoal example tohoku", floors.shell("cp -r", "cp -r traffic copied"))
    for command in ("usage", "simulator_template -y -o out.json", "analyzer_template -y -o out.json"):
        stage.cli(f"oacis_cli {command}", repeat=True)
    for operation in ("page", "index", "openapi", "revision", "owner_log", "show_settings"):
        stage.api(operation)
    stage.api("edit_settings", floors.commit(), notification_level=2)
    stage.api("retire")
    stage.cli("shoal settings", repeat=True)
    login = floors.login()
    stage.api("check_host", login, name="localhost")
    stage.cli("shoal host check localhost", login)
    stage.api("host_queue", floors.shell("ps", "ps ux"), name="localhost")


def first_event(stage: Stage) -> None:
    with closing(HTTPConnection(stage.address)) as client:
        client.request("GET", f"{stage.prefix}/api/events")
        next(line for line in client.getresponse() if line.startswith(b"data"))


def definitions(stage: Stage) -> None:
    stage.open_workspace()
    stage.hold_runs()
    floors = stage.floors
    for kind, count in (("simulator", 300), ("analyzer", 300), ("host", 60), ("group", 40)):
        for number in range(stage.size(count)):
            stage.call(f"add_{kind}", **definition(kind, f"{kind}{number}"))
        changes = {"host": {"max_num_jobs": 3}, "group": {"hosts": ["host0"]}}.get(kind, {"command": ":"})
        stage.api(f"add_{kind}", floors.commit(), **definition(kind, "one"))
        stage.api(f"list_{kind}s")
        stage.api(f"show_{kind}", name="one")
        stage.api(f"edit_{kind}", floors.commit(), name="one", changes=changes)
        stage.api(f"remove_{kind}", floors.commit(), name="one")
        stage.write("one.json", definition(kind, "one"))
        stage.write("changes.json", changes)
        stage.cli(f"shoal {kind} add one.json", floors.commit())
        for verb in ("list", "show one", "template"):
            stage.cli(f"shoal {kind} {verb}", repeat=True)
        stage.cli(f"shoal {kind} edit one changes.json", floors.commit())
        stage.cli(f"shoal {kind} remove one --yes", floors.commit())

    for number in range(stage.size(300)):
        stage.call("sweep", simulator=f"simulator{number}", runs=2)
    for number in range(stage.size(100)):
        stage.call("save_filter", simulator="simulator0", name=f"filter{number}", where=[f"p1>{number}"])
    stage.api("status", Floor(), "many simulators")
    stage.cli("shoal status", note="many simulators", repeat=True)
    stage.api("sweep", floors.commit(), "one run among many simulators", simulator="simulator0", runs=3)
    stage.api("query_records", Floor(), "simulators", kind="simulators")
    stage.time(stage.label("api events", "the first"), lambda: first_event(stage), lambda _: floors.trip())
    stage.api("save_filter", floors.commit(), simulator="simulator0", name="one", where=["p2<3"])
    stage.api("list_filters", simulator="simulator0")
    stage.api("remove_filter", floors.commit(), simulator="simulator0", name="one")
    stage.cli("shoal filter save one --simulator simulator0 --where p2=3", floors.commit())
    stage.cli("shoal filter list --simulator simulator0", repeat=True)
    stage.cli("shoal filter remove one --simulator simulator0", floors.commit())
    stage.cli("oacis_cli show_host -y -o out.json", repeat=True)
    fixed_costs(stage)

    stage.owner = None
    stage.cli("shoal stop", floors.commit())
    stage.callback(stage.run, "shoal stop")
    stage.cli("shoal status", stage.start + floors.commit(), "starting the owner")
    stage.run("shoal stop")
    stage.open_workspace(floors.commit())
