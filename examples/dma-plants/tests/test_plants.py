from dma_core import Call
from dma_core.testing import ScratchHome


def test_a_watering_is_recorded_and_can_be_undone(tmp_path):
    home = ScratchHome(tmp_path)
    agent = home.agent(Call("water_plant", {"plant": "Fern"}))
    assert agent.ask("watered the fern").answer.startswith("Noted that the fern was watered on 20")
    assert (home.path / "plants.txt").read_text().endswith(" fern\n")
    agent.session.undo()
    assert not (home.path / "plants.txt").exists()


def test_only_plants_that_have_gone_a_week_without_water_are_thirsty(tmp_path):
    home = ScratchHome(tmp_path)
    home.write("plants.txt", "2020-01-05 fern\n2020-01-05 ivy\n")
    home.call("water_plant", plant="ivy")
    (line,) = home.call("thirsty_plants").text.split("\n")
    assert line.startswith("fern: ")


def test_waterings_are_recalled_and_forgotten_with_the_rest_of_memory(tmp_path):
    home = ScratchHome(tmp_path)
    diary = home.write("plants.txt", "2020-01-05 fern\n2020-01-06 ivy\n")
    assert "(2020-01-05) The fern was watered" in home.call("recall", query="fern").text
    assert home.call("forget", query="fern", approve=True).ok
    assert diary.read_text() == "2020-01-06 ivy\n"
