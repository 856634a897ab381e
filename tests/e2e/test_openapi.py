"""Holds the OpenAPI document to the server."""
import json
import re
import shutil
from pathlib import Path
from urllib.parse import quote, urlencode

import pytest
from jsonschema import Draft202012Validator

from balancing import SERVER, wait_for
from oacis_source import many_runs
from serving import Webhook, first, serve
from test_activities import SHORT


class Described:
    """Calls operations by name, as the document says, and holds each request and reply to it."""

    def __init__(self, client):
        self.client = client
        self.document = client.get("api/openapi.json")
        self.operations = {operation["operationId"]: {**operation, "method": method.upper(), "path": path}
                           for path, methods in self.document["paths"].items()
                           for method, operation in methods.items()}
        self.called = {}

    def validate(self, value, schema):
        Draft202012Validator({**schema, "components": self.document["components"]}).validate(value)

    def request_schema(self, name):
        operation = self.operations[name]
        body = operation.get("requestBody", {"content": {"application/json": {"schema": {}}}})
        schema = body["content"]["application/json"]["schema"]
        parameters = operation["parameters"]
        return {"properties": {**schema.get("properties", {}),
                               **{each["name"]: each["schema"] for each in parameters}},
                "required": schema.get("required", []) + [each["name"] for each in parameters
                                                          if each["required"]],
                "additionalProperties": False}

    def request(self, name, keys):
        operation, keys = self.operations[name], dict(keys)
        path = re.sub("{(.*?)}", lambda key: quote(keys.pop(key[1])), operation["path"][1:])
        if "requestBody" in operation:
            return operation["method"], path, keys
        query = {key: json.dumps(value) if isinstance(value, bool) else value for key, value in keys.items()}
        return operation["method"], f"{path}?{urlencode(query, doseq=True)}"

    def __call__(self, operation, /, **keys):
        self.validate(keys, self.request_schema(operation))
        response = self.client.fetch(*self.request(operation, keys))
        assert response.status == 200, response.body
        self.called.setdefault(operation, []).append(keys)
        content = self.operations[operation]["responses"]["200"]["content"]
        media = response.getheader("Content-Type").partition(";")[0]
        assert media in content or "*/*" in content
        if media == "application/json" and media in content:
            self.validate(json.loads(response.body), content[media]["schema"])
            return json.loads(response.body)

    def wait(self):
        watch = self("add_watch")["watch"]
        while not self("await_watch", watch=watch, seconds=10)["done"]:
            pass


def define(call):
    parameters = [{"key": "x", "type": "Integer", "default": 1},
                  {"key": "kind", "type": "Selection", "options": ["a", "b"], "default": "a"}]
    call("add_simulator", name="sim",
         command="cp _input.json _output.json; ! grep -q '\"x\": *3' _input.json",
         parameter_definitions=parameters, pre_process_script="true", print_version_command="echo 1",
         time_limit="1m")
    call("add_analyzer", name="ana", simulator="sim", type="on_run",
         command="echo '{\"y\": 1}' > _output.json")
    call("add_host", name="far", scheduler="slurm", status="disabled")
    call("add_group", name="all", hosts=["far", "localhost"])
    for noun, name, changes in [("simulator", "sim", {"description": "a"}), ("host", "far", {"pack": 2}),
                                ("analyzer", "ana", {"description": "b"}),
                                ("group", "all", {"hosts": ["far"]})]:
        call(f"edit_{noun}", name=name, changes=changes)


def work(call):
    call("sweep", simulator="sim", ranges={"x": "1:3:1"}, runs=2)
    call.wait()
    call("analyze", analyzer="ana", where=["p.x=1"])
    call.wait()
    script(call)
    evaluate(call)
    call("sweep", fixed={"x": 4}, host="far", host_parameters={"partition": "short"}, priority="low")
    call("save_filter", name="low", where=["p.x<3"])


def script(call):
    made = call("make_sets", simulator="sim", points=[{"x": 1}], runs=0)["items"][0]["id"]
    run = call("make_runs", set=made, runs=1)["items"][0]["id"]
    call("make_analysis", analyzer="ana", analyzable=run)
    call("add_run", set=made)
    call.wait()
    call("query_records", kind="runs")
    call("show_record", kind="runs", id=run)
    call("find_sets", points=[{"x": 1}, {"x": 99}])
    call("await_sets", groups=[{"sets": [made]}])


def evaluate(call):
    call("sweep", ranges={"x": "10:20"}, design="sobol", samples=1, target_se={"_seed": "0.01%"}, max_runs=2)
    evaluator = call("open_evaluator", simulator="sim")["evaluator"]
    call("order_evaluations", evaluator=evaluator, add=[{"tag": 1, "key": "a", "parameters": {"x": 2}}])
    wait_for(lambda: call("await_evaluations", evaluator=evaluator, milliseconds=1000)["items"])
    call("order_evaluations", evaluator=evaluator, close="stop")
    call("outdated_runs", simulator="sim")
    call.wait()


def study(call, workspace):
    shutil.copy(Path(__file__).with_name("ridge_server.py"), workspace.folder)
    (workspace.folder / "problem.toml").write_text(SHORT)
    folder = str(workspace.folder)
    started = call("start_study", method="infer", problem="problem.toml", out="out", folder=folder)["id"]
    pool = call("start_pool", command=SERVER, folder=folder, options={"servers": 1})["id"]
    try:
        wait_for(lambda: call("show_activity", id=pool)["live"])
    finally:
        call("stop_activity", id=pool)
        wait_for(lambda: all(each["state"] != "running" for each in call("list_activities")["items"]))
    call("remove_activity", id=pool)
    assert call("show_activity", id=started)["report"]


