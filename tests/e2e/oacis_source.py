"""Makes what an OACIS installation leaves: records, their dumps in MongoDB's formats, and a result tree."""
import ctypes
import gzip
import json
import lzma
import os
import random
import struct
from collections import defaultdict
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

import bson
from bson import json_util

Record = dict[str, Any]
START = datetime(2020, 1, 2, 3, 4, 5, tzinfo=timezone.utc)
TERMINATOR = b"\xff" * 4
DATABASE = "oacis_development"


def encoded(record: Record) -> bytes:
    """Mongoid stores these fields as symbols, which Python's library cannot write."""
    data: bytes = bson.encode(record)
    for key in (b"status", b"auto_run"):
        data = data.replace(b"\x02" + key + b"\0", b"\x0e" + key + b"\0")
    return data


def checksum(data: bytes) -> int:
    """mongodump's is xz's CRC-64."""
    assert lzma.is_check_supported(lzma.CHECK_CRC64)
    crc64 = ctypes.CDLL("liblzma.so.5").lzma_crc64
    crc64.argtypes, crc64.restype = (ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64), ctypes.c_int64
    return int(crc64(data, len(data), 0))


def job_script(command: str) -> str:
    """About as long as OACIS's, with the command where that has it."""
    return ("#!/bin/bash\n" + "# set up\n" * 80 + "{ time -p { { " + command +
            "; } 1>> _stdout.txt 2>> _stderr.txt; } } 2>> ../time.txt\n" + "# pack up\n" * 70)


