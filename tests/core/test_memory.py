import json
import os
import re
from datetime import date, datetime
from types import SimpleNamespace

import attrs
import pytest

from dma_core import Call, Calling, MemoryTier, Notice, Session, hookimpl
from dma_core.language.dates import find_period
from dma_core.language.statements import stated_facts
from dma_core.memory.working import TaskList

NOW = datetime(2025, 6, 12, 14, 30)  # A Thursday.


def logged(home):
    return "".join(path.read_text() for path in sorted(home.path.glob("brain/memories/*")))


def memory(home, **changes):
    return Session(home.settings(**changes), clock=lambda: NOW).memory


def slash(agent, name, text=""):
    return agent.session.plugins.commands[name].run(agent, text)


def notes(agent):
    return agent.session.conversation.turns[-1].messages[0].notes


def test_a_stated_fact_is_kept_once_with_a_notice(home):
    assert (
        "Remembered: I am allergic to penicillin"
        in home.agent("Good to know.").ask("I am allergic to penicillin.").answer
    )
    assert (
        "Already remembered"
        in home.agent(Call("remember", {"fact": "allergic to penicillin"})).ask("I'm allergic to penicillin").answer
    )
    assert re.findall(r"\[\d\d:\d\d\] \[fact.*", logged(home))[0].endswith("[fact:health] I am allergic to penicillin")
    assert logged(home).count("[fact") == 1


@pytest.mark.parametrize(
    ("request_", "facts"),
    [
        ("remember that the bins go out on Tuesday", ["the bins go out on Tuesday"]),
        ("my sister is called Ana, what should I get her?", ["my sister is called Ana"]),
        ("am I allergic to nuts?", []),
        ("do you remember my address?", []),
        ("my laptop is slow", []),
        ("My printer is jammed", []),
        ("my point of contact is Bea", ["my point of contact is Bea"]),
        ("my hunch is that Bea has the key", []),
        ("I have two files to merge", []),
        ("I love this song", []),
        ("I have two younger sisters", ["I have two younger sisters"]),
        ("no sorry, my desk number is 64", ["my desk number is 64"]),
        ("Translate this. I live in Paris.", []),
    ],
)
def test_only_lasting_statements_are_facts(request_, facts):
    assert stated_facts(request_) == facts


def test_a_models_guess_never_becomes_a_fact(home):
    done = home.agent(Call("remember", {"fact": "The user owns a yacht"})).ask("what is a spinnaker?")
    assert "Nothing was remembered" in done.answer
    assert "yacht" not in logged(home)


def test_a_fact_is_kept_in_the_users_words_without_their_lead_in(home):
    done = home.agent(Call("remember", {"fact": "rent is 498"})).ask("for future reference, the shop rent is 498")
    assert done.answer == "Remembered: the shop rent is 498"


@pytest.mark.parametrize("line", ["what am I allergic to?", "Forget that I am allergic to penicillin"])
def test_a_question_or_an_order_to_forget_is_never_kept_as_a_fact(home, line):
    done = home.agent(Call("remember", {"fact": "you are allergic to penicillin"})).ask(line)
    assert done.answer.startswith("Nothing was remembered")
    assert not memory(home).facts(5)


def test_the_log_has_the_request_and_receipts_but_no_answer(home):
    home.write("a.txt", "pin 9917")
    home.agent(Call("read_file", {"path": "a.txt"}), "The pin is 9917.").ask("read a.txt")
    home.agent(Call("trash", {"path": "a.txt"})).ask("bin a.txt")
    assert "[asked] bin a.txt => Moved ~/a.txt to the trash." in logged(home)
    assert "9917" not in logged(home)


def test_a_logged_question_does_not_answer_itself(home):
    for _ in range(2):
        agent = home.agent("Your blood type is O.")
        assert agent.ask("what is my blood type?").answer == "I don't know: nothing in memory says so."
        assert not notes(agent)


def test_recall_is_automatic_short_dated_and_silent_when_nothing_fits(home):
    home.write(
        "brain/memories/2025-01-05.txt",
        "".join(f"[09:00] locker {n} has the code 7{n}{n}1 and a long story\n" for n in range(40)),
    )
    agent = home.agent("Hm.", "Paris.")
    agent.ask("what is my locker code?")
    assert "(2025-01-05) locker" in notes(agent)
    assert len(notes(agent)) < 360
    agent.ask("name the capital of France")
    assert not notes(agent)


