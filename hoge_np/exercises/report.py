"""The grader's verdict on one answer."""

import html
import re
from dataclasses import asdict, dataclass, field, fields
from typing import Any, NamedTuple

from hoge_np.exercises.typesetting import printable

NOT_RUN = "not run"  # the kind of finding for work that could not be read or run, and so may well be right
PLURAL = {"is": "are", "has": "have", "holds": "hold", "ignores": "ignore"}


class Finding(NamedTuple):
    kind: str  # such as "transpose", "sign" or "error". "unknown" when the grader is not sure
    labels: list[str]  # the results that it concerns
    text: str
    lines: tuple[int, ...] = ()  # of the student's code, where the mistake is


class Unusable(Exception):
    """The answer gave nothing that can be compared with the truth. It holds a finding's kind and text."""


@dataclass(frozen=True, repr=False)
class Report:
    """Prints as text, and shows as a coloured box in Jupyter. It is true if the answer passed."""

    exercise: str
    right: dict[str, bool]  # for each result that the exercise asks for
    findings: list[Finding] = field(default_factory=list)  # the one to look at first comes first
    borrowed: list[str] = field(default_factory=list)  # library solutions that the answer called
    output: str = ""  # the start of what the answer printed, if it ran in a process of its own
    remark: str = ""

    @property
    def passed(self) -> bool:
        return not self.findings

    @property
    def attempted(self) -> bool:
        return all(finding.kind != "not attempted" for finding in self.findings)

    @property
    def score(self) -> float:
        """From 0 to 1: the share of results that are right, halved if the answer changed its inputs."""
        changed = any(finding.kind == "changed input" for finding in self.findings)
        return sum(self.right.values()) / len(self.right) / (2 if changed else 1)

    def __bool__(self) -> bool:
        return self.passed

    @property
    def needs_a_look(self) -> bool:
        return any(finding.kind == NOT_RUN for finding in self.findings)

    @property
    def status(self) -> str:
        if self.needs_a_look:
            return "needs a look"
        return "passed" if self.passed else "not yet right" if self.attempted else "not attempted"

    def lines(self) -> list[str]:
        lines = [f"{self.exercise}: {self.status}.", *(finding.text for finding in self.findings)]
        right = [label for label, is_right in self.right.items() if is_right]
        if right and not self.passed:
            lines.append(sentence(right, "is right"))
        kinds, about = {f.kind for f in self.findings}, [f for f in self.findings if f.labels]
        if len(about) > 1 and not kinds & {"swap", "line"}:
            lines.append(f"Look at `{about[0].labels[0]}` first: the others may build on the same step.")
        lines += [self.remark] * bool(self.remark)
        if self.borrowed:
            lines.append(f"Flagged: this answer calls the library's own `{'`, `'.join(self.borrowed)}`.")
        return lines

    def __repr__(self) -> str:
        return printable("\n  ".join(self.lines()))

    def _repr_html_(self) -> str:
        colour = "#009E73" if self.passed else "#D55E00" if self.attempted else "#8C8C8C"
        title, *rest = (re.sub("`([^`]*)`", r"<code>\1</code>", html.escape(line)) for line in self.lines())
        body = "<br>".join([f"<b>{title}</b>", *rest])
        return f'<div style="border-left: 4px solid {colour}; padding: 0.3em 0.8em">{body}</div>'

    def to_dict(self) -> dict[str, Any]:
        verdict = {"passed": self.passed, "score": self.score, "status": self.status}
        return asdict(self) | {"findings": [finding._asdict() for finding in self.findings]} | verdict

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> "Report":
        findings = [Finding(**f | {"lines": tuple(f["lines"])}) for f in values["findings"]]
        values = values | {"findings": findings}
        return cls(*(values[field.name] for field in fields(cls)))


def sentence(labels: list[str], predicate: str) -> str:
    """With the labels as its subject. The predicate begins with a verb in the singular."""
    *others, last = (f"`{label}`" for label in labels)
    verb, rest = predicate.split(" ", 1)
    return f"{', '.join(others)} and {last} {PLURAL[verb]} {rest}." if others else f"{last} {predicate}."
