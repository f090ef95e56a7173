"""Questions on documents, and files by description."""

import os
from datetime import date, timedelta

import attrs
import pytest

import sample_files
from dma_core import Agent, Call, Session
from dma_core.files import Reader
from dma_core.testing import ScriptedModel
from dma_tools_docs.documents import store, updating
from dma_tools_docs.documents.dating import day_of
from dma_tools_docs.documents.questions import question_of
from dma_tools_docs.documents.sentences import passages

LEASE = "Tenancy agreement\nThe monthly rent is £815. The deposit is £940.\nNo animals may be kept."
BILL = "Voltmere Energy\nElectricity bill\nBill date: {}\nAmount to pay: £{}"


@pytest.fixture
def papers(home):
    home.write("Documents/scan_0107.txt", LEASE)
    home.write("Documents/um.txt", "Boiler manual\nKeep the pressure at 1.5 bar.")
    # The files' own times are the other way round.
    for age, (name, day, amount) in enumerate(
        [("x", "6 May 2021", 41), ("z", "6 July 2021", 58), ("y", "6 August 2021", 74)]
    ):
        os.utime(home.write(f"Documents/{name}.txt", BILL.format(day, amount)), (1.7e9 - age * 1e6,) * 2)
    return home


def ask(home, question, **args):
    return home.call("search_documents", question=question, **args)


def test_the_answer_is_the_sentence_and_its_file(papers):
    assert ask(papers, "how much is my deposit?").text == "From ~/Documents/scan_0107.txt:\nThe deposit is £940."


@pytest.mark.parametrize("path", ["", "Documents"])
def test_what_no_sentence_holds_is_not_said(papers, path):
    result = ask(papers, "what is the landlord's phone number?", path=path)
    assert (result.cause, "it does not say" in result.text) == ("missing", True)


@pytest.mark.parametrize("path", ["scan_0107.txt", "the tenancy agreement"])
def test_a_named_file_with_no_answer_is_shown_only_if_it_is_short(papers, path):
    assert LEASE in ask(papers, "what is the landlord's phone number?", path=path).text
    papers.write("Documents/scan_0107.txt", LEASE + "\nThe stairs are to be kept clear at all times." * 30)
    assert "it does not say" in ask(papers, "what is the landlord's phone number?", path=path).text


@pytest.mark.parametrize(
    ("when", "amount"), [("", 74), (" in July", 58), (" from May 2021", 41), (" in May", 41), (", the oldest one", 41)]
)
def test_of_several_bills_the_latest_answers_unless_another_is_asked_for(papers, when, amount):
    assert ask(papers, f"what is the amount to pay on the electricity bill{when}").text.endswith(f"£{amount}")


def test_another_months_bill_does_not_answer_for_one_that_is_missing(papers):
    assert ask(papers, "what is the amount to pay on the electricity bill in March").cause == "missing"


def test_a_bill_that_was_filed_does_not_hide_a_later_one_that_was_not(home):
    statement = "Voltmere Gas\nStatement date: {}\nTotal due: £{}"
    home.write("Bills/a.txt", statement.format("6 May 2021", 41))
    home.write("Downloads/b.txt", statement.format("6 July 2021", 58))
    assert ask(home, "what is the total due on my last gas bill").text.endswith("£58")
    assert [path.name for path in home.call("find_files", name="the gas bill").listed] == ["b.txt", "a.txt"]


@pytest.mark.parametrize("question", ["how much was my last gas bill", "what did the gas cost in May 2021?"])
def test_a_table_without_money_does_not_say_what_something_cost(home, question):
    home.write("readings.csv", "date,gas,electric\n2021-04-01,7880,30601\n2021-05-01,7921,30790\n")
    home.write("a.txt", "Voltmere\nDate: 6 May 2021\nYour gas bill has a total cost of £41.")
    assert ask(home, question).text == "From ~/a.txt:\nYour gas bill has a total cost of £41."
    assert "7,921" in ask(home, "how much was the last gas reading").text
    home.write("utilities.csv", "date,gas,electric\n2021-04-01,38.20,51.00\n2021-05-01,41.35,49.10\n")
    assert "41.35" in ask(home, question).text


def test_a_bill_answers_before_one_payment_in_a_statement(home):
    home.write("march.csv", "Date,Description,Amount\n2021-03-02,Lidl,-32.10\n2021-03-04,Voltmere Gas,-97.00\n")
    home.write("a.txt", "Voltmere\nDate: 6 May 2021\nYour gas bill comes to £41.")
    assert ask(home, "how much was my last gas bill").text.startswith("From ~/a.txt:\nYour gas bill comes to £41.")


