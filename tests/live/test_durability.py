import socket
import sys
from urllib.parse import urlsplit

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks servers, and limits the size of their files")


def test_a_killed_server_opens_as_one_never_killed(tmp_path):
    from benchmarks.durability import kills

    tally = kills(tmp_path, 4)
    assert (tally["faults"], tally["kept"] + tally["dropped"], tally["lost"]) == (0, 4, 0)


def test_a_write_that_the_system_refuses_leaves_memory_and_disk_in_agreement(tmp_path):
    from benchmarks.durability import full_disk

    refusal, agree = full_disk(tmp_path)
    assert (refusal.status_code, agree) == (503, True)
    assert "room" in refusal.json()["detail"]


def half_sent(address):
    connection = socket.create_connection(("127.0.0.1", urlsplit(address).port), timeout=120)
    connection.sendall(
        b"POST /labels HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: 99\r\n\r\n{"
    )
    return connection


def test_a_terminated_server_exits_despite_a_half_sent_request_and_leaves_one_file(tmp_path, capfd):
    from benchmarks.durability import send, server, twin_stores

    file, twin = twin_stores(tmp_path)
    with server(file) as (process, client), half_sent(str(client.base_url)):
        send(client, ("/labels", {"labels": {0: "a"}}))
        process.terminate()
        process.join(120)
    assert (process.exitcode, set(tmp_path.iterdir())) == (0, {file, twin})
    assert "Traceback" not in capfd.readouterr().err
