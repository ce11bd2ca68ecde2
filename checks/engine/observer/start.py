"""Pay for the SDK's import before any learner's time is counted, then observe."""

import gc
import os

from checks.engine.imports import skip_uri_grammar
from checks.engine.observer.session import observe


def main(mode: str) -> None:
    _warm_up()
    if mode == "fork":
        from checks.engine.observer.forking import serve

        serve()
    else:
        # The channel moves off 0 and 1, which are about to become the learner's.
        observe(os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"))


def _warm_up() -> None:
    skip_uri_grammar()

    from shopagent import describe, model_name, run_loop
    from shopagent.fake import call, fake_client, reply

    # The SDK builds much of itself on first use.
    client = fake_client([reply("Hello.", call("wake")), reply("Awake.")])
    tools = [describe("wake", "Wake up.", {"type": "object"})]
    run_loop(client, "Wake up.", tools, {"wake": dict}, model=model_name(), show=None)

    gc.freeze()  # The collector was off for the import, and need never look at its objects.
    gc.enable()
