"""`Lab` is the one way in. The command line and the pytest plugin only call it."""

import re
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar, Unpack

from lukre_lab.assembly import Assembly, stack_class
from lukre_lab.common.text import counted
from lukre_lab.errors import InputError, Interrupted, LabError
from lukre_lab.hermes.profile import SOUL, profile_of, with_profile
from lukre_lab.progress import Progress
from lukre_lab.results.folder import keep_out_of_git, reserve
from lukre_lab.results.record import PushResult, RunOptions, RunRecord, Spend
from lukre_lab.run.options import (
    ModelKeywords,
    PathName,
    RunKeywords,
    SearchKeywords,
    as_list,
    as_paths,
    dollars,
    only_the_failures,
    read_options,
    refuse_unknown,
    resumed_options,
    taking_the_model_of,
)
from lukre_lab.suite.attachments import under
from lukre_lab.suite.case import MAX_TURNS, Case
from lukre_lab.suite.catalog import Catalog
from lukre_lab.suite.config import Config
from lukre_lab.suite.files import CONFIG_FILE, environment_at, find_workspace
from lukre_lab.suite.init import NewWorkspace, init_workspace
from lukre_lab.suite.loading import load_cases, select_case, select_cases
from lukre_lab.suite.workspace import Workspace, bundled_workspace, load_workspace
from lukre_lab.verdict.baseline import BASELINE_FOLDER, save_baseline
from lukre_lab.verdict.comparison import Pairing
from lukre_lab.verdict.conclusion import Run, assess
from lukre_lab.verdict.stored_runs import RunName, StoredRuns

# Each method imports the slow packages that it needs, so that reading a stored run stays quick.
if TYPE_CHECKING:
    from contextlib import AbstractContextManager

    from lukre_lab.doctor import Finding
    from lukre_lab.judges.calibrate import CalibrateResult
    from lukre_lab.langfuse.datasets import SyncResult
    from lukre_lab.langfuse.promote import Promotion
    from lukre_lab.models.catalog import Models
    from lukre_lab.python_agent.agent import AgentFunction
    from lukre_lab.results.blame import Blame
    from lukre_lab.results.folder import StoredRun
    from lukre_lab.results.scan import Scan
    from lukre_lab.results.trimming import Trimming
    from lukre_lab.run.agent import Agent
    from lukre_lab.run.chat import Chat
    from lukre_lab.run.check import CheckResult
    from lukre_lab.run.probes import Bench
    from lukre_lab.run.regrade import RegradedRun
    from lukre_lab.run.runner import Runner
    from lukre_lab.suite.importing import Imported

Read = TypeVar("Read")

SMOKE = "smoke"
ABOUT_THE_SCHEMA = re.compile(r"unknown (?:table|choice|(?:\S+ )?column|ref 'tenant')")
LEAST_CAP = Decimal("0.000001")


