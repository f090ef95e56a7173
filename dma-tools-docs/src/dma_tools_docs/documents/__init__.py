"""The index of the user's documents, and questions on them. The index's code is imported when it is first needed."""

from pathlib import Path

from dma_core import Context, Effect, Evidence, FileMatch, RowGenerator, Rule, Tool, hookimpl
from dma_tools_docs.documents.asking import (
    SearchDocuments,
    evidence_for,
    question_as_asked,
    question_on_a_file,
    search_documents,
)


@hookimpl
def dma_tools() -> list[Tool]:
    examples = {
        "what deposit did I pay, going by my papers?": SearchDocuments("what deposit did I pay?"),
        "how hot does the kiln manual say to fire?": SearchDocuments("how hot to fire?", "the kiln manual"),
    }
    # The first call may have to download the two small models.
    return [Tool("search_documents", SearchDocuments, search_documents, Effect.READ, examples=examples, timeout=120)]


@hookimpl
def dma_rules() -> list[Rule]:
    return [
        Rule("question-on-a-file", question_on_a_file, ["read_file"], until_trained=True),
        Rule("question-as-asked", question_as_asked, ["search_documents"]),
    ]


@hookimpl
def dma_files_for(description: str, context: Context) -> list[FileMatch]:
    from dma_tools_docs.documents.describing import files_for

    return files_for(description, context)


@hookimpl
def dma_evidence_for(question: str, context: Context) -> list[Evidence]:
    return evidence_for(question, context)


@hookimpl
def dma_row_generators() -> list[RowGenerator]:
    return [RowGenerator.from_folder("documents", Path(__file__).with_name("banks"))]
