"""What every experiment works with: parallel runs that are kept as they finish, and a quick mode."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from hoge_np.arrays import Array
from hoge_np.graph import Graph, Split
from hoge_np.models import Model
from hoge_np.progress import progress_bar
from hoge_np.sweeps.parallel import Task, Workers
from hoge_np.sweeps.tuning import best_run
from hoge_np.training.fit import carry_out
from hoge_np.training.run import Run
from hoge_np.training.settings import Plan, plan

Record = dict[str, Any]  # what one run measured, and under which conditions
Inspect = Callable[[Graph, Run], Record]  # what to measure of a run, beside its scores
T = TypeVar("T")
QUICK_EPOCHS, QUICK_TRIALS = 30, 2


def scores(run: Run) -> Record:
    return {"validation": run.validation_score, "test": run.test_score}


def train_and_score(graph: Graph, chosen: Plan, inspect: Inspect | None = None) -> Record:
    run = carry_out(graph, chosen)
    return scores(run) | (inspect(graph, run) if inspect else {})


def adaptive_gates(graph: Graph, run: Run) -> list[Array]:
    layers = run.gates(graph).values() if hasattr(run.model, "gates") else []
    return [layer["adaptive"] for layer in layers if "adaptive" in layer]


def by_kind(graph: Graph, run: Run, kinds: Sequence[str]) -> Record:
    """For the test nodes of each kind in a generated graph: their accuracy, and any mean adaptive gates."""
    right, gates = run.predict(graph) == graph.classes[graph.labels], adaptive_gates(graph, run)
    record: Record = {}
    for kind in kinds:
        nodes = run.split.test[graph.node_data["kind"][run.split.test] == kind]
        record[kind] = float(right[nodes].mean())
        if gates:
            record[f"{kind} adaptive"] = [float(gate[nodes].mean()) for gate in gates]
    return record


def tune_and_score(graph: Graph, space: Mapping, **options: Any) -> Record:
    """The winner's settings and scores. It sees one split, since another's training nodes may test in this one."""
    run = best_run(graph, space=space, metric="accuracy", **options)
    return {name: (vars(run.settings) | vars(run.model))[name] for name in space} | scores(run)


def numbered(label: Record, records: list[Record], key: str = "seed") -> list[Record]:
    """Each record, after `label` and its own number."""
    return [label | {key: number} | record for number, record in enumerate(records)]


@dataclass(frozen=True)
class Lab:
    kept: Path  # the folder of finished tasks
    quick: bool = False
    jobs: int = -1
    scheduler: str | None = None

    def pick(self, full: T, quick: T) -> T:
        return quick if self.quick else full

    def plan(self, model: Model, graph: Graph, seed: int, split: int | Split = 0, **settings: Any) -> Plan:
        if self.quick:
            settings["epochs"] = QUICK_EPOCHS
        return plan(model, graph, split, seed=seed, **settings)

    def search(self, model: Model, split: Any, seed: int, space: Mapping, trials: int, **held: Any) -> Task:
        if self.quick:
            held["epochs"], trials = QUICK_EPOCHS, QUICK_TRIALS
        options = {"models": model, "split": split, "seed": seed, "trials": trials, "settings": held}
        return partial(tune_and_score, space=space, **options)

    def seeds(self, runs: int) -> range:
        return range(self.pick(runs, 2))

    def train(
        self,
        graph: Graph,
        label: Record,
        model: Model,
        runs: int,
        inspect: Inspect | None = None,
        **settings: Any,
    ) -> list[Record]:
        """Seeds 0, 1, … of one model, two of them in quick mode."""
        plans = [self.plan(model, graph, seed, **settings) for seed in self.seeds(runs)]
        return numbered(label, self.carry_out(graph, plans, inspect))

    def carry_out(self, graph: Graph, plans: Sequence[Plan], inspect: Inspect | None = None) -> list[Record]:
        return self.do(graph, [partial(train_and_score, chosen=chosen, inspect=inspect) for chosen in plans])

    def do(self, graph: Graph, tasks: Sequence[Task]) -> list[Record]:
        """Each task's record, unless the same code has made it before on the same graph."""
        with progress_bar(len(tasks), True, title=graph.name) as advance:
            return Workers(self.jobs, self.scheduler, self.kept).do(graph, tasks, advance)