class Lab:
    """A lab runs and reads the evals of one workspace.

    Relative paths begin at the folder that it was given. Each call reads the workspace's files afresh.
    """

    def __init__(
        self, workspace: PathName, *, agent: "AgentFunction | None" = None, progress: Progress | None = None
    ) -> None:
        """`agent` is a function to test in place of the agent that lab.toml names."""
        self._set_up(Path(workspace), agent, progress)
        if not (self._start / CONFIG_FILE).is_file():
            raise InputError(f"There is no {CONFIG_FILE} in {self._start}. `lab init` writes a workspace.")

    @classmethod
    def around(cls, folder: PathName, *, progress: Progress | None = None) -> Self:
        """Uses the workspace at or above `folder`. With none there, it runs the bundled example."""
        lab = cls.__new__(cls)
        lab._set_up(Path(folder), None, progress)
        return lab

    def _set_up(self, start: Path, agent: "AgentFunction | None", progress: Progress | None) -> None:
        if not isinstance(progress, Progress | None):
            raise InputError("`progress` takes an instance of Progress or of a subclass.")
        self._start, self._function, self._progress = start.expanduser().resolve(), agent, progress or Progress()
        self._runs = StoredRuns(self._start)

    @staticmethod
    def init(folder: PathName, *, profile: PathName | None = None) -> NewWorkspace:
        """Writes a workspace for a Hermes profile, or else a copy of the bundled one. No file is overwritten."""
        from lukre_lab.hermes.starter import starter_files

        return init_workspace(Path(folder), None if profile is None else starter_files(Path(profile).expanduser()))

    def cases(self, *paths: PathName) -> list[Case]:
        """Loads the cases in these files and folders, or in cases/. Drafts are included."""
        return self._cases(self._workspace(), [self._start / path for path in as_paths(paths)])[1]

    def import_cases(self, file: PathName, out: PathName | None = None) -> "Imported":
        """Turns a spreadsheet or promptfoo tests into case files, in cases/imported by default."""
        from lukre_lab.suite.importing import import_cases

        if out:
            folder = self._start / Path(out).expanduser()
        elif root := find_workspace(self._start):
            folder = root / "cases" / "imported"
        else:
            raise InputError(f"There is no {CONFIG_FILE} in this folder or above it. Give --out DIR for the cases.")
        return import_cases(self._start / Path(file).expanduser(), folder)

    def run(self, *paths: PathName, model: str | None = None, **options: Unpack[RunKeywords]) -> Run:
        """Runs cases on a fresh stack, and grades them. The keywords are the options of `lab run`."""
        if not isinstance(model, str | None):
            raise InputError("`model` takes one name. To compare several, use Lab.run_models.")
        try:
            return self.run_models(as_list(model), *paths, **options)[0]
        except Interrupted as interruption:
            raise Interrupted(interruption.result[0]) from None

    def run_models(self, models: Sequence[str], *paths: PathName, **keywords: Unpack[RunKeywords]) -> list[Run]:
        """Runs the cases once for each model, in order. All are checked first, and they share one spend cap."""
        with self._assembly() as assembly:
            return self._run_models(assembly, as_list(models), paths, keywords)

    def watch(
        self, *paths: PathName, model: str | None = None, **keywords: Unpack[RunKeywords]
    ) -> Generator[Run | LabError, None, None]:
        """Runs the cases now and after each save, on a stack that stays up. Yields each run, or what prevented it."""
        from lukre_lab.run.watch import Saves, check_watchable

        check_watchable(keywords)
        workspace, earlier = self._workspace(profile=keywords.get("profile")), _Earlier()
        options = read_options(workspace, paths, keywords)
        if run := keywords.get("failed"):  # `latest` would soon be one of these runs
            keywords["failed"] = (folder := self._runs.find(run)).path
            workspace, options = self._like(folder.read_run(), workspace, options)
        places = [workspace.root / path for path in options.paths]
        with self._assembly(warm=True) as assembly, Saves(workspace, places, self._progress) as saves:
            while True:
                try:
                    [done] = self._run_models(assembly, as_list(model), paths, keywords | {"no_push": True}, earlier)
                    earlier.spend += done.stored.run.spend
                    earlier.failing = {trial.case for trial in done.trials if trial.outcome != "pass"}
                    yield done
                except LabError as error:
                    yield error
                if not saves.wait():
                    return

    def chat(self, case: str | None = None, **keywords: Unpack[ModelKeywords]) -> "AbstractContextManager[Chat]":
        """Opens a chat with the agent on a fresh stack, with the rows and the members of a case if one is named."""
        return self._chatting(case, keywords)

    @contextmanager
    def _chatting(self, name: str | None, keywords: ModelKeywords) -> "Iterator[Chat]":
        from lukre_lab.run.chat import opened_chat

        workspace, options = self._setting((), keywords, ModelKeywords)
        workspace, cases = self._cases(workspace, [], options.stack) if name else (workspace, [])
        case = select_case(cases, name) if name else None
        with self._assembly() as assembly:
            subject, models = assembly.subject(workspace, options.stack), assembly.models(workspace)
            with opened_chat(subject, models, options, case, self._progress) as chat:
                yield chat

    def blame(
        self, *paths: PathName, baseline: RunName, run: RunName | None = None, estimate: bool = False,
        **keywords: Unpack[SearchKeywords],
    ) -> "Blame":  # fmt: skip
        """Finds which of the edits since the baseline broke cases. `run` is the run that showed them failing."""
        from lukre_lab.hermes.edits import ProfileEdits
        from lukre_lab.run.blame import Blaming

        before, shown = self._runs.open(baseline), self._runs.open(run) if run else None
        workspace, options = self._setting(paths, keywords, SearchKeywords, like=shown)
        if not (options.model or workspace.config.model):
            # A saved baseline keeps no address, so a run on its model is asked first.
            options = taking_the_model_of(options, (self._runs.latest_on(before.run.model) or before).run)
        with self._assembly(warm=True) as assembly:
            bench = self._bench(assembly, workspace, options)
            edits = ProfileEdits(before.run, bench.workspace) if assembly.is_hermes(workspace) else None
            return Blaming(bench, before, edits, self._runs).answer(shown, only_estimate=estimate)

    def trim(
        self, *paths: PathName, out: PathName, keep: str | Sequence[str] | None = None, repeat: int | None = None,
        baseline: RunName | None = None, estimate: bool = False, **keywords: Unpack[SearchKeywords],
    ) -> "Trimming":  # fmt: skip
        """Writes to `out`/profile a smaller profile that passes as well. The workspace's own is never changed."""
        from lukre_lab.hermes.parts import ProfileParts
        from lukre_lab.run.trim import Trimmer

        before = self._runs.open(baseline) if baseline else None
        workspace, options = self._setting(paths, keywords, SearchKeywords, like=before)
        with self._assembly(warm=True) as assembly:
            if not assembly.is_hermes(workspace):
                raise InputError("`lab trim` needs a Hermes profile, and this agent is a Python function.")
            bench = self._bench(assembly, workspace, options)
            parts, kept = ProfileParts(bench.workspace), [*workspace.config.trim.keep, *as_list(keep)]
            trimmer = Trimmer(bench, parts, self._start / out, kept, self._runs)
            return trimmer.answer(before, repeat, only_estimate=estimate)

    def check(
        self,
        *paths: PathName,
        tag: str | Sequence[str] | None = None,
        k: str | Sequence[str] | None = None,
        stack: Literal["native", "docker"] = "native",
    ) -> "CheckResult":
        """Proves, with no model, that the cases pass a right agent and fail wrong ones."""
        from lukre_lab.run.check import check_suite

        workspace, places = self._workspace(), [self._start / path for path in as_paths(paths)]
        workspace, loaded = self._cases(workspace, places, stack)
        cases = select_cases(loaded, as_list(tag), as_list(k))
        ready = [case for case in cases if case.status != "draft"]
        with self._assembly() as assembly:
            return check_suite(assembly.subject(workspace, stack), ready, places, self._progress)

    def runs(self, most: int = 20) -> list[Run]:
        """Lists the workspace's latest runs, the newest first. One that cannot be read is named in a note."""
        found: list[Run] = []
        for folder in reversed(self._runs.all()[-most:] if most > 0 else []):
            try:
                found.append(self.open(folder.path))
            except LabError as error:
                self._progress.note(str(error))
        return found

    def open(self, run: RunName | None = None) -> Run:
        """Reads a stored run, by its id or its folder. With no name, it reads the latest."""
        stored = self._runs.open(run)
        return assess(stored, self._runs.remembered_pairing(stored))

    def grade(
        self, run: RunName, *, judge_model: str | None = None, judge_base_url: str | None = None
    ) -> "RegradedRun":
        """Applies today's graders and expectations to a stored run. The earlier result is kept."""
        from lukre_lab.run.regrade import RegradedRun, regrade_run

        with self._runs.find(run).locked():
            before = self._runs.open(run)
            workspace, baseline = self._runs.workspace_for(before), self._runs.gated_on(before)
            workspace = with_profile(workspace, before.run.options.profile)
            models, judge = self._assembly().models(workspace), (judge_model, judge_base_url)

            def cases(paths: list[Path]) -> list[Case]:
                return self._cases(workspace, paths, known=before.run.config.catalog)[1]

            after, earlier, outdated = regrade_run(before, baseline, workspace, models, judge, self._progress, cases)
            regraded = self._reported(after)
        changed = [
            (old, new) for old, new in zip(before.trials, after.trials, strict=True) if old.outcome != new.outcome
        ]
        return RegradedRun(**vars(regraded), changed=changed, earlier=earlier, outdated=outdated)

    def compare(self, before: RunName, after: RunName) -> Run:
        """Returns the second run, with its `comparison` and its `answer` against the first."""
        first, second = self._runs.open(before), self._runs.open(after)
        return assess(second, self._runs.pair(first, second))

    def report(self, run: RunName | None = None, *, baseline: RunName | None = None) -> Run:
        """Writes a run's reports again. A baseline that is named here is also shown in its later reports."""
        from lukre_lab.report.files import joint_report_in, remember_pairing

        if run and not baseline and (joint := joint_report_in(self._start / self._runs.name_of(run), self._runs)):
            return joint
        stored = self._runs.open(run)
        if baseline:
            remember_pairing(stored, self._runs.pair(self._runs.open(baseline), stored))
        return self._reported(stored)

    def baseline(self, run: RunName, *, out: PathName | None = None, any_baseline: bool = False) -> Path:
        """Saves a compact copy of a run, to commit and to gate on. Returns its folder."""
        path = self._start / out if out else self._runs.reports / BASELINE_FOLDER
        save_baseline(self._runs.open(run), path, any_baseline)
        return path

    def merge(self, *shards: RunName, out: PathName | None = None) -> Run:
        """Joins all the shards of a run into one run."""
        from lukre_lab.run.shards import merge_shards

        if not shards:
            raise InputError("Name the shards to merge.")
        stored = [self._runs.open(shard) for shard in shards]
        return self._reported(merge_shards(stored, self._start / out if out else None, self._runs.reports))

    def push(self, run: RunName, *, max_units: int | None = None) -> Run:
        """Sends to Langfuse whatever it lacks of a stored run. The result is in the run's `push`."""
        opened = self.open(run)
        opened.push = self._push(opened, max_units)
        return opened

    def sync(self, *, dataset: str | None = None, dry_run: bool = False) -> "SyncResult":
        """Mirrors the cases to a Langfuse dataset."""
        from lukre_lab.langfuse.connection import require_connection
        from lukre_lab.langfuse.datasets import sync_cases

        workspace = self._workspace(bundled=False)
        if (name := workspace.config.langfuse.dataset if dataset is None else dataset) is None:
            raise InputError("Name the dataset: give --dataset NAME, or set `dataset` under [langfuse] in lab.toml.")
        workspace, cases = self._cases(workspace, [])
        return sync_cases(require_connection(workspace.environment), name, cases, workspace.config, dry_run=dry_run)

    def promote(
        self,
        trace: str | None = None,
        *,
        score: str | None = None,
        since: str | None = None,
        member: str | Sequence[str] | None = None,
        turns: int | None = None,
        out: PathName | None = None,
    ) -> "list[Promotion]":
        """Turns one trace, or every trace with a score, into draft cases."""
        from lukre_lab.langfuse.promote import Promoter

        if bool(trace) == bool(score) or (since and not score):
            raise InputError("Give either a trace's id or a link, or --score NAME=VALUE with an optional --since.")
        folder, most = self._start / out if out else None, min(turns or MAX_TURNS, MAX_TURNS)
        promoter = Promoter(self._for_traces(), folder, as_list(member), most)
        return list(promoter.flagged(score, since or "7d")) if score else [promoter.one(trace or "")]

    def scan(
        self, *, since: str = "1d", environment: str | None = None, promote: bool = False, no_push: bool = False,
        max_units: int | None = None, out: PathName | None = None, judge_model: str | None = None,
        judge_base_url: str | None = None, max_cost: Decimal | float | str | None = None,
    ) -> "Scan":  # fmt: skip
        """Grades production's recent traces, and scores them in Langfuse. Judges are asked only if a model is named."""
        from lukre_lab.judges.panel import prepare_panel
        from lukre_lab.langfuse.reading import start_of
        from lukre_lab.langfuse.scan import Scanner, ScanOptions

        start, workspace = start_of(since), self._for_traces()
        config, assembly, folder = workspace.config, self._assembly(), self._start / out if out else None
        judging, models = RunOptions(judge_model=judge_model, judge_base_url=judge_base_url), assembly.models(workspace)
        panel = prepare_panel(workspace, models, judging, self._progress) if judge_model or judge_base_url else None
        instructions = profile_of(workspace).files[SOUL] if assembly.is_hermes(workspace) else ""
        limits = max_units or config.langfuse.max_units_per_push, dollars(max_cost) or config.limits.max_cost
        options = ScanOptions(start, environment, folder, *limits, push=not no_push, promote=promote)
        return Scanner(workspace, instructions, panel, models, self._progress).scan(options)

    def _for_traces(self) -> Workspace:
        from lukre_lab.langfuse.rows import check_settings

        return self._with_schema(self._workspace(bundled=False), lambda each: check_settings(each.config))[0]

    def calibrate(
        self,
        *names: str,
        judge_model: str | None = None,
        base_url: str | None = None,
        max_cost: Decimal | float | str | None = None,
    ) -> "CalibrateResult":
        """Scores judges on their labelled examples, and stores the scores."""
        from lukre_lab.judges.calibrate import calibrate_judges

        workspace, cap = self._workspace(bundled=False), dollars(max_cost)
        models = self._assembly().models(workspace)
        return calibrate_judges(workspace, models, names, judge_model, base_url, cap, self._progress)

    def doctor(
        self,
        *,
        model: str | None = None,
        base_url: str | None = None,
        judge_model: str | None = None,
        judge_base_url: str | None = None,
    ) -> "list[Finding]":
        """Says what is missing, and how to fix it."""
        from lukre_lab.doctor import examine

        def load() -> "tuple[Workspace, Agent, Models]":
            workspace, _ = self._cases(self._workspace(), [])
            return workspace, assembly.subject(workspace, "native").agent, assembly.models(workspace)

        options = RunOptions(model=model, base_url=base_url, judge_model=judge_model, judge_base_url=judge_base_url)
        with self._assembly() as assembly:
            return list(examine(load, options, environment_at(self._start), self._progress))

    def _workspace(self, *, bundled: bool = True, profile: PathName | None = None) -> Workspace:
        """`bundled` falls back to the example if there is no workspace, for work that writes nothing but reports."""
        if root := find_workspace(self._start):
            return self._with_profile(load_workspace(root, self._start), profile)
        if not bundled:
            raise InputError(f"There is no {CONFIG_FILE} in this folder or above it. `lab init` writes a workspace.")
        advice = "`lab init` writes your own."
        self._progress.note(f"No {CONFIG_FILE} here: using the bundled example, with runs in ./reports. {advice}")
        return self._with_profile(bundled_workspace(self._start), profile)

    def _with_profile(self, workspace: Workspace, profile: PathName | None) -> Workspace:
        if profile and not self._assembly().is_hermes(workspace):
            raise InputError("--profile names a Hermes profile, and this agent is a Python function.")
        return with_profile(workspace, self._start / Path(profile).expanduser() if profile else None)

    def _cases(
        self, workspace: Workspace, paths: Sequence[Path], stack: str = "native", known: Catalog | None = None
    ) -> tuple[Workspace, list[Case]]:
        return self._with_schema(workspace, lambda each: load_cases(each, paths), stack, known)

    def _with_schema(
        self,
        workspace: Workspace,
        read: Callable[[Workspace], Read],
        stack: str = "native",
        known: Catalog | None = None,
    ) -> tuple[Workspace, Read]:
        """The database is asked only about what neither lab.toml nor an earlier look at its catalog explains."""
        if not workspace.needs_catalog:
            with _unless_about_the_schema(workspace):
                return workspace, read(workspace)
        from lukre_lab.run.rehearsal import fresh_catalog, remembered_catalog

        if (catalog := known or remembered_catalog(workspace)) is not None:
            with _unless_about_the_schema(workspace):
                return (described := workspace.knowing(catalog)), read(described)
        docker = "docker" if workspace.config.docker.service_image else stack
        described = workspace.knowing(fresh_catalog(workspace, stack_class(docker), self._progress))
        return described, read(described)

    def _assembly(self, *, warm: bool = False) -> Assembly:
        return Assembly(self._function, self._progress, warm=warm)

    def _setting(
        self, paths: Sequence[PathName], keywords: Any, known: type, like: "StoredRun | None" = None
    ) -> tuple[Workspace, RunOptions]:
        """`like` is a run whose model, profile and cases' paths are the defaults."""
        refuse_unknown(keywords, known)
        model, workspace = keywords.pop("model", None), self._workspace(profile=keywords.get("profile"))
        options = read_options(workspace, paths, keywords).model_copy(update={"model": model})
        return self._like(like.run, workspace, options) if like else (workspace, options)

    def _like(self, run: RunRecord, workspace: Workspace, options: RunOptions) -> tuple[Workspace, RunOptions]:
        own = {name: getattr(options, name) or getattr(run.options, name) for name in ("paths", "profile", "dataset")}
        options = (options if options.model else taking_the_model_of(options, run)).model_copy(update=own)
        return self._workspace(profile=workspace.root / options.profile) if options.profile else workspace, options

    def _bench(self, assembly: Assembly, workspace: Workspace, options: RunOptions) -> "Bench":
        from lukre_lab.run.probes import Bench

        workspace, cases = self._with_schema(workspace, partial(_cases_of, options), options.stack)
        options = options.model_copy(update={"judges": False, "push": False})
        subject_of = partial(assembly.subject, workspace, options.stack)
        chosen = self._chosen(cases, workspace.config, options)
        return Bench(workspace, subject_of, assembly.models(workspace), options, chosen, self._progress)

    def _run_models(
        self,
        assembly: Assembly,
        models: Sequence[str],
        paths: Sequence[PathName],
        keywords: RunKeywords,
        earlier: "_Earlier | None" = None,
    ) -> list[Run]:
        workspace, earlier = self._workspace(profile=keywords.get("profile")), earlier or _Earlier()
        options, resume = read_options(workspace, paths, keywords), keywords.get("resume")
        out = self._start / given if (given := keywords.get("out")) else None
        if resume and (models or out or keywords.get("failed")):
            raise InputError("--resume keeps the run's own model, cases and folder.")
        if resume:
            folder = self._runs.find(resume)
            workspace = with_profile(self._runs.workspace_for(stored := folder.load()), stored.run.options.profile)
            options = resumed_options(stored.run.options, options)
            [runner] = self._runners(assembly, workspace, [options], earlier)
            runs = [self._reported(runner.resume(folder, options.max_cost or workspace.config.limits.max_cost), runner)]
        else:
            if failed := keywords.get("failed"):
                stored, options = (
                    self._runs.open(failed),
                    options.model_copy(update={"model": next(iter(models), None)}),
                )
                workspace, options = self._like(stored.run, workspace, only_the_failures(options, stored))
            each = [options.model_copy(update={"model": model}) for model in dict.fromkeys(models)] or [options]
            runners = self._runners(assembly, workspace, each, earlier)
            runs = list(self._begin(runners, out, options.max_cost or workspace.config.limits.max_cost))
        self._publish(runs, workspace, out)
        self._progress.stop_requested = False  # it has been obeyed, and must not stop the next run
        if runs[-1].conclusion.status == "interrupted":
            raise Interrupted(runs)
        return runs

    def _runners(
        self, assembly: Assembly, workspace: Workspace, each: Sequence[RunOptions], earlier: "_Earlier"
    ) -> "list[Runner]":
        from lukre_lab.run.runner import Runner

        if _ends_by_pushing(each[0], workspace):
            from lukre_lab.langfuse.push import check_langfuse

            check_langfuse(workspace.environment, self._progress)
        workspace, cases = self._with_schema(workspace, partial(_cases_of, each[0]), each[0].stack)
        cases = sorted(self._chosen(cases, workspace.config, each[0]), key=lambda case: case.id not in earlier.failing)
        subject = assembly.subject(workspace, each[0].stack)
        runners = [Runner(subject, assembly.models(workspace), options, cases, self._progress) for options in each]
        for runner in runners:
            runner.spent_before = earlier.spend
        return runners

    def _chosen(self, cases: list[Case], config: Config, options: RunOptions) -> list[Case]:
        tags = options.tags
        if not (options.model or config.model):
            if not (options.paths or tags or options.keywords or options.ids) and any(SMOKE in c.tags for c in cases):
                tags = [SMOKE]
            real = next(iter(config.models), "PROVIDER/NAME")
            self._progress.note("Using a tiny local model, which will make mistakes. Name a real one: --model " + real)
        chosen = select_cases(cases, tags, options.keywords, options.ids)
        if drafts := [case.id for case in chosen if case.status == "draft"]:
            self._progress.note(f"Not running {counted(len(drafts), 'draft')}: {', '.join(drafts)}")
        return [case for case in chosen if case.status != "draft"]

    def _begin(self, runners: "Sequence[Runner]", out: Path | None, cap: Decimal) -> Iterator[Run]:
        if out and len(runners) > 1:
            reserve(out, ["report.html"])
            out.mkdir(parents=True, exist_ok=True)
            keep_out_of_git(out, ["report.html"])
        for number, runner in enumerate(runners, 1):
            name = f"{number}-{re.sub(r'[^A-Za-z0-9.]+', '-', runner.endpoint.label)}"
            stored = runner.begin(out / name if out and len(runners) > 1 else out, max(cap, LEAST_CAP))
            self._runs.remember(stored.folder)
            yield self._reported(stored, runner)
            if stored.run.status == "interrupted":
                return
            cap -= stored.run.spend.cost.total

    def _reported(self, stored: "StoredRun", runner: "Runner | None" = None) -> Run:
        from lukre_lab.report.files import write_reports

        gated = Pairing(runner.baseline, stored) if runner and runner.baseline else None
        return write_reports(stored, gated or self._runs.remembered_pairing(stored), self._runs)

    def _publish(self, runs: Sequence[Run], workspace: Workspace, out: Path | None) -> None:
        """A push that fails is a result, since an error would hide the run's own."""
        from lukre_lab.report.files import write_models_report

        joint = write_models_report(runs, out, self._runs) if len(runs) > 1 else None
        for run in runs:
            run.joint_report, options = joint, run.stored.run.options
            if run.stored.trials and run.conclusion.status != "interrupted" and _ends_by_pushing(options, workspace):
                try:
                    run.push = self._push(run, None, update_items=not options.dataset)
                except (LabError, OSError) as error:
                    run.push = PushResult("failed", str(error))
                except KeyboardInterrupt:
                    run.push = PushResult("failed", "It was interrupted.")

    def _push(self, run: Run, max_units: int | None, *, update_items: bool = False) -> PushResult:
        from lukre_lab.langfuse.push import push_run

        workspace = self._workspace() if find_workspace(self._start) else None
        return push_run(
            run.stored,
            max_units,
            self._progress,
            update_items=update_items,
            pairing=self._runs.remembered_pairing(run.stored),
            settings=workspace.config.langfuse if workspace else None,
            env=environment_at(self._start),
        )


@dataclass
class _Earlier:
    """This is what the earlier runs of one `watch` came to."""

    spend: Spend = field(default_factory=Spend)
    failing: set[str] = field(default_factory=set)


@contextmanager
def _unless_about_the_schema(workspace: Workspace) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if not (workspace.config.uses_database and ABOUT_THE_SCHEMA.search(str(error))):
            raise


def _cases_of(options: RunOptions, workspace: Workspace) -> list[Case]:
    if not options.dataset:
        return load_cases(workspace, [workspace.root / path for path in options.paths])
    from lukre_lab.langfuse.connection import require_connection
    from lukre_lab.langfuse.datasets import dataset_cases

    connection, files = require_connection(workspace.environment), under(workspace.root / "cases")
    return dataset_cases(connection, options.dataset, workspace.config, options.tags, options.keywords, files)


def _ends_by_pushing(options: RunOptions, workspace: Workspace) -> bool:
    """A shard is pushed as part of the merged run."""
    if not options.push or options.shard or not (options.dataset or workspace.config.langfuse.dataset):
        return False
    from lukre_lab.common.delivery import configured_destination

    return bool(configured_destination(workspace.environment))