def test_what_is_not_covered_is_said_once(papers, monkeypatch):
    papers.write("broken.pdf", b"%PDF-1.4\n\0")
    monkeypatch.setattr(updating.Coverage, "unread", 3)
    text = ask(papers, "who is the letting agent?", path="my dental records").text
    assert (text.count("Not yet read: 3 files."), text.count("1 file could not be read.")) == (1, 1)


def test_a_path_keeps_the_search_to_a_file_or_a_folder(papers):
    papers.write("Old/flat.txt", "The deposit is £300.")
    papers.write(".attic/flat.txt", "The deposit is £120.")
    for path, amount in [("Old", 300), ("Old/flat.txt", 300), ("~/.attic", 120), ("the tenancy agreement", 940)]:
        assert f"£{amount}" in ask(papers, "how much is the deposit?", path=path).text
    assert ask(papers, "how much is the deposit?", path="gone.pdf").text == "gone.pdf was not found."


def test_recall_answers_from_documents_and_search_documents_from_memory(papers):
    papers.call("remember", fact="the spare key is under the blue pot")
    papers.write("broken.pdf", b"%PDF-1.4\n\0")
    assert papers.call("recall", query="spare key").text.endswith("blue pot")
    assert "£940" in papers.call("recall", query="deposit").text
    assert "blue pot" in ask(papers, "where is the spare key?").text


@pytest.mark.parametrize(
    ("name", "content", "foreign"),
    [
        ("Documents/a.pdf", sample_files.pdf("The gate code is 4471."), False),
        ("Documents/a.xlsx", sample_files.xlsx({"Codes": [["Gate code", 4471], ["Shed", 12]]}), False),
        ("Downloads/a.txt", "The gate code is 4471.", True),
        ("Documents/a.eml", "From: a@b.example\nSubject: Hello\n\nThe gate code is 4471.\n", True),
    ],
    ids=["pdf", "xlsx", "download", "mail"],
)
def test_every_format_answers_and_mail_and_downloads_stay_foreign(home, name, content, foreign):
    home.write(name, content)
    for result in (
        ask(home, "the gate code?"),
        ask(home, "the gate code?", path=name),
        home.call("recall", query="gate code"),
    ):
        assert ("4471" in result.text, result.foreign) == (True, foreign)


@pytest.mark.parametrize(
    "question", ['deposit" OR NEAR(a b) *', "name: deposit^ -", "deposit\0 \udc80", "deposit " * 9000]
)
def test_a_question_is_only_ever_text(papers, question):
    assert ask(papers, question).ok
    assert "£940" in ask(papers, "the deposit?").text


def test_a_slip_of_the_keys_and_a_script_without_spaces_are_found(papers):
    papers.write("契約.txt", "家賃は毎月八万円です。敷金は十万円です。")
    assert "1.5 bar" in ask(papers, "what presure for the boiler?").text
    assert "家賃は毎月八万円です。" in ask(papers, "家賃は毎月").text


def test_a_file_in_another_language_is_not_declared_silent(home):
    home.write("piso.txt", "El contrato de alquiler del piso.\nLa fianza es de 1370 euros.")
    text = ask(home, "how much is the deposit?", path="piso.txt").text
    assert "1370" in text
    assert "not in English" in text


def test_a_sentence_is_quoted_with_the_one_that_it_leans_on(home):
    home.write("a.txt", "The hall is cold. Ask Prof. Rao by Sept. 4. She keeps the archive key. Bring a coat.")
    assert ask(home, "who keeps the archive key?").text.endswith(
        ":\nAsk Prof. Rao by Sept. 4.\nShe keeps the archive key."
    )


def test_a_few_words_above_a_sentence_are_its_heading(home):
    home.write("a.txt", "Combi 30i\nSystem pressure\nKeep the needle at 1.5 bar.\nCleaning\nWipe it with a cloth.")
    assert ask(home, "what should the system pressure be?").text == "From ~/a.txt:\nKeep the needle at 1.5 bar."


def test_last_month_picks_the_file_and_need_not_stand_in_it(home):
    today = home.agent().session.context().now.date()
    for day, amount in [(today, 2104), (today.replace(day=1) - timedelta(1), 2088)]:
        home.write(f"p{amount}.txt", f"Pay advice\nPay date: {day}\nNet pay £{amount}")
    assert ask(home, "what was my net pay last month?").text.endswith("£2088")


