"""ridge_server.py with UM-Bridge's Gradient, by central differences. The config `plain` turns it off."""
import ridge_server

STEP = 1e-4


class Handler(ridge_server.Handler):
    disable_nagle_algorithm = True

    def do_POST(self):
        if self.path != "/Gradient":
            return super().do_POST()
        request = self.question()
        if request["config"].get("plain"):
            return self.reply(400, {"error": {"type": "UnsupportedFeature", "message": "no gradient"}})
        slope = 0
        for sign in (-1, 1):
            point = [vector[0] for vector in request["input"]]
            point[request["inWrt"]] += sign * STEP
            outputs = ridge_server.ridge(*point, 2)[request["outWrt"]]
            slope += sign * sum(sens * value for sens, value in zip(request["sens"], outputs)) / (2 * STEP)
        self.reply(200, {"output": [slope]})


Handler.serve()
