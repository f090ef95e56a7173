"""Model-written texts that the writer is shown before a draft. Without them, a small one consoles the user instead."""

from collections.abc import Sequence

from dma_core.text import words

Examples = Sequence[tuple[str, str]]

_OWN_DETAILS = ("adler", "ines", "oslo", "heater")


def reply_order(sender: str, mail: str, task: str) -> str:
    return f'{sender} wrote to me: "{mail}"\n\nWrite my reply. {task}'


def has_their_details(text: str, request: str) -> bool:
    """Say whether a text took a name or a thing from an example."""
    return bool(set(_OWN_DETAILS).intersection(words(text)).difference(words(request)))


MESSAGES: Examples = (
    (
        "Write a text to Mr Adler, bus broke down, be there about 9.40.",
        "Hi Mr Adler, my bus has broken down, so I'll be there at about 9.40. Sorry about that.",
    ),
    (
        "Write a reply to Ines, yes happy to, it's €40 and I need the key by Monday.",
        "Hi Ines,\n\nYes, I'm happy to do it. It will be €40, and I'll need the key by Monday.\n\nBest wishes",
    ),
    (
        "Write an email to the landlord, heater still dead, can she send someone this week.",
        "Hello,\n\nI'm writing because the heater still isn't working. Could you please send someone this week? "
        "Let me know which day suits you.\n\nMany thanks",
    ),
)
REPLIES: Examples = (
    (
        reply_order(
            "Ines",
            "Hello, could you water my plants in August? What would you charge? Ines",
            "yes happy to, €40, and I need the key by Monday",
        ),
        "Hi Ines,\n\nYes, I'd be happy to water your plants in August. I would charge €40, and I'll need the key by "
        "Monday.\n\nBest wishes",
    ),
    (
        reply_order("Mr Adler", "Would you give a talk at our club next month?", "turn him down, too busy, be kind"),
        "Dear Mr Adler,\n\nThank you for asking me. I'm sorry, but I'm too busy to give a talk next month. "
        "I hope that it goes well.\n\nBest wishes",
    ),
)
VERSES: Examples = (
    (
        "Write a four line verse for Ines, who is moving to Oslo and loves to ski.",
        "Dear Ines, you're off to the land of the snow,\nWith skis on your shoulder and far yet to go.\n"
        "May Oslo be kind and the slopes be all white,\nAnd when you have time, do remember to write.",
    ),
)
