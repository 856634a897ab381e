"""The status line, the metrics and the trace."""
import json
import os
import pty
import re
import subprocess
import time

import pytest
from prometheus_client.parser import text_string_to_metric_families

from balancing import DOUBLED, SERVER, reply_to, wait_for
from conftest import PROGRAM


def test_a_terminal_shows_a_status_line(tmp_path):
    reader, terminal = pty.openpty()
    command = [PROGRAM, "balance", "--port=0", "--servers=1", "--", *SERVER]
    with subprocess.Popen(command, cwd=tmp_path, stderr=terminal) as shoal, open(reader, "rb", 0) as screen:
        os.close(terminal)
        try:
            os.set_blocking(reader, False)
            seen = bytearray()
            line = b"\r\x1b[K1/1 up, 0 running, 0 waiting"
            wait_for(lambda: seen.extend(screen.read() or b"") or line in seen)
        finally:
            shoal.terminate()


def test_prometheus_reads_the_metrics(balance, tmp_path):
    name = 'a "b"\\\n'
    (tmp_path / "pools.toml").write_text(
        f"[[pool]]\nname = {json.dumps(name)}\nserve = {json.dumps(' '.join(SERVER))}\nservers = 1")
    pool = balance("--pools", "pools.toml")
    assert [pool.evaluate(**each)[0] for each in ({}, {"crash_once": 1}, {"refuse": 1})] == [200, 200, 400]
    wait_for(lambda: pool.status()["servers"][0]["resident_bytes"])
    response = pool.send("/metrics").getresponse()
    assert response.headers["Content-Type"].startswith("text/plain; version=0.0.4")
    samples = {}
    for family in text_string_to_metric_families(response.read().decode()):
        for sample in family.samples:
            assert sample.labels.pop("pool") == name
            samples[sample.name.removeprefix("shoal_"), *sample.labels.values()] = sample.value
    expected = {("requests_total", "answered"): 2, ("requests_total", "errors"): 1, ("retries_total",): 1,
                ("server_losses_total",): 1, ("servers", "idle"): 1, ("solve_seconds_bucket", "+Inf"): 3,
                ("wait_seconds_count",): 3}
    assert {key: samples[key] for key in expected} == expected
    assert 1e6 < samples["server_resident_bytes", "server 0"] < 1e9
    assert samples["server_cpu_seconds_total", "server 0"] > 0


def test_a_trace_tells_who_asked_for_what_and_when(balance, shoal, tmp_path):
    pool = balance("--servers", 1, "--trace", "trace", "--", *SERVER)
    held = pool.begin(until="go", level="</script>")
    pool.wait_for_events("start", 1)
    queued = pool.begin(crash_once=True)
    wait_for(lambda: pool.status()["waiting"] == 1)
    time.sleep(0.05)
    (tmp_path / "go").touch()
    assert (reply_to(held), reply_to(queued)) == (DOUBLED, DOUBLED)
    shoal("eval", pool.url, "double", 1, 2, 3)
    pool.process.terminate()
    pool.process.wait()

    lines = pool.traced()
    first, lost, retried, other = lines
    assert (first["model"], first["config"]["level"], first["server"]) == ("double", "</script>", "server 0")
    assert [line["outcome"] for line in lines] == ["ok", "lost", "ok", "ok"]
    assert first["client"] == retried["client"] == f"pid {os.getpid()}" != other["client"]
    assert first["start"] < lost["arrival"] == retried["arrival"] < first["end"] - 0.05
    assert first["end"] < lost["start"]

    summary = json.loads(shoal("trace", "trace", "--json", "--out", "page.html").stdout)
    assert [summary[key] for key in ("requests", "points", "lost", "clients", "servers")] == [4, 3, 1, 2, 1]
    page = re.search(r'<script id="report-data"[^>]*>(.*?)</script>', (tmp_path / "page.html").read_text())
    assert "</script>" in json.loads(page[1])["kinds"][0]


def test_idle_gaps_are_those_of_the_last_run_even_if_its_file_was_cut_short(shoal, tmp_path):
    def line(server, arrival, start, end):
        return json.dumps({"arrival": arrival, "start": start, "end": end, "pool": "", "server": server,
                           "slot": 0, "call": "Evaluate", "model": "m", "config": {}, "client": "c",
                           "points": 1, "outcome": "ok"})
    began = '{"began":"2027-01-01T00:00:00Z"}'
    (tmp_path / "trace").write_text("\n".join([
        began, line("a", 0, 0, 99), began,
        line("a", 0, 0, 1), line("a", 0.5, 1.001, 2), line("b", 0, 0, 10), line("a", 6, 7, 8), '{"arriv']))
    summary = json.loads(shoal("trace", "trace", "--json").stdout)
    assert summary["idle_gaps_with_queue"]["longest"] == pytest.approx(0.001)
    assert (summary["idle_gaps"]["count"], summary["idle_gaps"]["longest"]) == (2, 5)
    assert summary["utilisation"] == pytest.approx(12.999 / (8 + 10))
    assert re.search(r"while a request waited +1 +1(\.0 m|000 µ)s", shoal("trace", "trace").stdout)


def test_a_trace_destroys_no_file(shoal, tmp_path):
    (tmp_path / "notes").write_text("mine\n")
    assert "is no trace" in shoal("balance", "--port=0", "--empty", "--trace", "notes", status=2).stderr
    assert "is no trace" in shoal("trace", "notes", status=2).stderr
    assert "overwrite" in shoal("trace", "notes", "--out", "./notes", status=2).stderr
    assert (tmp_path / "notes").read_text() == "mine\n"
