"""Applies a target's TLS and proxy settings, to `context.http` and to clients that a script makes itself."""

import os
import ssl
from ipaddress import ip_address, ip_network
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]

import httpx
from websockets.client import ClientProtocol
from websockets.http11 import Request

from .fence import fence_websockets
from .protocol import Proxy, Tls, Transport

# httpx would keep an idle socket for 5 s, which is just when many servers close theirs.
LIMITS = httpx.Limits(keepalive_expiry=2)


class Connections:
    """Made before any worker is forked. Each worker then keeps its own sockets open from turn to turn."""

    def __init__(self, transport: Transport) -> None:
        tls, proxy = transport["tls"], transport["proxy"]
        _set_default_tls(tls)
        _set_default_proxy(proxy)
        _mark_websockets(transport["marks"])
        fence_websockets(transport["fences"])
        context = httpx.create_ssl_context(trust_env=False)
        self._bypass = proxy["bypass"]
        self._direct = httpx.HTTPTransport(verify=context, limits=LIMITS)
        self._proxied = {
            scheme: httpx.HTTPTransport(verify=context, limits=LIMITS, proxy=_proxy_at(url, context))
            for scheme, url in (("http", proxy["http"]), ("https", proxy["https"]))
            if url
        }

    def route(self, url: httpx.URL) -> httpx.HTTPTransport:
        proxied = self._proxied.get(url.scheme)
        if proxied and not _is_direct(url, self._bypass):
            return proxied
        return self._direct


def _is_direct(url: httpx.URL, bypass: str) -> bool:
    listed = proxy_bypass_environment(url.netloc.decode(), {"no": bypass})
    return listed or any(_is_in_range(url.host, entry) for entry in bypass.split(","))


def _is_in_range(host: str, entry: str) -> bool:
    try:
        return ip_address(host) in ip_network(entry, strict=False)
    except ValueError:
        return False


def _proxy_at(url: str, context: ssl.SSLContext) -> httpx.Proxy:
    return httpx.Proxy(url, ssl_context=context if url.startswith("https:") else None)


def _set_default_proxy(proxy: Proxy) -> None:
    """Without any of these variables, some systems would fall back on a proxy of their own."""
    bypass = proxy["bypass"] if proxy["http"] or proxy["https"] else "*"
    # httpx cannot make a client while a range of IPv6 addresses is listed.
    bypass = ",".join(entry for entry in bypass.split(",") if not (":" in entry and "/" in entry))
    variables = {"http_proxy": proxy["http"], "https_proxy": proxy["https"], "no_proxy": bypass}
    os.environ.update({name: value for name, value in variables.items() if value})


def _set_default_tls(tls: Tls) -> None:
    """httpx, websockets, asyncio and urllib all get their contexts from this one function."""
    create_plain = ssl.create_default_context

    def create(
        purpose: ssl.Purpose = ssl.Purpose.SERVER_AUTH,
        *,
        cafile: str | None = None,
        capath: str | None = None,
        cadata: str | None = None,
    ) -> ssl.SSLContext:
        context = create_plain(purpose, cafile=cafile, capath=capath, cadata=cadata)
        if "ca" in tls:
            context.load_verify_locations(cadata=tls["ca"].encode("ascii", "ignore").decode())
            # Since 3.13 Python refuses private authorities that every other connector accepts.
            context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        if "cert" in tls:
            _load_certificate(context, tls)
        if not tls["verify"]:
            context.check_hostname = False
            context.verify_mode = ssl.CERT_NONE
        return context

    vars(ssl).update(create_default_context=create, _create_default_https_context=create)


def _load_certificate(context: ssl.SSLContext, tls: Tls) -> None:
    """OpenSSL reads these only from paths. Pipes keep the key off the disk."""
    certificate, key = _pipe_holding(tls["cert"]), _pipe_holding(tls["key"])
    try:
        context.load_cert_chain(f"/dev/fd/{certificate}", f"/dev/fd/{key}", tls.get("passphrase", ""))
    finally:
        os.close(certificate)
        os.close(key)


def _pipe_holding(text: str) -> int:
    reading, writing = os.pipe()
    os.set_blocking(writing, False)
    os.write(writing, text.encode())
    os.close(writing)
    return reading


def _mark_websockets(marks: dict[str, str]) -> None:
    """Every client of websockets, with or without asyncio, makes its handshake here."""
    connect = ClientProtocol.connect

    def connect_marked(protocol: ClientProtocol) -> Request:
        request = connect(protocol)
        request.headers.update(marks)
        return request

    ClientProtocol.connect = connect_marked  # type: ignore[assignment, method-assign]
