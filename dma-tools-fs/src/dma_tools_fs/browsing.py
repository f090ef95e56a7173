"""list_folder."""

from pathlib import Path
from typing import Literal

import attrs

from dma_core import Context, Result
from dma_tools_fs.finding import FindFiles, find_files
from dma_tools_fs.listing import listing
from dma_tools_fs.reading import ReadFile, read_file
from dma_tools_fs.selecting import is_glob


@attrs.frozen
class ListFolder:
    """List a folder."""

    path: str = "~"
    sort: Literal["name", "size", "age"] = "name"


def list_folder(args: ListFolder, context: Context) -> Result:
    """List a folder. A glob is searched for and a file is read, since that is what the model was after."""
    if is_glob(Path(args.path).name) and not context.path(args.path).exists():
        return find_files(FindFiles(args.path), context)
    path = context.locate(args.path)
    return listing(path, args.sort, context) if path.is_dir() else read_file(ReadFile(str(path)), context)
