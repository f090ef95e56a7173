"""Bytes to text, in the encodings that people's files have."""

import codecs
import re

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_LEGACY = ["cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "koi8_r", "cp932", "gb18030", "big5", "euc_kr", "euc_jp"]
_WESTERN_LETTERS = re.compile(r"[\x00-\x7fÀ-ÖØ-öø-ÿŒœ€£§°±²µ·«»¡¿©®´½×\xa0‘’“”„–—…•™]*")
_RUN_OF_HIGH_BYTES = re.compile(rb"[\x80-\xff]{4}")


def detect_encoding(sample: bytes) -> str | None:
    """Name the encoding of a file's first bytes, or None if it is not text.

    A byte order mark decodes as U+FEFF in the encoding that is named, so text can be written back unchanged.
    """
    for mark, encoding in _MARKS:
        if sample.startswith(mark):
            return encoding
    if b"\0" in sample:
        even, odd = sample[0::2].count(0), sample[1::2].count(0)
        if min(even, odd) == 0 and max(even, odd) > len(sample) / 4:
            return "utf-16-be" if even else "utf-16-le"
        return None
    text = codecs.getincrementaldecoder("utf-8")("replace").decode(sample, final=len(sample) < 4096)
    broken = text.count("\ufffd") - sample.count("\ufffd".encode())
    if not broken or sum(character > "\x7f" for character in text) > 3 * broken:
        return "utf-8"
    if len(re.findall(rb"[\x01-\x08\x0e-\x1a]", sample)) > len(sample) / 20:
        return None
    # On a few lines with a few accents, statistics pick a rare code page as often as the usual one.
    if _WESTERN_LETTERS.fullmatch(sample.decode("cp1252", "replace")) and not _RUN_OF_HIGH_BYTES.search(sample):
        return "cp1252"
    import charset_normalizer

    best = charset_normalizer.from_bytes(sample, cp_isolation=_LEGACY).best()
    return best.encoding if best else "latin-1"


def decode(data: bytes) -> str:
    """Turn a whole file into text with plain line ends and no byte order mark."""
    text = data.decode(detect_encoding(data[:1_000_000]) or "utf-8", "replace")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
