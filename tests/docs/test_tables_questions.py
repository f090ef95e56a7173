"""Finding a table and its sheet, and questions that reach one through other tools."""

import pytest

import sample_files
from dma_core import Call, FileMatch, hookimpl
from sample_tables import RUNS, STATEMENT, TRIP

CLUB = {
    "Members": [["Name", "Level", "Dues"], ["Ivo", "Junior", 20], ["Mae", "Senior", 45]],
    "Notes": [["Ask Mae"], ["Renew in spring"]],
    "Kit": [["Item", "Stock", "Price"], ["Paddle", 6, 32.5], ["Helmet", 9, 28]],
}


@pytest.fixture(autouse=True)
def tables(home):
    home.write("Downloads/20240419_0042.csv", STATEMENT)
    home.write("Documents/old trip.csv", f"Ferry weekend in Gotland\n\n{TRIP}")
    home.write("Documents/runs.csv", RUNS)


def query(home, path, op="sum", **more):
    return home.call("query_table", path=path, op=op, **more)


@pytest.mark.parametrize(
    ("path", "where", "opening"),
    [
        ("my bank statement", "Lidl", "£50.40: 3 rows of 20240419_0042.csv"),
        ("the Gotland spreadsheet", "", "382.70: 5 rows of old trip.csv"),
        ("my spreadsheet", "hostel", "240: 1 row of old trip.csv"),
        ("Documents", "km by the canal", "13.2: 2 rows of runs.csv"),
    ],
)
def test_a_table_is_found_by_description(home, path, where, opening):
    assert query(home, path, where=where).text.startswith(opening)


def test_a_table_is_preferred_to_a_document_that_fits_the_description_better(home):
    letter = home.write("Documents/letter.txt", "Your bank statement is ready.")

    class Offers:
        @hookimpl
        def dma_files_for(self, description, context):
            return [FileMatch(letter, 0.9)]

    assert query(home, "bank statement", where="rent", plugin=Offers()).text.startswith("£800.00:")


def test_tables_that_fit_equally_are_numbered(home):
    home.write("Downloads/other.csv", STATEMENT.replace("-£20.10", "-£21.10"))
    agent = home.agent(Call("read_file", {"path": "bank statement"}))
    choices = agent.ask("what have I spent at Lidl, going by my bank statement?").choices
    assert sorted(choices) == ["~/Downloads/20240419_0042.csv", "~/Downloads/other.csv"]
    assert agent.ask(str(choices.index("~/Downloads/other.csv") + 1)).answer.startswith("£51.40:")


def test_a_description_that_fits_no_table_is_not_found(home):
    assert query(home, "wine cellar spreadsheet").cause == "missing"


def test_a_downloaded_table_is_foreign_and_a_secret_one_is_refused(home):
    home.write(".ssh/hosts.csv", TRIP)
    assert query(home, "20240419_0042.csv").foreign
    assert not query(home, "old trip.csv").foreign
    assert query(home, "~/.ssh/hosts.csv").cause == "refused"


@pytest.mark.parametrize(
    ("path", "more", "opening"),
    [
        ("club.xlsx", {"where": "helmet"}, "28: 1 row of club.xlsx (sheet Kit)"),
        ("club.xlsx", {"column": "dues"}, "65: 2 rows of club.xlsx (sheet Members)"),
        ("club.xlsx#Kit", {"column": "stock"}, "15: 2 rows"),
        ("the members tab of club.xlsx", {}, "65: 2 rows"),
        ("club workbook, members", {}, "65: 2 rows"),
        ("club.xlsx", {}, "Which sheet of club.xlsx do you mean?\n1. Members\n2. Kit"),
    ],
)
def test_the_sheet_is_chosen_by_its_name_or_by_what_it_holds(home, path, more, opening):
    home.write("club.xlsx", sample_files.xlsx(CLUB))
    assert query(home, path, **more).text.startswith(opening)


def test_a_sheet_for_each_month_makes_one_table(home):
    months = {name: [["Shop", "Cost"], ["Aldi", cost]] for name, cost in {"Jan": 1, "Feb": 20, "Mar": 300}.items()}
    home.write("food.xlsx", sample_files.xlsx(months))
    figures = [query(home, "food.xlsx", where=where).text for where in ("Aldi", "Aldi since February", "not January")]
    assert [text.split(":")[0] for text in figures] == ["321", "320", "320"]
    assert query(home, "food.xlsx", where="Aldi in June").cause == "missing"


