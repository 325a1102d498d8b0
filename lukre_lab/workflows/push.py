"""`lab push`, and the push with which `lab run` ends."""

from pathlib import Path

from lukre_lab.common.errors import SetupError
from lukre_lab.common.otlp.destination import configured_destination
from lukre_lab.langfuse.push.result import PushResult
from lukre_lab.report.html import render_report
from lukre_lab.results.folder import StoredRun
from lukre_lab.results.run import RunOptions
from lukre_lab.stats.assessment import Assessment, assess
from lukre_lab.stats.comparison import Pairing
from lukre_lab.suite.config import Config
from lukre_lab.suite.workspace import find_workspace, load_workspace
from lukre_lab.workflows.listener import Listener
from lukre_lab.workflows.stored import remembered_pairing


def ends_by_pushing(options: RunOptions, config: Config) -> bool:
    """A shard is pushed as part of the merged run."""
    wanted = options.push and not options.shard and (options.dataset or config.langfuse.dataset)
    return bool(wanted and configured_destination())


def check_langfuse(options: RunOptions, config: Config, listener: Listener) -> None:
    """A wrong key or address must cost no model call. An outage may be over by the run's end."""
    if ends_by_pushing(options, config):
        from lukre_lab.langfuse.connection import LangfuseDown, LangfuseError, require_connection

        try:
            require_connection()
        except LangfuseDown as outage:
            listener.note(f"{outage} The run goes on, and tries again at its end.")
        except LangfuseError as error:
            raise SetupError(f"{error} To run without Langfuse, pass --no-push.") from None


def push_finished_run(assessment: Assessment, config: Config, listener: Listener) -> PushResult | None:
    """Never raises for a fault of set-up, which would hide the run's own result."""
    stored = assessment.stored
    if not (ends_by_pushing(stored.run.options, config) and stored.trials) or stored.run.status == "interrupted":
        return None
    try:
        return push_run(stored, None, listener, update_items=not stored.run.options.dataset)
    except (SetupError, OSError) as error:
        return PushResult("failed", str(error))
    except KeyboardInterrupt:
        return PushResult("failed", "It was interrupted.")


def push_run(stored: StoredRun, max_units: int | None, listener: Listener, *, update_items: bool = False) -> PushResult:
    from lukre_lab.langfuse.connection import LangfuseError, require_connection
    from lukre_lab.langfuse.push.masked import masked_runs
    from lukre_lab.langfuse.push.pushing import Push

    run, root = stored.run, find_workspace(Path.cwd())
    settings = (load_workspace(root).config if root else run.config).langfuse
    if not (dataset := run.options.dataset or settings.dataset or run.config.langfuse.dataset):
        raise SetupError('A run is pushed to a dataset. Name one in lab.toml: dataset = "lukre" under [langfuse].')
    if not stored.trials:
        raise SetupError(f"Run {run.id} has no trial to push.")
    listener.working("Pushing to Langfuse")
    try:
        connection = require_connection()
    except LangfuseError as error:
        return PushResult("failed", str(error))
    if pairing := remembered_pairing(stored):
        masked, before, after = masked_runs(stored, pairing.before, pairing.after)
        assessment = assess(masked, Pairing(before, after, pairing.regraded))
    else:
        assessment = assess(masked_runs(stored)[0])
    report = render_report(assessment).encode()
    limit = max_units or settings.max_units_per_push
    return Push(connection, stored, dataset, update_items, report, assessment, limit, listener.note).run()
