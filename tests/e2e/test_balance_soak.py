"""Many requests while servers keep dying."""
import json
import os
import re
import signal
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

from conftest import OWN_SERVER

REQUEST = b"POST /Evaluate HTTP/1.1\r\n%bContent-Length: %d\r\n\r\n%b"
REQUESTS = 200_000
CLIENTS = 16
SECONDS = 20  # The least that the requests are spread over, so that there are many kills on any machine.


def resident_kib(pid):
    return int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def ask(pool, numbers):
    """A second answer would be taken for that of the next request, or be found after the last."""
    outcomes = Counter()
    began = time.monotonic()
    with pool.socket() as client, client.makefile("rb") as replies:
        for done, n in enumerate(numbers):
            if done % 100 == 0:
                time.sleep(max(0, began + SECONDS * done / len(numbers) - time.monotonic()))
            body = b'{"name":"double","input":[[%d,0.5],[-1]]}' % n
            closing = b"Connection: close\r\n" if n == numbers[-1] else b""
            client.sendall(REQUEST % (closing, len(body), body))
            head = b"".join(iter(lambda: replies.readline() or pytest.fail("no answer"), b"\r\n"))
            reply = json.loads(replies.read(int(re.search(rb"Content-Length: (\d+)", head)[1])))
            if reply == {"output": [[2 * n, 1], [-2]]}:
                outcomes["correct"] += 1
            else:
                assert reply["error"]["type"] == "WorkerLost"
                assert "lost its server" in reply["error"]["message"]
                outcomes["lost"] += 1
        assert replies.read() == b""
    return outcomes


@pytest.mark.long
def test_each_request_gets_one_answer_and_memory_stays_flat_while_a_server_is_killed_every_second(balance):
    pool = balance("--servers", 4, "--", "sh", "-c", f'echo $$ >> pids; exec "{OWN_SERVER}"')
    over = threading.Event()
    memory = []

    def kill_the_oldest():
        while not over.wait(1):
            pids = (pool.folder / "pids").read_text().split()
            with suppress(IndexError):
                os.kill(int(pids[len(memory)]), signal.SIGKILL)
                memory.append(resident_kib(pool.process.pid))
    with ThreadPoolExecutor(CLIENTS + 1) as threads:
        killer = threads.submit(kill_the_oldest)
        try:
            shares = [range(client, REQUESTS, CLIENTS) for client in range(CLIENTS)]
            outcomes = sum(threads.map(ask, [pool] * CLIENTS, shares), Counter())
        finally:
            over.set()
    killer.result()
    status = pool.status()
    print(f"{dict(outcomes)}, {len(memory)} kills, {status['retries']} retries, resident KiB {memory}")
    assert outcomes.total() == status["answered"] + status["lost"] == REQUESTS
    assert outcomes["correct"] >= 0.999 * REQUESTS
    assert len(memory) >= SECONDS * 3 / 4 and status["retries"] > 0
    assert max(memory) - memory[3] < 1024  # A leak of 8 bytes a request would show.
