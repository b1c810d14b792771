"""HTTP over a plain socket, so that a test can cut a request short, hold it back or repeat it."""

import html
import re
import socket
from dataclasses import dataclass
from http.client import HTTPMessage, HTTPResponse
from urllib.parse import urlencode


def inputs_of(page, type):
    found = re.findall(rf'<input type="{type}" name="([^"]+)" value="([^"]*)"', page)
    return {name: html.unescape(value) for name, value in found}


@dataclass
class Reply:
    status: int
    headers: HTTPMessage
    text: str

    @property
    def hidden_fields(self):
        return inputs_of(self.text, "hidden")


class Client:
    """With the cookies of `who`, a `Student` of the app in the test's own process. With nobody, it keeps none."""

    def __init__(self, server, who=None):
        self.port, self.token = server.port, who.token if who else ""
        self.cookies = {cookie.key: cookie.value for cookie in who.client._cookies.values()} if who else {}

    def request(self, method, path, **fields):
        body = urlencode({"csrf_token": self.token, **fields}, doseq=True) if method == "POST" else ""
        cookies = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        return (
            f"{method} {path} HTTP/1.1\r\nHost: localhost\r\nCookie: {cookies}\r\nConnection: close\r\n"
            f"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {len(body)}\r\n\r\n{body}"
        ).encode()

    def begin(self, data):
        """Returns the open connection."""
        connection = socket.create_connection(("127.0.0.1", self.port), timeout=60)
        connection.sendall(data)
        return connection

    def finish(self, connection, method="GET"):
        with connection, HTTPResponse(connection, method=method) as response:
            response.begin()
            if self.cookies:
                for cookie in response.headers.get_all("Set-Cookie", []):
                    name, _, value = cookie.partition(";")[0].partition("=")
                    self.cookies[name] = value
            return Reply(response.status, response.headers, response.read().decode(errors="replace"))

    def send(self, data):
        return self.finish(self.begin(data), data.split()[0].decode())

    def send_part(self, data, length):
        """Returns once the server has done whatever it will with it."""
        with self.begin(data[:length]) as connection:
            connection.shutdown(socket.SHUT_WR)
            while connection.recv(65536):
                pass

    def get(self, path, method="GET"):
        return self._followed(self.send(self.request(method, path)), method)

    def post(self, path, **fields):
        return self._followed(self.send(self.request("POST", path, **fields)), "GET")

    def _followed(self, reply, method):
        if reply.status not in (302, 303):
            return reply
        self.path = reply.headers["Location"].partition("#")[0]
        return self.get(self.path, method)


def answers(*texts):
    return {f"answer-{index}": text for index, text in enumerate(texts)}
