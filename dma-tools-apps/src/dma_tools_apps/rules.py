"""Hold the file that a model would open, and the time that it would read, against the user's words."""

from dma_core import Amend, Call, Context, DmaError, Request


def named_file_is_opened(call: Call, request: Request, context: Context) -> Amend | None:
    """Open the one file that your words name, where the model's path for it leads nowhere."""
    from dma_tools_apps.launching import is_address, names_an_app

    key = "file" if call.tool == "open_app" else "path"
    text = call.args.get(key, "").strip().strip("\"'")
    if not text or is_address(text) or (key == "path" and names_an_app(text, context)):
        return None
    path = context.meant_by(request, text)
    return Amend(call.with_args(**{key: context.show(path)})) if path else None


def other_time_is_computed(call: Call, request: Request, context: Context) -> Amend | None:
    """Work out the date of another day, or the time in another place, where the model would read your clock."""
    if call.args["topic"] != "time" or request.is_under_way:
        return None
    from dma_tools_apps.arguments import Calculate
    from dma_tools_apps.calculating.tool import calculate
    from dma_tools_apps.language import ENGLISH

    if not ENGLISH.pattern("another_day_or_place").search(request.text):
        return None
    try:
        calculate(Calculate(request.text), context)
    except DmaError:
        return None
    return Amend(Call("calculate", {"expression": request.text}))
