"""A list or a paper is found by its description, whichever language its name is in."""

import pytest

from dma_core import Call


@pytest.mark.parametrize(
    ("description", "name"),
    [
        ("Einkaufsliste", "shopping.md"),
        ("Einkaufszettel", "Einkaufsliste.txt"),
        ("liste des courses", "groceries.txt"),
        ("liste de courses", "courses.txt"),
        ("lista de la compra", "compras.txt"),
        ("lista della spesa", "shopping list.txt"),
        ("pendientes", "todo.txt"),
        ("tâches", "todo.txt"),
        ("Gästeliste", "guests.txt"),
        ("lista do churrasco", "churrasco.txt"),
    ],
)
def test_an_item_goes_to_the_list_in_either_language(home, description, name):
    home.write("Documents/packing list.txt", "- tent\n- map\n")
    file = home.write(f"Documents/{name}", "- a\n- b\n")
    assert home.call("append_file", path=description, content="c").ok
    assert file.read_text() == "- a\n- b\n- c\n"


def test_the_list_with_the_very_words_goes_first(home):
    english, german = (home.write(name, "- a\n- b\n") for name in ("shopping.txt", "Documents/Einkaufsliste.txt"))
    home.call("append_file", path="Einkaufsliste", content="c")
    assert ("c" in english.read_text(), "c" in german.read_text()) == (False, True)


@pytest.mark.parametrize(
    ("description", "name"),
    [("pendientes", "shopping.txt"), ("my courses list", "shopping.txt"), ("shopping list", "courses.txt")],
)
def test_no_other_list_is_taken_and_none_is_made_unasked(home, description, name):
    file = home.write(name, "- a\n- b\n")
    assert "was not found" in home.call("append_file", path=description, content="c").text
    assert [path.name for path in home.path.glob("[!.]*")] == [name]
    assert "c" not in file.read_text()


@pytest.mark.parametrize(
    ("description", "name"),
    [
        ("Mietvertrag", "tenancy_agreement.txt"),
        ("contratto d'affitto", "lease 2024.txt"),
        ("manual de la lavadora", "washing machine manual.txt"),
        ("Lebenslauf", "Lebenslauf_2024.txt"),
    ],
)
def test_a_paper_is_read_in_either_language(home, description, name):
    home.write("Documents/cv.txt", "another")
    home.write(f"Documents/{name}", "the one")
    assert "the one" in home.call("read_file", path=description).text


def test_a_usual_folder_may_be_named_in_another_language(home):
    home.write("gato.jpg"), home.write("Pictures/keep")
    agent = home.agent(Call("move", {"source": "gato.jpg", "target": "carpeta de imágenes"}), "")
    agent.ask("mueve gato.jpg a la carpeta de imágenes", approve=True)
    assert (home.path / "Pictures/gato.jpg").exists()