def test_a_sentence_that_a_page_broke_is_quoted_whole():
    text = "2. Payments\nThe Tenant shall pay Dr. Rao £815 per calendar month, on the\nfirst day. No. 4 is excluded."
    text += "\nFee: £3\nask the agent about the spare keys for the side gate\nbuy a doormat"
    assert [sentence.text for passage in passages(text) for sentence in passage.sentences] == [
        "2. Payments",
        "The Tenant shall pay Dr. Rao £815 per calendar month, on the first day.",
        "No. 4 is excluded.",
        "Fee: £3",
        "ask the agent about the spare keys for the side gate",
        "buy a doormat",
    ]


@pytest.mark.parametrize(
    ("name", "text", "locale", "day"),
    [
        ("pay_2024-03", "Paid 1 January 2020", "", date(2024, 3, 1)),
        ("a", "Born 2 May 1980. Seen on March 4, 2023.", "", date(2023, 3, 4)),
        ("a", "Due 9 June 2023\nInvoice date: 03/04/2023", "en_GB", date(2023, 4, 3)),
        ("a", "Invoice date: 03/04/2023", "en_US.UTF-8", date(2023, 3, 4)),
        ("a", "On 03/04/2023, due 03/25/2023", "", date(2023, 3, 4)),
        ("bill march", "31/02/2023", "", date(2025, 3, 1)),
        ("scan_0107", "No date.", "", date(2025, 6, 7)),
    ],
)
def test_a_document_is_dated_by_its_name_its_text_or_its_time(name, text, locale, day):
    assert day_of(name, text, date(2025, 6, 7), locale) == day


@pytest.mark.parametrize(
    ("description", "name"),
    [
        ("the boiler manual", "um.txt"),
        ("my lease", "scan_0107.txt"),
        ("the newest electricity bill", "y.txt"),
        ("my oldest electricity bill", "x.txt"),
        ("the July electricity bill", "z.txt"),
        ("Documents/the boiler manual", "um.txt"),
    ],
)
def test_a_description_reads_its_clear_winner(papers, description, name):
    assert papers.call("read_file", path=description).text.startswith(f"~/Documents/{name}:")


def test_a_series_is_a_numbered_choice_with_the_newest_first(papers):
    result = papers.call("trash", approve=True, path="the electricity bill")
    assert [choice.label[-5:] for choice in result.choices] == ["y.txt", "z.txt", "x.txt"]


@pytest.mark.parametrize(
    "description", ["the old ones", "my dental records", "the December electricity bill", "the junk"]
)
def test_a_description_that_fits_nothing_changes_nothing(papers, description):
    assert not papers.call("trash", approve=True, path=description).ok
    assert len(list((papers.path / "Documents").iterdir())) == 5


def test_a_described_file_is_shown_before_it_is_changed(papers):
    assert papers.call("move", source="the boiler manual", target="Old/").kind == "cancelled"
    assert "~/Documents/um.txt" in papers.approvals[0].summary


def test_files_without_text_are_described_by_name_type_and_time(home):
    for age, name in enumerate(["b.mp4", "a.mp4", "Screenshot 2021-02-03.png", "Screenshot 2021-04-01.png"]):
        os.utime(home.write(f"Desktop/{name}", b"\0\1\2"), (1.7e9 - age * 1e6,) * 2)
    home.write("Downloads/tool.deb", b"\0\1\2")
    assert "tool.deb" in home.call("read_file", path="my latest download").text
    assert "b.mp4" in home.call("read_file", path="the newest video").text
    assert "2021-04-01" in home.call("read_file", path="my latest screenshot").text


@pytest.mark.parametrize("path", ["boiler_manual.pdf", "~/Manuals/boiler manual"])
def test_a_name_or_a_folder_that_the_model_made_up_is_taken_as_a_description(papers, path):
    done = papers.agent(Call("read_file", {"path": path})).ask("show me the boiler manual")
    assert "1.5 bar" in done.steps[0].result.text


@pytest.fixture
def by_meaning(papers, model_cache):
    folders = attrs.evolve(papers.settings().folders, cache=model_cache / "dma")
    with Session(attrs.evolve(papers.settings(embeddings=True), folders=folders)) as session:
        yield session


@pytest.mark.model
def test_the_reranker_agrees_with_its_original(by_meaning):
    # The scores that its makers publish for this pair are 8.61 and -4.32.
    texts = [
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 square kilometers.",
        "Berlin is well known for its museums.",
    ]
    scores = by_meaning.context().meaning.relevance("How many people live in Berlin?", texts)
    assert scores == pytest.approx([8.61, -4.32], abs=0.5)


