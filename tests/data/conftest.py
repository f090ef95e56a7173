import json

import pytest


@pytest.fixture
def rows_file(home):
    """Write rows from shorthand: a request, then calls as dicts, each followed by its result, and answers."""

    def messages(request, *rest):
        yield {"role": "user", "content": request}
        for before, item in zip(["", *rest], rest, strict=False):
            if isinstance(item, dict):
                function = {"name": item["tool"], "arguments": {k: v for k, v in item.items() if k != "tool"}}
                yield {"role": "assistant", "content": "", "tool_calls": [{"type": "function", "function": function}]}
            else:
                yield {"role": "tool" if isinstance(before, dict) else "assistant", "content": item}

    def write(*rows):
        lines = (
            row
            if isinstance(row, str)
            else json.dumps(row if isinstance(row, dict) else {"messages": list(messages(*row))})
            for row in rows
        )
        return home.write("rows.jsonl", "".join(f"{line}\n" for line in lines))

    return write


@pytest.fixture
def editor(home):
    """Make EDITOR a sed expression."""

    def use(expression):
        script = home.write(".editor", f"#!/bin/sh\nsed -i '{expression}' \"$1\"\n")
        script.chmod(0o755)
        home.environ["EDITOR"] = str(script)

    return use
