"""system_info."""

import contextlib
import platform
import socket
import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import attrs

from dma_core import Context, DmaError, Result
from dma_core.text import clip, counted, size_text

_SAMPLE_SECONDS = 0.4


@attrs.frozen
class SystemInfo:
    """Check this computer, or the date."""

    topic: Literal["disk", "memory", "cpu", "battery", "network", "os", "uptime", "processes", "time", "env"]
    name: str = ""


def system_info(args: SystemInfo, context: Context) -> Result:
    return Result.shown(_variable(args.name, context) if args.topic == "env" else _READINGS[args.topic](context))


def _disk(context: Context) -> str:
    import psutil

    mounts = [
        part.mountpoint
        for part in psutil.disk_partitions()
        if part.fstype != "squashfs" and "/boot" not in part.mountpoint
    ]
    lines: dict[int, str] = {}
    for place in ("/", str(context.home), *mounts):
        with contextlib.suppress(OSError):
            usage = psutil.disk_usage(place)
            line = (
                f"Disk {context.show(Path(place))}: {size_text(usage.free)} free of {size_text(usage.total)} "
                f"({usage.percent:.0f}% used)."
            )
            if Path(place).is_dir():
                lines.setdefault(Path(place).stat().st_dev, line)
    return "\n".join(list(lines.values())[:5])


def _memory(_context: Context) -> str:
    import psutil

    memory, swap = psutil.virtual_memory(), psutil.swap_memory()
    swapped = f" Swap: {size_text(swap.used)} used of {size_text(swap.total)}." if swap.total else ""
    return (
        f"Memory: {size_text(memory.available)} available of {size_text(memory.total)} ({memory.percent:.0f}% "
        f"used).{swapped}"
    )


def _cpu(_context: Context) -> str:
    import psutil

    names = [
        line.partition(":")[2].strip()
        for line in Path("/proc/cpuinfo").read_text().split("\n")
        if line.startswith("model name")
    ]
    cores = f"{counted(psutil.cpu_count(logical=False) or 1, 'core')}, {counted(psutil.cpu_count() or 1, 'thread')}"
    return (
        f"CPU: {names[0] if names else platform.machine()}, {cores}, {psutil.cpu_percent(_SAMPLE_SECONDS):.0f}% busy."
    )


def _battery(_context: Context) -> str:
    import psutil

    try:
        battery = psutil.sensors_battery()
    except FileNotFoundError:
        battery = None
    if battery is None:
        return "This computer has no battery."
    left = f", about {_duration(battery.secsleft)} left" if battery.secsleft > 0 else ""
    return f"Battery: {battery.percent:.0f}%, {'plugged in' if battery.power_plugged else 'not plugged in'}{left}."


def _network(_context: Context) -> str:
    import psutil

    up = {name for name, status in psutil.net_if_stats().items() if status.isup}
    addresses = sorted(
        (address.family != socket.AF_INET, f"{address.address} ({name})")
        for name, found in psutil.net_if_addrs().items()
        for address in found
        if name in up - {"lo"}
        and address.family in (socket.AF_INET, socket.AF_INET6)
        and not address.address.startswith("fe80")
    )
    listed = ", ".join(text for _, text in addresses[:4])
    return f"Host {socket.gethostname()}: " + (f"local address {listed}." if listed else "not connected to a network.")


def _os(_context: Context) -> str:
    try:
        name = platform.freedesktop_os_release()["PRETTY_NAME"]
    except OSError:
        name = "Linux"
    return f"{name}, kernel {platform.release()}, {platform.machine()}."


def _uptime(_context: Context) -> str:
    import psutil

    return f"Up for {_duration(time.time() - psutil.boot_time())}."


def _processes(context: Context) -> str:
    import psutil

    fields = ["name", "cpu_percent", "memory_info"]
    list(psutil.process_iter(fields))  # A share of the CPU is the difference between two readings.
    busy = psutil.cpu_percent(_SAMPLE_SECONDS)
    cpu: dict[str, float] = {}
    memory: dict[str, float] = {}
    for process in psutil.process_iter(fields):
        name = process.info["name"] or "?"
        cpu[name] = cpu.get(name, 0) + (process.info["cpu_percent"] or 0)
        memory[name] = memory.get(name, 0) + getattr(process.info["memory_info"], "rss", 0)
    busiest = [f"{name} {cpu[name]:.0f}%" for name in sorted(cpu, key=lambda n: -cpu[n])[:4] if cpu[name] >= 1]
    largest = [f"{name} {size_text(memory[name])}" for name in sorted(memory, key=lambda n: -memory[n])[:4]]
    return (
        f"CPU: {busy:.0f}% busy. Busiest: {', '.join(busiest) or 'none'}.\n{_memory(context)} Largest: "
        f"{', '.join(largest)}."
    )


def _time(context: Context) -> str:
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


_READINGS: dict[str, Callable[[Context], str]] = {
    "disk": _disk,
    "memory": _memory,
    "cpu": _cpu,
    "battery": _battery,
    "network": _network,
    "os": _os,
    "uptime": _uptime,
    "processes": _processes,
    "time": _time,
}
