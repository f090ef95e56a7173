"""A script, whose syntax is checked. It is never run."""

import re
import shutil
import subprocess
import warnings
from pathlib import PurePath

from dma_core import DmaError, Writer
from dma_tools_fs.composing.replies import Composed, with_text

_ROLE = "You write short, complete programs. Reply with one block of code, and no explanation."
_LANGUAGES = {"py": "Python", "python": "Python", "python3": "Python", "sh": "Bash", "bash": "Bash", "shell": "Bash"}
_ATTEMPTS = 3
_MOST_TOKENS = 768


def write_script(writer: Writer, task: str, text: str, name: str) -> Composed:
    """Write a program, and again while it does not parse. `name` is that of its file, if it has one."""
    ending = PurePath(name).suffix.removeprefix(".").lower()
    wanted = _LANGUAGES.get(ending, "")
    request = with_text(f"Write this in {wanted}: {task}" if wanted else task, text)
    for attempt in range(_ATTEMPTS):
        written = writer.write(_ROLE, request, most_tokens=_MOST_TOKENS, attempt=attempt)
        block = re.search(r"(?ms)^ *```([\w+#-]*)[^\n]*\n(.*?)^ *```", written.text)
        code = (block[2] if block else written.text).strip("\n")
        language = wanted if ending else _LANGUAGES.get((block[1].lower() if block else "") or _interpreter(code), "")
        has_a_body = re.search(r"(?m)^(?!\s*(?:#|import |from \S+ import |$))", code)
        fault = _fault_in(code, language) if has_a_body and (block or written.whole) else "it is unfinished"
        if fault is None:
            return Composed(code, ("Its syntax was not checked, and it was not run. Read it before you run it.",))
        if not fault:
            return Composed(code, (f"It is valid {language}, and was not run. Read it before you run it.",))
    raise DmaError(
        f"The writer's script is not valid ({fault}). Try other words, or set a larger `writer` in the config."
    )


def _interpreter(code: str) -> str:
    first = re.match(r"#!\S*?(\w+)(?: +(\w+))?\s", code)
    return (first[2] or first[1]) if first else ""


def _fault_in(code: str, language: str) -> str | None:
    """Give the first fault of syntax, "" if there is none, or None if DMA cannot tell."""
    if language == "Python":
        try:
            with warnings.catch_warnings(action="ignore"):
                compile(code, "script", "exec", dont_inherit=True)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            return str(error) or "it is nested too deeply"
        return ""
    bash = shutil.which("bash")
    if language != "Bash" or not bash:
        return None
    # With -n, bash only parses.
    checked = subprocess.run([bash, "-n"], input=code, env={}, capture_output=True, errors="replace", check=False)
    return checked.stderr.partition("\n")[0].removeprefix(f"{bash}: ")
