"""Articles as a list of results shows them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from library.engine.jats import Article
from library.engine.matching import Pieces, marked, snippet
from library.engine.store import Snapshot


@dataclass(frozen=True)
class Hit:
    id: int
    article: Article
    title: Pieces
    snippet: Pieces
    in_full_text: bool
    """Whether the snippet comes from the full text, which it does where that matches more than the abstract."""

    @property
    def name(self) -> str:
        return self.article.name or f"#{self.id}"

    def as_json(self) -> dict[str, Any]:
        facts = ("title", "abstract", "authors", "year", "journal", "doi", "pmid")
        return {
            "id": self.id,
            "name": self.name,
            **{fact: getattr(self.article.citation, fact) for fact in facts},
            "pmcid": self.article.pmcid,
            "snippet": [{"text": text, "marked": hit} for text, hit in self.snippet],
            "snippet_from": "body" if self.in_full_text else "abstract",
        }


def describe_hits(snapshot: Snapshot, keys: Sequence[int], stems: Collection[str], full_text: bool) -> list[Hit]:
    articles = snapshot.articles(keys, bodies=full_text)
    return [_hit(key, articles[key], stems) for key in keys if key in articles]


def _hit(key: int, article: Article, stems: Collection[str]) -> Hit:
    passages = [snippet(text, stems) for text in (article.citation.abstract, article.body)]
    abstract, body = (len({text.lower() for text, hit in passage if hit}) for passage in passages)
    return Hit(key, article, marked(article.citation.title, stems), passages[body > abstract], body > abstract)
