"""A cluster made of namespaces, with a real Slurm and a real sshd, and on demand Grid Engine and xsub.

    laptop --- login --- node1, node2

The laptop has no route to the nodes. The daemons are children of the tests and read no system configuration.
"""
import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

import pytest

from balancing import wait_for
from grid_engine import GridEngine
from namespaces import Network

SLURM_CONF = """
ClusterName=testbed
SlurmctldHost=login
SlurmUser=root
AuthInfo=socket={folder}/munge.sock
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool-%n
TmpFS={folder}/spool-%n
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd-%n.pid
PlugStackConfig=/dev/null
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
SlurmdParameters=config_overrides
ReturnToService=2
MessageTimeout=5
KillWait=5
NodeName=node[1-2] CPUs=16 RealMemory=65536
PartitionName=main Nodes=ALL Default=YES State=UP
PartitionName=closed Nodes=ALL State=DOWN
"""

SSHD_CONFIG = """
Port 22
Port 2222
Port 2223
HostKey {folder}/host_key
PidFile none
AuthorizedKeysFile {folder}/user_key.pub
PasswordAuthentication no
KbdInteractiveAuthentication no
StrictModes no
PermitUserRC no
MaxSessions 1
SetEnv SLURM_CONF={folder}/slurm.conf HOME={folder}/home
Match LocalPort 2222
  AllowTcpForwarding no
Match LocalPort 2223
  AuthorizedKeysFile {folder}/guarded_key.pub
  MaxSessions 10
"""

SSH_CONFIG = """
Host cluster
  HostName {address}
Host strict
  HostName {address}
  Port 2222
Host guarded
  HostName {address}
  Port 2223
  IdentityFile {folder}/guarded_key
  BatchMode no
Host node?
  ProxyJump cluster
Host *
  IdentityFile {folder}/user_key
  IdentitiesOnly yes
  IdentityAgent none
  HostKeyAlias testbed
  UserKnownHostsFile {folder}/known_hosts
  GlobalKnownHostsFile /dev/null
  ControlPath {folder}/master-%n
  BatchMode yes
"""


