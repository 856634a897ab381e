"""A UM-Bridge server of two inputs whose outputs are a bowl at (1, 2) and the inputs themselves.

It logs when each solve began and ended. The config may add `sleep` and `noise`, and make it fail: with an
error above `error_above`, with NaN above `nan_above`, and by dying above `dies_above`, all in x.
"""
import math
import os
import random
import time

import ridge_server


def evaluate(x, y, config):
    began = time.time()
    time.sleep(config.get("sleep", 0) * random.uniform(0.5, 1.5))
    with open("solves.log", "a") as log:
        log.write(f"{began} {time.time()} {x!r} {y!r}\n")
    if x > config.get("dies_above", math.inf):
        os._exit(1)
    if x > config.get("error_above", math.inf):
        return 500, {"error": {"type": "InvalidEvaluation", "message": "</script><b>the mesh is tangled"}}
    bowl = 3 + (x - 1)**2 + (y - 2)**2 + config.get("noise", 0) * random.gauss(0, 1)
    return 200, {"output": [[math.nan if x > config.get("nan_above", math.inf) else bowl, x, y]]}


class Handler(ridge_server.Handler):
    wbufsize = -1

    def do_POST(self):
        asked = self.question()
        sizes = {"inputSizes": [2], "outputSizes": [3]}
        self.reply(*evaluate(*asked["input"][0], asked["config"]) if "input" in asked else (200, sizes))

    def do_GET(self):
        self.reply(200, {"protocolVersion": 1.0, "models": ["forward"]})


if __name__ == "__main__":
    Handler.serve()
