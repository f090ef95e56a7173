"""A question on one fact is answered from any kind of file, and whichever tool the model picks."""

import pytest

from dma_core import Call, Step

EVENT = "BEGIN:VCALENDAR\nBEGIN:VEVENT\nUID:1\nSUMMARY:Recital\nDTSTART:20990304T190000\nLOCATION:Corn Hall\nEND:VEVENT\nEND:VCALENDAR\n"  # noqa: E501
LOG = "".join(f"10:{n % 60:02} INFO worker {n} ready\n" for n in range(200))


@pytest.mark.parametrize(
    ("name", "text", "question", "answer"),
    [
        ("wifi.txt", "Maple5G\nhunter-42\n", "what is the password?", "hunter-42"),
        ("shopping.md", "- milk\n- eggs\n", "do I need bread?", "eggs"),
        ("app.ini", "[server]\nport = 8123\nhost = localhost\n", "which port does it listen on?", "8123"),
        ("job.py", "RETRIES = 7\n\ndef run():\n    pass\n", "how often does it try again?", "7"),
        ("job.log", f"{LOG}11:00 ERROR disk_full on sdb\n{LOG}", "what was the error?", "sdb"),
        ("rooms.csv", "name,room\nAda,12\nBo,31\n", "where does Bo sit?", "31"),
        ("recital.ics", EVENT, "where is it?", "Corn Hall"),
    ],
    ids=lambda value: value[:12],
)
def test_a_named_file_of_any_kind_answers(home, name, text, question, answer):
    home.write(f"Documents/{name}", text)
    assert answer in home.call("search_documents", question=question, path=name).text


def test_a_long_log_that_lacks_the_words_does_not_say(home):
    home.write("job.log", LOG)
    assert "does not say" in home.call("search_documents", question="who is the landlord?", path="job.log").text


def steps_of(home, request, *calls):
    events = home.agent(*calls, rules_off=["query-as-asked"]).run(request)
    return [event for event in events if isinstance(event, Step)]


@pytest.mark.parametrize("tool", ["recall", "search_documents", "contact", "agenda"])
@pytest.mark.parametrize(
    ("question", "subject", "answer"),
    [
        ("what is the plumber's phone number?", "plumber", "555 0101"),
        ("what is the boiler's serial number?", "boiler", "QX-7781"),
        ("what is Ines's phone number?", "Ines", "555 0199"),
        ("where is the recital?", "recital", "Corn Hall"),
    ],
)
def test_a_fact_is_found_whichever_source_is_asked(home, tool, question, subject, answer):
    pytest.importorskip("dma_tools_time")
    home.call("remember", fact="the plumber's phone number is 555 0101")
    home.write("Documents/boiler.txt", "The serial number of the boiler is QX-7781.\n")
    home.write("Documents/people.vcf", "BEGIN:VCARD\nVERSION:3.0\nFN:Ines\nTEL:555 0199\nEND:VCARD\n")
    home.write("Documents/diary.ics", EVENT)
    args = {"recall": {"query": question}, "search_documents": {"question": question}}
    args |= {"contact": {"name": subject}, "agenda": {"about": subject}}
    assert answer in steps_of(home, question, Call(tool, args[tool]))[0].result.text


@pytest.mark.parametrize(
    ("request_", "then", "answer"),
    [
        ("add up hours.csv and multiply by 18", Call("calculate", {"expression": "13 * 18"}), "234"),
        ("what is the total of hours.csv? Then find my lease", Call("find_files", {"name": "lease"}), "lease.txt"),
    ],
)
def test_the_step_after_a_query_is_not_swapped_for_it(home, request_, then, answer):
    home.write("hours.csv", "day,hours\nMon,6\nTue,7\n")
    home.write("lease.txt")
    steps = steps_of(home, request_, Call("query_table", {"path": "hours.csv", "op": "sum"}), then)
    assert answer in steps[1].result.text


@pytest.mark.parametrize("path", ["Kontoauszug", "estado de cuenta", "relevé"])
def test_a_statement_is_found_by_its_name_in_another_language(home, path):
    rows = "2024-03-01,Rewe,-12.50,87.50\n2024-03-02,Salary,900.00,987.50\n2024-03-05,Rewe,-7.00,980.50\n"
    home.write("export_4471.csv", f"Date,Description,Amount,Balance\n{rows}")
    assert "19.50" in home.call("query_table", path=path, op="sum", where="Rewe").text


def test_a_question_in_another_language_is_put_into_english_if_nothing_answers_it(home):
    home.write("Documents/policy.txt", "Car insurance\nThe car insurance premium is 412 a year.")
    question = "¿Cuánto cuesta el seguro del coche?"
    home.writer.replies = ["How much is the car insurance premium?"]
    assert "does not say" in home.call("search_documents", question=question).text
    assert "412" in home.agent(Call("search_documents", {"question": question})).ask(question).answer


def test_a_question_is_searched_for_without_the_job_that_follows_it(home):
    home.write("Documents/passport.txt", "The passport expires on 4 May 2031.")
    call = Call("search_documents", {"question": "when does my passport expire"})
    assert "2031" in home.agent(call).ask("when does my passport expire, stick the date on the travel checklist").answer


def test_a_table_is_not_filtered_by_the_job_that_follows_the_question(home):
    home.write("fuel.csv", "date,amount\n2024-01-02,10\n2024-02-03,32\n")
    call = Call("query_table", {"path": "fuel.csv", "op": "sum"})
    assert home.agent(call).ask("total fuel.csv and copy the figure").answer.startswith("42")


def test_a_question_that_opens_with_a_preposition_is_not_kept_as_a_fact(home):
    assert "Remembered" not in home.agent(Call("recall", {"query": "pass"})).ask("until when is my pass valid").answer


def test_each_of_two_questions_is_answered(home):
    home.write("Documents/regatta.txt", "Club regatta\nThe regatta starts on 4 May.\nBring a towel.\nEntry costs £12.")
    answer = home.call("search_documents", question="When does the regatta start, and what does entry cost?").text
    assert ("4 May" in answer, "£12" in answer, "towel" in answer) == (True, True, False)
