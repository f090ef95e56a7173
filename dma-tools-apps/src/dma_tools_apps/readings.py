"""system_info."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Literal

import attrs

from dma_core import Context, DmaError, Result
from dma_core.text import clip, counted, size_text

if TYPE_CHECKING:
    from dma_tools_apps.sensors import Sensors, Space


@attrs.frozen
class SystemInfo:
    """Check this computer, or the date."""

    topic: Literal["disk", "memory", "cpu", "battery", "network", "os", "uptime", "processes", "time", "env"]
    name: str = ""


def system_info(args: SystemInfo, context: Context) -> Result:
    from dma_tools_apps.sensors import SeededSensors, Sensors

    if args.topic == "env":
        return Result.shown(_variable(args.name, context))
    rehearsal = context.settings.rehearsal
    return Result.shown(_READINGS[args.topic](SeededSensors(rehearsal.seed) if rehearsal else Sensors(), context))


def _left(space: Space, word: str) -> str:
    return f"{size_text(space.free)} {word} of {size_text(space.total)} ({1 - space.free / space.total:.0%} used)."


def _disk(sensors: Sensors, context: Context) -> str:
    disks = list(sensors.disks(context.home).items())[:5]
    return "\n".join(f"Disk {context.show(place)}: {_left(space, 'free')}" for place, space in disks)


def _memory(sensors: Sensors, _context: Context) -> str:
    memory, swap = sensors.memory()
    return f"Memory: {_left(memory, 'available')}" + (f" Swap: {_left(swap, 'free')}" if swap.total else "")


def _cpu(sensors: Sensors, _context: Context) -> str:
    name, cores, threads = sensors.processor()
    return f"CPU: {name}, {counted(cores, 'core')}, {counted(threads, 'thread')}.\n{_load(*sensors.processes())}"


def _battery(sensors: Sensors, _context: Context) -> str:
    battery = sensors.battery()
    if battery is None:
        return "This computer has no battery."
    left = f", about {_duration(battery.seconds_left)} left" if battery.seconds_left > 0 else ""
    return f"Battery: {battery.percent:.0f}%, {'plugged in' if battery.plugged else 'not plugged in'}{left}."


def _network(sensors: Sensors, _context: Context) -> str:
    host, addresses = sensors.network()
    state = f"local address {', '.join(addresses[:4])}" if addresses else "not connected to a network"
    return f"Host {host}: {state}."


def _processes(sensors: Sensors, context: Context) -> str:
    busy, processes = sensors.processes()
    memory: dict[str, float] = defaultdict(float)
    for name, _, size in processes:
        memory[name] += size
    largest = [f"{name} {size_text(memory[name])}" for name in sorted(memory, key=lambda n: -memory[n])[:4]]
    return f"{_load(busy, processes)}\n{_memory(sensors, context)} Largest: {', '.join(largest)}."


def _load(busy: float, processes: Iterable[tuple[str, float, float]]) -> str:
    cpu: dict[str, float] = defaultdict(float)
    for name, share, _ in processes:
        cpu[name] += share
    busiest = [f"{name} {cpu[name]:.0f}%" for name in sorted(cpu, key=lambda n: -cpu[n])[:4] if cpu[name] >= 1]
    return f"CPU: {busy:.0f}% busy. Busiest: {', '.join(busiest) or 'none'}."


def _time(_sensors: Sensors, context: Context) -> str:
    now = context.now
    return f"It is {now:%H:%M} on {now:%A}, {now.day} {now:%B %Y}."


def _variable(name: str, context: Context) -> str:
    name = name.strip().strip("${}")
    if not name:
        names = sorted(key for key in context.environ if not context.is_secret_variable(key))
        return f"{counted(len(names), 'variable')} set: {clip(', '.join(names), 400)}"
    name = name if name in context.environ else name.upper()
    if context.is_secret_variable(name):
        raise DmaError(f"Refused: {name} looks like a secret, which DMA never reads.")
    return f"{name}={clip(context.environ[name], 600)}" if name in context.environ else f"{name} is not set."


def _duration(seconds: float) -> str:
    parts = ((int(seconds // 86400), "day"), (int(seconds // 3600 % 24), "hour"), (int(seconds // 60 % 60), "minute"))
    return " ".join([counted(number, unit) for number, unit in parts if number][:2]) or "under a minute"


_READINGS: dict[str, Callable[[Sensors, Context], str]] = {
    "disk": _disk,
    "memory": _memory,
    "cpu": _cpu,
    "battery": _battery,
    "network": _network,
    "os": lambda sensors, _: "{}, kernel {}, {}.".format(*sensors.system()),
    "uptime": lambda sensors, _: f"Up for {_duration(sensors.uptime())}.",
    "processes": _processes,
    "time": _time,
}
