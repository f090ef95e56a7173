"""The chat's commands and the rules for any tool register like any plugin's."""

from dma_core.builtin import argument_rules, chat_commands, request_rules
from dma_core.plugins.hookspecs import hookimpl
from dma_core.plugins.slash_command import SlashCommand
from dma_core.plugins.tool import Rule


@hookimpl
def dma_slash_commands() -> list[SlashCommand]:
    return [
        SlashCommand("help", "List these commands", chat_commands.list_commands),
        SlashCommand(
            "steps", "Show the last request's calls and rules; /steps N sets the step limit", chat_commands.steps
        ),
        SlashCommand("tools", "List the tools", chat_commands.list_tools),
        SlashCommand("rules", "List the rules; /rules off NAME and /rules on NAME switch one", chat_commands.rules),
        SlashCommand("model", "Show the model; /model NAME switches for this chat", chat_commands.model),
        SlashCommand("undo", "Revert the last request's file changes", chat_commands.undo),
        SlashCommand("good", "Keep the last turn as an example", chat_commands.good),
        SlashCommand(
            "fix", "Say or build what the last request should have done, run it, and keep it", chat_commands.fix
        ),
        SlashCommand("reset", "Start a new conversation", chat_commands.reset),
        SlashCommand("quit", "Leave", lambda _agent, _text: (), ends_chat=True),
    ]


@hookimpl
def dma_rules() -> list[Rule]:
    return [
        Rule("nothing-was-ordered", request_rules.nothing_was_ordered),
        Rule("no-tool-for-it", request_rules.no_tool_for_it, until_trained=True),
        Rule("own-affairs-stay-local", request_rules.own_affairs_stay_local),
        Rule("arguments-as-typed", argument_rules.arguments_as_typed),
    ]
