"""Models and studies through the Python package."""
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError
from urllib.parse import urlsplit

import numpy as np
import pytest

from balancing import SERVER, wait_for
from scripting import PYTHON_PACKAGE, Scripts

import shoal

# The outputs are [[a * b], [b * c, c]] for the inputs [[a], [b, c]].
PRODUCTS = shoal.Model(
    lambda x: [x[0] * x[1], x[1] * x[2], x[2]], [1, 2], [1, 2], "products",
    gradient=lambda x, sens: sens @ jacobian(x), jacobian=lambda x, vec: jacobian(x) @ vec,
    hessian=lambda x, sens, vec: [sens[0] * vec[1], sens[0] * vec[0] + sens[1] * vec[2], sens[1] * vec[1]])
PRIORS = {"a": {"normal": [0, 1]}, "b": {"normal": [0, 1]}}


def jacobian(x):
    return np.array([[x[1], x[0], 0], [0, x[2], x[1]], [0, 0, 1]])


@pytest.fixture(autouse=True)
def program(workspace, monkeypatch):
    monkeypatch.setenv("SHOAL_PROGRAM", str(workspace.program))
    monkeypatch.setenv("PYTHONPATH", str(PYTHON_PACKAGE))
    monkeypatch.chdir(workspace.folder)
    with shoal.connect(workspace.path):
        yield


def post(url, path, **body):
    try:
        return json.load(urllib.request.urlopen(url + path, json.dumps(body).encode()))
    except HTTPError as error:
        return json.load(error)


def test_every_number_survives_the_way_there_and_back():
    points = np.random.default_rng(1).integers(0, 2**64, (2000, 3), dtype=np.uint64).view(float)
    points[0] = [np.inf, -np.inf, 5e-324]
    with shoal.Server(shoal.Model(lambda x: x[::-1], [1, 2], [2, 1])) as server:
        assert np.array_equal(shoal.evaluate(server.url, points[:, ::-1]), points, equal_nan=True)
        assert shoal.evaluate(server.url, [1, 2, 3]).tolist() == [3, 2, 1]
        assert shoal.evaluate(server.url, np.empty((0, 3))).shape == (0, 3)
        with pytest.raises(shoal.InvalidInput, match="takes 3 numbers, but a point has 2"):
            shoal.evaluate(server.url, [[1, 2]])


def test_derivatives_are_cut_to_the_vectors_that_were_asked_for():
    with shoal.Server(PRODUCTS) as server:
        def ask(path, **body):
            return post(server.url, path, name="products", input=[[2], [3, 5]], **body)["output"]
        assert ask("/Evaluate") == [[6], [15, 5]]
        assert ask("/Gradient", outWrt=1, inWrt=1, sens=[1, 10]) == [5, 13]
        assert ask("/ApplyJacobian", outWrt=0, inWrt=1, vec=[7, 1]) == [14]
        assert ask("/ApplyHessian", outWrt=0, inWrt1=0, inWrt2=1, sens=[2], vec=[7, 1]) == [14]


def test_the_official_client_calls_a_function():
    umbridge = pytest.importorskip("umbridge")
    with shoal.Server(PRODUCTS) as server:
        model = umbridge.HTTPModel(server.url, "products")
        assert (model.get_input_sizes(), model([[2], [3, 5]])) == ([1, 2], [[6], [15, 5]])
        assert model.gradient(1, 1, [[2], [3, 5]], [1, 10]) == [5, 13]


def test_a_failed_point_spares_the_others_and_names_its_cause():
    def moody(x):
        if x[0] == 4:
            raise shoal.InvalidInput("too large")
        return [1 / int(x[0]), None, [1, 2], 1j, 0, 7][int(x[0])]
    with shoal.Server(shoal.Model(moody, 1, 1)) as server:
        with pytest.raises(shoal.EvaluationError, match="5 of 6 .* ZeroDivisionError") as caught:
            shoal.evaluate(server.url, np.arange(6)[:, None])
    assert np.array_equal(caught.value.outputs[:, 0], [np.nan] * 5 + [7], equal_nan=True)
    kinds = [cause.split(":")[0] for cause in caught.value.failures.values()]
    assert kinds == ["ModelFailed", "ModelFailed", "InvalidOutput", "ModelFailed", "InvalidInput"]


def test_what_is_masked_is_no_number_and_an_exit_fails_one_point():
    with shoal.Server(shoal.Model(lambda x: np.ma.log(x) if x[0] else sys.exit(1), 2, 2)) as server:
        with pytest.raises(shoal.EvaluationError, match="1 of 2 .* SystemExit") as caught:
            shoal.evaluate(server.url, [[0, 0], [1, -1]])
    assert np.array_equal(caught.value.outputs[1], [0, np.nan], equal_nan=True)


def test_sizes_follow_the_config_and_never_wait_for_a_solve():
    entered, released = threading.Event(), threading.Event()

    def repeat(x, times=1):
        entered.set()
        assert released.wait(60)
        return np.repeat(x, times)
    with shoal.Server(shoal.Model(repeat, 1, lambda times=1: times)) as server, ThreadPoolExecutor() as pool:
        outputs = pool.submit(shoal.evaluate, server.url, [4], config={"times": 2})
        assert entered.wait(60)
        assert post(server.url, "/OutputSizes", name="forward", config={"times": 3}) == {"outputSizes": [3]}
        released.set()
        assert outputs.result().tolist() == [4, 4]
        with pytest.raises(shoal.InvalidInput, match="tims"):
            shoal.evaluate(server.url, [4], config={"tims": 2})
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", urlsplit(server.url).port))