@pytest.mark.parametrize(
    ("request_", "call", "opening"),
    [
        ("how much did I spend at Lidl in 20240419_0042.csv", ("read_file", "path", "20240419_0042.csv"), "£50.40: 3"),
        ("how much did I spend at Lidl in March?", ("recall", "query", "Lidl spending"), "£30.20: 1 row"),
        ("total outgoings in April, from my statement", ("calculate", "expression", "12+30"), "£59.45: 3 rows"),
        ("I'm always in Lidl. How often was I there, per the bank csv?", ("read_file", "path", "bank csv"), "3 rows"),
        ("which month did I spend the most on groceries?", ("recall", "query", "groceries"), "March 2024: £35.20"),
        ("what's the dearest thing in old trip.csv", ("read_file", "path", "trip.csv"), "240: the highest Cost"),
        ("who paid for the hostel? see old trip.csv", ("read_file", "path", "old trip.csv"), "Ben: Paid by in 1 row"),
        ("how many km along the canal in runs.csv?", ("search_in_files", "text", "canal"), "13.2: 2 rows"),
        ("average pulse in my runs spreadsheet", ("find_files", "name", "runs"), "155.50: the mean Pulse"),
        ("how much went to Tesco in 20240419_0042.csv", ("read_file", "path", "20240419_0042.csv"), "No row of"),
    ],
)
def test_a_question_ends_in_the_computed_answer_whatever_the_model_calls(home, request_, call, opening):
    tool, argument, value = call
    done = home.agent(Call(tool, {argument: value}), "It was £99.").ask(request_)
    assert done.answer.startswith(opening)
    assert "£99." not in done.answer


@pytest.mark.parametrize(
    ("request_", "call"),
    [
        ("what's in runs.csv?", Call("read_file", {"path": "runs.csv"})),
        ("show the last lines of runs.csv", Call("read_file", {"path": "runs.csv", "part": "end"})),
        ("how much is the rent in lease.txt?", Call("read_file", {"path": "lease.txt"})),
        ("how many children does Anna have?", Call("recall", {"query": "Anna's children"})),
        ("how much is 12 times 4", Call("calculate", {"expression": "12 * 4"})),
        ("how many csv files are in Documents?", Call("list_folder", {"path": "Documents"})),
    ],
)
def test_other_requests_keep_their_tool(home, request_, call):
    home.write("lease.txt", "The rent is £750.")
    assert home.agent(call).ask(request_).steps[0].call.tool == call.tool


def test_a_statement_that_is_a_letter_is_not_answered_from_the_banks(home):
    home.write("Documents/pension statement.txt", "You paid in £2,400.")
    done = home.agent(Call("read_file", {"path": "pension statement"})).ask(
        "how much did I pay in, on my pension statement?"
    )
    assert done.steps[0].call.tool == "read_file"


def test_a_follow_up_changes_only_what_it_names(home):
    agent = home.agent(*[Call("recall", {"query": "spending"}), ""] * 3)
    assert agent.ask("how much did I spend at Lidl in March?").answer.startswith("£30.20:")
    assert agent.ask("and in February?").answer.startswith("£20.10:")
    assert agent.ask("what about rent in March").answer.startswith("£800.00:")


@pytest.mark.parametrize(
    ("request_", "path", "opening"),
    [
        ("how much did Lidl cost me in March?", "20240419_0042.csv", "£30.20:"),
        ("how much did I spend at Lidl", "lidl.csv", "£50.40:"),
        ("Lidl, 20240419_0042.csv", "20240419_0042.csv", "£50.40:"),
        ("how much did I spend at Tesco?", "bank account", "I don't know"),
        ("what is the total of 1,200, 7.5 and 3?", "spreadsheet", "1200 + 7.5 + 3 = 1"),
        ("total for Tesco on my bank statement", "bank", "No row of"),
        ("what did old trip.csv come to last week?", "old trip.csv", "old trip.csv has no column of dates"),
        ("how much is the deposit in lease.txt", "lease.txt", "~/lease.txt:"),
    ],
)
def test_a_models_query_that_drops_the_condition_never_gives_the_grand_total(home, request_, path, opening):
    home.write("lease.txt", "The deposit is £750.")
    assert home.agent(Call("query_table", {"path": path, "op": "sum"})).ask(request_).answer.startswith(opening)


def test_a_query_that_the_model_made_up_goes_to_all_sources(home):
    call = Call("query_table", {"path": "tenancy", "op": "lookup", "where": "area > 1000"})
    assert home.agent(call).ask("may tenants keep a dog").steps[0].call.tool == "recall"


def test_a_models_query_that_is_right_runs_as_written(home):
    call = Call("query_table", {"path": "Documents/runs.csv", "op": "sum", "where": "canal", "column": "km"})
    assert home.agent(call).ask("how many km by the canal, in runs.csv?").rules == ()


def test_recall_has_tables_among_its_sources(home):
    result = home.call("recall", query="how much did I spend on groceries in March?")
    assert "From ~/Downloads/20240419_0042.csv:\n£35.20: 2 rows" in result.text
    assert result.foreign
    assert "240" not in home.call("recall", query="how much is the host?").text
    assert "£" not in home.call("recall", query="how much did I spend on sailing?").text


