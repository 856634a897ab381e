#!/usr/bin/python3 -IS
"""xsub, xstat and xdel over Slurm, by the name that it is called by.

It has the two faults of real ones: jobs read as finished when the scheduler is away, and one job in an
unexpected state fails the question about all.
"""
import argparse
import json
import os
import re
import subprocess
import sys

COUNT = r"^[1-9]\d*$"
PARAMETERS = {"mpi_procs": {"default": 1, "format": COUNT},
              "omp_threads": {"default": 1, "format": COUNT},
              "ppn": {"default": 1, "format": COUNT, "description": "Cores on a node"},
              "walltime": {"default": "24:00:00", "format": r"^\d+:\d{2}:\d{2}$"},
              "partition": {"default": "", "format": r"\w*"}}


def output_of(*command, check=True):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=check).stdout


def xsub(parser):
    parser.add_argument("script", nargs="?")
    parser.add_argument("-t", action="store_true")
    for flag, default in (("-d", "."), ("-l", "."), ("-p", "{}")):
        parser.add_argument(flag, default=default)
    given = parser.parse_args()
    if given.t:
        return {"parameters": PARAMETERS}
    values = {key: each["default"] for key, each in PARAMETERS.items()} | json.loads(given.p)
    for key, value in values.items():
        assert re.search(PARAMETERS[key]["format"], str(value)), key
    nodes, rest = divmod(values["mpi_procs"] * values["omp_threads"], int(values["ppn"]))
    assert rest == 0, "the cores must be a multiple of ppn"
    for folder in (given.d, given.l):
        os.makedirs(folder, exist_ok=True)
    parent = os.path.join(given.d, os.path.basename(given.script).removesuffix(".sh") + "_xsub.sh")
    with open(parent, "w") as file:
        file.write(f"#!/bin/sh\n. {os.path.abspath(given.script)}\n")
    said = output_of("sbatch", f"--nodes={nodes}", f"--ntasks-per-node={values['ppn']}", "-D", given.d,
                     f"--time={values['walltime']}", f"--partition={values['partition'] or 'main'}",
                     "-o", f"{given.l}/xsub.log", parent)
    return {"job_id": int(said.split()[-1]), "raw_output": [said]}


def xstat(parser):
    parser.add_argument("-m", "--multiple", action="store_true")
    parser.add_argument("jobs", nargs="*")
    given = parser.parse_args()
    listed = dict(map(str.split, output_of("squeue", "-h", "-o", "%i %t", check=False).splitlines()))
    words = {"PD": "queued", "R": "running", None: "finished"}
    states = {job: {"status": words[listed.get(job)], "raw_output": []} for job in given.jobs}
    return states if given.multiple or not given.jobs else states[given.jobs[0]]


def xdel(parser):
    parser.add_argument("job")
    return output_of("scancel", parser.parse_args().job)


if __name__ == "__main__":
    print(json.dumps(globals()[os.path.basename(sys.argv[0])](argparse.ArgumentParser()), indent=2))
