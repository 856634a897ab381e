"""How long small commands on a workspace take, from the start of the program to its end."""
import statistics
import subprocess
import sys
import tempfile
import time

ROUNDS = 40


def main(program: str, folder: str) -> None:
    def milliseconds(*arguments: str) -> float:
        start = time.perf_counter()
        subprocess.run([program, "--workspace", folder, *arguments], check=True, capture_output=True)
        return 1000 * (time.perf_counter() - start)

    def report(name: str, times: list[float]) -> None:
        print(f"{name:<32} median {statistics.median(times):5.1f} ms, least {min(times):5.1f} ms")

    def cold_status() -> float:
        milliseconds("stop")
        return milliseconds("status")

    try:
        milliseconds("simulator", "add", "sim", "--command", "true", "--parameter", "x:Integer=0")
        milliseconds("sweep", "sim", "x=1:100:1")
        for command in ["--version", "status", "run list", "results --mean", "sweep sim x=1:100:1"]:
            report(command, [milliseconds(*command.split()) for _ in range(ROUNDS)])
        report("status, starting the owner", [cold_status() for _ in range(ROUNDS)])
    finally:
        milliseconds("stop")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as workspace:
        main(sys.argv[1], workspace)
