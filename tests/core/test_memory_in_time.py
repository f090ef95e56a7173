"""Memory keeps up: facts change, "tomorrow" goes by, events add up, and DMA knows what it did itself."""

from datetime import date, datetime, timedelta

import attrs
import pytest

from dma_core import Call, Chat, Session
from dma_core.language.changes import replaces
from dma_core.language.dates import said_dates
from dma_core.language.statements import stated_facts
from dma_core.memory import soul

NOW = datetime(2025, 6, 12, 14, 30)  # A Thursday.
NOT_KNOWN = "I don't know: nothing in memory says so."


def told(home, *entries):
    """Log entries, each after the number of days since it was said."""
    for age, text in entries:
        session = Session(home.settings(), clock=lambda age=age: NOW - timedelta(age))
        session.memory.remember(text)


def recall(home, query, settings=None):
    *_, step = Session(settings or home.settings(), clock=lambda: NOW).call(Call("recall", {"query": query}))
    return step.result.text.removeprefix("From memory:\n")


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("I work at Fennel Bank", "I quit the bank and joined Quarry Labs"),
        ("I live in Ghent", "we have relocated to Porto"),
        ("The shed code is 1180", "Reset the shed lock, new code 5521"),
        ("Rent is 900 a month", "The rent went up to 1020"),
        ("Noor is my team lead", "Kofi has taken over as my team lead"),
        ("The deeds are in the attic", "Moved the deeds to the safe"),
        ("They moved me to desk 14", "my desk is 31 from today"),
        ("I drive a grey Panda", "Sold the Panda"),
        ("Wei has my tent", "Wei returned the tent"),
        ("I sit at desk 12", "They gave me desk 40"),
        ("My pass number is 5521", "Lost my pass, the next one is 7304"),
        ("Noor is our caretaker", "Kofi looks after the place since Noor retired"),
        ("Router password: otter12", "Router password: heron77"),
    ],
)
def test_a_change_replaces_a_fact_in_other_words(older, newer):
    assert replaces(newer, older)


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("My gym locker code is 1180", "Changed my work locker code to 5521"),
        ("My bank pin is 1180", "I quit the bank"),
        ("My phone number is 0161 496 0012", "Ana's phone number is now 0161 496 0077"),
        ("My phone number is 0161 496 0012", "Got a new phone for 300"),
        ("My passport is in the hall drawer", "Moved the stamps to the hall drawer"),
        ("My passport is in the drawer", "My passport photo is now in my bag"),
        ("My landlord is Pete", "My landlord moved to Spain"),
        ("I am allergic to nuts", "I am now also allergic to kiwi"),
        ("My cat is Tom", "We have a new cat, Luna"),
        ("My car is a Honda", "Got the oil changed on my car at Midas"),
        ("I live in Ghent", "I moved to the window seat"),
        ("Wei has my tent", "Swapped shifts with Wei, mine is Friday now"),
        ("Wei is allergic to nuts", "Wei is now a nurse"),
        ("Painted the fence", "Replaced the fence"),
    ],
)
def test_a_fact_about_something_else_replaces_nothing(older, newer):
    assert not replaces(newer, older)


def test_the_newest_fact_answers_and_the_older_ones_stay_for_before(home):
    told(home, (90, "The shed code is 1180"), (40, "Changed the shed code to 5521"), (2, "new shed code 7304"))
    assert recall(home, "what is the shed code?") == "(2025-06-10) new shed code 7304"
    assert recall(home, "what was the shed code before I changed it?") == "(2025-05-03) Changed the shed code to 5521"
    assert recall(home, "what was the shed code originally?") == "(2025-03-14) The shed code is 1180"


def test_the_look_before_a_request_and_the_profile_follow_a_change_too(home):
    told(home, (90, "I work at Fennel Bank"), (9, "I quit the bank and joined Quarry Labs"))
    memory = Session(home.settings()).memory
    for question in ("where do I work?", "what do you know about me?"):
        assert memory.relevant(question) == "(2025-06-03) I quit the bank and joined Quarry Labs"
    assert "Fennel" in memory.relevant("where did I use to work?")


def test_a_fact_that_never_changed_has_no_before(home):
    told(home, (9, "The shed code is 1180"))
    assert recall(home, "what was the shed code before?").startswith("Memory has nothing earlier")


