"""Show the part of a list that a question is about."""

from dma_core.text import stems
from dma_tools_fs.language import FILE_WORDS
from dma_tools_fs.lists.matching import headings_meant
from dma_tools_fs.lists.stored import StoredList


def part_asked_for(stored: StoredList, question: str) -> str:
    """Give the lines under the heading that was named, or those still to do, after a line that says which. Or ""."""
    outline = stored.outline
    headings = [line for line in outline.lines if line.kind == "heading" and line is not stored.title_line]
    spoken = [line for line in headings if stems(line.text) and set(stems(line.text)) <= set(stems(question))]
    if len(spoken) > 1 or FILE_WORDS.pattern("wanting_more_of_a_list").search(question):
        return ""
    named = [
        line
        for text in FILE_WORDS.pattern("naming_a_heading").findall(question)
        for line in headings_meant(outline, text)
    ]
    heading = named[0] if len(named) == 1 and named[0] is not stored.title_line else None
    lines = [line for line in (outline.block(heading)[1:] if heading else outline.lines) if line.kind != "blank"]
    only_open = any(line.done for line in lines) and FILE_WORDS.pattern("asking_what_is_left").search(question)
    if not lines or not (heading or only_open):
        return ""
    shown = [line for line in lines if not (only_open and line.done)]
    label = stored.name + (f", under {heading.text}" if heading else "") + (", not yet done" if only_open else "")
    if not any(line.kind != "heading" for line in shown):
        return f"{label}: nothing."
    return "\n".join([f"{label}:", *map(str, shown)])
