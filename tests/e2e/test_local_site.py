"""What local servers share with those in jobs: a setup, and being measured."""
import json
import re
import shlex
import sys

import pytest

from balancing import SERVER, wait_for


def test_the_setup_shapes_the_servers_environment_and_leaves_its_words_alone(balance):
    setup = "set -- other; export OMP_NUM_THREADS=7"
    pool = balance("--servers", 1, "--setup", setup, "--", *SERVER, "$HOME 'a'")
    described = pool.evaluate(describe=True)[1]
    assert (described["threads"], described["words"]) == ("7", ["$HOME 'a'"])


@pytest.mark.parametrize("mistake, words", [("PORT=0", r"It listens on port \d+ instead"),
                                            ("SHOAL_LISTEN=127.0.0.2", "only on 127.0.0.2; make it listen")])
def test_a_server_that_listens_elsewhere_is_told_where(shoal, mistake, words):
    done = shoal("balance", "--port", 0, "--servers", 1, "--start-timeout", 2, "--", "env", mistake, *SERVER,
                 status=2)
    assert re.search(words, done.stderr)


def test_a_server_whose_fixed_port_is_taken_is_pointed_to_its_own(balance, shoal):
    taken = balance("--empty").port
    done = shoal("balance", "--port", 0, "--servers", 1, "--", "env", f"PORT={taken}", *SERVER, status=2)
    assert "It must take the one in $PORT" in done.stderr


def test_a_servers_usage_includes_its_children(balance, shoal):
    hog = "import time\nheld = b'x' * 100_000_000\nwhile time.process_time() < 0.5: pass\ntime.sleep(60)"
    pool = balance("--servers", 1, "--setup", shlex.join([sys.executable, "-c", hog]) + " &", "--", *SERVER)

    def measured():
        [server] = json.loads(shoal("pool", "status", pool.url).stdout)["pools"][0]["servers"]
        return (server["cpu_seconds"] or 0) >= 0.5 and server["resident_bytes"] > 100e6 and server
    server = wait_for(measured)
    assert server["cpu_seconds"] < 3 and server["resident_bytes"] < 200e6
