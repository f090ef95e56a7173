"""Files and folders."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from dma_core import Context, Effect, Plan, Result, RowGenerator, Tool, hookimpl
from dma_tools_fs.browsing import ListFolder, list_folder
from dma_tools_fs.contents import SearchInFiles, search_in_files
from dma_tools_fs.finding import FindFiles, find_files
from dma_tools_fs.organizing import (
    CopyFiles,
    MoveFiles,
    NewFolder,
    TrashFiles,
    Undo,
    copy,
    make_folder,
    move,
    trash,
    undo,
)
from dma_tools_fs.reading import ReadFile, read_file
from dma_tools_fs.writing import AppendFile, EditFile, WriteFile, append_file, edit_file, write_file

_Rows = list[tuple[str, type, Callable[[Any, Context], Result | Plan], dict[str, Any]]]


@hookimpl
def dma_tools() -> list[Tool]:
    reads: _Rows = [
        (
            "read_file",
            ReadFile,
            read_file,
            {
                "what does ~/ideas.md say?": ReadFile("~/ideas.md"),
            },
        ),
        (
            "list_folder",
            ListFolder,
            list_folder,
            {
                "what's in Music?": ListFolder("Music"),
                "what takes the most space in Videos": ListFolder("Videos", "size"),
            },
        ),
        (
            "find_files",
            FindFiles,
            find_files,
            {"where is my thesis?": FindFiles("thesis"), "any mp3 files in Public?": FindFiles("*.mp3", "Public")},
        ),
        ("search_in_files", SearchInFiles, search_in_files, {"which files mention Oslo": SearchInFiles("Oslo")}),
    ]
    changes: _Rows = [
        (
            "write_file",
            WriteFile,
            write_file,
            {"create motto.txt saying keep going": WriteFile("motto.txt", "keep going")},
        ),
        ("append_file", AppendFile, append_file, {"add socks to packing.txt": AppendFile("packing.txt", "socks")}),
        ("edit_file", EditFile, edit_file, {"change red to green in paint.txt": EditFile("paint.txt", "red", "green")}),
        ("make_folder", NewFolder, make_folder, {"make a folder Trips in Pictures": NewFolder("Pictures/Trips")}),
        ("copy", CopyFiles, copy, {"back up draft.odt": CopyFiles("draft.odt", "draft.odt.bak")}),
        (
            "move",
            MoveFiles,
            move,
            {
                "put the zip files in Public into Archive": MoveFiles("Public/*.zip", "Archive"),
                "rename a.png to logo.png": MoveFiles("a.png", "logo.png"),
            },
        ),
        ("trash", TrashFiles, trash, {"delete ~/junk.log": TrashFiles("~/junk.log")}),
        ("undo", Undo, undo, {"oops, take that back": Undo()}),
    ]
    return [
        *(Tool(name, args, run, Effect.READ, examples=examples) for name, args, run, examples in reads),
        *(Tool(name, args, run, Effect.CHANGE, examples=examples, plans=True) for name, args, run, examples in changes),
    ]


@hookimpl
def dma_row_generators() -> list[RowGenerator]:
    return [RowGenerator.from_folder("fs", Path(__file__).with_name("banks"))]
