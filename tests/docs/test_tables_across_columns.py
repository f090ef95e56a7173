"""Conditions that hold one column against another, and what is still owed."""

import pytest

from dma_core import Call

STOCK = "Seed,Packets,Minimum,Price\nKale,2,5,£1.20\nLeek,9,4,£2.10\nPea,4,4,£1.80\n"
BY_AMOUNT = "Name,Fee due,Fee paid\nIvo,50,50\nMae,80,30\nLu,25,\n"
BY_FLAG = "Name,Fee,Paid\nIvo,50,yes\nMae,50,no\nLu,25,no\n"
BY_DATE = "Name,Fee,Date paid\nIvo,50,2024-03-01\nMae,50,\nLu,25,\n"
BY_STATUS = "Name,Fee,Status\nIvo,50,paid\nMae,50,overdue\nLu,25,sent\n"


def query(home, table, op, where, name="t.csv"):
    home.write(name, table)
    return home.call("query_table", path=name, op=op, where=where).text


@pytest.mark.parametrize(
    ("where", "seeds"),
    [
        ("below the minimum", ["Kale"]),
        ("packets at or below their minimum", ["Kale", "Pea"]),
        ("packets over minimum", ["Leek"]),
    ],
)
def test_one_column_is_held_against_another(home, where, seeds):
    text = query(home, STOCK, "lookup", where)
    assert [seed for seed in ("Kale", "Leek", "Pea") if seed in text] == seeds


@pytest.mark.parametrize("table", [BY_AMOUNT, BY_FLAG, BY_DATE, BY_STATUS])
@pytest.mark.parametrize("where", ["still owed", "havent paid me", "yet to pay"])
def test_what_is_owed_is_found_however_a_payment_is_noted(home, table, where):
    assert query(home, table, "sum", where).startswith("75: 2 rows")


def test_a_column_of_what_is_owed_is_taken_as_it_stands(home):
    assert query(home, "Name,Fee,Paid,Owed\nIvo,50,10,7\nMae,80,80,0\n", "sum", "owed").startswith("7:")


@pytest.mark.parametrize("where", ["paid or not", "paid and unpaid"])
def test_a_condition_that_allows_both_picks_all_rows(home, where):
    assert query(home, BY_FLAG, "sum", where).startswith("125: 3 rows")


def test_a_tables_folder_says_what_all_rows_are_about(home):
    assert query(home, BY_FLAG, "sum", "fees for the choir", "Choir/t.csv").startswith("125: 3 rows")
    assert query(home, BY_FLAG, "sum", "fees for the choir").startswith('No row of t.csv has "choir"')


def test_a_period_may_lack_its_apostrophe(home):
    today = home.agent().session.clock().date()
    assert query(home, f"Date,Km\n{today},4\n2001-01-01,9\n", "sum", "this years km").startswith("4:")


def test_a_remark_before_the_question_picks_no_rows(home):
    home.write("seeds.csv", STOCK)
    call = Call("query_table", {"path": "seeds.csv", "op": "lookup", "where": "low seeds"})
    assert "Kale" in home.agent(call).ask("Off to the nursery. Anything in seeds.csv below the minimum?").answer


@pytest.mark.parametrize("table", [BY_AMOUNT, BY_FLAG, BY_DATE, BY_STATUS])
@pytest.mark.parametrize("where", ["excluding the unpaid ones", "doesn't owe"])
def test_a_denied_debt_picks_the_rows_that_are_paid(home, table, where):
    assert query(home, table, "count", where).startswith("1 row")


def test_a_denied_comparison_picks_the_other_rows(home):
    assert query(home, STOCK, "count", "not below the minimum").startswith("2 rows")


def test_nothing_is_owed_for_a_cancelled_row(home):
    assert query(home, f"{BY_STATUS}Bo,40,cancelled\n", "sum", "owed").startswith("75:")


def test_columns_in_different_units_are_not_compared(home):
    assert "different units" in query(home, "Sack,Load,Limit\nA,2 kg,900 g\n", "count", "load over limit")
