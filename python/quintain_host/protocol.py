"""The messages of src/connect/script/protocol.ts, and the socket that they travel on."""

import json
import os
import socket
from typing import TypedDict


class Tls(TypedDict, total=False):
    ca: str
    cert: str
    key: str
    passphrase: str
    verify: bool


class Proxy(TypedDict):
    http: str
    https: str
    bypass: str


class HostRule(TypedDict, total=False):
    name: str
    port: int


class Fence(TypedDict):
    hosts: list[HostRule]
    refusal: str


class Transport(TypedDict):
    tls: Tls
    proxy: Proxy
    timeoutSeconds: float
    maxReplyBytes: int
    marks: dict[str, str]
    fences: list[Fence]


class Setup(TypedDict):
    marker: str
    path: str
    code: str
    vars: dict[str, str]
    secrets: dict[str, str]
    transport: Transport
    mostMemoryBytes: int


class Input(TypedDict):
    prompt: str
    history: list[dict[str, str]]


class Response(TypedDict):
    status: int
    headers: dict[str, str]
    text: str


class Order(TypedDict, total=False):
    type: str
    id: int
    hook: str
    auth: object
    session: object
    placeholders: dict[str, str]
    input: Input
    response: Response
    last: bool


Fields = dict[str, object]


class Link:
    """Both output streams go down the same socket as reports, so all arrives in order, even from a crash."""

    def __init__(self, path: str, marker: str) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.connect(path)
        self._orders = self._socket.makefile("rb")
        self._marker = marker
        for stream in (1, 2):
            os.dup2(self._socket.fileno(), stream)

    def next_order(self) -> Order | None:
        line = self._orders.readline()
        order: Order | None = json.loads(line) if line else None
        return order

    def report(self, **fields: object) -> None:
        self._socket.sendall(f"{self._marker}{json.dumps(fields, allow_nan=False)}\n".encode())
