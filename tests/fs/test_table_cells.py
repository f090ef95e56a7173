"""A change to one cell of a CSV file."""

import pytest

from dma_core import Call

ORDERS = "Client,Status,Boxes,Paid\nIvo,packed,3,Y\nMae Lin,waiting,10,N\nLu,packed,4.5,N\n"


def edited(home, request, **args):
    path = home.write("orders.csv", ORDERS)
    done = home.agent(Call("edit_file", {"path": "orders.csv", "new": ""} | args), "").ask(request, approve=True)
    return [line for line in path.read_text().splitlines() if line not in ORDERS.splitlines()], done


@pytest.mark.parametrize(
    ("request_", "args", "row"),
    [
        ("mark Mae as paid in orders.csv", {"old": "Mae", "action": "tick"}, "Mae Lin,waiting,10,Y"),
        ("mark Ivo as unpaid in orders.csv", {"old": "Ivo", "new": "unpaid"}, "Ivo,packed,3,N"),
        ("mark Mae as packed in orders.csv", {"old": "Mae", "action": "tick"}, "Mae Lin,packed,10,N"),
        ("take 2 boxes off Lu in orders.csv", {"old": "Lu", "new": "2 boxes"}, "Lu,packed,2.5,N"),
        ("add 5 more for Ivo in orders.csv", {"old": "Ivo", "new": "5 more"}, "Ivo,packed,8,Y"),
        ("set Ivo's boxes to 7 in orders.csv", {"old": "Ivo", "new": "7"}, "Ivo,packed,7,Y"),
        ("change Lu to Lu 2 in orders.csv", {"old": "Lu", "new": "Lu 2"}, "Lu 2,packed,4.5,N"),
    ],
)
def test_the_cell_that_was_spoken_of_changes(home, request_, args, row):
    assert edited(home, request_, **args)[0] == [row]


def test_a_name_that_several_rows_have_changes_none(home):
    assert edited(home, "mark packed as paid in orders.csv", old="packed", action="tick")[0] == []


def test_the_receipt_shows_the_end_of_a_long_row(home):
    home.write("a.csv", "Name,Paid\nThe Society for the Care of Old Windmills,no\n")
    call = Call("edit_file", {"path": "a.csv", "old": "Windmills", "new": "", "action": "tick"})
    assert 'Windmills,yes"' in home.agent(call).ask("mark the Windmills as paid in a.csv", approve=True).answer


@pytest.mark.parametrize(
    ("request_", "args", "rows"),
    [
        ("tick off Mae in the 2024 orders", {"old": "Mae", "action": "tick"}, ["Mae Lin,waiting,10,Y"]),
        ("mark Mae as cancelled", {"old": "Mae", "action": "tick"}, []),
        ("set Ivo to 7 and mark Mae as paid", {"old": "Mae", "new": "paid"}, ["Mae Lin,waiting,10,Y"]),
        ("mark Mae as paid and Ivo as unpaid", {"old": "Mae", "new": "paid"}, ["Mae Lin,waiting,10,Y"]),
        ("Ivo is no longer paid, change that", {"old": "Ivo", "action": "tick"}, ["Ivo,packed,3,N"]),
        ("set paid to N for Ivo", {"old": "Ivo", "new": "N"}, ["Ivo,packed,3,N"]),
        ("change waiting in orders.csv to paid", {"old": "waiting", "new": "paid"}, ["Mae Lin,paid,10,N"]),
    ],
)
def test_other_figures_and_other_rows_in_a_request_change_nothing(home, request_, args, rows):
    assert edited(home, request_, **args)[0] == rows


@pytest.mark.parametrize(("request_", "new"), [("take 20 off Ivo", "20"), ("add 10% to Ivo", "10%")])
def test_a_figure_that_cannot_be_worked_out_is_not_written(home, request_, new):
    rows, done = edited(home, request_, old="Ivo", new=new)
    assert rows == []
    assert done.answer.startswith("I cannot work that out")


def test_a_price_keeps_its_currency_also_in_an_empty_cell(home):
    path = home.write("a.csv", "Item,Qty,Price\nWool,3,£2.00\nLinen,10,\n")
    call = Call("edit_file", {"path": "a.csv", "old": "Linen", "new": "5.25"})
    home.agent(call).ask("set the price of Linen to 5.25", approve=True)
    assert path.read_text().endswith("Linen,10,£5.25\n")


@pytest.mark.parametrize(
    ("request_", "content", "lines"),
    [
        ("set boxes to 7 for Ivo in orders.csv", "Ivo: 7 boxes", ORDERS.replace("packed,3", "packed,7")),
        ("add Ivo again to orders.csv, 7 boxes", "Ivo,packed,7,N", f"{ORDERS}Ivo,packed,7,N\n"),
        ("update orders.csv with another 7 for Ivo", "Ivo,packed,7,N", f"{ORDERS}Ivo,packed,7,N\n"),
        ("mark Bo as waiting in orders.csv, boxes to 7", "Bo,waiting,7,N", f"{ORDERS}Bo,waiting,7,N\n"),
        ("update orders.csv with Bo, 7 boxes", "Bo,packed,7,N", f"{ORDERS}Bo,packed,7,N\n"),
    ],
)
def test_a_row_is_added_only_where_no_cell_was_to_change(home, request_, content, lines):
    path = home.write("orders.csv", ORDERS)
    home.agent(Call("append_file", {"path": "orders.csv", "content": content}), "").ask(request_, approve=True)
    assert path.read_text() == lines
