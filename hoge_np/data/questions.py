"""Stopping to ask, when a table can be read in more than one way.

Proposing stops at its first question. Each answer is then tried, so that the user hears all the questions at
once, and is offered only readings for which there is a plan.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, TypeVar

from hoge_np.data.plan import Plan, in_columns
from hoge_np.data.reading import Reading
from hoge_np.data.table import Table
from hoge_np.errors import HogeError

Answer = tuple[str, dict[str, Any]]  # what it means, and the keywords of `load` that say so
Planned = TypeVar("Planned")
SHOWN_ROWS, SHOWN_COLUMNS, READINGS = 3, 8, 9
FIRST_LINE = [
    ("pass over the first line", {"header": True}),
    ("the first line is an edge", {"header": False}),
]


class Question(HogeError):
    def __init__(self, table: Table, plan: Plan | None, text: str, answers: list[Answer]) -> None:
        """The likeliest answer comes first."""
        super().__init__(f"{table.origin}: {text}".strip())
        self.answers, self.origin, self.preview = answers, table.origin, preview(table, plan)


class Unsettled(HogeError):
    """Its arguments are the questions, and the likely readings."""

    def __str__(self) -> str:
        def keywords(options: dict[str, Any]) -> str:
            return ", ".join(f"{name}={value!r}" for name, value in options.items())

        return self.worded("Call load again, and add the keywords for the reading that you mean:", keywords)

    def worded(self, lead: str, spell: Callable[[dict[str, Any]], str]) -> str:
        text, readings = self.args
        choices = [f"  {meaning}:\n    {spell(options)}" for meaning, options in readings]
        return "\n".join([text, "", lead, *choices])


def settled(propose: Callable[[Reading], Planned], reading: Reading) -> Planned:
    try:
        return propose(reading)
    except Question as question:
        errors: list[HogeError] = []
        ways = list(completed(propose, reading, [question], ("", {}), errors))
        if not ways:
            raise errors[0] if errors else HogeError(str(question)) from None
    asked = ways[0][0]
    previews = {question.origin: question.preview for question in reversed(asked)}
    texts = "\n".join(map(str, asked))
    raise Unsettled("\n\n".join([texts, *reversed(previews.values())]), [answer for _, answer in ways])


def completed(propose: Callable, reading: Reading, asked: list, said: Answer, errors: list) -> Iterator:
    """Each way on from the last question that ends in a plan: the questions on that way, and all their answers.

    The likeliest answer is followed in up to `READINGS` ways, and each of the others in one.
    """
    for rank, (meaning, options) in enumerate(asked[-1].answers):
        if "ignore_columns" in options:  # as well as those that are ignored already
            options = options | {"ignore_columns": [*reading.ignore_columns, *options["ignore_columns"]]}
        answer = f"{said[0]}; {meaning}".lstrip("; "), said[1] | options
        answered = replace(reading, **options)
        try:
            propose(answered)
            yield asked, answer
        except Question as question:
            if question.answers and str(question) not in map(str, asked):
                further = completed(propose, answered, [*asked, question], answer, errors)
                yield from islice(further, 1 if rank else READINGS)
            else:
                errors.append(HogeError(f"{question} No flag settles that, so mend the file."))
        except HogeError as error:
            errors.append(error)


def offers(table: Table, role: str, columns: list[int]) -> list[Answer]:
    return [(f"{role}s from {table.names[i]!r}", {f"{role}_column": table.word_for(i)}) for i in columns[:5]]


def preview(table: Table, plan: Plan | None) -> str:
    """The first rows, under each column's role so far. Of a wide table, the first columns and the last two."""
    top = table.with_rows(range(min(SHOWN_ROWS, len(table.places))))
    columns = [[(plan and plan.roles[i]) or "?", name, *top.text(i)] for i, name in enumerate(top.names)]
    if len(columns) > SHOWN_COLUMNS:
        columns[SHOWN_COLUMNS - 2 : -2] = [["..."] * len(columns[0])]
    margin = ["role:", "name:", *(f"{table.unit} {place}:" for place in top.places)]
    rows = [[repr(cell[:20])[1:-1] for cell in row] for row in zip(margin, *columns, strict=True)]
    return "\n".join([table.origin, *in_columns(rows)])
