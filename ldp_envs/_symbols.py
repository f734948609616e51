"""Spells out our symbols on a console that lacks them, such as a pipe on Windows."""

import codecs
import io

_WORDS = {
    **{"ε": "epsilon", "δ": "delta", "θ": "theta", "ρ": "rho", "σ": "sigma", "μ": "mu"},
    **{"∞": "inf", "−": "-", "±": "+/-", "×": "x", "≤": "<=", "≥": ">=", "≈": "~", "…": "..."},
    "₂": "2",
}


def spell_symbols(stream: object, otherwise: str | None = None) -> None:
    """Any other character that it lacks goes to the error handler `otherwise`, or to its own."""
    if not isinstance(stream, io.TextIOWrapper) or _has("".join(_WORDS), stream.encoding):
        return
    fallback = otherwise or str(stream.errors)

    def spell(error: UnicodeError) -> tuple[str | bytes, int]:
        assert isinstance(error, UnicodeEncodeError)
        start, end = error.start, error.start + 1
        if word := _WORDS.get(error.object[start]):
            return word, end
        one = UnicodeEncodeError(error.encoding, error.object, start, end, error.reason)
        return codecs.lookup_error(fallback)(one)

    codecs.register_error(f"spell-or-{fallback}", spell)
    stream.reconfigure(errors=f"spell-or-{fallback}")


def as_printed(text: str, encoding: str) -> str:
    """For working out a column's width."""
    return "".join(c if _has(c, encoding) else _WORDS.get(c, "?") for c in text)


def _has(text: str, encoding: str) -> bool:
    return text.encode(encoding, "replace").decode(encoding) == text