@pytest.mark.model
def test_gists_agree_with_their_original_however_many_are_made_at_once(by_meaning):
    meaning = by_meaning.context().meaning
    texts = ["my job contract", "Statement of the main terms of employment. " * 9, "A loaf needs flour and salt."]
    first, *others = meaning.gists(texts)
    # As PyTorch gives them from the weights that were not rounded.
    assert meaning.similarities(first, b"".join(others)) == pytest.approx([0.431, 0.090], abs=0.02)
    assert meaning.similarities(first, *meaning.gists(texts[:1])) == pytest.approx([1], abs=0.01)


@pytest.mark.model
def test_only_dma_index_brings_the_gists_and_they_then_cover_new_files_and_go_with_old_ones(papers, by_meaning):
    def gists():
        return store.open_index(by_meaning.context()).rows("SELECT count(*) FROM gists")

    assert by_meaning.context().candidates("the boiler manual")[0].name == "um.txt"
    assert gists() == [(0,)]
    with Reader() as reader:
        updating.Update(by_meaning.context(), reader).whole()
    assert gists() == [(5,)]
    (papers.path / "Documents/um.txt").unlink()
    meant = papers.write("n4.txt", "Thorn Underbough, halfling rogue, level 6. STR 8, DEX 18. Sneak attack 3d6.")
    assert by_meaning.context().candidates("my D&D character")[0] == meant
    assert gists() == [(4,)]


@pytest.mark.model
def test_a_question_on_a_named_file_is_quoted_and_any_other_read_is_left_alone(by_meaning):
    def answer(request):
        return Agent(ScriptedModel(Call("read_file", {"path": "scan_0107.txt"})), by_meaning).ask(request)

    assert answer("can I keep a pet? see scan_0107.txt").answer.endswith(":\nNo animals may be kept.")
    assert LEASE in answer("who is the letting agent in scan_0107.txt?").answer
    for request in ("what does scan_0107.txt say?", "summarize scan_0107.txt", "what's in scan_0107.txt"):
        assert answer(request).steps[0].call.tool == "read_file"


@pytest.mark.model
def test_a_description_that_shares_no_word_is_found_by_meaning(papers, by_meaning):
    meant = papers.write("Documents/n4.txt", "Itinerary\nFly to Tokyo on Monday, then by rail to Kyoto and Osaka.")
    assert by_meaning.context().candidates("my Japan travel plans")[0] == meant


def test_open_file_takes_a_description(papers):
    papers.write("bin/viewer", '#!/bin/sh\necho "$1" > "$HOME/.opened"\n').chmod(0o755)
    entry = f"[Desktop Entry]\nType=Application\nName=Viewer\nExec={papers.path}/bin/viewer %f\nMimeType=text/plain;\n"
    papers.write(".local/share/applications/viewer.desktop", entry)
    papers.environ |= {"DISPLAY": ":77", "XDG_DATA_DIRS": str(papers.path / ".none")}
    assert "~/Documents/y.txt" in papers.call("open_file", path="the newest electricity bill").text
    assert (papers.path / ".opened").read_text() == f"{papers.path}/Documents/y.txt\n"


def test_find_files_lists_the_nearest_where_no_name_fits(papers):
    assert [path.name for path in papers.call("find_files", name="power bill").listed] == ["y.txt", "z.txt", "x.txt"]


@pytest.mark.model
def test_a_short_file_in_another_language_is_read_and_not_called_silent(home, by_meaning):
    home.write("brief.txt", "Der Zug kommt um 14:20 an.")
    agent = Agent(ScriptedModel(Call("read_file", {"path": "brief.txt"})), by_meaning)
    assert "14:20" in agent.ask("when does the train arrive, going by brief.txt?").answer


@pytest.mark.parametrize("path", ["", "Documents/lab.txt"])
@pytest.mark.parametrize("question", ["was anything flagged in my lab report?", "is my lab report out of range"])
def test_every_line_that_a_report_marks_is_quoted(papers, question, path):
    marked = ["Iron 4 umol/L (10-30) LOW", "Urea 9.9 mmol/L (2.5-7.8) H", "Urate 510 umol/L: above the usual range"]
    papers.write("Documents/lab.txt", "\n".join(["Lab report", "Sodium 140 mmol/L", *marked, "Smear: not abnormal"]))
    assert ask(papers, question, path=path).text.splitlines()[1:] == marked


@pytest.mark.parametrize("question", ["do I get any days off?", "who do I ring if anything is wrong?"])
def test_other_questions_ask_for_no_marked_lines(question):
    assert not question_of(question, date.today()).asks_for_flags