def look(call):
    """Only what a read-only server allows."""
    for noun, name in [("simulator", "sim"), ("analyzer", "ana"), ("host", "far"), ("group", "all")]:
        call(f"list_{noun}s")
        call(f"show_{noun}", name=name)
    for name in "page index openapi revision status list_columns list_filters list_notifications".split():
        call(name)
    assert call("list_targets")["items"]
    call("list_runs", sort="-r.x", filter="low")
    for noun, listed in [("run", call("list_runs")), ("analysis", call("list_analyses", analyzer="ana"))]:
        job = listed["items"][0]["id"]
        for name in f"show_{noun}", f"{noun}_log", f"{noun}_files", f"{noun}_archive":
            call(name, id=job)
        call(f"{noun}_file", id=job, path="_output.json")
    first_set = call("list_sets", means=["r.x"], sort="p.x")["items"][0]["id"]
    call("show_set", id=first_set)
    call("set_archive", id=first_set, file="_output.json")
    call("aggregate", by=["p.x"], values=["r.x"], through=first_set)
    call("aggregate", analyzer="ana", values=["r.y"])
    call("histogram", value="r.x", bins=3)
    call("results")
    call("results", format="json", mean=True)
    for activity in call("list_activities")["items"]:
        call("show_activity", id=activity["id"])
    call("ordered_runs", prefix="a", points=True)


def manage(call, workspace):
    with Webhook() as webhook:
        call("edit_settings", webhook_url=webhook.url)
        call("test_webhook")
        call("edit_settings", webhook_url="")
    for name in "show_settings", "owner_log", "read_notifications", "retire":
        call(name)
    call("check_host", name="localhost")
    call("host_queue", name="localhost")
    call("sync", to=str(workspace.folder / "copy"))
    call("export", to=str(workspace.folder / "site"))
    call("back_up", to=str(workspace.folder / "backup"))


def undo(call):
    for noun, chosen in [("analyses", {"analyzer": "ana"}), ("runs", {"where": ["p.x>2"]})]:
        call(f"edit_{noun}", **chosen, priority="high")
        call(f"cancel_{noun}", **chosen)
        call(f"retry_{noun}", **chosen, host="far")
        call(f"redo_{noun}", **chosen, host="far", confirmed=True)
        call(f"remove_{noun}", **chosen, confirmed=True)
    call("remove_filter", name="low")
    call("remove_sets", all=True, confirmed=True)
    for noun, name in [("analyzer", "ana"), ("simulator", "sim"), ("group", "all"), ("host", "far")]:
        call(f"remove_{noun}", name=name, confirmed=True)


@pytest.fixture
def call(workspace):
    return Described(serve(workspace))


def test_every_route_is_described_in_valid_schemas(call):
    assert {(each["name"], each["method"], each["path"], each["privilege"])
            for each in call.client.get("api")["routes"]} == {
        (name, each["method"], each["path"], each["x-privilege"]) for name, each in call.operations.items()}
    Draft202012Validator.check_schema({"$defs": call.document["components"]["schemas"]})
    for name, operation in call.operations.items():
        assert re.findall("{(.*?)}", operation["path"]) == [
            each["name"] for each in operation["parameters"] if each["in"] == "path"], name


def test_real_replies_of_every_route_fit_the_document(call, workspace):
    define(call)
    work(call)
    study(call, workspace)
    look(call)
    reader = Described(serve(workspace, "--read-only"))
    look(reader)
    manage(call, workspace)
    status = first(call.client.events(), "status")
    del status["revision"]
    content = call.operations["status"]["responses"]["200"]["content"]
    call.validate(status, content["application/json"]["schema"])
    call.validate(json.loads(call.client.fetch("GET", "api/nothing").body),
                  {"$ref": "#/components/schemas/Refusal"})
    undo(call)
    assert call("import", **{"from": str(many_runs(workspace.folder / "oacis", 10).dump())})["files"] == 60
    assert set(call.operations) - set(call.called) == {"events"}
    assert {name for name, each in call.operations.items()
            if each["x-privilege"] == "read"} - set(reader.called) == {"events"}


@pytest.mark.system
def test_a_route_takes_the_keys_that_it_lists_and_no_other(call):
    """Keys are checked in order, before all else, so a request that ends with a wrong one does nothing."""
    schemas = {name: call.request_schema(name) for name in call.operations if name != "page"}
    everyones = {key for schema in schemas.values() for key in schema["properties"]}
    for name, schema in schemas.items():
        operation = call.operations[name]
        path = re.sub("{.*?}", "x", operation["path"][1:])
        own = {key: "x" for key in schema["properties"] if f"{{{key}}}" not in operation["path"]}
        others = sorted(everyones - set(schema["properties"]))
        # Each of these is refused later, as belonging to the other kind of program.
        if foreign := {"add_simulator": "files_to_copy", "add_analyzer": "umbridge"}.get(name):
            others.remove(foreign)
        with call.client.session() as send:
            for other in ["no_such_key", *others]:
                status, body = send(operation["method"], path, {**own, other: "x", "last_wrong_key": "x"})
                message = json.loads(body)["error"]["message"]
                assert status == 400 and f'unknown key "{other}"' in message, (name, other, message)
