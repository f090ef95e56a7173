"""Which rules are switched off, and which have fired."""

from collections.abc import Collection

BUILT_IN_RULES = {
    "remember-on-request": 'Keep what follows "remember that", without waiting for the model.',
    "remember-stated-fact": "Keep a lasting fact that the request states about you.",
    "fact-category": "File a fact under a category, by its words.",
    "newer-fact-replaces": "Of two facts on one subject, recall only the newer, unless you ask what it was before.",
    "personal-question": "Search memory more widely for a question about you.",
    "whole-profile": "Recall all facts for a question about you as a whole.",
    "period-lists-the-log": "Recall a period's log for a question about that period alone.",
    "soul-topics": "Note in soul.md the topics and people that recur in your requests.",
    "forget-stays-private": "Keep a request to forget out of every file, even if no tool ran.",
    "example-same-stance": "Offer no taught example to a request that negates it, or that states a fact.",
    "example-keeps-turn-before": "Keep a taught follow-up together with the turn that it refers to.",
    "question-only-looks": "For a question, keep plugins' tools that change things off the shortlist.",
    "abilities-by-code": 'Answer "what can you do?" with a list of the installed tools.',
    "no-false-denial": "Hold back a denial of what an installed tool does, and have the model call that tool.",
    "order-is-no-fact": "Have the model call a tool that your order has words for, where it would remember the order.",
    "no-job-is-dropped": "Have the model go on, where it stops before the event, reminder or note that you ordered.",
    "miss-is-not-stored": "Stop where the model would write down the words with which a search came to nothing.",
    "no-endless-repeats": "End a reply that has begun to repeat itself.",
    "claim-needs-a-call": "Hold back a sentence of the model's that claims an action.",
    "values-need-evidence": "Hold back a number, path or name that the conversation lacks.",
    "personal-answer-needs-evidence": "Hold back an answer about you that nothing in the conversation supports.",
    "memory-is-quoted": "Quote a count, an old 'tomorrow' or what DMA did, where the model would retell it.",
    "show-the-material": "Show what was read, where the model's answer misses or retells it.",
    "no-numbers-after-refusal": "Hold back the made-up telephone numbers that follow a refusal.",
}
"""Core's rules that judge no call, each with what it does. Those that judge a call come from `dma_rules`."""


class RuleLog:
    """Every rule asks here before it acts, so that each can be switched off, and is seen when it fires."""

    def __init__(self, off: Collection[str] = ()) -> None:
        self._off = off
        self.fired: list[str] = []

    def is_on(self, name: str) -> bool:
        return name not in self._off

    def fires(self, name: str) -> bool:
        """Say whether a rule whose condition is met may act, and if so, note that it did."""
        if not self.is_on(name):
            return False
        if name not in self.fired:
            self.fired.append(name)
        return True