class Testbed(ExitStack):
    __test__ = False

    def start(self):
        self.sbin = os.environ["PATH"] + ":/usr/sbin"
        if not all(shutil.which(name, path=self.sbin) for name in ("slurmctld", "slurmd", "munged", "sshd")):
            pytest.skip("Slurm, munge or sshd is not installed")
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="shoal-", dir="/tmp")))
        network = self.enter_context(Network(self.folder))
        self.laptop, self.login, *self.nodes = map(network.machine, ("laptop", "login", "node1", "node2"))
        network.connect(self.login, *self.nodes)
        outside = network.connect(self.login, self.laptop)[0]

        patch = self.enter_context(pytest.MonkeyPatch.context())
        for name in [name for name in os.environ if name.startswith(("SLURM", "SBATCH_"))]:
            patch.delenv(name)
        patch.setenv("SLURM_CONF", str(self.folder / "slurm.conf"))
        self.daemons = {}
        self.callback(self.stop_daemons)
        self.start_ssh(outside)
        patch.setenv("PATH", f"{self.folder}/bin:{os.environ['PATH']}")
        self.start_slurm()

    def start_daemon(self, machine, name, *arguments, program=None):
        command = machine.command(*(program or [shutil.which(name, path=self.sbin)]), *arguments)
        with (self.folder / f"{name}-{machine.name}.log").open("a") as log:
            self.daemons[name, machine] = subprocess.Popen(
                ["setpriv", "--pdeathsig", "TERM", *command], stdin=subprocess.DEVNULL,
                stdout=log, stderr=log, cwd=self.folder, start_new_session=True)

    def stop_daemon(self, machine, name):
        daemon = self.daemons.pop((name, machine))
        # Grid Engine's master takes ten seconds over a polite end.
        daemon.send_signal(signal.SIGKILL if name == "sge_qmaster" else signal.SIGTERM)
        daemon.wait(timeout=30)

    def stop_daemons(self):
        for name, machine in reversed(list(self.daemons)):
            self.stop_daemon(machine, name)

    def start_slurm(self):
        (self.folder / "slurm.conf").write_text(SLURM_CONF.format(folder=self.folder))
        key = self.folder / "munge.key"
        key.touch(0o600)
        key.write_bytes(os.urandom(128))
        files = {"key-file": "key", "socket": "sock", "pid-file": "pid", "seed-file": "seed"}
        self.start_daemon(self.login, "munged", "--foreground", "--force",
                          *(f"--{option}={self.folder}/munge.{ending}" for option, ending in files.items()))
        wait_for((self.folder / "munge.sock").exists)
        self.start_controller()
        for node in self.nodes:
            self.start_daemon(node, "slurmd", "-D", "-N", node.name)
        wait_for(lambda: self.login.run("sinfo", "-h", "-p", "main", "-o", "%t %D") == "idle 2\n")

    def start_controller(self):
        self.start_daemon(self.login, "slurmctld", "-D", "-i")
        wait_for(lambda: self.login.run("ss", "-Hltn", "sport = 6817"))

    def start_ssh(self, address):
        for key, passphrase in (("host_key", ""), ("user_key", ""), ("guarded_key", "secret")):
            self.login.run("ssh-keygen", "-t", "ed25519", "-a", 1, "-N", passphrase, "-f", self.folder / key)
        (self.folder / "known_hosts").write_text("testbed " + (self.folder / "host_key.pub").read_text())
        (self.folder / "sshd_config").write_text(SSHD_CONFIG.format(folder=self.folder))
        (self.folder / "ssh_config").write_text(SSH_CONFIG.format(folder=self.folder, address=address))
        (self.folder / "home").mkdir()
        (self.folder / "home/.bash_profile").write_text("printf 'Welcome, with no line break'\n")
        # ssh finds the user's configuration through the password file, whatever $HOME says.
        (self.folder / "bin").mkdir()
        (self.folder / "bin/ssh").touch(0o755)
        (self.folder / "bin/ssh").write_text(
            f'#!/bin/sh\nexec {shutil.which("ssh")} -F {self.folder}/ssh_config "$@"\n')
        for machine in (self.login, self.nodes[0]):
            machine.run("sh", "-c", "mount -t tmpfs none /run && mkdir /run/sshd")
            self.start_sshd(machine)

    def start_sshd(self, machine):
        self.start_daemon(machine, "sshd", "-D", "-e", "-f", self.folder / "sshd_config")
        wait_for(lambda: machine.run("ss", "-Hltn", "sport = 22"))

    def add_to_profile(self, programs, **variables):
        """For login shells over ssh."""
        with (self.folder / "home/.bash_profile").open("a") as profile:
            print(f"export PATH={programs}:$PATH", *(f"{name}={value}" for name, value in variables.items()),
                  file=profile)

    @cached_property
    def grid_engine(self):
        return GridEngine(self)

    @cached_property
    def xsub(self):
        """The folder of xsub's commands: $SHOAL_XSUB_DIR, for one of the type $XSUB_TYPE, or our own."""
        folder = Path(os.environ.get("SHOAL_XSUB_DIR", self.folder / "xsub"))
        if "SHOAL_XSUB_DIR" not in os.environ:
            folder.mkdir()
            for name in ("xsub", "xstat", "xdel"):
                (folder / name).symlink_to(Path(__file__).with_name("small_xsub.py"))
        self.add_to_profile(folder, XSUB_TYPE=os.environ.get("XSUB_TYPE", "slurm"))
        return folder

    def jobs(self, states="PENDING,RUNNING,COMPLETING"):
        """The ids of the jobs in the queue."""
        return sorted(self.login.run("squeue", "-h", "--array", "-t", states, "-o", "%i").split())

    def clear_queue(self):
        self.login.run("scancel", "--user=root")
        wait_for(lambda: not self.jobs())
