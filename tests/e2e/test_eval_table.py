"""The batch call of shoal's own server, and `shoal eval --points`."""
import csv

import pytest

from balancing import DOUBLED, evaluation, reply_to
from conftest import OWN_SERVER
from test_protocol import STOCK

HEADER = "output_0,output_1,output_2,error\n"


@pytest.fixture
def server(launch):
    return launch("env", "PORT=0", OWN_SERVER)


def batch(*bodies):
    return "[%s]" % ",".join(bodies)


def test_each_point_of_a_batch_has_its_own_model_result_and_error(server):
    assert server.send("/Info").getresponse().headers["Shoal-Batch"] == "100000"
    other = '{"name": "forward", "input": [[7]], "config": {"size": 1}}'
    body = batch(evaluation(), '{"name": "x"}', '{"name": oops}', evaluation(**{"raise": 1}), other)
    status, (first, *errors, last) = server.call("/EvaluateBatch", body)
    assert (status, first, last) == (*DOUBLED, {"output": [[7]]})
    assert [each["error"]["type"] for each in errors] == ["ModelNotFound", "InvalidInput", "ModelFailed"]
    assert server.call("/EvaluateBatch", "[]") == (200, [])
    assert server.call("/EvaluateBatch", evaluation())[0] == 400


def test_a_batch_whose_budget_is_spent_ends_after_one_point(server):
    body = batch(*[evaluation()] * 3)
    assert server.call("/EvaluateBatch", body, {"Shoal-Budget": "0"}) == (200, [DOUBLED[1]])


def test_a_batch_lets_others_in_between_its_points_and_ends_when_its_client_leaves(server, tmp_path):
    leaving = server.send("/EvaluateBatch", batch(evaluation(until="go"), evaluation(until="never")))
    server.call("/Info")
    leaving.close()
    staying = server.send("/EvaluateBatch", batch(evaluation(), evaluation(until="later")))
    server.call("/Info")
    single = server.begin()
    server.call("/Info")
    (tmp_path / "go").touch()
    assert reply_to(single) == DOUBLED
    (tmp_path / "later").touch()
    assert reply_to(staying) == (200, [DOUBLED[1]] * 2)


@pytest.mark.parametrize("kind", ["own", "balancer over own", "balancer over stock", "stock"])
def test_a_table_gives_a_row_for_each_point_whatever_serves_it(server, balance, shoal, tmp_path, kind):
    url = server.url
    if kind != "own":
        pool = balance("--servers", 2, "--", *([OWN_SERVER] if "own" in kind else [*STOCK, "python"]))
        url = pool.url if "balancer" in kind else f"http://127.0.0.1:{pool.events('listen')[0]['port']}"
    (tmp_path / "points.csv").write_text("a,b,c\n" + "".join(f"{n / 7!r},1e308,{n}\n" for n in range(200)))
    done = shoal("eval", url, "double", "--points", "points.csv", status=1)
    assert "1 of 200 points failed" in done.stderr
    header, *rows = csv.reader(done.stdout.splitlines())
    assert rows.pop(13)[3].startswith("failed: ModelFailed: ")
    assert [[*map(float, row[:3]), row[3]] for row in rows] == [
        [2 * (n / 7), float("inf"), 2 * n, ""] for n in range(200) if n != 13]


def test_more_points_than_one_batch_holds_keep_their_order(server, shoal, tmp_path):
    (tmp_path / "many").write_text("".join(f"{n}\n" for n in range(100_500)))
    printed = shoal("eval", server.url, "forward", "--config", '{"size":1}', "--points", "many").stdout
    assert [float(line[:-1]) for line in printed.splitlines()[1:]] == list(range(100_500))


def test_tables_are_read_as_people_save_them(server, shoal, tmp_path):
    def run(text, *options, status=0):
        (tmp_path / "points").write_text(text)
        done = shoal("eval", server.url, "double", "--points", "points", *options, status=status)
        return done.stdout + done.stderr
    for text in ["1.5,2,3", "\ufeffx;y;z\r\n1,5;2;3\r\n", "# x y z\n\n1.5e0  2 3\n",
                 '"a b"\tc\td\n1.5\t2\t3\n']:
        assert run(text) == HEADER + "3,4,6,\n"
    assert run("id,Z,x,y\nfirst,3,1.5,2\n", "--column=x", "--column=y", "--column=z") == HEADER + "3,4,6,\n"
    assert "points:1: expected 3 columns, but found 2; the model takes" in run("1,2\n", status=2)
    assert run("# note\n1,2x,3\n", status=2) == 'shoal: points:2: column 2: "2x" is not a number\n'
    assert "points:3: this row has 2 values" in run("a,b,c\n1,2,3\n1,2\n", status=2)
    assert "no column named w" in run("x,y,z\n", "--column", "x", "--column", "y", "--column", "w", status=2)
    assert "has no rows" in run("", status=2)
