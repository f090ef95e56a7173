"""The rules that hold a model's file calls against the user's words. The tools themselves never read those words.

Every request that makes a call imports these modules, so a rule imports working code only where it needs it.
"""

from dma_core import Rule
from dma_tools_fs.rules import (
    cells,
    doubts,
    edits,
    errands,
    groups,
    listings,
    lists,
    names,
    places,
    reads,
    targets,
    writing,
)

_TEXT = ("write_file", "append_file", "edit_file")
_TRANSFERS = ("copy", "move")
_LOOKING = ("count_in", "read_file", "open_file", "list_folder")
_SELECTING = names.SELECTING


def all_rules() -> list[Rule]:
    """List the rules in the order in which they run: first those that amend, and last those that ask."""
    return [
        Rule("draft-goes-on", writing.draft_goes_on, ["append_file", "compose"]),
        Rule("cell-as-said", cells.cell_as_said, ["edit_file", "append_file"]),
        Rule("list-job-as-said", lists.list_job_as_said, lists.NEAR_A_LIST_JOB, until_trained=True),
        Rule("list-that-is-meant", lists.list_that_is_meant, [*_TEXT, "read_file", "list_folder"]),
        Rule("place-in-list", lists.place_in_list, ["append_file"], until_trained=True),
        Rule("undone-stays-undone", doubts.undone_stays_undone, ["move", "copy", "trash"]),
        Rule("place-in-listing", listings.place_in_listing),
        Rule("those-were-listed", listings.those_were_listed, [*_SELECTING, "extract", "restore", "count_in"]),
        Rule("there-was-listed", listings.there_was_listed, [*_SELECTING, "extract", "count_in"]),
        Rule("archive-was-asked", errands.archive_was_asked, errands.NEAR_AN_ARCHIVE, until_trained=True),
        Rule("trash-was-meant", errands.trash_was_meant, errands.NEAR_THE_TRASH),
        Rule("deleted-thing-is-a-file", errands.deleted_thing_is_a_file, ["forget"], until_trained=True),
        Rule("count-was-asked", errands.count_was_asked, ["read_file", "list_folder"], until_trained=True),
        Rule("difference-was-asked", errands.difference_was_asked, ["read_file"], until_trained=True),
        Rule("versions-are-found", errands.versions_are_found, ["compare_files"], until_trained=True),
        Rule("glob-is-placed", groups.glob_is_placed, [*_SELECTING, "extract", "count_in"], until_trained=True),
        Rule("names-lose-a-part", targets.names_lose_a_part, ["trash"], until_trained=True),
        Rule("new-names-as-said", targets.new_names_as_said, ["move", "edit_file"]),
        Rule("unfinished-were-meant", groups.unfinished_were_meant, ["move", "trash"]),
        Rule("extreme-is-kept", groups.extreme_is_kept, [*_SELECTING, *_LOOKING, "extract"]),
        Rule("grep-searches-files", reads.grep_searches_files, ["grep_memories"], until_trained=True),
        Rule("named-file-is-read", reads.named_file_is_read, list(reads.PATH_ARGUMENT)),
        Rule("file-by-its-text", reads.file_by_its_text, ["read_file"]),
        Rule("end-of-file-asked", reads.end_of_file_asked, ["read_file"], until_trained=True),
        Rule("task-is-whole", writing.task_is_whole, ["compose", "compose_file"]),
        Rule("source-is-found", writing.source_is_found, ["compose"]),
        Rule("result-is-the-source", writing.result_is_the_source, ["compose", "compose_file"]),
        Rule("own-papers-answer", writing.own_papers_answer, ["compose"]),
        Rule("too-vague", doubts.too_vague, ["move", "trash"]),
        Rule("place-follows-name", names.place_follows_name, [*_TEXT, "make_folder"], until_trained=True),
        Rule("new-folder-as-said", places.new_folder_as_said, ["make_folder", *_TRANSFERS]),
        Rule("folder-is-found", places.folder_is_found, places.CREATING),
        Rule("name-as-typed", places.name_as_typed, places.CREATING),
        Rule("pattern-is-no-name", edits.pattern_is_no_name, _TEXT),
        Rule("named-file-is-changed", edits.named_file_is_changed, ["append_file", "edit_file"]),
        Rule("text-as-typed", edits.text_as_typed, ["write_file", "append_file", "edit_file"], until_trained=True),
        Rule("lines-as-found", edits.lines_as_found, ["write_file", "append_file"]),
        Rule("figure-as-found", edits.figure_as_found, ["write_file", "append_file"]),
        Rule("name-without-ending", names.name_without_ending, _SELECTING),
        Rule("one-copy-is-kept", groups.one_copy_is_kept, ["trash"]),
        Rule("exception-is-kept", groups.exception_is_kept, _SELECTING),
        Rule("limits-are-kept", groups.limits_are_kept, [*_SELECTING, "count_in"]),
        Rule("folder-is-only-the-place", places.folder_is_only_the_place, ["move", "trash"]),
        Rule("target-is-a-name", targets.target_is_a_name, _TRANSFERS),
        Rule("target-is-a-folder", targets.target_is_a_folder, _TRANSFERS),
        Rule("no-such-list", lists.no_such_list, ["write_file", "append_file"]),
        Rule("name-was-not-said", doubts.name_was_not_said, ["make_folder", "edit_file", *_SELECTING]),
        Rule("value-after-label", edits.value_after_label, ["edit_file"]),
        Rule("stray-words-change-nothing", doubts.stray_words_change_nothing, [*_TEXT, "move", "copy", "trash"]),
        Rule("all-was-not-said", doubts.all_was_not_said, ["trash"]),
        Rule("emptying-was-not-asked", doubts.emptying_was_not_asked, ["edit_file"]),
        Rule("trash-was-not-asked", doubts.trash_was_not_asked, ["trash"]),
        Rule("archive-was-not-asked", errands.archive_was_not_asked, ["archive", "extract"], until_trained=True),
        Rule("undo-was-not-asked", doubts.undo_was_not_asked, ["undo"]),
        Rule("preview-guessed-files", doubts.preview_guessed_files, ["move", "trash"]),
    ]