@pytest.mark.parametrize(
    "request_",
    [
        "if my runs come to over 900 km, tell me",
        "km of my runs divided by 7 please",
    ],
)
def test_a_query_that_fits_its_table_stands_where_the_requests_other_words_pick_no_rows(home, request_):
    call = Call("query_table", {"path": "runs", "op": "sum", "column": "km"})
    assert home.agent(call).ask(request_).answer == query(home, "runs.csv", column="km").text


def test_a_query_without_the_shop_that_was_said_gives_no_total(home):
    call = Call("query_table", {"path": "20240419_0042.csv", "op": "sum"})
    assert home.agent(call).ask("how much did I spend at tesco, if you can tell?").answer.startswith("No row")


def test_a_word_for_the_tables_folder_picks_no_rows(home):
    home.write("Kiosk/till.csv", "date,takings\n2024-03-01,10\n2024-03-02,30\n")
    call = Call("query_table", {"path": "kiosk takings", "op": "mean"})
    assert home.agent(call).ask("what are the average takings at the kiosk?").answer.startswith("20")


GYM = "Date,Class,Minutes,Fee paid\n" + "".join(
    f"2024-{day},{kind},{minutes},{paid}\n"
    for day, kind, minutes, paid in [
        ("03-04", "Spin session", 45, "yes"),
        ("03-11", "Yoga", 60, "no"),
        ("03-18", "Spin session", 30, "yes"),
        ("04-01", "Boxing", 50, "yes"),
    ]
)


@pytest.mark.parametrize(
    ("request_", "op", "where", "opening"),
    [
        ("what did I do in minutes in March 2024, going by the class log?", "sum", "March 2024", "135:"),
        ("which of the sessions have I done most often?", "max", "which of the sessions", "Spin session: 2"),
    ],
)
def test_the_question_says_which_figure_is_wanted(home, request_, op, where, opening):
    home.write("class log.csv", GYM)
    agent = home.agent(Call("query_table", {"path": "class log.csv", "op": op, "where": where}), "")
    assert agent.ask(request_).answer.startswith(opening)


def test_who_has_not_paid_is_a_list_and_no_sum(home):
    home.write("dues.csv", "Member,Dues paid,Caps\nIvo,no,3\nMae,yes,5\nLu,no,9\n")
    agent = home.agent(Call("query_table", {"path": "dues.csv", "op": "sum", "where": "who hasn't paid"}), "")
    answer = agent.ask("who hasn't paid in dues.csv?").answer
    assert ("Ivo" in answer, "Lu" in answer, "Mae" in answer) == (True, True, False)


ORDERS = "Client,Status,Price,Paid\nIvo,done,30,no\nMae,done,50,yes\nLu,open,90,no\nBo,done,5,no\n"


def test_what_is_owed_is_what_is_not_paid(home):
    home.write("orders.csv", ORDERS)
    assert query(home, "orders.csv", where="owed for done").text.startswith("35:")


def test_a_question_with_a_bound_is_worked_out_whichever_tool_is_called(home):
    home.write("orders.csv", ORDERS)
    asked = "which clients have a price over 40?"
    answer = home.agent(Call("recall", {"query": asked}), "").ask(asked).answer
    assert [name for name in ("Ivo", "Mae", "Lu", "Bo") if name in answer] == ["Mae", "Lu"]


PLOTS = "Gardener,Fee due,Fee paid\nIvo,30,30\nMae,30,10\nLu,45,0\nBo,30,5\nAl,20,0\n"


@pytest.mark.parametrize(
    ("asked", "names"),
    [
        ("who is behind on the fee?", "Mae Lu Bo Al"),
        ("which gardeners are in arrears?", "Mae Lu Bo Al"),
        ("who owes nothing on the fee?", "Ivo"),
        ("which gardeners are paid up?", "Ivo"),
        ("which gardeners aren't all paid up?", "Mae Lu Bo Al"),
        ("which gardeners have not yet squared up?", "Mae Lu Bo Al"),
        ("which gardeners aren't yet in arrears?", "Ivo"),
    ],
)
def test_debtors_are_worked_out_whichever_tool_is_called(home, asked, names):
    home.write("Documents/plot fees.csv", PLOTS)
    answer = home.agent(Call("search_documents", {"question": asked}), "").ask(asked).answer
    assert [name for name in ("Ivo", "Mae", "Lu", "Bo", "Al") if name in answer] == names.split()


def test_how_much_is_a_sum_though_it_speaks_of_who_owes(home):
    home.write("fees.csv", PLOTS)
    asked = "how much is owed by those who haven't paid, in fees.csv?"
    assert home.agent(Call("read_file", {"path": "fees.csv"}), "").ask(asked).answer.startswith("110")