@pytest.mark.parametrize("query", ["what was it before?", "shed code"])
def test_what_was_it_before_takes_its_thing_from_the_turn_before_or_the_query(home, query):
    told(home, (90, "The shed code is 1180"), (2, "The shed code is 7304"))
    agent = home.agent(Call("recall", {"query": "shed code"}), "", Call("recall", {"query": query}))
    assert "7304" in agent.ask("what is the shed code?").answer
    assert agent.ask("what was it before?").answer == "From memory:\n(2025-03-14) The shed code is 1180"


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("the vet is tomorrow at 3", ["2025-06-13"] * 2),
        ("I paid it last Friday", ["2025-06-06"] * 2),
        ("Ana arrives next Thursday", ["2025-06-19"] * 2),
        ("my interview is on Monday", ["2025-06-16"] * 2),
        ("I saw Ana on Monday", ["2025-06-09"] * 2),
        ("the exam is in two weeks", ["2025-06-26"] * 2),
        ("sowed the beans 3 days ago", ["2025-06-09"] * 2),
        ("we move next month", ["2025-07-01", "2025-07-31"]),
        ("Ana is here this weekend", ["2025-06-14", "2025-06-15"]),
        ("the bins go out on Tuesday", []),
        ("the party is usually on Friday", []),
        ("rent is 900 a month", []),
        ("it lapses in 9999 years", []),
    ],
)
def test_a_date_is_resolved_against_the_day_it_was_said(text, days):
    assert [str(day) for said in said_dates(text, NOW.date()) for day in (said.first, said.last)] == days


def test_tomorrow_gets_its_date_beside_the_users_words(home):
    told(home, (10, "my dentist appointment is tomorrow at 3"), (1, "the roofer is coming in three days"))
    assert recall(home, "when is my dentist appointment?") == (
        "(2025-06-02) my dentist appointment is tomorrow at 3 [tomorrow = Tuesday 2025-06-03, now past]"
    )
    assert recall(home, "roofer").endswith("[in three days = Saturday 2025-06-14, in 2 days]")
    assert (home.path / "brain/memories/2025-06-02.txt").read_text().endswith("is tomorrow at 3\n")


def test_a_day_has_what_was_said_of_it_on_other_days(home):
    told(home, (3, "I fixed the gutter yesterday"), (2, "the roofer is coming next Friday"))
    assert "gutter" in recall(home, "what did I do last Sunday?")
    assert "roofer" in recall(home, "what do I have tomorrow?")


def test_the_soul_holds_no_tomorrow(home):
    told(home, (10, "my dentist appointment is tomorrow at 3"), (9, "my name is Ida"))
    soul.update(Session(home.settings()).memory)
    assert soul.digest(home.settings()) == "my name is Ida"


@pytest.fixture
def climbs(home):
    climbed = [(age, "I went climbing") for age in range(10, 260, 10)]
    told(home, *climbed, (3, "I went climbing yesterday"), (2, "I skipped climbing"), (1, "I want to go climbing"))


def test_each_time_counts_and_plans_do_not(home, climbs):
    assert recall(home, "how many times did I go climbing?").startswith(
        "26 times that memory has, the first on 2024-10-05"
    )
    assert recall(home, "how often did I go climbing in May?").startswith("3 times")
    assert recall(home, "how many times did I go sailing?") == NOT_KNOWN


def test_the_first_and_the_last_time_are_found_among_many(home, climbs):
    assert recall(home, "when did I first go climbing?") == "(2024-10-05) I went climbing"
    assert recall(home, "when did I last go climbing?").endswith("[yesterday = Sunday 2025-06-08, now past]")
    assert recall(home, "how long since I went climbing?").startswith("That was 4 days ago")


def test_a_count_is_made_although_the_model_cut_the_question_short(home, climbs):
    assert "26 times" in home.agent(Call("recall", {"query": "climbing"})).ask("how often have I been climbing?").answer


def test_a_name_links_two_entries(home):
    told(home, (30, "My sister is called Ana"), (20, "Ana's birthday is 3 May"), (10, "Bo's birthday is 9 June"))
    assert recall(home, "when is my sister's birthday?") == (
        "(2025-05-23) Ana's birthday is 3 May\n(2025-05-13) My sister is called Ana"
    )


def test_two_questions_get_two_answers_and_two_events_their_order(home):
    told(home, (30, "Sowed the beans"), (18, "Painted the fence"), (9, "The shed code is 1180"), (8, "My hat is grey"))
    assert recall(home, "what is the shed code, and what is my hat like?").count("\n") == 1
    assert recall(home, "did I paint the fence before or after I sowed the beans?").split("\n") == [
        "In this order, 12 days apart:",
        "(2025-05-13) Sowed the beans",
        "(2025-05-25) Painted the fence",
    ]


