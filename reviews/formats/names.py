"""Authors' names, however a database spells them, as "Family, Given"."""

import re

_PARTICLE = re.compile(r"(?:van|von|de[rnl]?|d[aiou]|d[ao]s|della|l[ae]|te[nr]?|al|el|bin|ben|op|zu|st\.)", re.I)
_SUFFIX = re.compile(r"Jr\.?|Sr\.?|II|III|[2-9](?:nd|rd|th)")
_ORGANISATION = re.compile(
    r"\b(?:group|consortium|committee|collaborat\w+|investigators|trialists|organi[sz]ation|association|society|"
    r"institutes?|university|college|academy|cent(?:er|re)s?|council|network|team|study|trial|force|department|"
    r"ministry|agency|foundation|administration|services?|hospital|board|panel|office|commission|federation|"
    r"initiative|project|program(?:me)?|union|nations|inc|ltd|gmbh|of|for|the|and)\b",
    re.IGNORECASE,
)
_NOBODY = re.compile(r"\[?no authors?\b.*|et\.? al\.?|others|n/?a|null", re.IGNORECASE)
_NUMBER_OR_EMAIL = re.compile(r" \((?:[0-9]{6,}|[^\s()@]+@[^\s()]+)\)$")
_RUN_TOGETHER = re.compile(r"(?<=[ .-][A-Z]\.)(?=[^\W\d_][^\W\d_'’]|[OD]['’])")
_GLUED = re.compile(r"(?<=[a-zà-ÿ]{2})(?<!\bMac)(?<!\bVan)(?=[A-ZÀ-Þ]\S{0,30} \S)")
"""Springer's tables put nothing between one full name and the next."""
_QUOTED = re.compile(r"'([^']*)'|\"([^\"]*)\"")
_LONGEST_NAME = 300


def normalise_name(text: str) -> str:
    """One name. A comma at the end marks an organisation, as in EndNote, and keeps it from being turned round."""
    if text[-1:] == ")":
        text = _NUMBER_OR_EMAIL.sub("", text)
    family, comma, given = text.partition(",")
    if comma:
        family, given = family.strip(), given.strip(" ,")
        return f"{family}, {given}" if family and given and given != "null" else family or given
    if _NOBODY.fullmatch(text):
        return ""
    words = text.split()
    if len(words) < 2 or len(text) > _LONGEST_NAME or _ORGANISATION.search(text):
        return text
    suffix = [words.pop()] if len(words) > 2 and _SUFFIX.fullmatch(words[-1]) else []
    split = len(words)
    while split > 1 and _are_initials(words[split - 1]):
        split -= 1
    if split < len(words) and not _are_dotted(words[0]):
        return f"{' '.join(words[:split])}, {' '.join(words[split:] + suffix)}"
    split = next((i for i in range(1, len(words)) if _PARTICLE.fullmatch(words[i])), len(words) - 1)
    return f"{' '.join(words[split:])}, {' '.join(words[:split] + suffix)}"


def spell_name(name: str) -> str:
    """The spelling that `normalise_name` reads back as this very name."""
    return name if "," in name or normalise_name(name) == name else f"{name},"


def split_names(text: str) -> list[str]:
    """The names in a cell that lists them all, each still as it was spelt."""
    if text.startswith(("['", '["')) and text.endswith("]"):
        return [single or double for single, double in _QUOTED.findall(text)]
    for separator in (";", "|", "//"):
        if separator in text:
            return text.split(separator)
    parts = re.split(r",? (?:and|AND|&) ", text)
    if len(parts) > 1 and "," not in text and _ORGANISATION.search(" ".join(parts)):
        return [text]
    return [name for part in parts for name in _split_at_commas(part)]


def _split_at_commas(text: str) -> list[str]:
    parts: list[str] = []
    for part in filter(None, map(str.strip, text.split(","))):
        if parts and _SUFFIX.fullmatch(part):
            parts[-1] += " " + part
        else:
            parts.append(part)
    if len(parts) == 1:
        return [text] if "," in text and not _SUFFIX.search(text) else _split_run_together(parts[0])
    if not parts:
        return []
    first = parts[0].split()
    if len(first) > 1 and _are_initials(first[-1]) and not all(map(_are_initials, parts[1].split())):
        # "Griffin DK, Larkin DM.": the full stop ends the list, unless all initials have one.
        return parts if "." in first[-1] else [*parts[:-1], parts[-1].removesuffix(".")]
    if len(parts) > 2 and all(" " in part and not _are_initials(part.split()[-1]) for part in parts):
        return parts
    if len(parts) == 2 and all(" " in part and _are_dotted(part.split()[0]) for part in parts):
        return parts
    return [", ".join(parts[i : i + 2]) for i in range(0, len(parts), 2)]


def _split_run_together(text: str) -> list[str]:
    names = _RUN_TOGETHER.split(text)
    if len(names) > 1 or _ORGANISATION.search(text):
        return names
    names = _GLUED.split(text)
    return names if all(" " in name for name in names) else [text]


def _are_initials(word: str) -> bool:
    letters = word.replace(".", "").replace("-", "")
    return letters.isupper() and letters.isalpha() and (len(letters) <= 3 or (len(letters) <= 5 and "." in word))


def _are_dotted(word: str) -> bool:
    return word.endswith(".") and _are_initials(word)
