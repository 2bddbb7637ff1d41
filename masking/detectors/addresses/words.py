"""The word lists. Each maps a word to the one-letter tag that the grammars are written in."""

import tomllib
from pathlib import Path

FOLDER = Path(__file__).parent
LEXICON = FOLDER / "lexicon.json"


def written_words(script: str) -> dict[str, str]:
    """A later list in the file wins over an earlier one."""
    lists = tomllib.loads((FOLDER / f"{script}.toml").read_text("utf-8"))
    return {word: tag for tag, words in lists.items() for word in words.split()}