def test_a_balancer_shares_an_array_and_replaces_a_python_that_died(balance, tmp_path):
    (tmp_path / "server.py").write_text("""if True:
        import os, shoal
        def forward(x):
            if x[0] == 50 and not os.path.exists("died"):
                os.mkdir("died")
                os._exit(1)
            return 2 * x
        shoal.serve(shoal.Model(forward, 1, 1))""")
    balancer = balance("--servers", 2, "--", sys.executable, "server.py")
    points = np.arange(200.0)[:, None]
    assert np.array_equal(shoal.evaluate(balancer.url, points), 2 * points) and (tmp_path / "died").exists()


def test_an_array_reaches_servers_that_take_no_batches(balance):
    points = np.arange(30.0).reshape(10, 3)
    balancer = balance("--servers", 1, "--", *SERVER)
    assert np.array_equal(shoal.evaluate(balancer.url, points, "double"), 2 * points)


def test_a_study_of_a_function_finds_the_exact_posterior_and_resumes():
    calls = []
    model = shoal.Model(lambda x: calls.append(1) or x, 2, 2)
    problem = {"parameters": PRIORS, "model": model, "data": {"values": np.array([2.0, 0.0]), "sd": 1}}
    summary = shoal.study("infer", problem, "out", seed=1)
    posterior = summary["parameters"]["a"]
    assert summary["converged"] and abs(posterior["mean"] - 1) < 4 * posterior["mcse"]
    solved = len(calls)
    assert shoal.study("infer", problem, "out", seed=1)["parameters"] == summary["parameters"]
    assert len(calls) - solved < 10


def test_a_study_starts_afresh_when_a_value_changes_that_few_points_depend_on():
    def mean_with(loss):
        problem = {"parameters": {"a": {"uniform": [0, 1]}},
                   "model": shoal.Model(lambda x: loss if x[0] > 31 / 32 else 0, 1, 1)}
        return shoal.propagate(problem, "out", samples=256)["outputs"][0]["mean"]
    assert [mean_with(32), mean_with(3200)] == pytest.approx([1, 100])


@pytest.mark.parametrize("definition", [
    "f = lambda x: x * VALUE",
    "k = VALUE\ndef helper(x): return [k * each for each in x]\nf = lambda x: helper(x)",
    "k = {'a': [np.array([VALUE])], 'b': {'p', 'q', 'r'}}\nf = functools.cache(lambda x: k['a'])",
    "def f(x, *, k=VALUE): return logging.info(f) or x in {'p', 'q', 'r'}",
    "f = functools.partial(np.multiply, VALUE)",
    "import settings\nsettings.k = VALUE\nf = lambda x: settings.k",
    "@dataclasses.dataclass\nclass M:\n  k: int\n  def f(self, x): return self.k\nf = M(VALUE).f",
    "class M:\n  def __call__(self, x): return VALUE\nf = M()",
])
def test_a_function_is_known_by_its_code_and_values_in_any_process(workspace, definition):
    (workspace.folder / "settings.py").touch()
    text = f"""if True:
        import dataclasses, functools, logging, numpy as np, shoal.identity
        for value in "12":
            exec({definition!r}.replace("VALUE", value))
            print(shoal.identity.digest(f))"""
    first, again = (subprocess.check_output([sys.executable, "-c", text]).split() for _ in range(2))
    assert first == again and first[0] != first[1]


def test_a_faulty_study_raises_its_cause_and_a_short_one_warns():
    problem = {"parameters": PRIORS, "model": shoal.Model(np.negative, 2, 2),
               "data": {"values": [0, 0], "sd": 1}}
    with pytest.raises(shoal.InvalidInput, match='"chains"'):
        shoal.study("infer", {**problem, "sampler": {"chain": 2}}, "out")
    with pytest.raises(shoal.InvalidInput, match="3"):
        shoal.study("infer", {**problem, "model": shoal.Model(np.negative, 3, 3)}, "out")
    with pytest.warns(UserWarning, match="did not converge"):
        shoal.study("infer", {**problem, "sampler": {"draws": 10, "warmup": 10}}, "out")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_study_whose_script_was_ended_resumes_at_once(workspace, ending):
    text = """
        import os, signal, time
        signal.signal(signal.SIGINT, signal.default_int_handler)
        def slow(x):
            if not os.path.exists("go"):
                open("solving", "w").close()
                time.sleep(0.05)
            return x
        try:
            print(study("infer", {"parameters": {"a": {"normal": [0, 1]}}, "model": Model(slow, 1, 1),
                                  "data": {"values": [0], "sd": 1}}, "out")["converged"])
        except KeyboardInterrupt:
            print("interrupted")
        """
    script = Scripts(workspace).start("python", text)
    wait_for(lambda: os.path.exists("solving") and os.path.getsize("out/.activity"))
    with pytest.raises(shoal.Error, match="another script"):
        shoal.study("infer", {}, "out")
    os.killpg(script.pid, ending)
    assert script.communicate(timeout=60)[0] == ("interrupted\n" if ending == signal.SIGINT else "")
    workspace.release()
    assert Scripts(workspace).run("python", text) == "True\n"
    states = [each["state"] for each in workspace.api("GET", "/api/activities")[1]["items"]]
    assert len(states) == 2 and "running" not in states
