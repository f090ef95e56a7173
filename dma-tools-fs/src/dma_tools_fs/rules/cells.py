"""Make an edit of one cell out of a call that would change a CSV file in another way."""

import re

from dma_core import Amend, Call, Context, Refuse, Request
from dma_tools_fs.arguments import EditFile
from dma_tools_fs.language import FILE_WORDS
from dma_tools_fs.rules.edits import file_to_edit


def cell_as_said(call: Call, request: Request, context: Context) -> Amend | Refuse | None:
    """In a CSV file, change the cell that you speak of, where the model would tick, rename or add a row."""
    adds_a_row = call.tool == "append_file"
    if adds_a_row and (request.is_under_way or not FILE_WORDS.pattern("changing_a_cell").match(request.text)):
        return None
    if call.args.get("action") not in (None, "tick", "untick"):
        return None
    from dma_tools_fs.table_rows import is_table

    path = file_to_edit(call, context)
    if not path or not is_table(path):
        return None
    from dma_tools_fs.plain_files import text_to_edit
    from dma_tools_fs.table_cells import changed_row, row_named_in

    name, table = context.show(path), text_to_edit(path, context)
    said = re.sub(rf"(?i)(?: in)? \S*{re.escape(path.name)}", "", request.text)
    edit = EditFile(name, row_named_in(said, path, table), "") if adds_a_row else EditFile(**call.args)
    if not adds_a_row and _is_a_plain_edit(edit, said):
        return None
    if change := changed_row(path, table, edit, said):
        return Amend(Call("edit_file", {"path": name, "old": change[0], "new": change[1]}), guessed=name)
    works_it_out = re.search(r"\d", edit.new) and FILE_WORDS.pattern("changing_by_a_figure").search(said)
    if works_it_out or edit.action:
        return Refuse(f'I cannot work that out in {name}. Say it like "set the count of pears to 7".')
    return None


def _is_a_plain_edit(edit: EditFile, said: str) -> bool:
    """Say whether words are to be removed, or replaced with other words."""
    replaces = re.search(rf"(?i){re.escape(edit.old)}\W* (?:to|with|by|for) \W*{re.escape(edit.new)}", said)
    return bool(replaces and re.search(r"[^\W\d]", edit.new)) or not (edit.new or edit.action)
