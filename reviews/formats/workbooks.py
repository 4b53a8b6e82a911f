"""Excel (.xlsx, .xls) and OpenDocument workbooks."""

import re
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import IO

from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from reviews.errors import Refusal
from reviews.formats.delimited import Row
from reviews.formats.fields import Found
from reviews.formats.limits import MAX_WORKBOOK_BYTES, MAX_WORKBOOK_CELLS
from reviews.formats.source import Source, storable
from reviews.formats.tables import HEADER_SEARCH_ROWS, find_header, read_table

CONTINUES = "[continues column {}]"
"""Opens a cell, at the end of its row, with text that was too long for one cell."""
_CONTINUATION = re.compile(r"\[continues column ([0-9]{1,4})\]")
_CELL_PLACE = re.compile(rb"""\br=["']([A-Za-z]{0,9})([0-9]{1,12})["']""")
_SHARED_USE = re.compile(rb"""\bt=["']s["'][^<>]{0,200}>\s{0,200}<(?:\w{1,9}:)?v>([0-9]{1,9})<""")
_SHARED_END = re.compile(rb"</(?:\w{1,9}:)?si>")
_CLOSINGS = (b"</row>", b"</si>", b"</table:table-row>")
_DAMAGED = "This workbook cannot be opened. It may be damaged or have a password. Save it again as .xlsx or CSV."


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return not {"xl/workbook.xml", "content.xml"}.isdisjoint(archive.namelist())


def check_workbook_size(archive: zipfile.ZipFile) -> None:
    """A sheet is held as a full rectangle, each cell with its own copy of its text, so a small file can be huge."""
    size = sum(member.file_size for member in archive.infolist())
    shared_sizes: list[int] = []
    for name in sorted(archive.namelist(), key=lambda name: "sharedstrings" not in name.lower()):
        rows = columns = 0
        for text in _whole_elements(archive, name) if size <= MAX_WORKBOOK_BYTES else ():
            if b"<!ENTITY" in text:
                raise Refusal("This workbook defines XML entities. No export needs them, and they are unsafe.")
            if "sharedstrings" in name.lower():
                shared_sizes += map(len, _SHARED_END.split(text)[:-1])
            elif places := _CELL_PLACE.findall(text):
                rows = max(rows, *map(int, {row for _, row in places}))
                columns = max(columns, *map(_column_number, {column for column, _ in places}))
                size += sum(shared_sizes[i] for i in map(int, _SHARED_USE.findall(text)) if i < len(shared_sizes))
        if rows * columns > MAX_WORKBOOK_CELLS:
            raise Refusal(f"A sheet spans more than {MAX_WORKBOOK_CELLS:,} cells. Save it as CSV.")
    if size > MAX_WORKBOOK_BYTES:
        raise Refusal(f"This workbook unpacks to more than {MAX_WORKBOOK_BYTES // 2**20:,} MB. Save it as CSV.")


def _whole_elements(archive: zipfile.ZipFile, name: str) -> Iterator[bytes]:
    """A part in pieces that each end with a row or a shared string."""
    pending: list[bytes] = []
    with archive.open(name) as part:
        while block := part.read(2**20):
            if end := max(block.rfind(closing) + len(closing) if closing in block else 0 for closing in _CLOSINGS):
                yield b"".join([*pending, block[:end]])
                pending = []
            pending.append(block[end:])
    yield b"".join(pending)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters.upper())))


def read_workbook(file: IO[bytes], source: Source, report: Callable[[float], None]) -> Found:
    """Every visible sheet that has a title column. If none has, the fullest, whose columns a person must name."""
    sheets = _load_sheets(file)
    if not sheets:
        return
    tops = [[cells for _, cells in islice(_rows(sheet), HEADER_SEARCH_ROWS)] for sheet in sheets]
    headers = [find_header(top, source.columns) for top in tops]
    places = range(len(sheets))
    chosen = [place for place in places if headers[place][0][0]] or [
        max(places, key=lambda place: sheets[place].height)
    ]
    done, total = 0, sum(sheets[place].height for place in chosen)
    for place, sheet in enumerate(sheets):
        if place not in chosen:
            source.warn(1, f"The sheet “{storable(sheet.name)}” has no title column, and was not read.")
            continue
        if len(chosen) > 1:
            source.warn(1, f"The sheet “{storable(sheet.name)}” is one of {len(chosen)} that were read.")
        rows = _rows(sheet)
        columns = {
            name: field
            for name, field in source.columns.items()
            if len(chosen) == 1 or name in tops[place][headers[place][1]]
        }
        for found in read_table(list(islice(rows, headers[place][1])), rows, replace(source, columns=columns)):
            report((done := done + 1) / total)
            yield found


def _load_sheets(file: IO[bytes]) -> list[CalamineSheet]:
    try:
        workbook = CalamineWorkbook.from_filelike(file)
        visible = [sheet.name for sheet in workbook.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = [workbook.get_sheet_by_name(name, load_merged_cells=False) for name in visible]
        return [sheet for sheet in sheets if sheet.height]
    except BaseException as error:
        # The reader is written in Rust, whose panics do not derive from Exception.
        if isinstance(error, Exception) or type(error).__name__ == "PanicException":
            raise Refusal(_DAMAGED) from None
        raise


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    for number, values in enumerate(sheet.iter_rows(), 1):
        cells = [_text(value) if value != "" else "" for value in values]
        for place, cell in enumerate(cells):
            if cell[:1] == "[" and (match := _CONTINUATION.match(cell)) and int(match[1]) <= place:
                cells[int(match[1]) - 1] += cell[match.end() :]
                cells[place] = ""
        yield number, cells


def _text(value: object) -> str:
    return str(int(value)) if isinstance(value, float) and value.is_integer() else storable(str(value))
