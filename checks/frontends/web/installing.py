"""How to add the `web` extra. On PyPI our name is a stranger's, so it is never used alone."""

import json
from importlib import metadata
from urllib.parse import urlsplit
from urllib.request import url2pathname

from checks.engine.lesson import PACKAGE


def web_requirement() -> list[str]:
    """What follows `pip install`: the place that this copy came from, with the extra."""
    try:
        origin = json.loads(metadata.distribution("shopagent").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        origin = {}
    match origin:
        case {"url": url, "dir_info": {"editable": True}}:
            return ["-e", f"{url2pathname(urlsplit(url).path)}[web]"]
        case {"url": url, "vcs_info": {"vcs": vcs, "commit_id": commit}}:
            return [f"shopagent[web] @ {vcs}+{url}@{commit}"]
        case {"url": url}:
            return [f"shopagent[web] @ {url}"]
    is_clone = (PACKAGE.parent / "pyproject.toml").is_file()
    return ["-e", f"{PACKAGE.parent if is_clone else 'PATH-TO-YOUR-CLONE'}[web]"]
