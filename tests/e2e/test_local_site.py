"""What local servers share with those in jobs: a setup, and being measured."""
import json
import shlex
import sys

from balancing import SERVER, wait_for


def test_the_setup_shapes_the_servers_environment_and_leaves_its_words_alone(balance):
    setup = "set -- other; export OMP_NUM_THREADS=7"
    pool = balance("--servers", 1, "--setup", setup, "--", *SERVER, "$HOME 'a'")
    described = pool.evaluate(describe=True)[1]
    assert (described["threads"], described["words"]) == ("7", ["$HOME 'a'"])


def test_a_servers_usage_includes_its_children(balance, shoal):
    hog = "import time\nheld = b'x' * 100_000_000\nwhile time.process_time() < 0.5: pass\ntime.sleep(60)"
    pool = balance("--servers", 1, "--setup", shlex.join([sys.executable, "-c", hog]) + " &", "--", *SERVER)

    def measured():
        [server] = json.loads(shoal("pool", "status", pool.url).stdout)["pools"][0]["servers"]
        return (server["cpu_seconds"] or 0) >= 0.5 and server["resident_bytes"] > 100e6 and server
    server = wait_for(measured)
    assert server["cpu_seconds"] < 3 and server["resident_bytes"] < 200e6
