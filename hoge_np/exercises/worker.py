"""Marks one answer, in a process of its own:  python -m hoge_np.exercises.worker JOB RESULT"""

import io
import json
import os
import re
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout, suppress
from pathlib import Path

from hoge_np.exercises.answers import Answer, load_answer
from hoge_np.exercises.bank import find
from hoge_np.exercises.calling import describe
from hoge_np.exercises.exercise import Exercise
from hoge_np.exercises.folders import OUT_OF_TIME
from hoge_np.exercises.grader import failure, grade
from hoge_np.exercises.report import NOT_RUN, Report, Unusable
from hoge_np.files import write_file

MOST_OUTPUT, LARGEST_FILE = 2000, 10 * 2**20
# What is missing here may have been there for the student, in a cell or a file that was not handed in.
MISSING = "It raised (Name|Import|ModuleNotFound|FileNotFound)Error"


class FirstCharacters(io.StringIO):
    """Keeps the start of what is printed, and lets a flood drain away."""

    def write(self, text: str) -> int:
        super().write(text[: MOST_OUTPUT - self.tell()])
        return len(text)


def stop_after(seconds: float) -> None:
    """Counts processor time, so that a right answer does not fail because the machine is busy."""
    deadline = time.process_time() + seconds
    while time.process_time() < deadline:
        time.sleep(0.1)
    os._exit(OUT_OF_TIME)


def limit_resources(megabytes: int) -> None:
    # Windows has no such module, and macOS refuses the memory limit. There only the time limit applies.
    with suppress(ImportError, ValueError):
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (LARGEST_FILE, LARGEST_FILE))
        resource.setrlimit(resource.RLIMIT_AS, (megabytes * 2**20, megabytes * 2**20))


def reports(exercise: Exercise, answer: Answer, seed: int) -> Iterator[Report]:
    try:
        function = load_answer(answer, exercise)
    except Unusable as unusable:
        yield failure(exercise, *unusable.args)
    except (Exception, SystemExit) as error:
        yield failure(exercise, NOT_RUN, f"The code does not run. {describe(error)}")
    else:
        yield from grade(exercise, function, seed)


def main(job_as_json: str, result: str) -> None:
    job, output = json.loads(job_as_json), FirstCharacters()
    threading.Thread(target=stop_after, args=(job["seconds"],), daemon=True).start()
    limit_resources(job["megabytes"])
    exercise = find(job["name"], job["bank"], job["student"])
    with redirect_stdout(output), redirect_stderr(output):
        # Saved once with the mark, and again with the line, so that a slow search cannot cost the mark.
        for report in reports(exercise, Answer(Path(job["path"]), job["whole_file"], True), job["seed"]):
            if report.findings and re.match(MISSING, report.findings[0].text):
                report.findings[:] = [report.findings[0]._replace(kind=NOT_RUN)]
            write_file(result, json.dumps(report.to_dict() | {"output": output.getvalue()}), overwrite=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
