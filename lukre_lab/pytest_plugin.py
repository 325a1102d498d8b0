"""This pytest plugin makes each case a test. Without `--lab-model`, it does nothing."""

import threading
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from lukre_lab.errors import Interrupted, LabError

BAD_INPUT = 2
OPTIONS = {
    "model": ("MODEL", str, "Run the lab's cases as tests, on this model."),
    "base_url": ("URL", str, "An OpenAI-compatible server. Its key goes in LAB_API_KEY."),
    "repeat": ("N", int, "Trials of each case. A test passes if all of them do."),
    "jobs": ("N", int, "Trials at once."),
    "max_cost": ("DOLLARS", str, "The spend cap."),
    "member_model": ("MODEL", str, "The model that plays the member in turns with a goal."),
    "stack": ("native|docker", str, "Where the stack runs."),
}


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("lab", "lukre-lab")
    for name, (metavar, kind, text) in OPTIONS.items():
        group.addoption(f"--lab-{name.replace('_', '-')}", metavar=metavar, type=kind, help=text)


def pytest_configure(config: pytest.Config) -> None:
    options = {name: value for name in OPTIONS if (value := config.getoption(f"lab_{name}")) is not None}
    if options and "model" not in options:
        raise pytest.UsageError("The --lab- options need --lab-model.")
    if options.get("repeat", 1) < 1:
        raise pytest.UsageError("--lab-repeat takes a whole number from 1.")
    if options and config.getoption("numprocesses", None):
        raise pytest.UsageError("--lab-model runs its trials side by side on one stack. Leave -n out, or give -n 0.")
    if options:
        config.pluginmanager.register(CaseCollector(options), "lukre-lab-cases")


class BackgroundRun:
    """This is one workspace's run. It goes on in a thread, while each test waits for the trials of its own case."""

    def __init__(self, root: Path, options: dict[str, Any]) -> None:
        from lukre_lab import Lab, Progress, Run, Trial

        self.options, self.notes = options, list[str]()
        self.result: Run | None = None
        self.error: BaseException | None = None
        self._trials: dict[str, list[Trial]] = defaultdict(list)
        self._changed, self._over = threading.Condition(), False
        self._thread: threading.Thread | None = None
        background = self

        class Relaying(Progress):
            def note(self, text: str) -> None:
                background.notes.append(text)

            def trial_finished(self, trial: Trial) -> None:
                with background._changed:
                    background._trials[trial.case].append(trial)
                    background._changed.notify_all()

        self._progress = Relaying()
        self.lab = Lab(root, progress=self._progress)

    def trials_of(self, test: "CaseTest") -> list[Any]:
        """The first test to ask starts the run, with every case that pytest selected."""
        if not self._thread:
            items = (item for item in test.session.items if isinstance(item, CaseTest))
            tests = [item for item in items if item.run is self and not item.get_closest_marker("skip")]
            self._thread = threading.Thread(target=self._run, args=[tests], daemon=True)
            self._thread.start()
        with self._changed:
            self._changed.wait_for(lambda: self._over or len(self._trials[test.name]) >= self.options.get("repeat", 1))
            return sorted(self._trials[test.name], key=lambda trial: trial.repeat)

    def finish(self, *, cut_short: bool) -> None:
        self._progress.stop_requested = cut_short
        if self._thread:
            self._thread.join()

    def _run(self, tests: list["CaseTest"]) -> None:
        paths, ids = dict.fromkeys(test.path for test in tests), [test.name for test in tests]
        try:
            self.result = self.lab.run(*paths, ids=ids, no_judges=True, no_push=True, **self.options)
        except Interrupted as interruption:
            self.result = interruption.result
        except BaseException as error:
            self.error = error
        finally:
            with self._changed:
                self._over = True
                self._changed.notify_all()


class CaseCollector:
    """This collects the case files, and ends the runs with the session."""

    def __init__(self, options: dict[str, Any]) -> None:
        self._options = options
        self._runs: dict[Path, BackgroundRun] = {}

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path, config: pytest.Config) -> bool | None:
        """pytest would pass over a journey that is named `build` or `dist`."""
        is_journey = collection_path.name in config.getini("norecursedirs") and _is_in_cases(collection_path)
        return False if is_journey else None

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        from lukre_lab.suite.files import find_workspace
        from lukre_lab.suite.loading import is_case_file

        if not (is_case_file(file_path) and (root := find_workspace(file_path.parent))):
            return None
        if not (_is_in_cases(file_path) or parent.session.isinitpath(file_path)):
            return None
        if root not in self._runs:
            self._runs[root] = BackgroundRun(root, self._options)
        return CaseFile.from_parent(parent, path=file_path, run=self._runs[root])

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        """What only the whole run shows, such as a write to another household, must fail the session too."""
        stopped = session.shouldstop or session.shouldfail or session.exitstatus == pytest.ExitCode.INTERRUPTED
        for run in self._runs.values():
            run.finish(cut_short=bool(stopped))
            if session.exitstatus == pytest.ExitCode.OK and (run.error or (run.result and run.result.exit_code)):
                session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        from lukre_lab.cli.terminal import plain, short_path

        for run in self._runs.values():
            lines = [*run.notes, *filter(None, [str(run.error or "")])]
            if result := run.result:
                lines += [
                    result.conclusion.headline,
                    *result.conclusion.reasons,
                    f"Report: {short_path(result.report)}",
                ]
            if lines:
                terminalreporter.section("lab")
                terminalreporter.write_line(plain("\n".join(lines)).plain)


class CaseFile(pytest.File):
    """This is a file of cases."""

    def __init__(self, *, run: BackgroundRun, **keywords: Any) -> None:
        super().__init__(**keywords)
        self._run = run

    def collect(self) -> Iterator[pytest.Item]:
        try:
            cases = self._run.lab.cases(self.path)
        except LabError as error:
            raise self.CollectError(str(error)) from None
        for case in cases:
            test = CaseTest.from_parent(self, name=case.id, run=self._run)
            test.extra_keyword_matches.update([case.journey, *case.tags])
            if case.status == "draft":
                test.add_marker(pytest.mark.skip(reason="it is a draft"))
            yield test


class CaseTest(pytest.Item):
    """This is one case. A trial that fails is a failure, and one that could not be measured is an error."""

    def __init__(self, *, run: BackgroundRun, **keywords: Any) -> None:
        super().__init__(**keywords)
        self.run = run

    def setup(self) -> None:
        self._trials = self.run.trials_of(self)
        is_complete = len(self._trials) >= self.run.options.get("repeat", 1)
        if not is_complete and isinstance(self.run.error, LabError):
            pytest.exit(str(self.run.error), BAD_INPUT)
        if not is_complete and self.run.error:
            raise self.run.error
        if not any(trial.outcome == "fail" for trial in self._trials):
            self._fail_on("error")
            if not is_complete:
                pytest.fail(f"Not run: {self.run.result and self.run.result.stored.run.stopped_because}", pytrace=False)

    def runtest(self) -> None:
        self._fail_on("fail")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name

    def _fail_on(self, outcome: str) -> None:
        from lukre_lab.cli.run_output import describe_failure

        if found := [trial for trial in self._trials if trial.outcome == outcome]:
            share = f"\n  {len(found)} of {len(self._trials)} trials" if len(self._trials) > 1 else ""
            pytest.fail(describe_failure(found[0]).plain + share, pytrace=False)


def _is_in_cases(path: Path) -> bool:
    return any(folder.name == "cases" and (folder.parent / "lab.toml").is_file() for folder in path.parents)
