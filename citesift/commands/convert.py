"""`citesift convert FILE --to jsonl`"""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE", help="references in any import format, packed or not")
    parser.add_argument("--to", choices=["jsonl", "ris", "csv", "bibtex", "xlsx"], default="jsonl")
    parser.add_argument(
        "--column",
        nargs=2,
        action="append",
        default=[],
        metavar=("HEADER", "FIELD"),
        help="say which field a spreadsheet's column holds, such as: --column Heading title",
    )


def run(arguments: argparse.Namespace) -> None:
    from reviews.errors import Refusal
    from reviews.formats.reading import UnknownColumns, read_citations
    from reviews.formats.writing import FORMATS, Entry, write_citations

    columns = dict(arguments.column)
    try:
        reading = read_citations(arguments.file, columns=columns)
    except UnknownColumns as error:
        raise Refusal(f"{error} Use --column HEADER title.") from None
    extra_names: dict[str, None] = {}
    if FORMATS[arguments.to].is_table:
        for citation in read_citations(arguments.file, columns=columns):
            extra_names.update(dict.fromkeys(citation.extra))
    entries: Iterator[Entry] = ((citation, {}) for citation in reading)
    sys.stdout.buffer.writelines(write_citations(arguments.to, entries, extra_names=list(extra_names)))
    sys.stdout.buffer.flush()
    for warning in reading.warnings:
        print(f"line {warning.line}: {warning.message}", file=sys.stderr)
