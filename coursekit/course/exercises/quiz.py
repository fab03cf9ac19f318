"""Quiz questions. They earn no marks, so their answers and explanations are no secret."""

import re
from dataclasses import dataclass

from coursekit.course.exercises.written import HEADING
from coursekit.errors import InputError

OPTION = re.compile(r"^[-*] +\*\*([a-z])\.\*\* +(.+(?:\n +\S.*)*)", re.MULTILINE)
PRAISE = "Right. "


@dataclass
class Quiz:
    """One question. Its texts are Markdown, and `options` and `explanations` go by letter."""

    name: str
    title: str
    prompt: str
    options: dict[str, str]
    right: str
    explanations: dict[str, str]
    figure: str = ""  # code that draws, and needs only the exercise's first cell
    alt: str = ""

    def reply(self, letter: object) -> str:
        """What to tell a student who has picked this letter."""
        picked = str(letter).strip(" .()").casefold()
        if letter is ... or picked not in self.options:
            return f"· Put one of the letters {', '.join(self.options)} in quotes."
        verdict = f"✓ {PRAISE}" if picked == self.right else "✗ "
        return verdict + self.explanations[picked]


def read_quiz(name: str, title: str, text: str, solution: str) -> Quiz:
    """A question from its cell's text, and from what stands between the solution markers."""
    offered, reasons = (
        {letter: " ".join(words.split()) for letter, words in OPTION.findall(source)}
        for source in (text, solution)
    )
    right = [letter for letter, reason in reasons.items() if reason.startswith(PRAISE)]
    if len(offered) < 2 or set(offered) != set(reasons) or len(right) != 1:
        raise InputError(
            "A quiz question lists its options as `- **a.** …`, and explains each in the same "
            f"form between solution markers. Just one explanation starts with `{PRAISE.strip()}`"
        )
    prompt = OPTION.sub("", HEADING.sub("", text)).strip()
    explanations = {letter: reason.removeprefix(PRAISE) for letter, reason in reasons.items()}
    return Quiz(name, title, prompt, offered, right[0], explanations)
