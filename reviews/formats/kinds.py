"""Kinds of publication, as RIS and BibTeX code them."""

from reviews.formats.citation import Citation

# A publication type with its RIS code and its BibTeX entry type.
_KINDS = [
    ("Conference Paper", "CONF CPAPER", "inproceedings conference proceedings"),
    ("Book Chapter", "CHAP ECHAP", "incollection inbook"),
    ("Book", "BOOK EBOOK EDBOOK", "book"),
    ("Thesis", "THES", "phdthesis mastersthesis thesis"),
    ("Report", "RPRT", "techreport report"),
    ("Unpublished Work", "UNPB", "unpublished"),
    ("Web Page", "ELEC WEB", "online electronic"),
]
_ARTICLE = ("JOUR", "article")
_UNSPECIFIC = {"jour", "gen", "article", "misc"}
_BY_CODE = {code.lower(): name for name, ris, bibtex in _KINDS for code in f"{ris} {bibtex}".split()}
_CODES = {name.lower(): (ris.split()[0], bibtex.split()[0]) for name, ris, bibtex in _KINDS}


def add_kind(citation: Citation, code: str) -> bool:
    """Note the kind among the publication types. False if the code is not known."""
    name = _BY_CODE.get(code.lower())
    if name and name.lower() not in map(str.lower, citation.publication_types):
        citation.publication_types.append(name)
    return bool(name) or code.lower() in _UNSPECIFIC


def kind_codes(citation: Citation) -> tuple[str, str]:
    """The RIS code and the BibTeX entry type."""
    return next((_CODES[name] for name in map(str.lower, citation.publication_types) if name in _CODES), _ARTICLE)
