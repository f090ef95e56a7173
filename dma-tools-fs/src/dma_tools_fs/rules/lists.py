"""The rules on lists. Each imports the code that reads lists only once it may apply."""

from dma_core import Amend, Call, Choose, Context, Refuse, Request
from dma_tools_fs.rules.cues import CUES, ITEM_CUES

_FAR_FROM_LISTS = ("remember", "forget", "open_app")
NEAR_A_LIST_JOB = ("edit_file", "append_file", "write_file", "move", "trash", "read_file", *_FAR_FROM_LISTS)


def list_job_as_said(call: Call, request: Request, context: Context) -> Amend | Refuse | None:
    """Tick, untick, sort or thin out a list as you said, where the model would remove, add, move or trash instead."""
    if call.tool in _FAR_FROM_LISTS:
        if not any(map(request.mentions, ITEM_CUES)):
            return None
        from dma_tools_fs.rules.list_jobs import in_place_of_a_far_tool

        return in_place_of_a_far_tool(call, request, context)
    takes_away = call.tool in ("move", "trash") or (call.tool == "edit_file" and not call.args["new"].strip())
    if call.args.get("action") == "move" or not (takes_away or any(map(request.mentions, CUES))):
        return None
    if call.tool == "write_file" and request.mentions("writes_a_new_list"):
        return None
    from dma_tools_fs.rules.list_jobs import job_said

    return job_said(call, request, context)


def list_that_is_meant(call: Call, request: Request, context: Context) -> Amend | None:
    """Take the list that you describe, or for "the list" the one just used, where the model's path is not that."""
    if call.tool in ("read_file", "list_folder") and not (request.results or request.mentions("list_phrase")):
        return None
    from dma_tools_fs.rules.list_paths import with_list_meant

    return with_list_meant(call, request, context)


def place_in_list(call: Call, request: Request, context: Context) -> Amend | None:
    """Add under the heading that you named, at the top or after an item, where the model left that out."""
    from dma_tools_fs.rules.items import placed_item

    return placed_item(call, request, context)


def no_such_list(call: Call, request: Request, context: Context) -> Choose | None:
    """Offer the nearest files or a new one, where you speak of a list that is not there, or of a file elsewhere."""
    path = context.path(call.args["path"])
    if path.exists() or path == context.settings.working_memory:
        return None
    from dma_tools_fs.rules.list_paths import places_offered

    return places_offered(call, request, context)
