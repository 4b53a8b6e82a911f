"""Small helpers for the format tests. Every record in these tests is invented."""

from reviews.formats.reading import read_citations
from reviews.formats.writing import write_citations


def read(folder, content, **options):
    """The citations in some text or bytes, and the finished reading."""
    path = folder / "upload"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    reading = read_citations(path, **options)
    return list(reading), reading


def written(file_format, citations):
    names = list({name: None for citation in citations for name in citation.extra})
    return b"".join(write_citations(file_format, [(citation, {}) for citation in citations], extra_names=names))
