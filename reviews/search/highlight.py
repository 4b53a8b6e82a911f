"""Mark terms in a text, by the same rules that find them."""

from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from reviews.search.compiler import shapes_of
from reviews.search.schema import ANALYZERS, composed
from reviews.search.shapes import Shape, spans
from reviews.search.tree import In, Node, Not, Or, Term, children


def sought_terms(node: Node, field: str, searched: bool = True) -> Iterator[str]:
    """The terms that a query wants to find in a field."""
    if isinstance(node, Term) and searched:
        yield node.text
    elif not isinstance(node, Not):
        for child in children(node):
            yield from sought_terms(child, field, field in node.fields if isinstance(node, In) else searched)


@lru_cache(maxsize=256)
def _shapes(terms: tuple[str, ...]) -> tuple[Shape, ...]:
    return shapes_of(Or(tuple(map(Term, terms))))


def mark(text: str, terms: Mapping[str, Iterable[str]]) -> list[tuple[str, str | None]]:
    """The text in pieces, each with the kind of term that it is, or None.

    Where terms overlap the longer wins, so that "non-randomised" is not marked as "randomised".
    """
    text = composed(text)
    tokens = ANALYZERS["words"].pre_tokenize(text).tokens
    words = [token.text for token in tokens]
    found = [(*span, kind) for kind, listed in terms.items() for span in spans(_shapes(tuple(listed)), words)]
    taken: set[int] = set()
    chosen = []
    for start, end, kind in sorted(found, key=lambda each: (each[0] - each[1], each[0])):
        if taken.isdisjoint(range(start, end)):
            taken.update(range(start, end))
            chosen.append((tokens[start].char_offset_from, tokens[end - 1].char_offset_to, kind))
    pieces: list[tuple[str, str | None]] = []
    done = 0
    for start, end, kind in sorted(chosen):
        pieces += [(text[done:start], None), (text[start:end], kind)]
        done = end
    return [piece for piece in [*pieces, (text[done:], None)] if piece[0]]
