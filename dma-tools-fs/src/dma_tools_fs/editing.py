"""append_file and edit_file."""

import difflib
from pathlib import Path

import attrs

from dma_core import Call, Context, DmaError, NotFound, Plan, Result
from dma_core.files import Append, Write
from dma_core.text import clip, counted
from dma_tools_fs.arguments import AppendFile, EditFile
from dma_tools_fs.lists.editing import act_on, add_items, edit_items, takes_items
from dma_tools_fs.lists.locating import file_meant, is_description
from dma_tools_fs.lists.offering import other_places
from dma_tools_fs.lists.stored import LARGEST, StoredList, load
from dma_tools_fs.placeholders import with_dates
from dma_tools_fs.plain_files import confirmed, editable_bytes, style_of, text_to_edit
from dma_tools_fs.receipts import preview
from dma_tools_fs.replacing import replaced, replacement_text
from dma_tools_fs.structure import check_structure, is_structured
from dma_tools_fs.table_rows import as_row, is_table
from dma_tools_fs.writing import as_summary, difference_of


def append_file(args: AppendFile, context: Context) -> Plan | Result:
    named = file_meant(args.path, context, adding=args.content)
    path = named or described_file(args.path, context) or context.path(args.path)
    if not args.content.strip():
        raise DmaError("There is nothing to add. Say what the line should be.")
    if not path.exists() and is_description(args.path):
        call = Call("append_file", {name: value for name, value in attrs.asdict(args).items() if value})
        return Result.asking(*other_places(call, context))
    args = attrs.evolve(args, content=with_dates(args.content, path, context.now))
    stored = load(path, context)
    if stored and (args.where.strip() or takes_items(stored, args.content)):
        outcome = add_items(stored, args.content, args.where, context)
    else:
        outcome = _append_text(path, args, context)
    return _marked(outcome, path, context, guessed=path.exists() and not named)


def edit_file(args: EditFile, context: Context) -> Plan | Result:
    named = file_meant(args.path, context, holding=args.old)
    path = named or described_file(args.path, context)
    if path is None:
        raise context.not_found(args.path)
    if not (args.old or args.action):
        raise DmaError("Say which text to replace.")
    args = attrs.evolve(args, new=with_dates(args.new, path, context.now))
    stored = load(path, context)
    if args.action:
        outcome = _edit_list(stored, path, args, context)
    else:
        as_items = edit_items(stored, args.old, args.new, context) if stored and stored.is_list else None
        outcome = as_items or _replace_text(path, args, context)
    if isinstance(outcome, Plan) and all(isinstance(c, Write) and c.data == c.replaces for c in outcome.changes):
        return Result.done(f"{context.show(path)} is like that already, so nothing was changed.")
    return _marked(outcome, path, context, guessed=not named)


def _edit_list(stored: StoredList | None, path: Path, args: EditFile, context: Context) -> Plan | Result:
    assert args.action
    if stored is None:
        style_of(path, context)  # It says what is wrong with a folder, a secret or a file that is no text.
        raise DmaError(
            f"{context.show(path)} is no list, so nothing was changed. "
            f"A list is a .txt, .md or .org file of up to {LARGEST // 1000} kB."
        )
    outcome = act_on(stored, args.action, args.old, args.new, context)
    if isinstance(outcome, Plan) and not (stored.is_list or outcome.warning):
        return attrs.evolve(outcome, warning=f"{stored.name} does not look like a list.")
    return outcome


def _marked(outcome: Plan | Result, path: Path, context: Context, *, guessed: bool) -> Plan | Result:
    if isinstance(outcome, Plan):
        return attrs.evolve(outcome, guessed=guessed)
    return attrs.evolve(outcome, foreign=context.is_foreign(path))  # It may quote the file's items.


def _append_text(path: Path, args: AppendFile, context: Context) -> Plan:
    style, text = style_of(path, context), args.content.removeprefix("\n").removesuffix("\n")
    given = text
    if is_table(path) and path.exists():
        text = as_row(given, path, text_to_edit(path, context), context.now.date())
    data = style.encode(f"{text}\n" if style.ends_line else f"\n{text}\n", path)
    if is_structured(path):
        old = text_to_edit(path, context) if path.exists() else ""
        check_structure(path, old, old + data.decode(style.encoding))
    where = context.show(path) if path.exists() else f"the new file {context.show(path)}"
    lines = text.split("\n")
    if len(lines) > 1:
        receipt = Result.done(
            f"Added {counted(len(lines), 'line')} to {where}.", detail=_as_detail([f"+{line}" for line in lines])
        )
    else:
        receipt = Result.done(f'Added "{clip(text, 60)}" to {where}.')
    return Plan(
        f"Add to {context.show(path)}:\n{text.rstrip()}",
        lambda: confirmed(path, data, attrs.evolve(receipt, written=text), context),
        (Append(path, data),),
        warning="DMA has put your words into its columns." if text != given else "",
    )


def _replace_text(path: Path, args: EditFile, context: Context) -> Plan:
    name, style = context.show(path), style_of(path, context)
    before = editable_bytes(path, context)
    old = style.decode(before, path)
    edit = replaced(old, args.old, style.encode(args.new, path).decode(style.encoding))
    if edit is None:
        near = difflib.get_close_matches(args.old, old[:200_000].splitlines(), n=1, cutoff=0.4)
        hint = (
            f'The nearest line is "{clip(near[0], 80)}".' if near and not context.is_foreign(path) else "Read it first."
        )
        raise NotFound(f'"{clip(args.old, 60)}" is not in {name}, so nothing was changed. {hint}')
    check_structure(path, old, edit.text)
    data, difference = edit.text.encode(style.encoding, style.errors), difference_of(old, edit.text)
    times = f" ({edit.count} times)" if edit.count > 1 else ""
    changed = [line for line in difference if line.startswith("+") and line[1:].strip() != args.new]
    receipt = Result.done(f"{replacement_text(args.old, args.new)} {name}{times}.", detail=_as_detail(changed))
    receipt = attrs.evolve(receipt, foreign=context.is_foreign(path))  # It may quote a whole line of the file.
    return Plan(
        f"Edit {name}:\n{as_summary(difference)}",
        lambda: confirmed(path, data, receipt, context),
        (Write(path, data, edit=True, replaces=before),),
        warning="It changes parts of longer words." if edit.inside_words else "",
    )


def described_file(text: str, context: Context) -> Path | None:
    """Give the file that words mean. A whole name must be that file's, as in "the shop's settings.ini"."""
    if not context.path(text).suffix:
        return context.described(text)
    winner = context.described(text) if " " in text.strip() else None
    return winner if winner and winner.name.casefold() in text.casefold() else None


def _as_detail(added: list[str]) -> str:
    """Show the lines that a change added or altered, each marked as in a diff."""
    return preview("", [f"+ {clip(line[1:], 100)}" for line in added]).strip()
