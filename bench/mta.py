#!/usr/bin/python3
"""Times mail through real Postfix and Sendmail, with hamsift on a unix socket and on TCP.

It uses the private mail servers of the tests, and so needs root and tests/fetch-servers.
"""

import contextlib
import importlib
import io
import statistics
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
host, mail, site = (importlib.import_module(f"support.{name}") for name in ("host", "mail", "site"))

MESSAGES = 60
PORT = 8893


def median_milliseconds(mta: str, over_tcp: bool) -> float:
    """One message at a time, each on a connection of its own."""
    with (tempfile.TemporaryDirectory() as scratch, host.private_host(Path(scratch, "host")),
          site.Site(Path(scratch)) as servers):
        Path(scratch).chmod(0o755)
        servers.install_hamsift()
        if mta == "Postfix":
            server = servers.start_postfix(
                **{"smtpd_milters": f"inet:127.0.0.1:{PORT}"} if over_tcp else {})
        else:
            server = servers.start_sendmail(f"inet:{PORT}@127.0.0.1" if over_tcp else None)
        settings = {"milter": {"socket": f"inet:{PORT}"}} if over_tcp else {}
        hamsift = servers.start_hamsift(**settings)
        times = []
        for number in range(MESSAGES):
            message = mail.ham(number) + b"A line that brings it to five kilobytes.\n" * 110
            start = time.perf_counter()
            server.send(message, ["bob@example.org"])
            times.append(time.perf_counter() - start)
        hamsift.wait_for_log("verdict=", MESSAGES)
    return 1000 * statistics.median(times)


def main() -> None:
    print("| MTA | unix socket, ms a message | TCP |\n|---|---:|---:|")
    for mta in "Postfix", "Sendmail":
        with contextlib.redirect_stdout(io.StringIO()):  # the servers print their logs
            unix, tcp = (median_milliseconds(mta, over_tcp) for over_tcp in (False, True))
        print(f"| {mta} | {unix:.1f} | {tcp:.1f} |")


if __name__ == "__main__":
    main()
