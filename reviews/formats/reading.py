"""Read any bibliographic file as a stream of citations."""

import gzip
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from reviews.formats.citation import Citation
from reviews.formats.columns import UnknownColumns
from reviews.formats.source import Source
from reviews.formats.tables import find_delimiter, read_delimited

__all__ = ["FileWarning", "Reading", "UnknownColumns", "read_citations"]


@dataclass(frozen=True, slots=True)
class FileWarning:
    line: int
    message: str


class Reading:
    def __init__(self, path: Path, columns: dict[str, str]) -> None:
        self.format = "csv"
        self.source = ""
        self.warnings: list[FileWarning] = []
        self.progress = 0.0
        with path.open("rb") as file:
            opener = gzip.open if file.read(2) == b"\x1f\x8b" else open
        self._source = Source(lambda: opener(path, "rb"), lambda *w: self.warnings.append(FileWarning(*w)), columns)

    def __iter__(self) -> Iterator[Citation]:
        _, index, delimiter = find_delimiter(list(islice(self._source.lines(), 20)), self._source.columns)
        for _, citation in read_delimited(self._source, delimiter, index):
            yield citation
        self.progress = 1.0


def read_citations(path: Path, *, columns: dict[str, str] | None = None) -> Reading:
    return Reading(path, columns or {})