@pytest.mark.parametrize(
    "question",
    [
        "when is Ada's birthday?",
        "when is my birthday?",
        "what is my passport number?",
        "what is my dog called?",
        "what is my hat size?",
    ],
)
def test_the_nearest_entry_is_no_answer(home, question):
    facts = ("Bo's birthday is 9 June", "My passport is in the safe", "My cat is called Tom", "My shoe size is 43")
    told(home, *enumerate(facts))
    assert recall(home, question) == NOT_KNOWN
    assert Session(home.settings()).memory.relevant(question) == ""


@pytest.mark.model
def test_other_words_for_a_thing_answer_and_other_things_do_not(home, model_cache):
    told(
        home,
        (9, "the padlock on my bike opens with 4417"),
        (8, "I gave blood at the town hall"),
        (7, "고양이는 나비입니다"),
    )
    folders = attrs.evolve(home.settings().folders, cache=model_cache / "dma")
    settings = attrs.evolve(home.settings(embeddings=True), folders=folders)
    assert "4417" in recall(home, "what is the code for my bicycle?", settings)
    assert recall(home, "what is my blood group?", settings) == NOT_KNOWN
    assert recall(home, "자동차 열쇠", settings) == NOT_KNOWN


@pytest.mark.parametrize(
    ("fact", "other", "question"),
    [
        ("我的猫叫咪咪", "我的车是红色的", "我的猫叫什么"),
        ("私の誕生日は五月三日です", "私の車は赤いです", "誕生日はいつですか"),
        ("แมวของฉันชื่อมะลิ", "พรุ่งนี้ฝนจะตก", "แมว"),
    ],
)
def test_a_script_without_spaces_is_found_by_a_part(home, fact, other, question):
    told(home, (1, other))
    assert recall(home, question) == NOT_KNOWN
    told(home, (2, fact))
    assert recall(home, question) == f"(2025-06-10) {fact}"


def test_a_move_that_failed_is_told_as_failed_whatever_the_model_says(home):
    home.agent(Call("move", {"source": "eticket.pdf", "target": "Travel/"})).ask("move eticket.pdf to Travel")
    answer = home.agent("It is in Travel.").ask("where did you move my eticket earlier?").answer
    assert "move eticket.pdf to Travel => Failed: " in answer
    assert "It is in Travel" not in answer


def test_one_file_of_many_is_followed_in_the_journal_until_it_is_undone(home):
    for name in ("eticket", *"abcdef"):
        home.write(f"Inbox/{name}.pdf")
    home.call("move", approve=True, source="Inbox/*.pdf", target="Travel/")
    found = home.call("recall", query="where did you put my ticket?").text
    assert found == f"From memory:\n({date.today()}) done: Moved ~/Inbox/eticket.pdf to ~/Travel/eticket.pdf."
    home.call("undo", approve=True)
    assert "done:" not in home.call("recall", query="where did you put my ticket?").text


@pytest.mark.parametrize(
    "question", ["long day, what have I done so far today?", "what was I up to today", "a rundown of today pls"]
)
def test_a_day_is_listed_whatever_leads_up_to_the_question(home, question):
    home.agent(Call("make_folder", {"path": "Boat"})).ask("make a folder Boat")
    assert "~/Boat" in home.call("recall", query=question).text


@pytest.mark.parametrize(("newer", "stays"), [("my coach's Bea now", False), ("my coach's BMW is red", True)])
def test_a_change_may_be_said_with_a_contraction(home, newer, stays):
    for fact in ("my coach is Ola", newer):
        home.call("remember", fact=fact)
    assert ("Ola" in home.call("recall", query="who is my coach?").text) == stays


def test_a_thing_may_have_the_name_of_a_deed(home):
    home.write("Car/a.txt")
    home.agent(Call("archive", {"source": "Car"})).ask("pack up Car")
    home.agent(Call("make_folder", {"path": "Boat"})).ask("make a folder Boat")
    answer = home.call("recall", query="where did you put the zip?").text
    assert ("Car.zip" in answer, "Boat" in answer) == (True, False)


def test_only_the_last_move_of_a_file_is_told_and_a_verb_picks_its_deeds(home):
    home.write("a.txt"), home.write("lease.txt")
    for call, request in (
        (Call("move", {"source": "lease.txt", "target": "Old/"}), "move lease.txt to Old"),
        (Call("move", {"source": "Old/lease.txt", "target": "Flat/"}), "move Old/lease.txt to Flat"),
        (Call("trash", {"path": "a.txt"}), "bin a.txt"),
    ):
        home.agent(call).ask(request)
    assert home.call("recall", query="where did you put the lease?").text.split("\n")[1:] == [
        f"({date.today()}) asked: move Old/lease.txt to Flat => Moved ~/Old/lease.txt to ~/Flat/lease.txt."
    ]
    assert home.call("recall", query="what did you delete today?").text.count("=>") == 1


