"""Machines made of namespaces, which reach each other and nothing else. They share the file system."""
import ctypes
import os
import subprocess
from contextlib import contextmanager

import pytest

CLONE_NEWNET = 0x40000000


class Machine:
    """A network, a host name and an /etc/hosts of its own."""

    def __init__(self, name):
        self.name = name
        self.address = None
        # It holds the namespaces until its input ends, so they cannot outlive the tests.
        self.holder = subprocess.Popen(["unshare", "--net", "--uts", "--mount", "sh", "-c", "echo; exec cat"],
                                       stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        if not self.holder.stdout.readline():
            pytest.skip("namespaces need root")
        self.run("hostname", name)
        self.run("ip", "link", "set", "lo", "up")

    def command(self, *words):
        """The words that run a command here, under the same process id and in the same folder."""
        enter = f'exec nsenter --target {self.holder.pid} --net --uts --mount env -C "$PWD" "$@"'
        return ["sh", "-c", enter, "sh", *map(str, words)]

    def run(self, *words, **options):
        done = subprocess.run(self.command(*words), capture_output=True, text=True, timeout=60, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    @contextmanager
    def network(self):
        """Sockets that this thread opens meanwhile belong to the machine."""
        def enter(namespace):
            assert ctypes.CDLL(None).setns(namespace.fileno(), CLONE_NEWNET) == 0
        with open("/proc/thread-self/ns/net") as ours, open(f"/proc/{self.holder.pid}/ns/net") as theirs:
            enter(theirs)
            try:
                yield
            finally:
                enter(ours)


class Network:
    """Use it in a `with`, which ends its machines."""

    def __init__(self, folder):
        self.hosts = folder / "hosts"
        self.hosts.write_text("127.0.0.1 localhost\n")
        self.machines = []
        self.subnets = 0

    def machine(self, name):
        self.machines.append(Machine(name))
        self.machines[-1].run("mount", "--bind", self.hosts, "/etc/hosts")
        return self.machines[-1]

    def connect(self, hub, *others):
        """Puts machines on a new subnet, and returns their addresses there. Nothing is routed between
        subnets. A machine's first address is its `address`, and what its name resolves to."""
        self.subnets += 1
        link = f"net{self.subnets}"
        hub.run("ip", "link", "add", link, "type", "bridge")
        for other in others:
            hub.run("ip", "link", "add", "name", f"to-{other.name}", "up", "master", link, "type", "veth",
                    "peer", "name", link, "netns", other.holder.pid)
        addresses = [f"10.77.{self.subnets}.{number + 1}" for number in range(len(others) + 1)]
        for machine, address in zip([hub, *others], addresses):
            machine.run("ip", "address", "add", f"{address}/24", "dev", link)
            machine.run("ip", "link", "set", link, "up")
            if machine.address is None:
                machine.address = address
                with self.hosts.open("a") as hosts:
                    hosts.write(f"{address} {machine.name}\n")
        return addresses

    def __enter__(self):
        if os.geteuid() != 0:
            pytest.skip("namespaces need root")
        return self

    def __exit__(self, *exception):
        for machine in self.machines:
            machine.holder.communicate()
