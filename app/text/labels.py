"""Words that stand alone, as on a button or beside a field. A term is worded to sit within a sentence."""

from collections.abc import Sequence

from app.text.catalog import Catalog


class Labels:
    """Those of one language. The first catalog that has a label gives it."""

    def __init__(self, language: str, catalogs: Sequence[Catalog], fallback: "Labels | None" = None) -> None:
        self._language, self._catalogs, self._fallback = language, catalogs, fallback
        self.written = {key: text for of in reversed(catalogs) for key, text in of.labels.get(language, {}).items()}

    def own(self, key: str, term: str | None = None) -> str | None:
        """Its label in this language, or else its term with a capital."""
        found = (text for of in self._catalogs for text in of.texts(term or key, self._language))
        return self.written.get(key) or _with_a_capital(next(found, "")) or None

    def of(self, key: str, term: str | None = None) -> str:
        if text := self.own(key, term):
            return text
        spelled = key.rpartition(".")[2].replace("_", " ")
        return self._fallback.of(key, term) if self._fallback else _with_a_capital(spelled)

    def keys_of(self, kind: str) -> list[str]:
        """All of that kind that any language has a label or a term for."""
        known = [list(keys) for of in self._catalogs for keys in of.labels.values()]
        known += [list(keys) for of in self._catalogs for keys in of.languages.values()]
        return sorted({key for keys in known for key in keys if key.startswith(f"{kind}.")})


def _with_a_capital(text: str) -> str:
    return text[:1].upper() + text[1:]
