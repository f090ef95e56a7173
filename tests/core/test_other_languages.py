"""The safety rules, and memory, in German, Spanish, French, Portuguese and Italian."""

import tomllib
from importlib.resources import files
from pathlib import Path

import pytest

from dma_core import Call, Request
from dma_core.builtin.request_rules import own_affairs_stay_local
from dma_core.language.other_languages import OTHERS
from dma_core.language.stances import stance_of
from dma_core.language.wants import Stance


def entries(language):
    text = files("dma_core.language").joinpath("others", f"{language.name}.toml").read_text(encoding="utf-8")
    return {section: sorted(names) for section, names in tomllib.loads(text).items()}


@pytest.mark.parametrize("language", OTHERS, ids=lambda language: language.name)
def test_each_language_has_every_entry_and_its_patterns_compile(language):
    assert entries(language) == entries(OTHERS[0])
    assert not any("${" in language.pattern(name).pattern for name in entries(language)["patterns"])


def test_orders_are_told_from_what_is_none():
    lines = Path(__file__).parents[2].joinpath("benchmarks/stances-languages.tsv").read_text().splitlines()
    labelled = [line.split("\t") for line in lines]
    assert [text for label, text in labelled if (label == "order") != (stance_of(text) is Stance.ORDER)] == []


@pytest.mark.parametrize(
    ("line", "is_order"),
    [
        ("Lösch plan.txt bitte nicht", False),
        ("¿Has borrado plan.txt?", False),
        ("Et si je supprimais plan.txt ?", False),
        ("apaga plan.txt amanhã", False),
        ("non cancellare plan.txt", False),
        ("plan.txt brauche ich nicht mehr, lösch sie", True),
        ("¿puedes borrar plan.txt?", True),
    ],
)
def test_only_an_order_changes_a_file(home, line, is_order):
    file = home.write("plan.txt")
    home.agent(Call("trash", {"path": "plan.txt"})).ask(line, approve=True)
    assert file.exists() != is_order


@pytest.mark.parametrize(
    "line",
    [
        "bin notes.txt",
        'play "Non, je ne regrette rien"',
        "wc -l a.txt",
        "save this note: das ist nicht für die Katze",
    ],
)
def test_a_homograph_or_a_title_does_not_change_the_language(line):
    assert Request(line).is_english


@pytest.mark.parametrize(
    "line", ["Wann läuft mein Pass ab?", "¿cuál es mi número de póliza?", "mon forfait m'engage jusqu'à quand"]
)
def test_a_question_on_ones_own_affairs_stays_off_the_web(home, line):
    context = home.agent().session.context()
    verdict = own_affairs_stay_local(Call("web_search", {"query": line}), Request(line), context)
    assert verdict.call == Call("recall", {"query": line})
    assert not own_affairs_stay_local(Call("web_search", {"query": "x"}), Request("Wie hoch ist der Ätna?"), context)


@pytest.mark.parametrize(
    ("line", "fact", "question", "other"),
    [
        (
            "Retiens que le double des clés est chez Odile",
            "le double des clés est chez Odile",
            "qui a le double de mes clés déjà",
            "Où est le passeport ?",
        ),
        (
            "ho prestato il trapano a Beppe, tienilo a mente",
            "ho prestato il trapano a Beppe",
            "A chi avevo prestato il trapano?",
            "dove ho messo il passaporto?",
        ),
    ],
)
def test_a_fact_is_kept_without_its_order_and_answers_only_its_own_question(home, line, fact, question, other):
    assert home.agent(Call("remember", {"fact": fact})).ask(line).answer == f"Remembered: {fact}"
    assert fact in home.agent(Call("recall", {"query": question})).ask(question).answer
    assert fact not in home.agent(Call("recall", {"query": other})).ask(other).answer


@pytest.mark.parametrize("line", ["merk dir das nicht: mein Code ist 41", "was wäre, wenn mein Code ist 41"])
def test_what_is_not_to_be_kept_is_not_kept(home, line):
    answer = home.agent(Call("remember", {"fact": "mein Code ist 41"})).ask(line).answer
    assert answer.startswith("Nothing was remembered")


def test_a_request_to_forget_leaves_the_conversation(home):
    agent = home.agent("All right.")
    agent.ask("Olvida mi clave 4471")
    assert agent.session.conversation.turns == []
