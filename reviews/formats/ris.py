"""RIS, in every vendor's dialect."""

import re
from collections.abc import Iterator

from reviews.formats.carried import carried_fields, carry, restore_carried
from reviews.formats.citation import Citation
from reviews.formats.fields import Fields, Found, tag_layout
from reviews.formats.identifiers import normalise_doi, normalise_pmid
from reviews.formats.kinds import add_kind, kind_codes
from reviews.formats.limits import MAX_RECORD_CHARACTERS, too_long
from reviews.formats.names import spell_name
from reviews.formats.source import Source

_LAYOUT = tag_layout(
    title="TI T1 CT TT ST BT",
    abstract="AB N2",
    author_lines="AU A1",
    year="PY Y1 YR DA",
    journal="JF T2 JO JA J1 J2 JT SO",
    volume="VL VO",
    issue="IS CP IP",
    pages="SP PG",
    last_page="EP",
    article_number="C7",
    doi="DO DOI DI L3",
    pmid="PMID PM",
    noted_pmid="U1 C3 AN",
    language="LA",
    mesh="MH",
    keywords="KW K1",
    publication_types="M3 PT",
    links="UR L2 LK",
    reference_lines="CR",
)
_CARRIER = "U5"
# Standard tags that feed no field, so that they can be written back as they came.
_PLAIN_TAGS = {
    *("A2", "A3", "A4", "AD", "AV", "C1", "C4", "C6", "C8", "CA", "CN", "CY", "DB", "DP", "ED", "ET", "L1", "L4", "LB"),
    *("M1", "M2", "N1", "NV", "OP", "PB", "RI", "RN", "RP", "SE", "SN", "T3", "TA", "U2", "U3", "U4", "Y2"),
}
_SECOND_CHOICES = {"ST": "title", "TT": "title", "J2": "journal", "JA": "journal", "DA": "year", "C7": "pages"}
_KNOWN_TAGS = {*_LAYOUT.roles, *_PLAIN_TAGS, "TY", "ER", "ID", "C2", "C5", _CARRIER}
_USUAL_STARTS = {f"{tag}  - ": tag for tag in _KNOWN_TAGS - {"TY", "ER"} if len(tag) == 2}
_TAG_LINE = re.compile(r"[ \t]{0,8}([A-Za-z][A-Za-z0-9]{1,4})([ \t]{0,4})[-–](?:[ \t](.*)|$)")
_END_THEN_START = re.compile(r"ER  - ?(?=TY  - )")
_NOTED_REFERENCES = re.compile(r"(?:^|; )References: ")


def looks_like_ris(line: str) -> bool:
    match = _TAG_LINE.match(line)
    return match is not None and match[1].upper() in ("TY", "ER")


class _Record:
    """Tags gathered so far. Until a TY opens it, they may be no more than a stray line between records."""

    def __init__(self) -> None:
        self.fields: Fields = {}
        self.line = 0
        self.opened = False
        self.strict = False
        """Its TY was spelt by the book, so a line that only resembles a tag is more likely text."""
        self.paused = False

    def counts(self) -> bool:
        return self.opened or "TI" in self.fields or "T1" in self.fields

    def tag_of(self, line: str, previous: str) -> tuple[str, str]:
        """The line's tag and value, or no tag if it carries on the field above."""
        if not (match := _TAG_LINE.match(line)):
            return "", ""
        tag, value = match[1].upper(), (match[3] or "").strip()
        if tag == "ER" and value:
            return "", ""
        if not self.strict:
            is_tag = tag in _KNOWN_TAGS or (len(match[2]) > 1 and tag == match[1])
        elif line.startswith(f"{tag}  -"):
            is_tag = True
        elif tag == "TY":
            is_tag = line.startswith("TY") and len(value) < 8 and value.isupper()
        else:
            is_tag = line.startswith(tag) and tag in _KNOWN_TAGS and (tag == previous or tag not in self.fields)
        return (tag, value) if is_tag else ("", "")


def read_ris(source: Source) -> Found:
    record, tag, size = _Record(), "", 0
    fields = record.fields
    more: list[str] = []
    for number, line in enumerate(source.lines(), 1):
        size += len(line) + 1
        if size > MAX_RECORD_CHARACTERS:
            raise too_long(record.line or number)
        if record.opened and not more and (usual := _USUAL_STARTS.get(line[:6])):
            tag = usual
            fields.setdefault(tag, []).append(line[6:].strip())
            continue
        if joined := _END_THEN_START.match(line):
            line = line[joined.end() :]
        new_tag, value = record.tag_of(line, tag)
        if not new_tag:
            if text := line.strip():
                if tag and not record.paused:
                    more.append(text)
            elif not record.opened:
                record.paused = True
            continue
        if more:
            fields[tag][-1] = "\n".join([fields[tag][-1], *more]).strip()
            more = []
        starts_anew = (new_tag == "TY" and record.opened) or (record.paused and (new_tag == "TY" or record.counts()))
        if new_tag == "ER" or starts_anew:
            if record.counts():
                if new_tag != "ER" and not joined:
                    source.warn(record.line, "This record has no end tag (ER). It was read all the same.")
                yield record.line, _build(fields)
            record, tag, size = _Record(), "", 0
            fields = record.fields
        if new_tag != "ER":
            tag, record.line, record.paused = new_tag, record.line or number, False
            fields.setdefault(tag, []).append(value)
            if tag == "TY":
                record.opened, record.strict = True, line.startswith("TY  -")
    if more:
        fields[tag][-1] = "\n".join([fields[tag][-1], *more]).strip()
    if record.counts():
        source.warn(record.line, "The last record has no end tag (ER). It was read, but the file may be cut short.")
        yield record.line, _build(fields)


