"""One turn: a fresh module, a fresh context, and the hooks that run in them."""

import sys
import traceback
from collections.abc import Callable, Iterable
from types import CodeType, CoroutineType, FrameType, ModuleType

import httpx

from .connections import Connections
from .contract import Context, Signal, Signals, names_for_script
from .protocol import Fields, Order, Setup
from .values import NoOutputError, arguments_of, unpack, value_of
from .watcher import Watcher

HOOKS = {
    "authenticate": "authenticate",
    "sessionPreProcess": "session_pre_process",
    "preProcess": "pre_process",
    "postProcess": "post_process",
    "callTarget": "call_target",
}
MODULE_NAME = "quintain_adapter"


class Turn:
    def __init__(
        self,
        setup: Setup,
        code: Callable[[], CodeType],
        connections: Connections,
        on_seen: Callable[[Fields], None],
    ) -> None:
        self.watcher = Watcher(connections, setup["transport"], on_seen)
        self._path = setup["path"]
        self._code = code
        self._client = httpx.Client(
            transport=self.watcher,
            timeout=setup["transport"]["timeoutSeconds"],
            headers={"user-agent": "quintain"},
            trust_env=False,
        )
        self._context = Context(dict(setup["vars"]), dict(setup["secrets"]), self._client)
        self._signals = Signals()
        self._module: ModuleType | None = None
        self._hook_line: int | None = None

    def call(self, order: Order) -> Fields:
        try:
            outcome: Fields = {"is": "returned", "value": self._run(order)}
        except BaseException as error:
            outcome = self._failure_of(error)
        self.watcher.flush()
        return self._failure_of(self._signals.first) if self._signals.first else outcome

    def end(self) -> None:
        self.watcher.hang_up()
        # Its functions and its globals refer to each other, and would linger until a collection.
        if self._module:
            vars(self._module).clear()

    def place_of_frame(self, frame: FrameType | None) -> Fields | None:
        return self._place_among(traceback.walk_stack(frame) if frame else ())

    def _run(self, order: Order) -> object:
        module = self._module or self._load()
        if order["hook"] == "inspect":
            return [hook for hook, name in HOOKS.items() if callable(getattr(module, name, None))]
        if "auth" in order:
            self._context.auth = unpack(order["auth"])
        if "session" in order:
            self._context.session = unpack(order["session"])
        for placeholder, filling in order.get("placeholders", {}).items():
            for key, text in self._context.vars.items():
                self._context.vars[key] = text.replace(f"{{{placeholder}}}", filling)
        name = HOOKS[order["hook"]]
        hook = getattr(module, name)
        code: CodeType | None = getattr(hook, "__code__", None)
        self._hook_line = code.co_firstlineno if code and code.co_filename == self._path else None
        result = hook(self._context, *arguments_of(order))
        if isinstance(result, CoroutineType):
            import asyncio

            result = asyncio.run(result)
        value = value_of(name, result, self._client)
        return (
            value | {"place": self._place_among(())}
            if name == "pre_process" and isinstance(value, dict)
            else value
        )

    def _load(self) -> ModuleType:
        # Dataclasses and type hints look their module up by name.
        module = self._module = sys.modules[MODULE_NAME] = ModuleType(MODULE_NAME)
        vars(module).update(names_for_script(self._signals), __file__=self._path)
        exec(self._code(), vars(module))
        return module

    def _failure_of(self, error: BaseException) -> Fields:
        frames = list(traceback.walk_tb(error.__traceback__))[::-1]
        place = self._place_among(frames)
        if isinstance(error, Signal):
            return {"is": error.kind, "message": str(error), "retryAfter": error.retry_after, "place": place}
        if isinstance(error, NoOutputError):
            return {"is": "no-output", "place": place}
        if isinstance(error, MemoryError):
            return {"is": "out-of-memory", "place": place}
        if isinstance(error, SystemExit):
            return {"is": "exit", "how": f"exit code {error.code or 0}", "place": place}
        message = str(error)
        if isinstance(error, SyntaxError) and error.filename == self._path:
            message, place = error.msg, {"line": error.lineno or 1}
        if isinstance(error, ModuleNotFoundError):
            message += '. To add a package, run "quintain setup-python PACKAGE"'
        message = f"{type(error).__name__}: {message}".rstrip(": ")
        trace = [{"line": line} for frame, line in frames if frame.f_code.co_filename == self._path]
        return {"is": "error", "message": message, "place": place, "trace": trace}

    def _place_among(self, innermost_first: Iterable[tuple[FrameType, int]]) -> Fields | None:
        lines = (line for frame, line in innermost_first if frame.f_code.co_filename == self._path)
        line = next(lines, None) or self._hook_line
        return {"line": line} if line else None
