"""Files of examples: Abbadingo, StaMinA, or one long sequence. CSV has its own module."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from evomata.errors import InputError, brief
from evomata.formats import examples_csv, spreadsheet
from evomata.formats.examples_csv import Contents, Record, splitter
from evomata.table import Purpose

#: A format is recognised from so many lines, and a title may take so many.
_SAMPLE, _TITLE_LINES = 50, 5


class _Line(NamedTuple):
    number: int
    text: str


def parse(text: str, suffix: str, purpose: Purpose | None, known: Collection[str] = ()) -> Contents:
    """`known` are the inputs of a machine that is to read these sequences, which need no labels."""
    lines = [_Line(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if not lines:
        raise InputError("the file is empty")
    separator = spreadsheet.separator_of(text)
    if purpose == "predict" or (not purpose and len(lines) == 1):
        return _sequence(lines, text, separator, known)
    if not (separator and suffix.lower() in (".csv", ".tsv")):
        sample = [line.text.split() for line in lines[:_SAMPLE]]
        if _mostly(map(_is_stamina, sample)) and not {"+", "-", "?"} & set(known):
            return "classify", _stamina(lines)
        if _mostly(map(_is_abbadingo, sample[1:] or sample)):
            return _abbadingo(lines)
    if separator:
        return examples_csv.parse(spreadsheet.rows(text, separator), purpose, known)
    if not known:
        raise InputError(
            "this is not Abbadingo (label, length, symbols), StaMinA (+ or -, symbols) or CSV; "
            "if it is one long sequence, give the purpose 'predict'"
        )
    lines = lines[lines[0].text.strip().lower() in examples_csv.SEQUENCE_HEADINGS :]
    split = splitter([line.text.strip() for line in lines], known)
    return purpose or "classify", (
        Record(line.number, split(line.text.strip()), None) for line in lines
    )


def _mostly(verdicts: Iterator[bool]) -> bool:
    votes = list(verdicts)
    return 2 * sum(votes) > len(votes)


def _is_count(word: str) -> bool:
    return re.fullmatch("[0-9]{1,9}", word) is not None


def _is_stamina(words: list[str]) -> bool:
    return words[0] in ("+", "-", "?")


def _is_abbadingo(words: list[str]) -> bool:
    return len(words) > 1 and _is_count(words[1]) and int(words[1]) == len(words) - 2


def _is_title(line: _Line, position: int) -> bool:
    """A comment, or at the top a line that begins with a word and has no length after it."""
    first, second, *_ = *line.text.split(None, 2), ""
    return first.startswith("#") or (
        position < _TITLE_LINES and first[0].isalpha() and not _is_count(second)
    )


def _body(lines: list[_Line]) -> list[_Line]:
    start = next((at for at, line in enumerate(lines) if not _is_title(line, at)), len(lines))
    return [line for line in lines[start:] if not line.text.lstrip().startswith("#")]


def _stamina(lines: list[_Line]) -> Iterator[Record]:
    for number, text in _body(lines):
        if not _is_stamina(words := text.split()):
            raise InputError(f"line {number}: expected +, - or ? first, not {brief(words[0])}")
        yield Record(number, words[1:], None if words[0] == "?" else words[0])


def _abbadingo(lines: list[_Line]) -> Contents:
    lines = _body(lines)
    first = lines[0].text.split() if lines else []
    # No alphabet is empty, so "1 0" is the empty string and not a header.
    if len(first) == 2 and _is_count(first[0]) and not _is_abbadingo(first):
        (number, _), *lines = lines
        if int(first[0]) != len(lines):
            raise InputError(
                f"line {number} announces {first[0]} sequences, but {len(lines)} follow"
            )
    sample = [word for line in lines[:_SAMPLE] for word in line.text.split()[2:]]
    traces = bool(sample) and _mostly("/" in word for word in sample)

    def records() -> Iterator[Record]:
        for number, text in lines:
            if not _is_abbadingo(words := text.split()):
                length = (
                    f"says {brief(words[1])}, but {len(words) - 2} symbols follow"
                    if words[1:]
                    else "is missing"
                )
                raise InputError(f"line {number}: the length {length}")
            if not traces:
                yield Record(number, words[2:], None if words[0] in ("-1", "?") else words[0])
                continue
            pairs = [word.split("/") for word in words[2:]]
            if odd := next((pair for pair in pairs if len(pair) != 2), None):
                raise InputError(f"line {number}: {brief('/'.join(odd))} is not input/output")
            yield Record(number, [pair[0] for pair in pairs], [pair[1] for pair in pairs])

    return "transduce" if traces else "classify", records()


def _sequence(
    lines: list[_Line], text: str, separator: str | None, known: Collection[str]
) -> Contents:
    if separator and len(lines) > 1:
        rows = spreadsheet.rows(text, separator)
        named = [
            at
            for at, cell in enumerate(rows[0].cells)
            if cell.lower() in examples_csv.SEQUENCE_HEADINGS
        ]
        if not named:
            raise InputError("a sequence takes one column or one line; or name its column 'symbol'")
        lines = [_Line(row.line, "".join(row.cells[named[0] :][:1])) for row in rows]
    lines = [line for line in lines if not line.text.startswith("# ")]
    lines = lines[
        len(lines) > 1 and lines[0].text.strip().lower() in examples_csv.SEQUENCE_HEADINGS :
    ]
    words = [word for line in lines for word in re.findall(r'[^\s,;"]+', line.text)]
    # Symbols recur. Lines that hardly ever do are runs of characters.
    if (
        not set(words) <= set(known)
        and len(words) == len(lines)
        and 2 * len(set(words)) > len(words)
    ):
        words = list("".join(words))
    return "predict", iter([Record(lines[0].number if lines else 1, words, None)])
