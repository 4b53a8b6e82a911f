"""One file's bytes and text, with the place for its warnings."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import IO

import chardet

from reviews.formats.limits import MAX_RECORD_CHARACTERS, too_long

_BLOCK = 2**18
_SAMPLE = 2**16
# What Windows and databases write. With every code page on offer, a few accents are too easily misread.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_ENCODINGS += ["cp1252", "cp1251", "gb18030", "cp932", "cp949"]
# A byte-order mark turns up inside files that were joined end to end.
_UNWANTED = re.compile("[\ud800-\udfff\x00-\x08\x0b\x0c\x0e-\x1f\ufeff\ufffe\uffff]")
_CONTROL_BYTES = bytes(code for code in range(32) if code not in b"\t\n\r")


def storable(text: str) -> str:
    """Without the characters that a database, XML or UTF-8 cannot hold."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    return _UNWANTED.sub(lambda match: " " if match[0] in "\x0b\x0c" else "", text)


@dataclass(frozen=True)
class Table:
    """The top of a spreadsheet, for a person to see how its columns were understood."""

    headers: list[str]
    rows: list[list[str]]
    fields: dict[str, str]
    """By header, for the columns that hold a field."""


@dataclass
class Source:
    open: Callable[[], IO[bytes]]
    """Gives the unpacked bytes from their start, each time that it is called."""
    warn: Callable[[int, str], None]
    columns: dict[str, str] = field(default_factory=dict)
    on_table: Callable[["Table"], None] = lambda table: None
    encoding: str = ""

    def blocks(self) -> Iterator[str]:
        """The text in pieces, with every kind of line end as "\\n", plain spaces and no control characters."""
        self.encoding = self.encoding or self._find_encoding()
        with io.TextIOWrapper(self.open(), self.encoding, errors="replace") as text:
            while block := text.read(_BLOCK):
                raw = block.encode()
                if "\ufeff" in block or len(raw.translate(None, _CONTROL_BYTES)) < len(raw):
                    block = storable(block)
                yield block.replace("\xa0", " ")

    def lines(self) -> Iterator[str]:
        """The lines, without their ends."""
        unfinished, count = "", 0
        for block in self.blocks():
            *lines, unfinished = (unfinished + block).split("\n")
            if "\ufffd" in block or not self.encoding.lower().startswith(("utf", "ascii")):
                for number, line in enumerate(lines, count + 1):
                    if self._is_garbled(line):
                        self.warn(number, "Some characters are garbled. The file may be damaged or mix encodings.")
            count += len(lines)
            if len(unfinished) > MAX_RECORD_CHARACTERS:
                raise too_long(count + 1)
            yield from lines
        if unfinished:
            yield unfinished

    def _is_garbled(self, line: str) -> bool:
        """Either bytes were lost, or the line was UTF-8 in a file that otherwise is not."""
        if "\ufffd" in line or line.isascii() or self.encoding.lower().startswith("utf"):
            return "\ufffd" in line
        return "\ufffd" not in line.encode(self.encoding, "replace").decode("utf-8", "replace")

    def _find_encoding(self) -> str:
        return chardet.detect(self._sample(), include_encodings=_ENCODINGS)["encoding"] or "utf-8"

    def _sample(self) -> bytes:
        """The first stretch that is not plain ASCII, since only that says anything about the encoding."""
        with self.open() as stream:
            while (sample := stream.read(_SAMPLE)) and sample.isascii() and b"\0" not in sample:
                pass
            return sample + (b"" if b"\0" in sample else stream.readline(_SAMPLE))
