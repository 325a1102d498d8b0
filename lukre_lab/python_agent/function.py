"""This module imports the user's function, and calls it where it cannot block the relay."""

import asyncio
import importlib
import inspect
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

from lukre_lab.errors import InputError

_imported: set[str] = set()  # the user's own modules, which the next run imports afresh
_folders: list[str] = []  # what the last import added to the search path
_importing = threading.Lock()  # runs in other threads share those two, and Python's modules


def load_function(name: str, root: Path) -> tuple[Callable[..., Any], list[bytes]]:
    """`name` is file.py:function or module:function. Also returns the source of the user's modules that it needs."""
    with _importing:
        return _import_afresh(name, root)


def _import_afresh(name: str, root: Path) -> tuple[Callable[..., Any], list[bytes]]:
    module_name, _, attribute = name.rpartition(":")
    folder = root
    if module_name.endswith(".py"):
        if not (file := (root / module_name).resolve()).is_file():
            raise InputError(f"lab.toml: agent.callable names {module_name}, and there is no such file in {root}.")
        folder, module_name = file.parent, file.stem
    _forget_earlier_imports()
    if folder.joinpath(*module_name.split(".")).with_suffix(".py").is_file():
        sys.modules.pop(module_name, None)
    _folders.append(str(folder))
    sys.path.insert(0, str(folder))
    before, writes_bytecode = set(sys.modules), sys.dont_write_bytecode
    sys.dont_write_bytecode = True  # it would hide an edit that is made within the same second
    try:
        module = importlib.import_module(module_name)
    except (Exception, SystemExit) as error:
        raise InputError(f"lab.toml: agent.callable cannot be imported: {described(error, root)}") from error
    finally:
        sys.dont_write_bytecode = writes_bytecode
        files = {new: _file_of(sys.modules[new]) for new in set(sys.modules) - before}
        own = {new: file for new, file in files.items() if file and _is_users(file, root, folder)}
        _imported.update(own)
    if not callable(function := getattr(module, attribute, None)):
        raise InputError(f"lab.toml: agent.callable: {name.rpartition(':')[0]} has no function {attribute}.")
    return function, [file.read_bytes() for file in sorted({*own.values(), *filter(None, [_file_of(module)])})]


def described(error: BaseException, root: Path) -> str:
    """Names the error, and the last line of the user's own code that led to it."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    frames = [(Path(frame.filename), frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    places = [f" ({file.relative_to(root)}:{line})" for file, line in frames if _is_users(file, root)]
    return f"{type(error).__name__}: {error}{places[-1] if places else ''}"


async def call(function: Callable[..., Any], *arguments: object) -> object:
    """Returns the result, or the exception that the function raised. A function that hangs does not delay the exit."""
    loop, running = _agents_loop(), list[Future[Any]]()

    async def awaited(result: Any) -> object:
        try:
            return await result
        except (Exception, SystemExit) as error:
            return error

    def run() -> object:
        try:
            if inspect.isawaitable(result := function(*arguments)):
                running.append(asyncio.run_coroutine_threadsafe(awaited(result), loop))
                return running[0].result()
        except BaseException as error:
            return error
        return result

    try:
        return await asyncio.wrap_future(_DaemonThreads().submit(run))
    finally:
        for coroutine in running:
            coroutine.cancel()


class _DaemonThreads(ThreadPoolExecutor):
    """The standard executor's threads are joined at exit, so one that hangs would keep the process alive."""

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        outcome: Future[Any] = Future()
        outcome.set_running_or_notify_cancel()

        def run() -> None:
            try:
                outcome.set_result(function(*arguments, **keywords))
            except BaseException as error:
                outcome.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        return outcome


@cache
def _agents_loop() -> asyncio.AbstractEventLoop:
    """It lasts as long as the process, since an agent's clients are tied to the loop that they were first used on."""
    loop = asyncio.new_event_loop()
    loop.set_default_executor(_DaemonThreads())
    threading.Thread(target=loop.run_forever, name="lukre-lab agents", daemon=True).start()
    return loop


def _forget_earlier_imports() -> None:
    while _imported:
        sys.modules.pop(_imported.pop(), None)
    while _folders:
        if (folder := _folders.pop()) in sys.path:
            sys.path.remove(folder)
    importlib.invalidate_caches()


def _file_of(module: object) -> Path | None:
    file = vars(module).get("__file__") if inspect.ismodule(module) else None
    return Path(file) if isinstance(file, str) and file.endswith(".py") else None


def _is_users(file: Path, *folders: Path) -> bool:
    is_library = "site-packages" in file.parts or file.is_relative_to(Path(__file__).parents[1])
    return any(map(file.is_relative_to, folders)) and not is_library
