"""A real Grid Engine on the testbed, run from Debian's packages as `./run test --system` unpacks them."""
import os
import re
import subprocess
from pathlib import Path

import pytest

from balancing import wait_for

ROOT = Path(__file__).resolve().parents[2]
PACKAGES = Path(os.environ.get("SHOAL_GRIDENGINE_DIR", ROOT / "build/gridengine"))
PROGRAMS = PACKAGES / "usr/lib/gridengine"
SHARE = PACKAGES / "usr/share/gridengine"

PARALLEL_ENVIRONMENT = """pe_name {}
slots 99
user_lists NONE
xuser_lists NONE
start_proc_args NONE
stop_proc_args NONE
allocation_rule {}
control_slaves FALSE
job_is_first_task TRUE
urgency_slots min
accounting_summary FALSE
qsort_args NONE
"""


def with_settings(text, **settings):
    for key, value in settings.items():
        text, count = re.subn(rf"(?m)^{key}\s(.*\\\n)*.*$", f"{key} {value}", text)
        assert count == 1, key
    return text


class GridEngine:
    """The master is on the login node, and the queue all.q on both nodes. Only a login shell finds it."""

    def __init__(self, testbed):
        if not PROGRAMS.exists():
            pytest.skip("Grid Engine has not been unpacked")
        self.testbed = testbed
        self.root = testbed.folder / "sge"
        self.variables = {"SGE_ROOT": self.root, "SGE_CELL": "default", "SGE_QMASTER_PORT": 6444,
                          "SGE_EXECD_PORT": 6445}
        self.environment = ["env", *(f"{name}={value}" for name, value in self.variables.items()),
                            f"PATH={PROGRAMS}:{os.environ['PATH']}", f"LD_LIBRARY_PATH={PROGRAMS}"]
        for machine in (testbed.login, *testbed.nodes):  # The programs look for each other in /usr/lib.
            machine.run("mount", "-t", "overlay", "-o", f"ro,lowerdir={PACKAGES}/usr/lib:/usr/lib", "none",
                        "/usr/lib")
        self.make_cell()
        self.start_master()
        self.make_queue()
        testbed.add_to_profile(PROGRAMS, **self.variables)

    def run(self, *words):
        return self.testbed.login.run(*self.environment, *words)

    def load(self, flag, text):
        (self.root / "input").write_text(text)
        self.run("qconf", flag, self.root / "input")

    def make_cell(self):
        common = self.root / "default/common"
        for folder in ("default/common", "db", "qmaster/job_scripts", "execd", "bin", "lib", "utilbin"):
            (self.root / folder).mkdir(parents=True)
        (self.root / "util").symlink_to(SHARE / "util")
        architecture = self.run(SHARE / "util/arch").strip()
        for folder in ("bin", "lib", "utilbin"):
            (self.root / folder / architecture).symlink_to(PROGRAMS)
        (common / "act_qmaster").write_text("login\n")
        (common / "bootstrap").write_text(with_settings(
            (SHARE / "default-bootstrap").read_text(), admin_user="none", ignore_fqdn="true",
            spooling_params=self.root / "db", binary_path=PROGRAMS, qmaster_spool_dir=self.root / "qmaster"))
        (self.root / "input").write_text(with_settings(
            (SHARE / "default-configuration").read_text(), execd_spool_dir=self.root / "execd", min_uid=0,
            min_gid=0, mailer="/bin/true", login_shells="none", load_report_time="00:00:02"))
        self.run("spoolinit", "berkeleydb", "libspoolb", self.root / "db", "init")
        for kind, source in (("configuration", self.root / "input"), ("managers", "root"),
                             ("complexes", SHARE / "util/resources/centry"),
                             ("usersets", SHARE / "util/resources/usersets")):
            self.run("spooldefaults.bin", kind, source)

    def start_daemon(self, machine, name):
        self.testbed.start_daemon(machine, name, program=[*self.environment, "SGE_ND=1", name])

    def start_master(self):
        self.start_daemon(self.testbed.login, "sge_qmaster")
        answers = self.testbed.login.command(*self.environment, "qconf", "-sh")
        wait_for(lambda: subprocess.run(answers, capture_output=True).returncode == 0)

    def stop_master(self):
        self.testbed.stop_daemon(self.testbed.login, "sge_qmaster")

    def make_queue(self):
        self.run("qconf", "-as", "login")
        self.load("-Msconf", with_settings(self.run("qconf", "-ssconf"), schedule_interval="0:0:1"))
        for node in self.testbed.nodes:
            self.run("qconf", "-ah", node.name)
            self.start_daemon(node, "sge_execd")
        for name, rule in (("across", "$round_robin"), ("within", "$pe_slots")):
            self.load("-Ap", PARALLEL_ENVIRONMENT.format(name, rule))
        self.load("-Aq", with_settings(self.run("qconf", "-sq"), qname="all.q", hostlist="node1 node2",
                                       slots=16, load_thresholds="NONE", pe_list="across within"))
        wait_for(lambda: self.run("qstat", "-f", "-qs", "u").count("all.q") == 0)

    def jobs(self):
        """The ids of the jobs in the queue."""
        lines = self.run("qstat", "-g", "d").splitlines()[2:]
        return sorted(f"{line.split()[0]}.{line.split()[-1]}" for line in lines)