class Oacis:
    """Each method adds a record, and returns it."""

    def __init__(self, tree: Path) -> None:
        self.tree = tree
        self.collections: dict[str, list[Record]] = defaultdict(list)
        self.directories: dict[Any, Path] = {}
        self.count = 0
        tree.mkdir(parents=True)

    def add(self, collection: str, **fields: Any) -> Record:
        self.count += 1
        time = START + timedelta(seconds=self.count // 10)
        made = bson.ObjectId(f"{int(time.timestamp()):08x}b93f969922{self.count:06x}")
        self.collections[collection].append({"_id": made, "created_at": time, "updated_at": time, **fields})
        return self.collections[collection][-1]

    def host(self, name: str = "localhost", **fields: Any) -> Record:
        return self.add("hosts", **{"name": name, "status": "enabled", "work_base_dir": "~/oacis_work",
                                    "mounted_work_base_dir": "", "max_num_jobs": 2, "polling_interval": 5,
                                    "ssh_backend": "net_ssh", "position": 0, **fields})

    def executable(self, collection: str, name: str, parameters: Record, **fields: Any) -> Record:
        """The types of the parameters follow from their defaults."""
        types = {int: "Integer", float: "Float", str: "String", dict: "Object", bool: "Boolean"}
        definitions = [{"_id": bson.ObjectId(), "key": key, "type": types[type(value)], "default": value}
                       for key, value in parameters.items()]
        return self.add(collection, **{"name": name, "command": "cp _input.json _output.json",
                                       "to_be_destroyed": False, "parameter_definitions": definitions,
                                       **fields})

    def simulator(self, name: str = "sim", parameters: Record = {"x": 1}, **fields: Any) -> Record:
        made = self.executable("simulators", name, parameters, **fields)
        self.directories[made["_id"]] = self.tree / str(made["_id"])
        return made

    def analyzer(self, simulator: Record, name: str, kind: str, **fields: Any) -> Record:
        return self.executable("analyzers", name, {"k": 1}, simulator_id=simulator["_id"], type=kind,
                               **{"auto_run": "no", "files_to_copy": "*", **fields})

    def set(self, simulator: Record, values: Record, **fields: Any) -> Record:
        made = self.add("parameter_sets", simulator_id=simulator["_id"], v=values, **fields)
        self.directories[made["_id"]] = self.directory(simulator) / str(made["_id"])
        return made

    def job(self, collection: str, parent: Record, files: bool, **fields: Any) -> Record:
        times = {key: START + timedelta(days=1, seconds=self.count + i) for i, key in
                 enumerate(("submitted_at", "started_at", "finished_at", "included_at"))}
        made = self.add(collection, **{"status": "finished", "mpi_procs": 1, "omp_threads": 1, "priority": 1,
                                       "host_parameters": {}, "job_id": str(self.count), "hostname": "node1",
                                       "real_time": self.count / 7, "cpu_time": 0.25, "result": {"y": 1.5},
                                       **times, **fields})
        directory = self.directories[made["_id"]] = self.directory(parent) / str(made["_id"])
        if files:
            os.makedirs(directory)
            for name, text in usual_files(made).items():
                with open(f"{directory}/{name}", "wb", buffering=0) as file:
                    file.write(text.encode())
        return made

    def run(self, of: Record, files: bool = True, **fields: Any) -> Record:
        return self.job("runs", of, files, **{"simulator_id": of["simulator_id"], "seed": self.count,
                                              "parameter_set_id": of["_id"], **fields})

    def analysis(self, analyzer: Record, of: Record, **fields: Any) -> Record:
        return self.job("analyses", of, True, **{
            "analyzer_id": analyzer["_id"], "analyzable_id": of["_id"], "parameters": {"k": 1},
            "analyzable_type": "Run" if "seed" in of else "ParameterSet", **fields})

    def directory(self, record: Record) -> Path:
        return self.directories[record["_id"]]

    def archive(self) -> bytes:
        """The collections interleave, as when mongodump reads several at once."""
        def label(name: str, **more: Any) -> bytes:
            return encoded({"db": DATABASE, "collection": name, **more})

        records = {name: list(map(encoded, each)) for name, each in self.collections.items()}
        parts = [struct.pack("<I", 0x8199e26d), encoded({"version": "0.1"}), *map(label, records), TERMINATOR]
        for half in (0, 1):
            for name, each in sorted(records.items()):
                block = each[len(each) // 2:] if half else each[:len(each) // 2]
                parts += [label(name, EOF=False, CRC=bson.Int64(0)), *block, TERMINATOR]
        for name, each in records.items():
            parts += [label(name, EOF=True, CRC=bson.Int64(checksum(b"".join(each)))), TERMINATOR]
        return b"".join(parts)

    def dump(self, form: str = "archive") -> Path:
        """Writes it into the tree, and returns the tree."""
        pack = gzip.compress if form.endswith(".gz") else bytes
        if form.startswith("archive"):
            (self.tree / "db_dump").write_bytes(pack(self.archive()))
            return self.tree
        folder = self.tree / "dump" / DATABASE
        folder.mkdir(parents=True, exist_ok=True)
        for name, records in self.collections.items():
            if form.startswith("bson"):
                (folder / f"{name}.{form}").write_bytes(pack(b"".join(map(encoded, records))))
                (folder / f"{name}.metadata.json").write_text("{}")
                continue
            options = getattr(json_util, "RELAXED_JSON_OPTIONS" if form == "relaxed" else
                              "CANONICAL_JSON_OPTIONS")
            lines = [json_util.dumps(record, json_options=options) for record in records]
            text = f"[{','.join(lines)}]" if form == "list" else "\n".join(lines)
            (folder / f"{name}.json").write_text(text + "\n")
        return self.tree


def usual_files(job: Record) -> dict[str, str]:
    return {"_input.json": json.dumps({"_seed": job.get("seed")}), "_output.json": json.dumps(job["result"]),
            "_status.json": json.dumps({"rc": 3 if job["status"] == "failed" else 0}),
            "_time.txt": "real 1\nuser 1\nsys 0\n", "_stdout.txt": f"{job['_id']}\n", "_stderr.txt": ""}


def many_runs(tree: Path, runs: int, files: bool = True) -> Oacis:
    """Ten runs to a set, each with six files."""
    oacis = Oacis(tree)
    draw = random.Random(1)
    host = oacis.host()
    simulator = oacis.simulator(parameters={"n": 1, "t": 0.5, "label": "a"}, command="./sim",
                                support_input_json=False)
    for n in range(runs // 10):
        values = {"n": n, "t": draw.randrange(1, 1000) / 8, "label": draw.choice("abc")}
        of = oacis.set(simulator, values)
        for _ in range(10):
            seed = draw.randrange(2**31 - 1)
            oacis.run(of, files, seed=seed, submitted_to_id=host["_id"], simulator_version=f"v{n % 3}",
                      status="failed" if draw.random() < 0.02 else "finished",
                      job_script=job_script(" ".join(map(str, ["./sim", *values.values(), seed]))),
                      result={"e": draw.gauss(0, 1), "m": {"mean": draw.random(), "n": draw.randrange(2**40)},
                              "series": [draw.random() for _ in range(3)]})
    return oacis
