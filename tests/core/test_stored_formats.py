"""Files exactly as released versions wrote them. Add a case for a new version, and never change an old one."""

import json

from dma_core import Call
from dma_core.memory import soul

CONVERSATION_1 = """{"format": "dma-conversation", "version": 1}
{"role": "user", "content": "bin a.txt", "notes": "Piped input:\\nx\\n", "foreign": true, "request": true}
{"role": "assistant", "content": "", "call": {"tool": "trash", "args": {"path": "a.txt"}}}
{"tasks": "[x] trash a.txt"}
{"role": "tool", "content": "Moved ~/a.txt to the trash."}
{"role": "assistant", "content": "Done."}
{"answer": "Moved ~/a.txt to the trash."}
"""
SOUL_1 = "# Soul\n- by hand\n\n## Counts\n- 5 interactions, 0 facts, 0 tasks\n\n"
SOUL_1 += "<!-- dma 1, at interaction 5, wrote: 5595266c -->\n"


def test_a_version_1_conversation_resumes(home):
    home.write(".local/state/dma/conversations/2026-12-25_090000_abcdef.jsonl", CONVERSATION_1)
    session = home.agent().session
    assert session.resume() and session.conversation.foreign
    (turn,) = session.conversation.turns
    assert (turn.request, turn.tasks, turn.answer) == ("bin a.txt", "[x] trash a.txt", "Moved ~/a.txt to the trash.")
    assert turn.messages[1].call == Call("trash", {"path": "a.txt"})


def test_a_version_1_undo_record_is_undone(home):
    file, folder = home.write("a.txt", "new"), ".local/state/dma/undo/01798189200000000000-42"
    record = {
        "version": 1,
        "steps": [{"kind": "replace", "path": str(file), "backup": "0a1b2c3d4e5f.old"}],
        "references": [[], []],
        "after": {str(file): "11507a0e2f5e69d5dfa40a62a1bd7b6ee57e6bcd85c67c9b8431b36fff21c437"},
    }
    home.write(f"{folder}/record.json", json.dumps(record))
    home.write(f"{folder}/0a1b2c3d4e5f.old", "old")
    assert home.call("undo").ok and file.read_text() == "old"


def test_a_version_1_soul_tells_its_own_lines_from_the_users():
    assert [entry.text for entry in soul.hand_written(SOUL_1)] == ["by hand"]


def test_a_version_1_manifest_opens():
    from dma_core.models.manifest import parse_manifest

    text = """{"format": "dma-manifest", "version": 1, "base": "a/b", "revision": "c", "dialect": "tool_use",
    "markers": "xml", "system": "Be DMA.", "tools": {"trash": "6975ddec42f4"}, "data": "d", "adapter": "e",
    "training": {"rank": 8}}"""
    assert json.loads(parse_manifest(text, "it").dumps()) == json.loads(text)
