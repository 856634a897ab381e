"""The solver's surroundings: many gauges and subfaults, a big grid as text, long records, and the output."""
import math
import re

from .floors import Floor, measure
from .models import parsing
from .stage import Stage

FAULT_COLUMNS = "lon,lat,depth_km,strike,dip,rake,slip_m,length_km,width_km,reference\n"


def tsunami(stage: Stage) -> None:
    stage.run("shoal example tohoku")
    usual = (stage.folder / "tohoku/scenario.toml").read_text()
    cells = round(405 / stage.shrink ** (1 / 3))
    usual = usual.replace("cells = 405", f"cells = {cells}")

    def run(name: str, text: str) -> str:
        stage.write(f"tohoku/{name}.toml", text)
        return f"shoal tsunami run tohoku/{name}.toml --threads 1"

    plain = run("plain", usual)
    solve = measure("the plain run", lambda: stage.run(plain), 2)
    solve = Floor(solve.name, solve.seconds - stage.start.seconds)
    stage.cli(f"{plain} --out out", solve, "--out")
    stage.serve("shoal tsunami serve tohoku/plain.toml --threads 1", Floor())

    count = stage.size(990)
    gauges = "".join(f'[[gauge]]\nname = "g{i}"\nxy = [{4e5 + 7e5 * i / count}, {-6e5 + 9e3 * (i % 100)}]\n'
                     for i in range(count))
    stage.cli(run("gauges", usual + gauges), solve, "many gauges")
    stage.cli(f"{run('gauges', usual + gauges)} --out out", solve, "many gauges and --out")

    side = round(math.sqrt(stage.size(2000)))
    stage.write("tohoku/faults.csv", FAULT_COLUMNS + "".join(
        f"{142.5 + i / side},{36.5 + 3.6 * j / side},{25 - 20 * i / side},180,15,90,10,"
        f"{400 / side},{90 / side},sift\n" for i in range(side) for j in range(side)))
    stage.cli(run("faults", usual.replace("sift-2011.csv", "faults.csv")), solve, "many subfaults")

    side = round(math.sqrt(stage.size(9_000_000)))
    row = " ".join(f"{-4000 - i % 977 / 10}" for i in range(side))
    header = f"ncols {side}\nnrows {side}\nxllcorner 130\nyllcorner 25\ncellsize {36 / side}\n"
    stage.write("tohoku/bed.asc", header + f"{row}\n" * side)
    stage.cli(run("text", usual.replace("etopo5-japan.nc", "bed.asc")),
              solve + stage.floors.shell("wc -w", "wc -w tohoku/bed.asc"), "a big grid as text")

    stage.write("tohoku/record.txt", "".join(
        f"2011 03 {10 + t // 86400} {t // 3600 % 24} {t // 60 % 60} {t % 60} 1 "
        f"{5000 + math.sin(t / 7115):.3f}\n" for t in range(0, 3 * 86400, 15)))
    observed = re.sub(r"(?m)^xy = .*", r'\g<0>\nobserved = "record.txt"', usual + "".join(
        gauges.splitlines(keepends=True)[:3 * stage.size(40)]))
    run("observed", observed.replace("[domain]", '[domain]\nstart_time = "2011-03-11T05:46:24Z"'))
    stage.cli("shoal tsunami observed tohoku/observed.toml",
              parsing(stage, "tohoku/record.txt " * (2 + stage.size(40))))
