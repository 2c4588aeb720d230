"""Files of examples: Abbadingo, StaMinA, or one long sequence. CSV has its own module."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from evomata.common import spreadsheet
from evomata.common.errors import InputError, brief
from evomata.learning import examples_csv, words
from evomata.learning.words import Contents, Record
from evomata.machines.table import Purpose

#: A format is recognised from so many lines, and a title may take so many.
_SAMPLE, _TITLE_LINES = 50, 5
_HEADINGS = (*words.INPUT_HEADINGS, *words.SEQUENCE_HEADINGS)


class _Line(NamedTuple):
    number: int
    text: str


def parse(text: str, suffix: str, purpose: Purpose | None, known: Collection[str] = ()) -> Contents:
    """`known` are the inputs of a machine that is to read these sequences, which need no labels."""
    lines = [_Line(number, line.strip()) for number, line in enumerate(text.split("\n"), 1)]
    if not (lines := [line for line in lines if line.text.strip(" \t,;")]):
        raise InputError("the file is empty")
    separator = spreadsheet.separator_of(text)
    sample = [line.text.split() for line in lines[:_SAMPLE]]
    is_table = separator and suffix.lower() in (".csv", ".tsv")
    stamina = not is_table and _mostly(map(_is_stamina, sample)) and not {"+", "-", "?"} & {*known}
    has_headings = {*words.as_words(lines[0].text.lower())} & {*_HEADINGS}
    if purpose == "predict" or (len(lines) == 1 and not (purpose or stamina or has_headings)):
        return _sequence(lines, text, separator, known)
    if known and not _announces_its_count(lines) and _has_only_inputs(lines, known):
        return _one_a_line(lines, purpose, known)
    if stamina:
        return "classify", _stamina(lines, known)
    if not is_table and _mostly(map(_is_abbadingo, sample[1:] or sample)):
        return _abbadingo(lines)
    if separator:
        return examples_csv.parse(spreadsheet.rows(text, separator), purpose, known)
    if known:
        return _one_a_line(lines, purpose, known)
    raise InputError(
        "this is not Abbadingo (label, length, symbols), StaMinA (+ or -, symbols) or CSV; "
        "if it is one long sequence, give the purpose 'predict'"
    )


def _announces_its_count(lines: list[_Line]) -> bool:
    first, *rest = (line.text.split() for line in lines[:_SAMPLE])
    return len(first) == 2 and first[0] == str(len(lines) - 1) and all(map(_is_abbadingo, rest))


def _has_only_inputs(lines: list[_Line], known: Collection[str]) -> bool:
    """A line with both spaces and another separator has columns, and so perhaps a label."""
    for _, text in lines:
        if re.search(r"[^\s,;] +[^\s,;]", text) and re.search("[,;\t]", text):
            return False
    body = " ".join(line.text for line in lines[_is_heading(lines[0]) :])
    return {*words.as_words(body.replace('"', ""))} <= {*known}


def _one_a_line(lines: list[_Line], purpose: Purpose | None, known: Collection[str]) -> Contents:
    heading = lines[0].text.lower().strip('",;') if _is_heading(lines[0]) else ""
    cells = [(line.number, line.text.replace('"', "")) for line in lines[bool(heading) :]]
    one_step_each = heading in words.INPUT_HEADINGS and all(cell in known for _, cell in cells)
    if purpose == "transduce" and one_step_each:
        return purpose, iter([Record(lines[0].number, [cell for _, cell in cells], None)])
    split = words.splitter(cells, known)
    return purpose or "classify", (Record(line, split(cell), None) for line, cell in cells)


def _is_heading(line: _Line) -> bool:
    return line.text.lower().strip('",;') in _HEADINGS


def _mostly(verdicts: Iterator[bool]) -> bool:
    votes = list(verdicts)
    return 2 * sum(votes) > len(votes)


def _is_count(word: str) -> bool:
    return word.isascii() and word.isdecimal() and len(word) < 10


def _is_stamina(parts: list[str]) -> bool:
    return parts[0] in ("+", "-", "?")


def _is_abbadingo(parts: list[str]) -> bool:
    return len(parts) > 1 and _is_count(parts[1]) and int(parts[1]) == len(parts) - 2


def _is_title(line: _Line, position: int) -> bool:
    """A comment, or at the top a line that begins with a word and has no length after it."""
    first, second, *_ = *line.text.split(None, 2), ""
    return first.startswith("#") or (
        position < _TITLE_LINES and first[0].isalpha() and not _is_count(second)
    )


def _body(lines: list[_Line]) -> list[_Line]:
    start = next((at for at, line in enumerate(lines) if not _is_title(line, at)), len(lines))
    return [line for line in lines[start:] if not line.text.lstrip().startswith("#")]


def _stamina(lines: list[_Line], known: Collection[str]) -> Iterator[Record]:
    lines = _body(lines)
    for number, text in lines:
        if not _is_stamina(text.split()):
            raise InputError(
                f"line {number}: expected +, - or ? first, not {brief(text.split()[0])}"
            )
    split = words.splitter([(number, text[1:].strip()) for number, text in lines], known)
    for number, text in lines:
        yield Record(number, split(text[1:].strip()), None if text[0] == "?" else text[0])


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
            if not _is_abbadingo(parts := text.split()):
                length = (
                    f"says {brief(parts[1])}, but {len(parts) - 2} symbols follow"
                    if parts[1:]
                    else "is missing"
                )
                raise InputError(f"line {number}: the length {length}")
            if not traces:
                yield Record(number, parts[2:], None if parts[0] in ("-1", "?") else parts[0])
                continue
            pairs = [word.split("/") for word in parts[2:]]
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
            at for row in rows[:1] for at, cell in enumerate(row.cells) if cell.lower() in _HEADINGS
        ]
        if not named:
            raise InputError("a sequence takes one column or one line; or name its column 'symbol'")
        lines = [_Line(row.line, "".join(row.cells[named[0] :][:1])) for row in rows]
    lines = [line for line in lines if not line.text.startswith(("# ", ">"))]
    rows_of_words = [words.as_words(line.text.replace('"', "")) for line in lines]
    if len(lines) > 1 and (_is_heading(lines[0]) or _is_foreign(rows_of_words)):
        del rows_of_words[0]
    symbols = [word for row in rows_of_words for word in row]
    # Symbols recur. Lines that hardly ever do are runs of characters.
    unique = len(symbols) == len(rows_of_words) and 2 * len({*symbols}) > len(symbols)
    if unique and not {*symbols} <= {*known}:
        symbols = list("".join(symbols))
    return "predict", iter([Record(lines[0].number if lines else 1, symbols, None)])


def _is_foreign(rows: list[list[str]]) -> bool:
    """Whether the first row is a title: it has letters that a long text after it never has."""
    later = "".join(word for row in rows[1:] for word in row)
    return (
        len(later) > 100 and sum(letter.isalpha() for letter in {*"".join(rows[0])} - {*later}) > 1
    )
