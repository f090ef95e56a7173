"""Requests whose second call builds on the first."""

import json

from dma_core import Call

POTS = "Plant,Pots\nFern,1\nIvy,2\nPalm,9\n"


def then(tool, **args):
    return f"{json.dumps({'tool': tool} | args)} then"


def test_the_lines_of_a_result_are_written_and_not_its_heading(home):
    home.write("pots.csv", POTS)
    first = then("query_table", path="pots.csv", op="lookup", where="pots under 3")
    second = Call("write_file", {"path": "few.txt", "content": "2 rows of pots.csv with Pots under 3"})
    home.agent(first, second, "").ask("look up pots under 3 in pots.csv and save them as few.txt", approve=True)
    assert (home.path / "few.txt").read_text() == "Plant: Fern · Pots: 1\nPlant: Ivy · Pots: 2"


def test_the_words_of_a_miss_are_not_written_down(home):
    home.write("pots.csv", POTS)
    first = then("query_table", path="pots.csv", op="sum", where="Cactus")
    second = Call("write_file", {"path": "n.txt", "content": 'No row of pots.csv has "Cactus"'})
    done = home.agent(first, second, "").ask("add up Cactus in pots.csv and save it as n.txt", approve=True)
    assert done.answer == 'No row of pots.csv has "Cactus".'
    assert not (home.path / "n.txt").exists()


def test_a_value_that_was_found_is_no_file_for_the_writer(home):
    home.write("pots.csv", POTS)
    home.writer.replies = ["We have 12 pots."]
    second = Call("compose", {"kind": "draft", "task": "draft a note on it", "source": "12"})
    done = home.agent(then("query_table", path="pots.csv", op="sum"), second, "").ask(
        "add up pots.csv and draft a note on it"
    )
    assert done.answer.endswith("We have 12 pots.")


def test_a_new_folder_keeps_its_name_and_its_place(home):
    home.write("Documents/Garden/plan.txt")
    home.write("seeds.txt")
    calls = (then("make_folder", path="garden"), Call("move", {"source": "seeds.txt", "target": "~/garden"}), "")
    home.agent(*calls).ask("make a Spring folder inside the garden folder and move seeds.txt into it", approve=True)
    assert (home.path / "Documents/Garden/Spring/seeds.txt").exists()
    assert not (home.path / "garden").exists()
