"""The requests that each server is sent, and what came back."""
import socket
from dataclasses import dataclass

from tests.support.binary import SECONDS_BEFORE_GIVING_UP

HOST = "www.birds.example"
REFERER = "https://search.example/?q=heron"
ORDINARY_AGENT = "ordinary/1.0 (two words)"


def request(line, agent=ORDINARY_AGENT.encode(), more=b""):
    return b"%s\r\nHost: %s\r\nUser-Agent: %s\r\nReferer: %s\r\n%sConnection: close\r\n\r\n" % (
        line, HOST.encode(), agent, REFERER.encode(), more)


ORDINARY = [("GET", "/")] * 5 + [("GET", "/?q=red%20kite&page=2")] * 3 + [("GET", "/missing")] * 2 + [
    ("HEAD", "/"), ("GET", "/broken"), ("POST", "/missing")]
ODD = [
    request(b'GET /a"b HTTP/1.1', b'7" tablet'),
    request(b"GET /a b?c d HTTP/1.1", b"odd"),
    request("GET /café/中文 HTTP/1.1".encode(), "Zoë ☃".encode()),
    request(b"GET /\xff\xfe HTTP/1.1", b"\xff"),
    request(b"GET /dir\\ HTTP/1.1", b"dir\\"),
    request(b"GET / HTTP/1.0", b'x" 500 999 "y {z} [w]\tv'),
    request(b"GET /" + b"long" * 600 + b" HTTP/1.1", b""),
    request(b"GET http://%s/ HTTP/1.1" % HOST.encode(), b"odd"),
    request(b"GET / HTTP/1.1", b"odd", b"Authorization: Basic QW5uIExlZTp4\r\n"),
    b" \r\n\r\n",
    b"\r\n\r\n",
    b"\x16\x03\x01\x00\x2f\x01\x00\x00\x2b\x03\x03" + bytes(range(32)) + b"\x00\x00\x02\x13\x01\x01\x00\r\n\r\n",
]


@dataclass
class Exchange:
    ip: str
    method: str
    url: str
    reply: bytes

    @property
    def status(self):
        return self.reply[9:12].decode() if self.reply.startswith(b"HTTP/") else None

    @property
    def body(self):
        return self.reply.partition(b"\r\n\r\n")[2]


def send(port, source, content, then_hang_up=False):
    with socket.create_connection(("127.0.0.1", port), SECONDS_BEFORE_GIVING_UP, (source, 0)) as connection:
        connection.sendall(content)
        if then_hang_up:
            connection.shutdown(socket.SHUT_WR)
        reply = b""
        try:
            while block := connection.recv(65536):
                reply += block
        except ConnectionResetError:  # A server may hang up on an odd request before it has read all of it.
            pass
        return reply


def send_ordinary(port):
    for number, (method, url) in enumerate(ORDINARY):
        source = f"127.0.0.{2 + number % 3}"
        content = request(f"{method} {url} HTTP/1.1".encode(), more=b"Content-Length: 0\r\n")
        yield Exchange(source, method, url, send(port, source, content))


def send_odd(port):
    """Each from an address of its own, so that its line can be found."""
    for number, content in enumerate(ODD):
        source = f"127.0.1.{1 + number}"
        yield Exchange(source, "", "", send(port, source, content, then_hang_up=not content.strip()))
