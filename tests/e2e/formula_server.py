"""A UM-Bridge server of three inputs, whose statistics are known. It logs every solve.

It returns Ishigami's function, and the sum of the inputs short by a share that halves with each `level`.
"""
import math
import os
import random
import time

import ridge_server


class Handler(ridge_server.Handler):
    def do_POST(self):
        request = self.question()
        if self.path != "/Evaluate":
            return self.reply(200, {"inputSizes": [2, 1], "outputSizes": [2]})
        (a, b), (c,) = request["input"]
        config = request["config"]
        time.sleep(config.get("sleep", 0))
        with open("solves.log", "a") as log:
            log.write(f"{os.getpid()} {config.get('level')} {a!r} {b!r} {c!r}\n")
        if a > config.get("fails_above", math.inf):
            return self.reply(500, {"error": {"type": "Fault", "message": "=the mesh, </script>"}})
        ishigami = math.sin(a) * (1 + 0.1 * c**4) + 7 * math.sin(b)**2
        ishigami += random.gauss(0, config.get("noise", 0))
        total = math.nan if b > config.get("nan_above", math.inf) else a + b + c
        self.reply(200, {"output": [[ishigami, total * (1 - 0.5**config.get("level", math.inf))]]})


Handler.serve()
