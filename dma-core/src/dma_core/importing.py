"""Import one module of a package whose `__init__` loads much that DMA never uses."""

import importlib
import importlib.util
import sys
import threading
from typing import Any

_lock = threading.Lock()


def import_alone(name: str) -> Any:
    """Give `package.module` without running the package. A later, ordinary import of it is not affected."""
    package = name.partition(".")[0]
    with _lock:
        if package in sys.modules or not (spec := importlib.util.find_spec(package)):
            return importlib.import_module(name)
        sys.modules[package] = importlib.util.module_from_spec(spec)
        try:
            return importlib.import_module(name)
        finally:
            for loaded in [loaded for loaded in sys.modules.copy() if loaded.partition(".")[0] == package]:
                del sys.modules[loaded]
