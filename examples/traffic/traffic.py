"""Cars on a ring road, by the rules of Nagel and Schreckenberg. Reads _input.json and writes _output.json."""
import json
import random
from pathlib import Path

KEPT_STEPS = 100


def advance(cars: list[int], speeds: list[int], length: int, top_speed: int, dawdling: float) -> None:
    """All cars at once speed up, brake for the car ahead, dawdle by chance, and move."""
    for i, (here, ahead) in enumerate(zip(cars, cars[1:] + cars[:1])):
        speed = min(speeds[i] + 1, top_speed, (ahead - here - 1) % length)
        speeds[i] = speed - 1 if speed > 0 and random.random() < dawdling else speed
    cars[:] = [(here + speed) % length for here, speed in zip(cars, speeds)]


def main() -> None:
    given = json.loads(Path("_input.json").read_text())
    length, steps = given["length"], given["steps"]
    count = round(given["density"] * length)
    if not 0 < count <= length or steps < 1:
        raise SystemExit("there must be at least one car and one step, and at most one car per cell")
    random.seed(given["_seed"])
    cars = sorted(random.sample(range(length), count))
    speeds = [0] * count

    distance = 0
    history = []
    for step in range(-steps, steps):  # The first half only lets the traffic settle.
        advance(cars, speeds, length, given["top_speed"], given["dawdling"])
        if step >= 0:
            distance += sum(speeds)
        if step >= max(0, steps - KEPT_STEPS):
            history.append(" ".join(map(str, cars)) + "\n")

    Path("positions.txt").write_text("".join(history))
    result = {"flow": distance / (length * steps), "speed": distance / (count * steps)}
    Path("_output.json").write_text(json.dumps(result))


if __name__ == "__main__":
    main()
