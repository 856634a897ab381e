"""The server behind real reverse proxies."""
import shutil
import socket
import subprocess

import pytest

from balancing import wait_for
from serving import Client, first, serve

pytestmark = pytest.mark.system

NGINX = """daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{
  access_log off; client_body_temp_path .; proxy_temp_path .;
  fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {{
    listen 127.0.0.1:{outer};
    location /lab/shoal/ {{
      proxy_pass http://127.0.0.1:{inner}/;
      proxy_http_version 1.1;
      proxy_set_header Host $http_host;
    }}
  }}
}}
"""
# This one passes the prefix on, and hides the browser's Host.
HAPROXY = """defaults
  mode http
  timeout connect 5s
  timeout client 60s
  timeout server 60s
listen shoal
  bind 127.0.0.1:{outer}
  http-request set-header X-Forwarded-Host %[req.hdr(Host)]
  http-request set-header Host 127.0.0.1:{inner}
  server owner 127.0.0.1:{inner}
"""
PROXIES = {"nginx": (NGINX, ["-e", "stderr", "-p", ".", "-c"]), "haproxy": (HAPROXY, ["-db", "-f"])}


def program(name):
    return shutil.which(name) or shutil.which(name, path="/usr/sbin") or pytest.skip(f"it needs {name}")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.parametrize("proxy", PROXIES)
def test_all_works_behind_a_proxy_with_a_prefix(workspace, proxy):
    workspace.simulator("echo hello > note.txt")
    with socket.create_server(("127.0.0.1", 0)) as held:
        outer = held.getsockname()[1]
        direct = serve(workspace, "--access", "run", "--public-url", f"http://lab.example:{outer}/lab/shoal")
    client = Client(direct.process.stderr.readline().split()[-1])
    assert client.url == f"http://lab.example:{outer}/lab/shoal{direct.prefix}"
    template, flags = PROXIES[proxy]
    (workspace.folder / "proxy.conf").write_text(template.format(outer=outer, inner=direct.port))
    workspace.started.append(subprocess.Popen([program(proxy), *flags, "proxy.conf"], cwd=workspace.folder))
    wait_for(lambda: is_listening(outer))

    browser = {"Host": f"lab.example:{outer}", "Origin": f"http://lab.example:{outer}"}
    assert client.fetch("GET", "", headers=browser).body.startswith(b"<!doctype html>")
    events = client.events()
    first(events, "status")
    client("POST", "api/sweeps", {}, headers=browser)
    first(events, "status", lambda status: status["finished"] == 1)
    path = "api/runs/" + client.get("api/runs")["items"][0]["id"]
    assert client.fetch("GET", path + "/files/note.txt").body == b"hello\n"
    assert client.fetch("GET", path + "/archive").body.startswith(b"\x1f\x8b")
    assert b",finished," in client.fetch("GET", "api/results").body

    assert client.status("GET", "/lab/shoal/api/status", headers=browser) == 403
    for foreign in [{"Origin": "http://site.example"}, {"Host": "site.example"}]:
        assert client.status("GET", "api/status", headers={**browser, **foreign}) == 403
