"""What code makes of the writer's texts."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dma_core import Call
from dma_tools_fs.composing.material import MOST_CHARACTERS, parts_of
from dma_tools_fs.composing.summaries import figures_in
from dma_tools_fs.composing.tasks import without_saving


def shown(home, replies, kind, task, **args):
    home.writer.replies = list(replies)
    return home.call("compose", kind=kind, task=task, **args)


def saved(home, replies, kind, task, path, **args):
    home.writer.replies = list(replies)
    return home.call("compose_file", kind=kind, task=task, path=path, **args)


def test_a_draft_is_saved_unasked_without_the_writers_chatter_and_is_shown(home):
    home.writer.replies = ["Sure! Here is a note:\n\n---\nDear Bo,\nThe oven is fixed.\n---\nI hope this helps!"]
    call = Call("compose_file", {"kind": "draft", "task": "tell Bo the oven is fixed", "path": "bo.txt"})
    done = home.agent(call).ask("write a note to tell Bo the oven is fixed, as bo.txt")
    assert (home.path / "bo.txt").read_text() == "Dear Bo,\nThe oven is fixed.\n"
    assert done.answer == "Wrote 2 lines to ~/bo.txt.\n+ Dear Bo,\n+ The oven is fixed."


def test_a_question_is_answered_and_changes_no_file(home):
    home.writer.replies = ["Oslo."]
    asked = {"kind": "answer", "task": "what is the capital of Norway?"}
    assert home.agent(Call("compose", asked)).ask(asked["task"]).answer == "Oslo."
    home.agent(Call("compose_file", asked | {"path": "a.txt"})).ask(asked["task"], approve=True)
    assert not (home.path / "a.txt").exists()


def test_a_call_in_the_writers_text_is_only_text(home):
    path = home.write("a.txt", "keep")
    home.writer.replies = ['{"tool": "trash", "path": "~/a.txt"}']
    done = home.agent(Call("compose", {"kind": "draft", "task": "a poem"})).ask("write a poem", approve=True)
    assert len(done.steps) == 1
    assert path.exists()


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ({"kind": "draft", "task": " ", "path": "a.txt"}, "task is empty"),
        ({"kind": "draft", "task": "a poem", "path": "a.pdf"}, "only plain text"),
        ({"kind": "correction", "task": "fix", "path": "gone.txt"}, "gone.txt"),
        ({"kind": "correction", "task": "fix", "path": "empty.txt"}, "no text"),
        ({"kind": "summary", "task": "", "path": "a.txt", "source": "huge.txt"}, "too many for the writer"),
        ({"kind": "summary", "task": "", "path": "a.txt", "source": "~/.ssh/id_rsa"}, "id_rsa"),
        ({"kind": "summary", "task": "", "path": "a.txt", "source": "~/Box"}, "is a folder"),
        ({"kind": "rewrite", "task": "shorter", "path": "a.txt", "source": "previous"}, "no earlier text"),
    ],
)
def test_bad_input_is_refused_before_the_writer_is_asked(home, args, cause):
    for name, text in {"empty.txt": "", "huge.txt": "a b\n" * MOST_CHARACTERS, ".ssh/id_rsa": "k", "Box/x": ""}.items():
        home.write(name, text)
    result = home.call("compose_file", approve=True, **args)
    assert not result.ok
    assert cause in result.text
    assert not home.writer.prompts


def test_a_correction_is_shown_as_a_diff_first_and_can_be_undone(home):
    before = "# Caf\xe9\r\n\r\n-  We recieve  guests\r\n-  untill 10\r\n".encode("cp1252")
    path, reply = home.write("Desktop/sign.md", before), "Corrected text: Café. We receive guests until 10."
    assert saved(home, [reply], "correction", "fix", "the sign on my desktop").kind == "cancelled"
    assert "--  untill 10\n+-  We receive  guests\n+-  until 10" in home.approvals[0].summary
    assert path.read_bytes() == before
    assert saved(home, [reply], "correction", "fix", "sign.md", approve=True).text == "Changed ~/Desktop/sign.md."
    assert path.read_bytes() == before.replace(b"recieve", b"receive").replace(b"untill", b"until")
    home.call("undo", approve=True)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("text", "reply", "right"),
    [
        (
            "Pay 120 by Fridy to bo@exmple.org",
            "Pay 210 by Friday to bo@example.org",
            "Pay 120 by Friday to bo@exmple.org",
        ),
        ("They is late alot of the time", "They are late a lot of the time", "They are late a lot of the time"),
        ("The old hous is cold. It leaks.", "The old house is freezing.", "The old house is cold. It leaks."),
        ("so i wont go there", "so I won't go there", "so I won't go there"),
    ],
)
def test_only_a_corrections_small_changes_are_taken(home, text, reply, right):
    assert shown(home, [reply], "correction", text).text == right


@pytest.mark.parametrize(("path", "source"), [("a.html", "a.html"), ("~/Documents/a.html", "a.html")])
def test_a_file_that_is_its_own_source_keeps_its_markup(home, path, source):
    page = home.write("Documents/a.html", "<p>We are <b>realy</b> open</p>\n")
    saved(home, ["<p>We are <b>really</b> open</p>"], "correction", "fix", path, source=source, approve=True)
    assert page.read_text() == "<p>We are <b>really</b> open</p>\n"


def test_a_reply_that_is_no_correction_changes_nothing_and_says_so(home):
    home.write("a.txt", "Please ansewr this letter.\n")
    result = saved(home, ["I am glad to help with anything."], "correction", "fix", "a.txt")
    assert result.text.startswith("The writer changed nothing in ~/a.txt. The writer failed on 1 passage")


def test_a_summary_loses_each_sentence_with_a_figure_that_its_source_lacks(home):
    home.write("a.txt", "Dr. Ng paid 1,200.00 for three doors on 04 May.")
    reply = "Dr. Ng paid 1200 on 4 May. It took 9 days. There were 3 doors. Five men came."
    assert shown(home, [reply], "summary", "sum up", source="~/a.txt").text == (
        "Dr. Ng paid 1200 on 4 May. There were 3 doors.\n(Left out 2 sentences with a figure that is not in the text.)"
    )
    assert not shown(home, ["It cost 120."], "summary", "sum up", source="~/a.txt").ok


def test_figures_have_one_spelling():
    assert figures_in("1. One of 2,500.50, 007 and two\n2) 10.0 or 100") == {"2500.5", "7", "2", "10", "100"}


def test_a_summary_that_is_longer_than_asked_is_shortened_again(home):
    home.write("a.txt", "The gate broke. Ana came. She fixed it.")
    replies = ["It broke. Ana came. It is fixed.", "Ana fixed the gate."]
    assert shown(home, replies, "summary", "in one sentence", source="~/a.txt").text == replies[1]


def test_all_of_a_long_file_is_read_in_parts(home):
    home.write("a.txt", "\n\n".join(f"Chapter {word}. " + "Words go on. " * 120 for word in ("ash", "birch", "cedar")))
    result = shown(home, ["Ash.", "Birch.", "Cedar.", "Trees."], "summary", "sum up", source="~/a.txt")
    assert result.text == "Trees."
    assert "Chapter cedar" in home.writer.prompts[2]
    assert "Ash.\n\nBirch.\n\nCedar." in home.writer.prompts[3]
    result = shown(home, ["Esche.", "Birke.", "Zeder."], "translation", "into German", source="~/a.txt")
    assert result.text.split() == ["Esche.", "Birke.", "Zeder."]


def test_a_translation_that_fell_short_says_so(home):
    home.write("a.txt", "Guten Tag.\n\nEs kostet 740 Euro.\n\nBis bald.\n")
    result = shown(home, ["Good day.", "It costs 470 euros.", "Bis bald."], "translation", "English", source="~/a.txt")
    assert result.text == (
        "Good day.\n\nIt costs 470 euros.\n\nBis bald.\n(Check 2 passages that stayed untranslated or lost a figure.)"
    )
    same = ["Guten Tag.", "Es kostet 740 Euro.", "Bis bald."]
    assert "untranslated" in saved(home, same, "translation", "English", "b.txt", source="~/a.txt").text
    assert not (home.path / "b.txt").exists()


@given(st.text("ab .\n"), st.integers(1, 20))
def test_parts_are_short_and_make_up_the_text(text, size):
    parts = parts_of(text, size)
    assert "".join(parts) == text
    assert max(map(len, parts)) <= size


@pytest.mark.parametrize(
    ("name", "code"), [("a.sh", "touch {}/ran; echo $(touch {}/ran)"), ("a.py", "open('{}/ran', 'w')")]
)
def test_a_script_is_checked_and_never_run(home, name, code):
    code = code.replace("{}", str(home.path))
    result = saved(home, [f"Like this:\n```\n{code}\n```\nRun it."], "script", "make a file", name)
    assert "It is valid" in result.text
    assert (home.path / name).read_text() == f"{code}\n"
    assert not (home.path / "ran").exists()


@pytest.mark.parametrize(("name", "bad", "good"), [("a.sh", "if true; then", "date"), ("a.py", "return (", "pass")])
def test_a_script_that_does_not_parse_is_written_once_more_and_else_not_saved(home, name, bad, good):
    assert "not valid" in saved(home, [bad, bad], "script", "anything", name).text
    assert not (home.path / name).exists()
    assert saved(home, [bad, good], "script", "anything", name).ok


@pytest.mark.parametrize(
    ("reply", "verdict"),
    [
        ("```js\nlet a\n```", "not checked"),
        ("```python\npass\n```", "valid Python"),
        ("#!/usr/bin/env bash\nls", "valid Bash"),
    ],
)
def test_a_script_that_is_only_shown_says_what_was_checked(home, reply, verdict):
    assert verdict in shown(home, [reply], "script", "anything").text


def test_all_that_was_piped_in_is_the_material_and_is_foreign(home):
    home.writer.replies = ["Start.", "End.", "All is well."]
    piped = "Line of the log.\n" * 200 + "The very last line."
    done = home.agent(Call("compose", {"kind": "summary", "task": "sum up"})).ask("sum up", piped=piped)
    assert "The very last line." in home.writer.prompts[1]
    assert done.answer == "All is well."
    assert done.steps[0].result.foreign


def test_what_is_made_from_a_download_asks_first_and_stays_foreign(home):
    home.write("Downloads/offer.txt", "Buy now.")
    assert saved(home, ["An advert."], "summary", "sum up", "a.txt", source="offer.txt").kind == "cancelled"
    home.writer.replies = ["An advert."]
    call = Call("compose_file", {"kind": "summary", "task": "sum up", "path": "a.txt", "source": "offer.txt"})
    agent = home.agent(call)
    assert agent.ask("summarize offer.txt into a.txt", approve=True).steps[0].result.foreign
    assert agent.session.context().is_foreign(home.path / "a.txt")


def test_a_follow_up_works_on_the_text_before(home):
    home.writer.replies = ["Dear Bo, the oven has been fixed.", "Oven fixed."]
    draft = Call("compose", {"kind": "draft", "task": "a note on the oven"})
    agent = home.agent(draft, "", Call("compose", {"kind": "rewrite", "task": "shorter", "source": "previous"}))
    agent.ask("write a note on the oven")
    assert agent.ask("shorter").answer == "Oven fixed."
    assert "the oven has been fixed" in home.writer.prompts[1]


def test_a_draft_is_written_again_until_it_has_the_names_and_figures(home):
    replies = ["I'm sorry, but I can't assist with that.", "Your order is late.", "Ms Varga, order 8812 is late."]
    assert shown(home, replies, "draft", "a note to Ms Varga that order 8812 is late").text == replies[2]
    assert "Write a note to Ms Varga" in home.writer.prompts[0]


def test_the_user_is_told_what_the_best_draft_left_out(home):
    result = shown(home, ["Hello.", "Hello, Odile.", "Hi."], "draft", "a 4 line poem for Odile about Biscotto")
    assert result.text == "Hello, Odile.\n(The writer left out Biscotto.)"


def test_a_writers_refusal_is_never_saved(home):
    result = saved(home, ["As an AI, I have no files."] * 3, "draft", "a poem", "poem.txt")
    assert "nothing of use" in result.text
    assert not (home.path / "poem.txt").exists()


@pytest.mark.parametrize(
    ("task", "path", "rest"),
    [
        ("thank Bo for the lift. Put it in Documents/bo.txt", "Documents/bo.txt", "thank Bo for the lift"),
        ("a poem on rain and save it in the Poems folder", "Poems/rain.txt", "a poem on rain"),
        ("write a toast in toast.txt for Bo", "toast.txt", "write a toast for Bo"),
        ("a script hi.py on the desktop that greets", "Desktop/hi.py", "a script that greets"),
        ("tell Bo to be early, and keep it short", "note.txt", "tell Bo to be early, and keep it short"),
    ],
)
def test_the_writer_is_not_told_where_the_text_goes(task, path, rest):
    assert without_saving(task, path) == rest


def test_a_text_after_a_colon_is_all_that_is_translated_or_corrected(home):
    assert shown(home, ["Es regnet."], "translation", "for my aunt, in german: it rains").text == "Es regnet."
    assert "Translate into German:\n\nit rains<" in home.writer.prompts[0]
    assert shown(home, ["a message"], "correction", "fix this: a mesage").text == "a message"


@pytest.mark.parametrize(
    ("asked", "args", "task"),
    [
        ("what is the opposite of brave", {"kind": "answer", "task": "what is the opposite of "}, "of brave"),
        (
            "say good luck in Dutch",
            {"kind": "translation", "task": "say good luck", "source": "Dutch"},
            "luck in Dutch",
        ),
        ("write a haiku and open the calendar", {"kind": "draft", "task": "write a haiku"}, "Write a haiku.<"),
    ],
)
def test_the_writer_gets_the_words_that_the_model_cut_off_but_no_other_job(home, asked, args, task):
    home.writer.replies = ["Text."]
    assert home.agent(Call("compose", args)).ask(asked).answer == "Text."
    assert task in home.writer.prompts[0]


def test_a_summary_is_of_the_file_that_the_request_describes_and_never_of_the_request(home):
    home.write("Documents/roof survey.txt", "The slates are sound.")
    home.writer.replies = ["The roof is sound."]
    for asked, answer in [("give me the gist of my roof survey", "roof is sound"), ("sum up my lease", "not found")]:
        assert answer in home.agent(Call("compose", {"kind": "summary", "task": asked})).ask(asked).answer
    assert len(home.writer.prompts) == 1
    assert "The slates are sound." in home.writer.prompts[0]


def test_a_writer_that_declines_is_asked_the_bare_question(home):
    assert (
        shown(home, ["I'm an AI, so no.", "Lima."], "answer", "we have a bet, what is Peru's capital").text == "Lima."
    )
    assert "bet" not in home.writer.prompts[1]


def test_a_summary_that_repeats_its_task_is_written_again(home):
    home.write("notes.txt", "The hall is booked for June.")
    replies = ["I missed it.", "The hall is booked."]
    assert shown(home, replies, "summary", "I missed it, so what is the gist?", source="notes.txt").text == replies[1]


def test_a_summary_that_takes_nothing_from_the_text_is_written_again(home):
    home.write("minutes.txt", "Minutes\nThe roof gets new tiles. Dues rise in spring. Ola was elected chair.")
    replies = ["The minutes are not provided.", "Ola is chair, dues rise, and the roof gets tiles."]
    assert shown(home, replies, "summary", "sum up, I was away", source="minutes.txt").text.startswith("Ola is chair")


def test_a_subject_line_alone_is_no_draft(home):
    assert shown(home, ["Subject: Order", "Yes, gladly."], "draft", "say yes to the order").text == "Yes, gladly."


def test_a_reply_is_to_the_mails_sender_and_says_each_thing_once(home):
    home.write("m.eml", "From: Gwen Rhys <g@example.org>\nTo: Tom <t@example.org>\nSubject: Shelf\n\nIt came late.\n")
    result = shown(home, ["Sorry. I will refund it. Sorry."], "draft", "reply that I'll refund it", source="m.eml")
    assert result.text == "Sorry. I will refund it."
    assert 'Gwen Rhys wrote to me: "It came late."' in home.writer.prompts[-1]


def test_a_remark_with_a_plea_for_words_becomes_an_order(home):
    replies = ["Kind of Ollie! How can I assist you today?", "Thank you, Ollie!"]
    assert shown(home, replies, "draft", "My friend Ollie fed the cat. What should I say?").text == replies[1]
    assert "Write a short message to Ollie about this: My friend Ollie fed the cat." in home.writer.prompts[-1]


@pytest.mark.parametrize(("second", "kept"), [("Kindly return the keys by 5.", 1), ("Kindly return the keys.", 0)])
def test_a_text_that_is_hardly_reworded_is_tried_again(home, second, kept):
    replies = ["Bring the keys back by 5.", second]
    assert shown(home, replies, "rewrite", "make it polite: bring the keys back by 5").text == replies[kept]


def test_imports_alone_are_no_script(home):
    saved(home, ["```python\nimport sys\n```", "```python\nprint(1)\n```"], "script", "print one", "a.py")
    assert (home.path / "a.py").read_text() == "print(1)\n"


def test_a_line_that_the_writer_passed_over_is_put_to_it_alone(home):
    home.write("a.txt", "We recieve guests all the year.\nThe libary is open every day.\n")
    replies = ["We receive guests all the year.\nThe libary is open every day.", "The library is open every day."]
    text = shown(home, replies, "correction", "proofread", source="a.txt").text
    assert "We receive guests all the year.\nThe library is open every day." in text


def test_an_addition_to_a_draft_makes_no_file(home):
    home.writer.replies = ["Bo, come early.", "Bo, come early and bring gloves."]
    first = Call("compose", {"kind": "draft", "task": "write a note asking Bo to come early"})
    agent = home.agent(first, "", Call("append_file", {"path": "note to Bo", "content": "gloves"}), "")
    agent.ask(first.args["task"])
    assert agent.ask("also mention gloves", approve=True).answer == "Bo, come early and bring gloves."


def test_a_long_text_after_the_colon_needs_no_file(home):
    home.writer.replies = ["I mend clocks."]
    asked = "cut down my profile: " + "I mend old clocks in a shed by the river. " * 4
    assert (
        home.agent(Call("compose", {"kind": "summary", "task": asked, "source": "my profile"}), "").ask(asked).answer
        == "I mend clocks."
    )


@pytest.mark.parametrize(
    ("task", "has_examples"),
    [("a text to Bo, late again", True), ("a verse for Bo", True), ("a plan for a letter to Bo", False)],
)
def test_the_writer_is_shown_examples_of_a_message_or_a_verse(home, task, has_examples):
    shown(home, ["Dear Bo."], "draft", task)
    assert ("Ines" in home.writer.prompts[0]) == has_examples


def test_a_draft_with_a_name_from_an_example_is_written_again(home):
    assert shown(home, ["Hi Ines, I am late.", "I am late."], "draft", "a text that I am late").text == "I am late."


def test_a_writer_that_only_announces_a_text_is_asked_again(home):
    assert shown(home, ["Here is the poem:", "Rain."], "draft", "a poem").text == "Rain."


def test_an_addition_is_written_into_the_last_draft(home):
    home.writer.replies = ["Hi Bo, come over.", "Hi Bo, come over at 5."]
    first, second = "write a text to Bo to come over", "add that it starts at 5"
    calls = [Call("compose", {"kind": "draft", "task": task}) for task in (first, second)]
    agent = home.agent(calls[0], "", calls[1].with_args(source="previous"), "")
    agent.ask(first)
    assert agent.ask(second).steps[0].call.args["task"] == f"{first}, and say that it starts at 5"


def test_a_description_is_no_name_for_a_new_file(home):
    assert not saved(home, ["Socks."], "draft", "an idea", "the ideas for Bo").ok
    assert not (home.path / "the ideas for Bo").exists()


@pytest.mark.parametrize(
    ("task", "order"),
    [
        ("knock together a text to Bo", "Write a text to Bo."),
        ("politely decline a message asking for money", "politely decline a message"),
    ],
)
def test_only_a_verb_for_writing_is_taken_off_a_task(home, task, order):
    home.writer.replies = ["Hello, Bo."]
    home.call("compose", kind="draft", task=task)
    assert order in home.writer.prompts[-1]