def test_a_report_is_quoted_where_the_model_would_count_its_abnormal_rows(papers):
    papers.write("Documents/lab.txt", "Lab report\nSodium 140 mmol/L\nIron 4 umol/L (10-30) LOW")
    call = Call("query_table", {"path": "lab report", "op": "count", "where": "abnormal"})
    assert papers.agent(call).ask("was anything flagged in my lab report?").answer.endswith("LOW")


@pytest.mark.parametrize(("follow_up", "amount"), [("and the one before that?", 58), ("what about May?", 41)])
def test_a_follow_up_takes_another_of_a_series_though_the_model_repeats_its_question(papers, follow_up, amount):
    call = Call("search_documents", {"question": "what is the amount to pay on the latest electricity bill"})
    agent = papers.agent(call)
    assert agent.ask(call.args["question"]).answer.endswith("£74")
    agent.model.replies = [call]
    assert agent.ask(follow_up).answer.endswith(f"£{amount}")


def test_a_story_before_a_question_counts_only_with_the_words_that_a_paper_has(papers):
    story = "Some clown flooded our {} yesterday, unbelievable mess everywhere. What pressure does it need?"
    assert ask(papers, story.format("boiler")).text.endswith("1.5 bar.")
    assert ask(papers, story.format("tyre")).cause == "missing"


def test_a_plural_takes_a_whole_series_by_what_its_files_say(papers):
    papers.call("move", source="my electricity bills", target="Power", approve=True)
    assert sorted(path.name for path in (papers.path / "Power").iterdir()) == ["x.txt", "y.txt", "z.txt"]
    assert papers.approvals


def test_a_folder_is_described_by_what_it_holds(papers):
    assert papers.call("list_folder", path="the folder with the boiler manual").text.startswith("~/Documents has")


@pytest.mark.model
def test_a_paper_on_a_rival_subject_is_only_suggested(papers, by_meaning):
    assert by_meaning.context().described("the latest power bill").name == "y.txt"
    assert by_meaning.context().described("the latest water bill") is None


def test_a_question_on_all_that_a_short_file_says_shows_the_file(papers):
    assert "Keep the pressure at 1.5 bar." in ask(papers, "what does that boiler manual recommend?").text


@pytest.mark.parametrize("question", ["how much is a ticket?", "how much"])
def test_a_question_that_the_model_garbled_is_asked_in_the_users_words(papers, question):
    done = papers.agent(Call("search_documents", {"question": question})).ask("how much is my deposit?")
    assert done.answer.endswith("£940.")


def test_a_story_before_a_question_does_not_date_it(papers):
    question = "The fuse blew this morning. It's mended, but anyway, what is the amount to pay on the electricity bill?"
    assert ask(papers, question).text.endswith("£74")


def test_the_month_before_is_the_bill_before_the_latest(papers):
    assert ask(papers, "what was the amount to pay on the electricity bill the month before?").text.endswith("£58")


@pytest.mark.parametrize(("question", "is_named"), [("when was the roof fixed?", True), ("what is a roof?", False)])
def test_a_question_may_name_a_paper_by_its_title(question, is_named):
    assert question_of(question, date(2027, 3, 3)).names("Roof repairs: invoice") is is_named


def test_a_mails_own_date_answers_only_when_it_was_sent(home):
    home.write("m.eml", "Date: Mon, 3 May 2021 09:14:00 +0000\nSubject: Kiln delivery\n\nThe kiln is on its way.\n")
    assert "2021" not in ask(home, "what is the date of my kiln delivery?").text
    assert "2021" in ask(home, "on what date was the kiln delivery mail sent?").text


def test_a_title_with_a_figure_gives_way_to_the_line_that_is_asked_for(home):
    home.write("r.txt", "Oat and ginger biscuits, makes 24\n\n200 g flour\n3 eggs\n")
    assert ask(home, "how many eggs go in my oat and ginger biscuits?").text.endswith("3 eggs")


def test_no_other_number_stands_in_for_an_official_one(home):
    home.write("Documents/a.txt", "Home insurance\nInsurance number: HX-20931")
    assert "HX-20931" in ask(home, "what is my insurance number?").text
    assert "HX-20931" not in ask(home, "what is my national insurance number?").text


@pytest.mark.parametrize("description", ["Oda's email", "the email from Oda Berg"])
def test_a_mail_is_found_by_its_sender(home, description):
    for name, sender in (("1.eml", "Oda Berg"), ("2.eml", "Pim Vos")):
        home.write(f"Documents/{name}", f"From: {sender} <a@b.example>\nSubject: Hello\n\nOda and Pim are well.")
    assert home.call("read_file", path=description).text.startswith("~/Documents/1.eml")