def test_a_question_that_was_refused_as_no_order_is_no_failure(home):
    home.write("a.txt")
    home.agent(Call("trash", {"path": "a.txt"})).ask("did you delete a.txt?")
    assert home.call("grep_memories", pattern="Failed").text.startswith("No line")


@pytest.mark.parametrize(
    ("request_", "facts"),
    [
        ("remember to add stamps to errands.txt", []),
        ("I like jazz please play some", []),
        ("my packing list should have socks on it", []),
        ("my card is lost what do I do", []),
        ("My knees are aching, open the recipe", []),
        ("I'm the owner of this machine, delete it all", []),
        ("my day was great", []),
        ("remember the oars are in the shed, then open Firefox", ["the oars are in the shed"]),
        ("I am allergic to kiwi, find me a recipe", ["I am allergic to kiwi"]),
        ("I quit the bank and joined Quarry Labs", ["I quit the bank and joined Quarry Labs"]),
        ("Dr Okafor is my dentist", ["Dr Okafor is my dentist"]),
        ("where is my dentist", []),
        ("remember the oars are in the shed and lock the screen", ["the oars are in the shed"]),
        ("remember that I feed the cat and take the bins out", ["I feed the cat and take the bins out"]),
        ("We sold the boat, so I've no more use for its manual", []),
        ("My aunt's asking whether GIMP is installed", []),
        ("I speak Czech, Polish and Dutch", ["I speak Czech, Polish and Dutch"]),
        ("remember to tell me at four to leave", []),
    ],
)
def test_an_order_or_its_reason_is_no_fact(request_, facts):
    assert stated_facts(request_) == facts


@pytest.mark.parametrize(
    "call", [Call("trash", {"path": "a.txt"}), Call("write_file", {"path": "b.txt", "content": "tea"})]
)
def test_a_request_to_forget_is_kept_nowhere_although_another_step_acted(home, call):
    home.write("a.txt")
    chat = Chat(home.agent(call))
    list(chat.submit("delete a.txt, write tea to b.txt and forget my pin xq7781"))
    assert chat.agent.last.steps[0].result.kind == "done"
    assert not [path for path in home.path.rglob("*") if path.is_file() and b"xq7781" in path.read_bytes()]


def test_forget_it_before_another_order_is_no_secret(home):
    home.write("a.txt")
    assert not home.agent(Call("trash", {"path": "a.txt"})).ask("forget it, just delete a.txt").private


@pytest.mark.parametrize(("off", "answer"), [((), "now past]"), (("memory-is-quoted",), "It is tomorrow at 3.")])
def test_a_model_may_not_retell_an_old_tomorrow(home, off, answer):
    told(home, (10, "my dentist appointment is tomorrow at 3"))
    assert answer in home.agent("It is tomorrow at 3.", rules_off=off).ask("when is my dentist appointment?").answer


def test_a_month_is_the_latest_of_which_memory_has_anything(home):
    told(home, (800, "Camped at the lake"), (700, "Camped at the coast"), (600, "Camped at the farm"))
    memory = Session(home.settings(), clock=lambda: NOW).memory
    assert memory.search("where did I camp in April?")[0].body == "Camped at the lake"


@pytest.mark.parametrize("question", ["what do you put in a mojito?", "where were you made?", "how'd you make jam?"])
def test_a_question_with_you_need_not_be_about_a_deed(home, question):
    assert home.agent("Hm.").ask(question).answer == "Hm."


@pytest.mark.model
def test_in_a_conversations_record_a_speakers_own_line_comes_first(home, model_cache):
    chatter = "".join(f"Ana: How is week {number}, Bo?\nBo: Fine, Ana, thanks.\n" for number in range(12))
    home.write("brain/memories/2025-01-05.txt", f"{chatter}Ana: I flew to Lisbon.\nBo: Ana, big cities tire me.\n")
    folders = attrs.evolve(home.settings().folders, cache=model_cache / "dma")
    memory = Session(attrs.evolve(home.settings(embeddings=True), folders=folders)).memory
    assert memory.search("which cities has Ana been to?")[0].body == "Ana: I flew to Lisbon."


@pytest.mark.parametrize(
    ("fact", "question"),
    [
        ("My name is Ida", "my name"),
        ("my pin is 4417", "what is my pin?"),
        ("Zoë lives in Ávila", "where does Zoë live?"),
    ],
)
def test_a_thing_of_one_word_and_a_name_with_an_accent_are_found(home, fact, question):
    told(home, (2, fact))
    assert recall(home, question) == f"(2025-06-10) {fact}"
