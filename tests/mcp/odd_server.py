"""An MCP server that misbehaves on demand. It uses no SDK, so it starts at once, and it notes each start in a file."""

import json
import os
import signal
import subprocess
import sys
import time


def start_children():
    """Start one child in this process group, and one that has left it."""
    for apart in (False, True):
        subprocess.Popen(["sleep", "60"], start_new_session=apart, stdout=subprocess.DEVNULL)


def hang():
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    start_children()
    time.sleep(60)


def die():
    subprocess.Popen(["sleep", "60"])  # It outlives the server, and holds its output open.
    sys.exit(f"Starting.\nError: the key {os.environ.get('KEY')} was rejected\n    at line 3")


def leave_a_helper():
    """End, and leave a child that needs a moment to save its work."""
    script = "trap 'sleep 0.1; echo saved > work.txt; exit' TERM; echo ready; sleep 60 & wait"
    subprocess.Popen(["sh", "-c", script], stdout=subprocess.PIPE).stdout.readline()
    sys.exit(1)


def flood(stream, text):
    for _ in range(20_000):
        stream.write(text)
    time.sleep(60)


FAULTS = {
    "hang": hang,
    "die": die,
    "leave_a_helper": leave_a_helper,
    "lines": lambda: flood(sys.stdout, "noise\n"),
    "endless_line": lambda: flood(sys.stdout, "x" * 1000),
    "errors": lambda: flood(sys.stderr, "x" * 1000),
}
TEXT = {"type": "object", "properties": {"text": {"type": "string"}}, "required": ["text"]}
TOOLS = [
    {"name": "echo", "description": "Echo a text back.", "inputSchema": TEXT},
    {"name": "misbehave", "description": "Misbehave somehow.", "inputSchema": TEXT},
]


def list_tools(params):
    """Give one tool a page."""
    tools = json.loads(os.environ["TOOLS"]) if "TOOLS" in os.environ else TOOLS
    page = int(params.get("cursor") or 0)
    if sys.argv[1] == "endless_list":
        return {"tools": [], "nextCursor": str(page + 1)}
    return {"tools": tools[page : page + 1]} | ({"nextCursor": str(page + 1)} if tools[page + 1 :] else {})


def call_tool(params):
    text = params["arguments"].get("text", json.dumps(params["arguments"]))
    if params["name"] == "misbehave":
        FAULTS.get(text, list)()
    if text == "environment":
        text = " ".join(f"{name}={value}" for name, value in os.environ.items())
    if text == "picture":
        return {"content": [{"type": "image", "data": "AAAA", "mimeType": "image/png"}]}
    return {"content": [{"type": "text", "text": text}], "isError": params["name"] == "misbehave"}


def initialize(_params):
    about = {"name": "odd", "version": "1"}
    return {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}


def main():
    with open("starts.txt", "a") as starts:
        starts.write(f"{sys.argv[1]}\n")
    FAULTS.get(sys.argv[1], list)()
    if sys.argv[1] == "with_children":
        start_children()
    print("A banner, which is no message.", flush=True)
    methods = {"initialize": initialize, "tools/list": list_tools, "tools/call": call_tool}
    for message in map(json.loads, sys.stdin):
        if "id" not in message:
            continue
        reply = {"error": {"code": -32601, "message": "Method not found"}}
        if message["method"] in methods:
            reply = {"result": methods[message["method"]](message.get("params") or {})}
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"]} | reply), flush=True)


if __name__ == "__main__":
    main()
