"""compose and compose_file."""

import attrs

from dma_core import Context, DmaError, Plan, Result
from dma_core.files import Write
from dma_core.text import counted
from dma_tools_fs.arguments import Compose, ComposeFile
from dma_tools_fs.composing.material import Material, file_meant_by, material_for, within_limit
from dma_tools_fs.composing.replies import Composed
from dma_tools_fs.composing.tasks import without_saving
from dma_tools_fs.composing.texts import composed
from dma_tools_fs.language import FILE_WORDS
from dma_tools_fs.plain_files import confirmed, editable_bytes, style_of
from dma_tools_fs.spelling import is_bare
from dma_tools_fs.structure import check_structure
from dma_tools_fs.writing import as_summary, difference_of

_OF_A_FILE_ITSELF = ("correction", "rewrite", "translation")


def compose(args: Compose, context: Context) -> Result:
    material = material_for(args.source, context)
    result = composed(args.kind, args.task, material, context)
    notes = f"\n({' '.join(result.notes)})" if result.notes else ""
    return Result.shown(result.text.strip("\n") + notes, foreign=material.foreign)


def compose_file(args: ComposeFile, context: Context) -> Plan | Result:
    material = material_for(args.source, context)
    names_its_source = not material.text or args.source.strip() == args.path.strip()
    if args.kind in _OF_A_FILE_ITSELF and names_its_source:
        path = file_meant_by(args.path, context)
        material = Material(path=path, foreign=context.is_foreign(path))
    else:
        path = context.path(args.path)
        if (
            not path.exists()
            and is_bare(args.path)
            and not path.suffix
            and FILE_WORDS.pattern("describing_a_file").match(args.path)
        ):
            raise DmaError(f'Nothing was written: "{args.path}" is no file\'s name. Give one, such as notes.txt.')
    name, style = context.show(path), style_of(path, context)  # What cannot be saved is refused before the long wait.
    before = editable_bytes(path, context) if path.exists() else None
    old = style.decode(before or b"", path).removeprefix(style.mark).replace(style.newline, "\n")
    in_place = material.path == path
    if in_place:  # As it is written, and not as it is read: markup and all.
        material = attrs.evolve(material, text=within_limit([old], name))
    task = args.task if in_place else without_saving(args.task, args.path)
    result = composed(args.kind, task, material, context, path.name)
    new = result.text if in_place and args.kind == "correction" else f"{result.text.rstrip()}\n"
    if new == old:
        return Result.shown(_with_notes(f"The writer changed nothing in {name}.", result))
    check_structure(path, old, new)
    data = style.encode(style.mark + new, path)
    if old:
        difference = as_summary(difference_of(old, new))
        summary, reason = f"Change {name}:\n{difference}", "A model wrote these changes, so read them first."
        receipt = Result.done(_with_notes(f"Changed {name}.", result), detail=difference)
    else:
        summary, reason = f"Write {name}:\n{new.rstrip()}", ""
        if material.path and material.foreign:  # The policy does not know yet that it was read.
            reason = "It comes from a file from outside, which could have steered it."
        lines = counted(len(new.splitlines()), "line")
        receipt = Result.done(_with_notes(f"Wrote {lines} to {name}.", result), written=new)
    receipt = attrs.evolve(receipt, foreign=material.foreign)
    change = Write(path, data, edit=in_place, replaces=before, sources=(material.path,) if material.path else ())
    summary = _with_notes(summary, result, "\n")
    return Plan(summary, lambda: confirmed(path, data, receipt, context), (change,), warning=reason)


def _with_notes(text: str, result: Composed, separator: str = " ") -> str:
    return separator.join([text, *result.notes])