@pytest.mark.parametrize(
    ("old", "new", "question", "word"),
    [
        ("my wifi password is otter", "my wifi password is heron9", "what is my wifi password?", "heron9"),
        ("I live in Ghent", "I moved to Porto", "where do I live?", "Porto"),
    ],
)
def test_the_newer_of_two_facts_wins(home, old, new, question, word):
    home.write("brain/memories/2024-01-01.txt", f"[09:00] [fact] {old}\n")
    home.write("brain/memories/2025-01-01.txt", f"[09:00] [fact] {new}\n")
    assert word in memory(home).relevant(question)
    assert old not in memory(home).relevant(question)
    assert memory(home).remember(old).startswith("Remembered")
    assert old in memory(home).relevant(question)


@pytest.mark.parametrize(
    ("text", "first", "last"),
    [
        ("yesterday", "2025-06-11", "2025-06-11"),
        ("last Tuesday", "2025-06-10", "2025-06-10"),
        ("last Thursday", "2025-06-05", "2025-06-05"),
        ("in March", "2025-03-01", "2025-03-31"),
        ("in October", "2024-10-01", "2024-10-31"),
        ("last week", "2025-06-02", "2025-06-08"),
        ("on 3rd of May, 2021", "2021-05-03", "2021-05-03"),
        ("two months ago", "2025-04-01", "2025-04-30"),
    ],
)
def test_dates_are_understood(text, first, last):
    period = find_period(f"what happened {text}?", NOW.date())
    assert (period.first, period.last) == (date.fromisoformat(first), date.fromisoformat(last))


def test_a_question_about_a_day_gets_that_day(home):
    home.write("brain/memories/2025-06-10.txt", "[09:00] [task:completed] Fixed the gutter\n")
    home.write("brain/memories/2025-06-11.txt", "[09:00] [task:completed] Paid the vet\n")
    assert [entry.body for entry in memory(home).search("what did I do last Tuesday?")] == ["Fixed the gutter"]


@pytest.mark.model
def test_a_paraphrase_is_found_with_embeddings_only(home, model_cache):
    for fact in ("my physician is Dr Adeyemi", "the bins go out on Tuesday", "I drive a green Skoda"):
        memory(home).remember(fact)
    assert not memory(home).search("who is my doctor?")
    folders = attrs.evolve(home.settings().folders, cache=model_cache / "dma")
    store = Session(attrs.evolve(home.settings(embeddings=True), folders=folders)).memory
    assert "Adeyemi" in store.relevant("who is my doctor?")
    assert not store.relevant("how do volcanoes form?")


def test_files_and_memory_stand_in_for_each_other(home):
    home.write("Documents/boiler_warranty.pdf")
    memory(home).remember("the spare key is under the blue pot")
    assert "~/Documents/boiler_warranty.pdf" in home.call("recall", query="the boiler warranty").text
    assert "under the blue pot" in home.call("find_files", name="spare key").text
    assert "I don't know" in home.call("recall", query="zeppelin").text


def test_grep_takes_a_regular_expression_or_plain_text(home):
    home.write("brain/memories/2025-01-05.txt", "[09:00] I like c++ (a lot\n")
    home.write("brain/memories/2025-02-05.txt", "[09:00] I like tea\n")
    assert (
        home.call("grep_memories", pattern="like (tea|c)", file_pattern="2025-02*").text
        == "2025-02-05.txt: [09:00] I like tea"
    )
    assert "c++" in home.call("grep_memories", pattern="(a lot").text
    assert "No line" in home.call("grep_memories", pattern="coffee").text


def test_a_reference_resolves_and_follows_its_file(home):
    references = home.path / "brain/references.txt"
    home.write("scan_0042.txt", "net pay 2100")
    home.agent().ask("~/scan_0042.txt is my payslip")
    home.call("move", source="scan_0042.txt", target="Archive/")
    assert references.read_text() == "~/Archive/scan_0042.txt | my payslip\n"
    assert "2100" in home.call("read_file", path="my payslip").text
    home.call("trash", path="my payslip")
    assert not references.read_text()
    home.call("undo")
    assert "payslip" in references.read_text()


