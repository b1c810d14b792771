"""A browser with no JavaScript, over a real socket."""

import re
from http.cookiejar import CookieJar
from urllib.parse import urlencode, urlsplit
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener


class Visitor:
    """Cookies ignore ports, so one can be pointed at another server by changing its `url`."""

    def __init__(self, url):
        self.url, self.cookies = url, CookieJar()
        self.opener = build_opener(ProxyHandler({}), HTTPCookieProcessor(self.cookies))
        self.token = re.search(r'name="csrf_token" value="([^"]+)"', self.get("/own"))[1]

    def get(self, path, data=None):
        """Raises for any status but 200. `path` is then where it ended up."""
        with self.opener.open(self.url + path, data, timeout=60) as response:
            self.path = urlsplit(response.url).path
            return response.read().decode()

    def post(self, path, **fields):
        return self.get(path, urlencode({"csrf_token": self.token, **fields}).encode())
