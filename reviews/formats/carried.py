"""Fields that RIS or BibTeX has no place for travel as "[name] value", and return to their own place when read."""

import re

from reviews.formats.citation import Citation

_CARRIED = re.compile(r"\[([^\n]{1,300}?)\]: (.+)", re.DOTALL)
_OPENALEX, _CITED_BY = "citesift openalex_id", "citesift cited_by"


def carry(name: str, value: str) -> str:
    return f"[{name}]: {value}"


def carried_fields(citation: Citation) -> list[str]:
    values = [carry(_CITED_BY, identifier) for identifier in citation.cited_by]
    return [carry(_OPENALEX, citation.openalex_id), *values] if citation.openalex_id else values


def restore_carried(citation: Citation, carrier: str) -> None:
    for text in citation.extra.pop(carrier, ()):
        name, value = match.groups() if (match := _CARRIED.fullmatch(text)) else (carrier, text)
        if name == _OPENALEX:
            citation.openalex_id = value[:20]
        elif name == _CITED_BY:
            citation.cited_by.append(value)
        else:
            citation.extra.setdefault(name, []).append(value)
