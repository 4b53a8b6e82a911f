"""The diagram's typeface, and the breaking of its text into lines."""

from functools import cache

from font_roboto import font_files
from reportlab.pdfbase.pdfmetrics import registerFont, stringWidth
from reportlab.pdfbase.ttfonts import TTFont

SIZE = 9.0
LEADING = 11.5
_LONGEST_LABEL = 300


@cache
def font(bold: bool) -> TTFont:
    """Embedded in the PDF, as journals ask. It covers the Latin, Greek and Cyrillic scripts."""
    name = "RobotoBold" if bold else "Roboto"
    typeface = TTFont(name, font_files[name])
    registerFont(typeface)
    return typeface


def width(text: str, bold: bool = False) -> float:
    """Enough for the embedded font, and for the Helvetica or Arial with which a browser may draw the SVG."""
    typeface = font(bold)
    known = "".join(letter for letter in text if ord(letter) in typeface.face.charToGlyph)
    stand_in = stringWidth(known, "Helvetica-Bold" if bold else "Helvetica", SIZE)
    return max(typeface.stringWidth(known, SIZE), stand_in) + SIZE * (len(text) - len(known))


def wrap(label: str, ending: str, room: float, bold: bool = False) -> list[str]:
    """The label's lines, leaving room on the last for an ending that is never split."""
    if len(label) > _LONGEST_LABEL:
        label = label[:_LONGEST_LABEL] + "…"
    lines = [""]
    for word in "".join(letter if letter.isprintable() else " " for letter in label).split():
        if lines[-1] and width(f"{lines[-1]} {word}", bold) > room:
            lines.append("")
        for letter in f" {word}" if lines[-1] else word:
            if width(lines[-1] + letter, bold) > room:
                lines.append("")
            lines[-1] += letter
    if ending and width(f"{lines[-1]} {ending}", bold) > room:
        lines.append("")
    return lines
