"""How time and memory grow from 50,000 records in a review to 500,000: `python -m benchmarks.growth`."""

import argparse
import re
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.contenders import Ours
from benchmarks.measuring import milliseconds, peak_memory, seconds, write_records
from benchmarks.side_by_side import QUERIES, Figures, alone, print_table


def measure(folder: Path, records: Path) -> Figures:
    ours = Ours(folder)
    with ours.server, peak_memory(ours.server.web.pid, pause=0.5) as peak:
        lead = ours.sign_up()
        figures = {"Import with duplicates, s": seconds(ours.upload, records), "Peak memory by then, MB": peak.pss}
        start = time.perf_counter()
        lead.advance()
        lead.vote(True)
        lead.vote(False)
        ours.rest()
        figures["Features, first ranking and search index, s"] = time.perf_counter() - start
        figures["Features alone, s"] = float(re.findall(r"\(features\) done in ([\d.]+) s", ours.server.log)[0])
        figures |= alone(ours, lead, votes=30)
        figures["Search, p50 ms"] = milliseconds([seconds(ours.search, words) for words in QUERIES * 2], 50)
        figures["CSV export, s"] = seconds(ours.export)
    print(*(line for line in ours.server.log.splitlines() if " ERROR " in line), sep="\n", end="")
    return figures | {"Peak memory, MB": peak.pss}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--records", type=int, nargs=2, default=[50_000, 500_000])
    arguments = parser.parse_args()
    columns = []
    for count in arguments.records:
        with TemporaryDirectory() as name:
            columns.append(measure(Path(name), write_records(arguments.shared, count, Path(name, "records.csv"))))
    print_table(["", *(f"{count:,}" for count in arguments.records)], *columns)


if __name__ == "__main__":
    main()