def test_an_item_is_crossed_off_only_by_its_result_and_the_rest_resumes(home):
    first = home.agent('[ ] make folder alpha\n[x] make folder beta\n{"tool": "make_folder", "path": "alpha"}')
    for event in (events := first.run("make alpha and beta")):
        if isinstance(event, Calling):
            assert "[ ] make folder alpha" in home.settings().working_memory.read_text()
        elif hasattr(event, "text"):
            events.close()
    second = home.agent(Call("make_folder", {"path": "beta"}))
    second.session.resume()
    assert slash(second, "mem") == "[x] make folder alpha\n[ ] make folder beta"
    list(slash(second, "resume"))
    assert "[ ] make folder beta" in second.model.prompts[0]
    assert "[ ]" not in slash(second, "mem")
    assert "[task:completed]" in logged(home)


def test_the_fixed_name_in_tmp_means_working_memory(home):
    assert home.call("write_file", path="/tmp/working_memory.txt", content="[ ] call Bo").ok
    assert home.settings().working_memory.read_text() == "[ ] call Bo"
    assert slash(home.agent(), "mem") == "[ ] call Bo"


def test_working_memory_drops_finished_items_first(home):
    tasks = TaskList(
        home.settings(), "[ ] first\n" + "".join(f"[x] finished item {n}\n" for n in range(400)) + "[ ] last"
    )
    tasks.save()
    text = home.settings().working_memory.read_bytes()
    assert 4000 < len(text) <= 4096
    assert text.startswith(b"[ ] first")
    assert text.endswith(b"399\n[ ] last\n")


def test_the_soul_grows_cites_the_log_and_keeps_hand_edits(home):
    soul, agent = home.path / "brain/soul.md", home.agent(*["Hm."] * 9, soul_every=2)
    agent.ask("my name is Ida")
    assert not soul.exists()
    assert Notice("Updated soul.md.") in list(agent.run("I love rye bread"))
    day, time = re.search(r"- my name is Ida \(log (\S+) (\S+)\)", soul.read_text()).groups()
    assert f"[{time}] [fact:identity] my name is Ida" in (home.path / f"brain/memories/{day}.txt").read_text()
    soul.write_text(re.sub(r"- I love rye.*", "- Answer in metric units", soul.read_text()))
    slash(agent, "learn", "I hate fennel")
    slash(agent, "commit")
    text = soul.read_text()
    assert "- Answer in metric units" in text
    assert "fennel" in text
    assert "rye" not in text
    agent.ask("hello")
    assert "The user has said: Answer in metric units; my name is Ida" in agent.model.prompts[-1]


def test_what_do_you_know_about_me_gets_the_facts(home):
    for fact in ("my name is Ida", "I love rye bread"):
        memory(home).remember(fact)
    answer = home.agent("You are a wonderful person.").ask("What do you know about me?").answer
    assert "Ida" in answer
    assert "rye" in answer
    assert "wonderful" not in answer


def test_the_commands_write_and_find(home):
    agent = home.agent("A quokka is a marsupial.")
    agent.ask("define quokka")
    assert "conversation: define quokka" in slash(agent, "search", "marsupial")
    slash(agent, "learn", "[garden] roses need\npruning")
    slash(agent, "task", "Filed taxes | refund due")
    slash(agent, "commit", "1")
    assert all(
        text in logged(home)
        for text in ("[fact:garden] roses need ⏎ pruning", "[task:completed] Filed taxes => refund due", "marsupial")
    )
    assert "1 asked, 1 conversation, 1 fact, 1 task" in slash(agent, "stats")
    assert "1 fact, 1 task" in slash(agent, "soul")


def test_incognito_stores_nothing(home, dma, scripted_ollama):
    scripted_ollama('{"tool": "remember", "fact": "my pin is 9917"}')
    before = {path for path in home.path.rglob("*") if path.is_file()}
    assert "incognito" in dma("--incognito", input="remember that my pin is 9917\n/learn x y\n/commit\n").stdout
    assert {path for path in home.path.rglob("*") if path.is_file()} == before


