"""Search with facet counts beside ASReview LAB's plain search: the same records and queries, over HTTP, in turn.

The records are generated from the text of the shared reviews. ASReview runs from an environment of its own:

    python -m venv ../asreview && ../asreview/bin/pip install asreview==3.0.8
    python -m benchmarks.search --asreview ../asreview/bin/asreview
"""

import argparse
import csv
import os
import random
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import httpx
import psutil

from benchmarks.formats import real_citations
from tests.servers import Citesift, free_port, wait_for

QUERIES = ["propranolol", "heart failure", "myocardial infarction mortality", "pain", "randomized placebo"]
HARDER = {
    "no search": {},
    "boolean, proximity": {"q": '(random* OR placebo) AND ("blood pressure" NEAR/3 reduc*) NOT title:rats'},
    "filters, by title": {"q": "patient*", "mesh": "Humans", "not_my_vote": "include", "sort": "title"},
}
Search = Callable[[dict[str, str]], object]


def write_records(shared: Path, count: int, path: Path) -> None:
    """Each has a real abstract, with the title, authors and headings of other records, so that few are duplicates."""
    real, chance = real_citations(shared), random.Random(0)
    with path.open("w", newline="", encoding="utf-8") as file:
        rows = csv.writer(file)
        rows.writerow(["title", "abstract", "authors", "year", "journal", "mesh"])
        for _ in range(count):
            one, two, three, four = chance.sample(real, 4)
            title = " ".join(one.title.split()[:7] + two.title.split()[-7:])
            rows.writerow(
                [title, three.abstract, "; ".join(four.authors), one.year, two.journal, "; ".join(three.mesh)]
            )


@contextmanager
def asreview(program: Path, folder: Path, records: Path) -> Iterator[tuple[Search, int]]:
    port = free_port()
    options = f"lab --host 127.0.0.1 --port {port} --no-browser --skip-update-check".split()
    environment = os.environ | {"ASREVIEW_PATH": str(folder), "ASREVIEW_LAB_TASK_MANAGER_PORT": str(free_port())}
    server = subprocess.Popen([program, *options], env=environment, stdout=subprocess.DEVNULL)
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}/api/projects/", trust_env=False, timeout=900)

    def answers() -> bool:
        with suppress(httpx.ConnectError):
            return bool(client.get("stats"))
        return False

    try:
        wait_for(answers, 300, pause=0.5)
        with records.open("rb") as file:
            project = client.post("create", data={"mode": "oracle"}, files={"file": file}).raise_for_status().json()
        yield lambda view: client.get(f"{project['id']}/search", params=view).raise_for_status(), server.pid
    finally:
        for process in [*psutil.Process(server.pid).children(recursive=True), server]:
            process.kill()
        server.wait()


def timed(search: Search, view: dict[str, str], pid: int) -> tuple[float, float]:
    """Milliseconds on the clock, and of the server's CPU."""
    server = psutil.Process(pid)
    cpu, start = sum(server.cpu_times()[:2]), time.perf_counter()
    search(view)
    return 1000 * (time.perf_counter() - start), 1000 * (sum(server.cpu_times()[:2]) - cpu)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--records", type=int, default=50_000)
    parser.add_argument("--asreview", type=Path, help="its `asreview` program; without it only Citesift is timed")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        write_records(arguments.shared, arguments.records, folder / "records.csv")
        server = stack.enter_context(Citesift(folder / "data"))
        person = server.person("Ada")
        review = person.start_review()
        person.upload(review, folder / "records.csv", seconds=3600)

        def post(path: str, **body: object) -> dict:
            return person.api.post(f"reviews/{review}/{path}", json=body).raise_for_status().json()

        def search(view: dict[str, str]) -> dict:
            return person.api.get(f"reviews/{review}/records/", params=view, timeout=900).raise_for_status().json()

        post("highlights/starter/", name="trials")
        times = defaultdict(list, {"first search after the import": [timed(search, {}, server.web.pid)]})
        print(f"{search({})['count']:,} records")
        contenders: dict[str, tuple[Search, int]] = {"Citesift, with facet counts": (search, server.web.pid)}
        if arguments.asreview:
            peer = asreview(arguments.asreview, folder / "asreview", folder / "records.csv")
            contenders["ASReview"] = stack.enter_context(peer)
        for query in QUERIES * 4:
            for name, (its_search, pid) in contenders.items():
                times[name].append(timed(its_search, {"q": query}, pid))
        for name, view in list(HARDER.items()) * 9:
            times[name].append(timed(search, view, server.web.pid))

        half = post("selections/", first=arguments.records // 2)["key"]
        action = post("bulk/", selection=half, kind="vote", value="exclude")["id"]
        wait_for(lambda: person.api.get(f"reviews/{review}/bulk/{action}/").json()["status"] == "done", 3600, pause=1)
        for record in search({"my_vote": "none", "limit": "9"})["results"]:
            post("votes/", record=record["id"], value="include", key=str(record["id"]))
            times["just after a vote, half voted"].append(timed(search, {"q": "pain"}, server.web.pid))

    medians = {name: [median(column) for column in zip(*rows, strict=True)] for name, rows in times.items()}
    print(f"{'median ms':34}{'clock':>8}{'CPU':>8}")
    for name, (clock, cpu) in medians.items():
        print(f"{name:34}{clock:8.0f}{cpu:8.0f}")
    if arguments.asreview:
        ours, theirs = (medians[name] for name in contenders)
        print(f"{'ASReview / Citesift':34}{theirs[0] / ours[0]:8.1f}{theirs[1] / ours[1]:8.1f}")


if __name__ == "__main__":
    main()