def _build(tags: Fields) -> Citation:
    fields = {
        tag: kept for tag, values in tags.items() if (kept := [*filter(None, values)] if "" in values else values)
    }
    if "M3" in fields:
        _sort_m3(fields)
    citation = _LAYOUT.build(fields)
    if "TY" in fields and add_kind(citation, fields["TY"][0]):
        del fields["TY"]
    if f"PMID:{citation.pmid}" in fields.get("AN", ()):
        fields["AN"].remove(f"PMID:{citation.pmid}")
        if not fields["AN"]:
            del fields["AN"]
    citation.pmid = citation.pmid or _vendor_pmid(citation)
    if "N1" in fields and not citation.references:
        _take_noted_references(citation)
    restore_carried(citation, _CARRIER)
    return citation


def _sort_m3(fields: Fields) -> None:
    """M3 should be the type of work. Some vendors put the DOI there, and PsycINFO a subject class."""
    for value in fields.pop("M3"):
        tag = "DO" if normalise_doi(value) else "Classification" if value.endswith("]") else "M3"
        fields.setdefault(tag, []).append(value)


def _vendor_pmid(citation: Citation) -> str:
    """A bare number is a PMID only in the tag where its database is known to put one."""
    extra = citation.extra
    database = " ".join(extra.get("DB", []) + extra.get("DP", [])).lower()
    if "embase" in database or any("embase.com" in link for link in citation.links):
        tags = ["C5"]
    elif "scopus" in database:
        tags = ["C2"]
    elif "ovid medline" in database:
        tags = ["ID"] if not extra.keys() & {"ST", "AN"} else ["AN"]  # EndNote overwrites ID with its own number.
    else:
        tags = ["AN"] if re.search(r"\b(?:nlm|pubmed|cmedm|mdc|mnh)\b", database) else []
    values = [value for tag in tags for value in extra.get(tag, ())]
    return next(filter(None, map(normalise_pmid, values)), "")


def _take_noted_references(citation: Citation) -> None:
    """Scopus lists them in a note."""
    for note in citation.extra["N1"]:
        if match := _NOTED_REFERENCES.search(note):
            listed = note[match.end() :].partition(" RAYYAN-")[0].replace("\n", " ")
            citation.references += filter(None, map(str.strip, listed.split("; ")))


def ris_record(citation: Citation, decisions: dict[str, str]) -> str:
    lines = [f"{tag}  - {_continued(value)}\r\n" for tag, value in _tags(citation, decisions) if value]
    return "".join(lines) + "ER  - \r\n\r\n"


def _continued(value: str) -> str:
    """Further lines are indented past where a tag could stand."""
    return value.replace("\n", "\r\n" + " " * 10)


def _tags(citation: Citation, decisions: dict[str, str]) -> Iterator[tuple[str, str]]:
    first_page, _, last_page = citation.pages.partition("-")
    if last_page == first_page or not (first_page.isalnum() and last_page.isalnum()):
        first_page, last_page = citation.pages, ""
    yield from [("TY", kind_codes(citation)[0]), ("TI", citation.title)]
    yield from (("AU", spell_name(name)) for name in citation.authors)
    yield from [("PY", str(citation.year or "")), ("T2", citation.journal), ("VL", citation.volume)]
    yield from [("IS", citation.issue), ("SP", first_page), ("EP", last_page), ("AB", citation.abstract)]
    yield from [("DO", citation.doi), ("AN", citation.pmid and f"PMID:{citation.pmid}"), ("LA", citation.language)]
    lists = {"M3": citation.publication_types, "KW": citation.keywords, "MH": citation.mesh, "UR": citation.links}
    for tag, values in (lists | {"CR": citation.references, _CARRIER: carried_fields(citation)}).items():
        yield from ((tag, value) for value in values)
    for name, values in citation.extra.items():
        plain = (
            name in _PLAIN_TAGS
            or name == "AN"
            or (name in _SECOND_CHOICES and getattr(citation, _SECOND_CHOICES[name]))
        )
        yield from ((name, value) if plain else (_CARRIER, carry(name, value)) for value in values)
    yield from (("N1", f"{name}: {text}") for name, text in decisions.items() if text)
