"""UDFs that parse a web server's log with `re`, `urllib.parse`, `strptime` and `json`."""

from __future__ import annotations

import json
import re
from datetime import datetime
from typing import Any
from urllib.parse import parse_qs, urlsplit

LOG_LINE = re.compile(r'^(\S+) \S+ \S+ \[([^\]]+)\] "(\w+) (\S+) [^"]*" (\d{3}) (\d+|-)')
TIME_FORMAT = "%d/%b/%Y:%H:%M:%S %z"


def served_path(line: str) -> str | None:
    match = LOG_LINE.match(line)
    return match.group(4) if match and int(match.group(5)) < 400 else None


def served_path_reworded(line: str) -> str | None:
    match = LOG_LINE.match(line)
    if match is None:
        return None
    _host, _time, _method, path, status, _size = match.groups()
    if int(status) >= 400:
        return None
    return path


def traffic_source(referrer: str | None) -> str | None:
    if not referrer:
        return None
    url = urlsplit(referrer)
    return parse_qs(url.query).get("q", [url.netloc.removeprefix("www.")])[0]


def _site(host: str) -> str:
    return host[4:] if host.startswith("www.") else host


def traffic_source_reworded(referrer: str | None) -> str | None:
    if not referrer:
        return None
    url = urlsplit(referrer)
    parameters = parse_qs(url.query)
    if "q" in parameters:
        searches = parameters["q"]
        return searches[0]
    return _site(url.netloc)


def request_time(text: str) -> datetime | None:
    try:
        return datetime.strptime(text, "%d/%b/%Y:%H:%M:%S %z")
    except ValueError:
        return None


def _parse_time(text: str, layout: str) -> datetime:
    return datetime.strptime(text, layout)


def request_time_reworded(text: str) -> datetime | None:
    try:
        parsed = _parse_time(text, TIME_FORMAT)
    except ValueError:
        parsed = None
    return parsed


def event_label(text: str) -> str:
    event = json.loads(text)
    request, response = event["request"], event["response"]
    if response["status"] >= 400:
        return f"error {response['status']}"
    section = request["path"].split("/")[1] or "home"
    size = "large" if (response.get("bytes") or 0) > 100_000 else "small"
    origin = "linked" if event.get("referrer") else "direct"
    return f"{request['method']} {section} {size} {origin}"


def _size_of(response: dict[str, Any]) -> str:
    sent = response.get("bytes")
    if sent is not None and sent > 100_000:
        return "large"
    return "small"


def event_label_reworded(text: str) -> str:
    event = json.loads(text)
    status = event["response"]["status"]
    if status >= 400:
        return "error " + str(status)
    method = event["request"]["method"]
    folders = event["request"]["path"].split("/")
    section = folders[1] or "home"
    origin = "direct"
    if event.get("referrer"):
        origin = "linked"
    return " ".join([method, section, _size_of(event["response"]), origin])
