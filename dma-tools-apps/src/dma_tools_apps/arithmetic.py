"""calculate: exact arithmetic on fractions, by walking a syntax tree."""

import ast
import decimal
import math
import operator
import re
import warnings
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import attrs

from dma_core import Context, DmaError, Result

Number = Fraction | float
"""A float marks a value that is no longer exact."""

MAX_LENGTH = 500
_MAX_BITS = 3000
_SPELLINGS = (
    (r"^what(?: is|'s)|[=?]+\s*$|[$€£]", ""),
    (r"(?<=\d),(?=\d{3}\b)(?![^(]*\))", ""),
    (r"\bper ?cent\b", "%"),
    (r"([\d.]+)\s*% off ([\d.]+)", r"\2 - \1%"),
    (r"^(.+?)\s*([-+])\s*([\d.]+)\s*%\s*$", r"(\1)*(1\2\3/100)"),
    (r"([\d.]+)\s*%\s*of\b", r"(\1/100)*"),
    (r"([\d.]+)\s*%(?!\s*[\d(])", r"(\1/100)"),
    (r"(?:square root of|√)\s*([\d.]+)", r"sqrt(\1)"),
    (r"(\d+)!", r"factorial(\1)"),
    (r"\^|\bto the power of\b", "**"),
    (r"\bsquared\b|²", "**2"),
    (r"[×·]|\btimes\b|\bmultiplied by\b|(?<=[\d )])x(?=[ \d(])", "*"),
    (r"÷|\bdivided by\b|\bover\b", "/"),
    (r"\bplus\b", "+"),
    (r"−|\bminus\b", "-"),
    (r"\bmod\b", "%"),
    (r"(?<![\w.])0+(?=\d)|\bmath\.", ""),
)
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


@attrs.frozen
class Calculate:
    """Do arithmetic."""

    expression: str


def calculate(args: Calculate, _context: Context) -> Result:
    return Result.shown(f"{args.expression.strip().rstrip('=? ')} {_written(evaluate(args.expression))}")


def evaluate(expression: str) -> Number:
    """Work out an expression as people write it."""
    if len(expression) > MAX_LENGTH:
        raise DmaError(f"That expression is over {MAX_LENGTH} characters. Split it up.")
    text = expression.strip().lower()
    for pattern, replacement in _SPELLINGS:
        text = re.sub(pattern, replacement, text).strip()
    try:
        with warnings.catch_warnings(action="ignore"):
            return _value(ast.parse(text, mode="eval").body, text)
    except ZeroDivisionError:
        raise DmaError("That divides by zero, so it has no value.") from None
    except OverflowError:
        raise DmaError("The result is too large to work out. Use smaller numbers.") from None
    except (SyntaxError, ValueError, TypeError, KeyError, RecursionError, MemoryError):
        raise DmaError(f"{expression} cannot be worked out. Use numbers, + - * / ^ %, brackets and sqrt.") from None


def _value(node: ast.expr, text: str) -> Number:
    match node:
        case ast.Constant(value=int() as whole):
            value: Any = whole
        case ast.Constant(value=float()):
            written = decimal.Decimal(ast.get_source_segment(text, node) or "")
            if abs(written.adjusted()) > 900:
                raise OverflowError
            value = Fraction(written)
        case ast.Name(id=name):
            value = {"pi": math.pi, "e": math.e}[name]
        case ast.BinOp(left, ast.Pow(), right):
            value = _power(_value(left, text), _value(right, text))
        case ast.BinOp(left, op, right):
            value = _OPERATORS[type(op)](_value(left, text), _value(right, text))
        case ast.UnaryOp(op, operand):
            value = _OPERATORS[type(op)](_value(operand, text))
        case ast.Call(ast.Name(id=name), arguments, []):
            value = _FUNCTIONS[name](*(_value(argument, text) for argument in arguments))
        case _:
            raise ValueError(text)
    number: Number = value if isinstance(value, float) else Fraction(value)
    if not math.isfinite(number) if isinstance(number, float) else _bits(number) > _MAX_BITS:
        raise OverflowError
    return number


def _bits(number: Fraction) -> int:
    return max(number.numerator.bit_length(), number.denominator.bit_length())


def _power(base: Number, exponent: Number) -> Any:
    if isinstance(base, Fraction) and (_bits(base) - 1) * math.fabs(exponent) > _MAX_BITS:
        raise OverflowError
    return base**exponent


def _root(number: Number) -> Number:
    exact = Fraction(number)
    root = Fraction(math.isqrt(exact.numerator), math.isqrt(exact.denominator))
    return root if root * root == number and isinstance(number, Fraction) else math.sqrt(number)


def _factorial(number: Number) -> int:
    if number != int(number):
        raise ValueError(number)
    return math.factorial(min(int(number), 1000))  # Already beyond the size limit.


def _round(number: Number, places: Number = 0) -> Fraction:
    """Round halves away from zero, as people do."""
    scale = Fraction(10) ** max(-100, min(100, int(places)))
    return math.floor(abs(Fraction(number)) * scale + Fraction(1, 2)) / scale * (-1 if number < 0 else 1)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sqrt": _root,
    "factorial": _factorial,
    "round": _round,
    "pow": _power,
    "abs": abs,
    "sum": lambda *numbers: sum(numbers),
    "min": min,
    "max": max,
    "ln": math.log,
    **{name: getattr(math, name) for name in ("floor", "ceil", "log", "log2", "log10", "exp", "sin", "cos", "tan")},
}


def _written(number: Number) -> str:
    if isinstance(number, Fraction):
        digits = decimal.Context(prec=1000).divide(number.numerator, number.denominator)
        if number.denominator == 1 or (Fraction(digits) == number and len(str(digits)) < 40):
            return f"= {digits:f}"
        return f"≈ {decimal.Context(prec=12).plus(digits)}"
    return f"≈ {number:.12g}"