def test_a_hand_made_brain_works_as_it_is(home, dma):
    day = home.write(
        "brain/memories/2024-03-09.txt",
        "\ufeff[9:05] alpha note\r\n- 2:30 pm - beta note\r\n[14.45] gamma note\r\ndelta note",
    )
    before = day.read_bytes()
    found = json.loads(dma("memory", "search", "--json", "note").stdout)
    assert sorted((entry["text"], entry["time"]) for entry in found) == [
        ("alpha note", "09:05"),
        ("beta note", "14:30"),
        ("delta note", ""),
        ("gamma note", "14:45"),
    ]
    assert {(entry["date"], entry["source"]) for entry in found} == {("2024-03-09", "~/brain/memories/2024-03-09.txt")}
    Session(home.settings(), clock=lambda: datetime(2024, 3, 9, 20)).memory.add("more", "note")
    assert day.read_bytes() == before + b"\n[20:00] [note] more\n"


def test_the_index_follows_edits_and_rebuilds_itself(home):
    store, day = memory(home), home.write("brain/memories/2024-03-09.txt", "[09:00] the code is aaaa\n")
    assert store.search("aaaa")
    status = day.stat()
    day.write_text("[09:00] the code is bbbb\n")
    os.utime(day, ns=(status.st_atime_ns, status.st_mtime_ns))  # As a sync tool leaves it.
    assert store.search("bbbb")
    assert not store.search("aaaa")
    for damage in (b"junk" * 2000, store.index.path.read_bytes()[:5000]):
        store.index.path.write_bytes(damage)
        assert memory(home).search("bbbb")
    day.unlink()
    assert not memory(home).search("bbbb")


def test_automatic_recall_in_a_large_memory_hears_of_a_hand_edit_without_scanning(home, monkeypatch):
    days = [home.write(f"brain/memories/{year}-01-01.txt", "tea") for year in range(1900, 2020)]
    store = memory(home)
    store.search("tea"), store.search("tea")
    with monkeypatch.context() as patch:
        patch.setattr("dma_core.memory.intake.tier_files", None)
        assert store.relevant("tea")
    days[3].write_text("zeppelin")
    assert "zeppelin" in store.relevant("zeppelin")


@pytest.mark.parametrize("query", ["what's", "wi-fi", "AND", '"', "NEAR(a b)", "*", "", "col:on", "\0"])
def test_a_query_is_never_read_as_search_syntax(home, query):
    memory(home).remember("the router is grey")
    assert memory(home).search(f"{query} router")[0].body == "the router is grey"


def test_a_plugin_adds_a_tier(home):
    tier = MemoryTier("recipes", lambda settings: settings.brain / "recipes/*.md")
    plugin = SimpleNamespace(dma_memory_tiers=hookimpl(lambda: [tier]))
    file = home.write("brain/recipes/soup.md", "borscht needs beetroot\nstock needs bones\n")
    assert "beetroot" in home.call("recall", plugin=plugin, query="borscht").text
    assert home.call("forget", plugin=plugin, approve=True, query="borscht").ok
    assert file.read_text() == "stock needs bones\n"


def test_a_tier_that_cannot_be_read_is_named_and_stops_no_other(home):
    tier = MemoryTier("contacts", lambda settings: settings.brain / "contacts.json", json.loads)
    home.write("brain/contacts.json", "{")
    memory(home).remember("I like tea")
    agent = home.agent(plugin=SimpleNamespace(dma_memory_tiers=hookimpl(lambda: [tier])))
    assert "contacts.json is left out" in next(agent.run("what do I like?")).text
    assert agent.session.memory.search("tea")


@pytest.mark.parametrize(
    ("first", "second"), [("my offset is 5", "my offset is -5"), ("my password is Hunter2", "my password is hunter2")]
)
def test_a_correction_is_no_duplicate(home, first, second):
    assert [memory(home).remember(fact)[:10] for fact in (first, second)] == ["Remembered"] * 2


def test_facts_that_can_both_hold_are_both_recalled(home):
    for fact in ("My daughter is Emma", "My daughter is Sofia"):
        memory(home).remember(fact)
    assert len(memory(home).recall("who is my daughter?")) == 2
